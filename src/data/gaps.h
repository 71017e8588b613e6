/* Filling a row's gaps with their Gaussian conditional mean.
 *
 * The fill is a linear map that depends only on which readings are missing. Applied alike to real and fake rows it
 * cannot bias their comparison, however far the data are from Gaussian, and unlike a zero it keeps what the other
 * sensors say. */
#pragma once

#include "base/arena.h"

typedef struct Filler Filler;

/* For centred rows of `size` readings with that precision[size][size], which it keeps. If that is NULL, and for a row
 * with very many gaps, the fill is zero. */
Filler *filler_create(Arena *arena, int size, const double *precision);

/* Fills values[size] wherever pattern[size] is NaN; the two may be the same array. Unless `spread` is NULL, adds the
 * conditional covariance of the fill to spread[size][size]. */
void filler_fill(Filler *filler, const double *pattern, double *values, double *spread);

/* Turns the adjoint of a filled row into that of the row before. */
void filler_backward(Filler *filler, const double *pattern, double *adjoint);
