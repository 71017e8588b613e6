/* A bounded part of a record of snapshots: blocks of consecutive rows from all over it, shared among the ranks. */
#pragma once

#include "base/random.h"
#include "data/dataset.h"

enum { EXCERPT_BLOCKS = 20 };

typedef struct {
    int rows, columns, blocks; /* block b is range_share(rows, b, blocks) */
    Range own_blocks, own_rows;
    double *values; /* [own_rows.count][columns]; NaN is a gap */
} Excerpt;

/* An excerpt whose values the caller fills in. */
Excerpt excerpt_create(Arena *arena, const Context *context, int rows, int columns);

/* The number of rows that keeps an excerpt to a few million numbers. */
int excerpt_most_rows(int columns);

/* All of a dataset's `rows`, or as many as excerpt_most_rows() allows. They are `vetted` if dataset_read() has passed
 * them before. Collective. */
Status excerpt_read(Arena *arena, Context *context, const Dataset *dataset, Range rows, bool vetted, Excerpt *excerpt);

/* The even and the odd blocks make two sets that span the whole record and yet, in a time series, are not alike. */
typedef enum { ALL_BLOCKS, EVEN_BLOCKS, ODD_BLOCKS } Among;

/* The number of rows that can be picked there. */
int excerpt_rows(const Excerpt *excerpt, Among among);

/* Gives every rank values[count][columns]: one row, chosen by `stream`, from each of `count` equal parts of those
 * rows, which must be no fewer. Collective. */
double *excerpt_pick(Arena *arena, const Context *context, const Excerpt *excerpt, Among among, int count,
                     Stream stream);
