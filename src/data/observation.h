/* The observation stage: what turns a real or generated snapshot into the features that a critic sees.
 *
 * Fakes get the sensors' noise and the gaps of the real row in the same slot. Both kinds are then centred, filled,
 * scaled and whitened alike, so gaps do not tell them apart. */
#pragma once

#include "data/summary.h"
#include "io/archive.h"

typedef struct {
    const Columns *columns;
    int size, features;
    double *centre, *scale; /* [size] */
    bool gaps;
    double *precision;   /* [size][size] of the scaled readings, for filling gaps; or NULL */
    double *whitening;   /* [size][features], or NULL: then the centre is added back */
    double *target;      /* [features][features]: the real features' second moments about target_mean */
    double *target_mean; /* [features] */
} Observation;

/* Without `whiten`, the features are the readings. `ridge` is added to the eigenvalues of the correlation matrix. */
Observation observation_derive(Arena *arena, const Columns *columns, const Summary *summary, bool whiten, double ridge);

void observation_put(Archive *archive, int group, const Observation *observation);

/* A view of what observation_put() stored. */
Status observation_get(const Archive *archive, int group, const Columns *columns, Observation *observation,
                       Error *error);
