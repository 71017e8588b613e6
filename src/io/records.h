/* A text file as a stream of records, read through a small buffer from any offset, and records as cells. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"

/* A view of some bytes, with no zero at its end. */
typedef struct {
    const char *text;
    size_t length;
} Span;

typedef struct {
    int64_t offset, line; /* `line` counts from 1 */
} Place;

/* The separator that stands for any run of spaces and tabs, and that of a file in which quotes mean nothing. */
enum { BY_BLANKS = ' ', BY_NOTHING = 0 };

typedef struct Records Records;

Status records_open(Arena *arena, const char *path, Records **records, Error *error);
int64_t records_file_size(const Records *records);

void records_seek(Records *records, Place place);

/* Where the next record starts. */
Place records_tell(const Records *records);

/* The next record without its LF, CRLF or CR, valid until the next call; its text is NULL at the end of the file. It
 * runs on over line ends inside a quoted cell, which takes the `separator` to recognise. */
Status records_next(Records *records, char separator, Span *record, Error *error);

/* Writes the first `room` cells, without their padding and outer quotes, and returns the number of all. */
int record_split(Span record, char separator, Span *cells, int room);

/* Writes as much of a cell as fits in text[size], with doubled quotes made single, and returns `text`. */
char *cell_copy(Span cell, char *text, size_t size);
