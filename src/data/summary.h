/* The first two moments of a group's selected columns, from which all defaults are derived. */
#pragma once

#include "data/columns.h"
#include "data/shard.h"

typedef struct {
    int size;
    double rows;
    double *count, *mean; /* [size]: readings, and their mean (0 if there are none) */
    double *products;     /* [size][size]: mean products about the mean, with gaps and independent pairs as zero */
    double *pairs;        /* [size][size]: rows that have both readings; NULL without gaps */
    int pilot_rows;       /* with gaps: some rows from all over the record, [pilot_rows][size] */
    double *pilot;
} Summary;

/* Summarises a shard whose columns are selected. Collective over its team, whose rank 0 gets the result. */
Status summary_create(Arena *arena, const Shard *shard, const Columns *columns, const bool *independent,
                      Summary *summary);

/* Copies the summary on rank `from` to rank 0. Those two call it. */
void summary_send(Arena *arena, const Context *context, int from, Summary *summary);

/* Over the rows that have both readings; NaN if there are fewer than two. */
double summary_covariance(const Summary *summary, int i, int j);
