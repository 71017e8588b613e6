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

/* A principal component of the correlation matrix with eigenvalue v is multiplied by the root of
 * share / (v + ridge) + (1 - share) / (v + broad_ridge). */
typedef struct {
    double ridge, share, broad_ridge;
} Whitening;

/* Without `whitening`, the features are the readings. */
Observation observation_derive(Arena *arena, const Columns *columns, const Summary *summary,
                               const Whitening *whitening);

void observation_put(Archive *archive, int group, const Observation *observation);

/* A view of what observation_put() stored. */
Status observation_get(const Archive *archive, int group, const Columns *columns, Observation *observation,
                       Error *error);
