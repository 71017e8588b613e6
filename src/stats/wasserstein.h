/* The Wasserstein-1 distance between empirical distributions: equation 10 of Yang, Zhang and Karniadakis. */
#pragma once

#include "base/arena.h"

/* The exact distance between the points a[count][dimension] and b[count][dimension], in the Euclidean norm. NaN if
 * there are no points or one is not finite. Needs memory for count * count doubles. */
double wasserstein(Arena *arena, int count, int dimension, const double *a, const double *b);
