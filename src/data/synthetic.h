/* Snapshots drawn from the truth. */
#pragma once

#include "problem/problem.h"

typedef struct Synthetic Synthetic;

/* Serves all synthetic groups. The truth is set up at the first read, and once only. */
Synthetic *synthetic_create(Arena *arena, const Problem *problem);

/* Writes `rows` of a synthetic group, with its sensors' noise, to values[rows.count][sensors]. A row does not depend on
 * which others are asked for. Not collective. */
Status synthetic_read(Synthetic *synthetic, int group, Range rows, double *values, Error *error);
