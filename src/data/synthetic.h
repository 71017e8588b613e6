/* Snapshots drawn from the truth. */
#pragma once

#include "problem/problem.h"

/* Writes `rows` of a synthetic group, with its sensors' noise, to values[rows.count][sensors]. A row does not depend on
 * which others are asked for. Not collective. */
Status synthetic_read(const Problem *problem, int group, Range rows, double *values, Error *error);
