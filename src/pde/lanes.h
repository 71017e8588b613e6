/* Banded factors, without pivoting, of LANES matrices of one pattern at once: one in each lane of a vector. */
#pragma once

#include "pde/pattern.h"

enum { LANES = 4 };

typedef struct LaneFactor LaneFactor;

double lanes_bytes(const Pattern *pattern);
LaneFactor *lanes_create(Arena *arena, const Pattern *pattern);

/* Factors coefficients[...][LANES], and marks the lanes that met a vanishing pivot. */
void lanes_factor(LaneFactor *factor, const double *coefficients, bool symmetric, bool doubtful[LANES]);

/* Solves in place for x[free_count + LANE_PADDING][LANES]. */
enum { LANE_PADDING = 2 };
void lanes_solve(const LaneFactor *factor, bool transposed, double *x);
