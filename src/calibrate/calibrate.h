/* Derives a run's defaults and its model's design from the data alone. */
#pragma once

#include "data/summary.h"
#include "io/archive.h"
#include "model/model.h"

/* Fills `derived` with a blueprint for each symbol, an observation stage for each group, the collocation points, the
 * warnings, and the values of the settings that were `auto`. The problem's physics and batch must be resolved. Not
 * collective: one rank decides for all. */
Status calibrate(const Problem *problem, const Sensors *sensors, const Columns *columns, const Summary *summaries,
                 Archive *derived, Error *error);

/* Gives the problem's `auto` settings the values in `derived`. */
void calibration_resolve(const Archive *derived, Problem *problem);

/* Returns the number of warnings in `derived`, which keeps their text. */
int calibration_warnings(Arena *arena, const Archive *derived, const char ***warnings);

/* For a separable model with induced physics, whose problem can be solved: how far its unknown is from the solution for
 * the same inputs, as a share of that solution's spread. NaN if the solves fail. */
double induced_error(const Model *model);
