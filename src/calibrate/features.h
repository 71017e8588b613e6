/* A trial model's snapshots, as one group's critic would see them. Private to calibrate/. */
#pragma once

#include "calibrate/study.h"
#include "data/observer.h"

/* rows[count][size] with gaps like the group's own. */
double *gaps_of(const Study *study, Arena *arena, int group, int count);

/* Sets mean[features] and, unless it is NULL, covariance[features][features], over trial_samples() snapshots. */
Status simulate_features(const Study *study, const Model *model, int group, double *mean, double *covariance);
