/* A Gaussian process as a finite sum of functions with independent unit coefficients. */
#pragma once

#include "model/basis.h"

typedef struct {
    int count;
    Point *points;
} Places;

/* A grid of about `count` points over where `symbol` lives: the domain, or some of its sides. */
Places places_of_symbol(Arena *arena, const Problem *problem, int symbol, int count);

/* The distinct places at which any of sensors[groups] reads `symbol`. */
Places places_of_sensors(Arena *arena, const Sensors *sensors, int groups, int symbol);

typedef struct {
    Basis basis;
    int seen;       /* the first so many give the process at the sensors; the others vanish there */
    double *values; /* [basis.count][sensors, then grid] */
    double hidden;  /* the share of the variance, over the grid, that the sensors do not determine */
} Modes;

/* A pivoted Cholesky factorisation that takes the sensors before the grid. Each part ends when less than its tolerance
 * of the variance is left at all of its points, or at `most` functions in all. */
Modes modes_create(Arena *arena, const Kernel *kernel, Places sensors, double sensor_tolerance, Places grid,
                   double grid_tolerance, int most);
