/* Named columns of a text table, as people and spreadsheets save it. docs/files.md lists the forms. */
#pragma once

#include "io/decimal.h"
#include "io/records.h"
#include "parallel/context.h"

typedef struct {
    const char *path;
    int count;
    const char *const *names; /* the wanted columns, all different */
    int texts;                /* how many of them, at the start, do not hold numbers */
    Decimal decimal;          /* where the numbers leave it open */
    bool annotated;           /* rows of units may stand under the header */
} TableRequest;

/* A place from which rows can be read, and the number of the first. */
typedef struct {
    Place place;
    int64_t row;
} Landmark;

/* Only `rows`, `others` and `annotations` are for callers. */
typedef struct {
    TableRequest request;
    int64_t rows;
    const char *others; /* the names of the columns that are not wanted, for a notice; may be empty */
    int annotations;    /* rows of units that are passed over */
    char separator, mark;
    Span header;
    int least, width; /* a row has at least `least` cells, and nothing in those past `width` */
    int *columns;     /* [request.count]: where each wanted one is */
    Place body;
    int landmark_count;
    Landmark *landmarks;
} Table;

/* Finds the header, which is the line that has all the wanted names, and from it the separator. Then counts the rows,
 * each rank in its part of the file. The table keeps what `request` points to. Collective; the ranks agree. */
Status table_open(Arena *arena, Context *context, const TableRequest *request, Table **table);

/* The first half of table_open(): all but the decimal mark and the rows. Not collective. */
Status table_find_header(Arena *arena, Records *records, Table *table, Error *error);

/* Nothing that follows is collective. */
typedef struct Cursor Cursor;

/* A cursor whose next row is `row`. */
Status cursor_create(Arena *arena, const Table *table, int64_t row, Cursor **cursor, Error *error);

/* Moves to the next row, and writes numbers[request.count - request.texts], with NaN for a gap. */
Status cursor_next(Cursor *cursor, double *numbers, Error *error);

/* The present row's line, and its text in a wanted column. */
int64_t cursor_line(const Cursor *cursor);
const char *cursor_text(Arena *arena, const Cursor *cursor, int column);

/* `text` as a cell of a comma-separated table: in quotes, if it needs them. */
const char *table_quote(Arena *arena, const char *text);
