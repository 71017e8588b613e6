/* Named arrays and texts in memory, and their HDF5 file: the form of models, checkpoints and measures. Each module
 * saves its own state under its own prefix. Names are HDF5 paths without the leading slash. */
#pragma once

#include <stdbool.h>

#include "base/arena.h"
#include "parallel/context.h"

typedef struct Archive Archive;

typedef struct {
    int rows, columns; /* either may be zero */
    double *values;    /* [rows][columns], owned by the archive */
} Array;

Archive *archive_create(Arena *arena);

/* Stores a copy of values[rows][columns], or zeros if `values` is NULL, in place of any entry of that name. An entry
 * of the same size is overwritten where it lies, so saving again and again takes no more memory. */
Array archive_put(Archive *archive, const char *name, int rows, int columns, const double *values);
void archive_put_number(Archive *archive, const char *name, double value);
void archive_put_text(Archive *archive, const char *name, const char *text);

/* Stores the array itself, which must stay as it is while the archive is in use. */
void archive_lend(Archive *archive, const char *name, Array array);

/* Copies every entry of `from` whose name starts with `prefix`. */
void archive_merge(Archive *archive, const Archive *from, const char *prefix);

bool archive_has(const Archive *archive, const char *name);

/* An absent entry gives an array of no rows and no columns, `fallback`, or NULL. */
Array archive_get(const Archive *archive, const char *name);
double archive_number(const Archive *archive, const char *name, double fallback);
const char *archive_text(const Archive *archive, const char *name);

/* Copies an entry into `values`; bad input unless it is there and holds exactly `count` numbers. */
Status archive_fetch(const Archive *archive, const char *name, size_t count, double *values, Error *error);

/* Makes every rank's archive hold the entries of rank 0's, in place of any of the same names. Collective. */
void archive_broadcast(Archive *archive, const Context *context);

/* Writes rank 0's archive atomically, marked with `kind` ("model", "checkpoint"), the format version and a checksum.
 * On failure an earlier file at `path` is untouched. Collective. */
Status archive_write(const Archive *archive, Context *context, const char *path, const char *kind);

/* Gives every rank the archive in a file of that `kind`. A missing, damaged or newer file is bad input. Collective. */
Status archive_read(Arena *arena, Context *context, const char *path, const char *kind, Archive **archive);
