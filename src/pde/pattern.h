/* Where a scheme's Jacobian has entries. Its coefficients are an array [planes][nodes][width], with a plane for each
 * neighbour that some residual reads. Fixed nodes are eliminated; the free ones are numbered for the narrowest band. */
#pragma once

#include <float.h>

#include "pde/scheme.h"

/* Two opposite entries, with the indices of the coefficients at (row, column) and (column, row). */
typedef struct {
    int row, column, at, mirror;
} Entry;

typedef struct {
    const Mesh *mesh;
    int plane_count, plane[NEIGHBOURS]; /* -1 for a neighbour without one; the centre's is 0 */
    int free_count, fixed_count, band;
    int *free, *fixed; /* their nodes */
    int entry_count, link_count;
    Entry *entries; /* between free nodes, by their numbers: those below the diagonal, in order of rows */
    Entry *links;   /* from a free node to a fixed one, by nodes */
} Pattern;

Pattern pattern_of(Arena *arena, const Scheme *scheme);

/* A pivot this small beside its row is all rounding error. */
static inline double pattern_least_pivot(const Pattern *pattern) {
    return 4 * DBL_EPSILON * pattern->free_count;
}
