/* The moments of a group's selected columns, from which all defaults are derived. */
#pragma once

#include "data/columns.h"
#include "data/shard.h"

/* Between independent fields, covariances and products are zero. */
typedef struct {
    int size, pilot_rows;
    double rows;
    double skewed; /* the largest mean skewness or excess kurtosis of a field but the unknown, in standard errors */
    bool gaps, estimated; /* with gaps, `estimated` means by maximum likelihood rather than pair by pair */
    double *count, *mean; /* [size]: readings, and their mean (0 if there are none) */
    double *covariance;   /* [size][size]; NaN for a pair that was not read together twice */
    double *precision;    /* [size][size] if `estimated`: that with which gaps are filled (see gaps.h) */
    double *drift;        /* [size]: the mean of the centred and filled rows */
    double *products;     /* [size][size]: their covariance */
    double *pilot;        /* [pilot_rows][size]: with gaps, some rows from all over the record */
} Summary;

/* Summarises a shard whose columns are selected. Collective over its team. */
Status summary_create(Arena *arena, const Shard *shard, const Columns *columns, int unknown, const bool *independent,
                      Summary *summary);

/* Copies the summary on rank `from`, which is not 0, to rank 0. Those two call it. */
void summary_send(Arena *arena, const Context *context, int from, Summary *summary);
