/* How well the readings determine the parameters, from the linearised problem at the fitted point. */
#pragma once

#include "fit/objective.h"

typedef struct {
    bool computed;      /* false if the Jacobian is too large; then nothing below is known */
    double *error;      /* [symbol]: a parameter's standard error; NaN if it is not known */
    bool *undetermined; /* [symbol]: a parameter, or a function's overall size, can change without changing the fit */
    double quantile;    /* standard errors on each side of a 95% interval */
    double freedom;     /* readings, less the effective number of unknowns */
    double excess;      /* the misfit over the known noise, if chance cannot explain that; otherwise 1 */
} Uncertainty;

/* For the last point evaluated, on rank 0. */
Uncertainty uncertainty_of(Arena *arena, const Objective *objective, bool affordable);
