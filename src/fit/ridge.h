/* Damped linear least squares, by the normal equations of whichever side of the matrix is the smaller. */
#pragma once

#include <stdbool.h>

#include "base/arena.h"

typedef struct Ridge Ridge;

double ridge_bytes(double rows, double columns);
Ridge *ridge_create(Arena *arena, int rows, int columns);

/* Prepares for a[rows][columns]. Each damping[column] is above zero; infinity holds that unknown at zero. False if
 * rounding swamps the damping. */
bool ridge_factor(Ridge *ridge, const double *a, const double *damping);

/* Writes the x that minimises |a x - b|^2 + sum(damping * x^2). */
void ridge_solve(Ridge *ridge, const double *b, double *x);

/* The effective number of unknowns that b determines: the trace of the map from b to a x. */
double ridge_freedom(Ridge *ridge);
