/* A stable banded factor of one matrix, on LAPACK: Cholesky if the matrix is definite, and otherwise pivoted LU. */
#pragma once

#include "pde/pattern.h"

typedef struct Banded Banded;

double banded_bytes(const Pattern *pattern);
Banded *banded_create(Arena *arena, const Pattern *pattern);

/* Factors the matrix whose finite coefficients lie `stride` apart. False if it is singular. */
bool banded_factor(Banded *banded, const double *coefficients, int stride, bool symmetric);

/* Solves in place for the free_count values at `x` that lie `stride` apart. */
void banded_solve(Banded *banded, bool transposed, double *x, int stride);
