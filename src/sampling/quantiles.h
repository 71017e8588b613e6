/* Exact quantiles of streams too long to keep, from a few passes over the same numbers.
 *
 * A quantile lies between two neighbours in sorted order. Each pass sorts the numbers of an interval that holds both
 * into bins, and keeps each bin's count, least and greatest. If the two fall in different bins, they are the greatest
 * of one and the least of the other. Otherwise their bin is the next interval. */
#pragma once

#include <stdbool.h>

#include "base/arena.h"
#include "parallel/context.h"

typedef struct Quantiles Quantiles;

/* For `rows` streams of `total` finite numbers each, over all ranks. A guess[rows][2] at each stream's range, which is
 * the same on all ranks, affects only the number of passes. */
Status quantiles_create(Arena *arena, int rows, int64_t total, const double *levels, int level_count,
                        const double *guess, Quantiles **made, Error *error);

/* Takes values[rows][count] into the present pass. */
void quantiles_add(Quantiles *quantiles, int count, const double *values);

/* Ends a pass, and returns whether another is needed. Collective. */
bool quantiles_refine(Quantiles *quantiles, const Context *context);

/* [levels][rows], interpolated linearly as NumPy does by default. */
const double *quantiles_values(const Quantiles *quantiles);
