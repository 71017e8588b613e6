/* The penalty on the equation's residual. It needs no data, so all ranks share its batch. */
#pragma once

#include "model/residuals.h"

typedef struct {
    const Model *model;
    Residuals residuals;
    Range slots;
    double *noise, *values;
} Residual;

/* Gives NULL if the model's design asks for no such penalty. */
Status residual_create(Arena *arena, const Context *context, const Model *model, Residual **created, Error *error);

/* Returns this rank's part of the mean squared residual, and adds that of the penalty to the generators' gradient and
 * its time to seconds[PHASE_COUNT]. */
double residual_learn(Residual *residual, Stream stream, double *seconds);
