/* The observation stage: what turns a real or generated snapshot into the features that a critic sees.
 *
 * Fakes get the sensors' noise and the gaps of the real row in the same slot. Both kinds are then centred, scaled and
 * whitened alike, with a gap as zero, so gaps do not tell them apart. */
#pragma once

#include "base/random.h"
#include "data/summary.h"
#include "io/archive.h"

typedef struct {
    const Columns *columns;
    int size, features;
    double *centre, *scale; /* [size] */
    double *whitening;      /* [size][features], or NULL for none */
    double *target;         /* [features][features]: the real features' second moments about target_mean */
    double *target_mean;    /* [features] */
} Observation;

/* Without `whiten`, the features are the readings. `ridge` is added to the eigenvalues of the correlation matrix. */
Observation observation_derive(Arena *arena, const Columns *columns, const Summary *summary, bool whiten, double ridge);

void observation_put(Archive *archive, int group, const Observation *observation);

/* A view of what observation_put() stored. */
Status observation_get(const Archive *archive, int group, const Columns *columns, Observation *observation,
                       Error *error);

/* Work space for batches of up to `capacity` snapshots. */
typedef struct Observer Observer;
Observer *observer_create(Arena *arena, const Observation *observation, int capacity);

/* features[count][features] from selected rows[count][size]. */
void observe_reals(Observer *observer, int count, const double *rows, double *features);

/* The same from a model's values[size][count], for slots from `first` on. `rows` gives the gaps. A value
 * that is NaN stays so. */
void observe_fakes(Observer *observer, Stream stream, int64_t first, int count, const double *values,
                   const double *rows, double *features);

/* adjoint[size][count] of the last fakes' values, from that of their features. */
void observe_backward(Observer *observer, int count, const double *values, const double *rows,
                      const double *feature_adjoint, double *adjoint);
