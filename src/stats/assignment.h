/* The linear assignment problem, solved exactly. */
#pragma once

#include "base/arena.h"

/* Writes the permutation column_of[n] that minimises the sum of cost[row][column_of[row]]. Costs must be finite. */
void assignment_solve(Arena *arena, int n, const double *cost, int *column_of);
