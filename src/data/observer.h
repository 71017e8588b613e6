/* Applies an observation stage to batches of snapshots. */
#pragma once

#include "base/random.h"
#include "data/observation.h"

/* Work space for batches of up to `capacity` snapshots. Unless `precision` is fp64, the centred and scaled readings may
 * be whitened in fp32. */
typedef struct Observer Observer;
Observer *observer_create(Arena *arena, const Observation *observation, Precision precision, int capacity);

/* The operations that whitening a snapshot takes, or carrying its adjoint back. */
double observer_flops(const Observation *observation);

/* features[count][features] from selected rows[count][size]. */
void observe_reals(Observer *observer, int count, const double *rows, double *features);

/* The same from a model's values[size][count], for slots from `first` on. `rows` gives the gaps. A value
 * that is NaN stays so. */
void observe_fakes(Observer *observer, Stream stream, int64_t first, int count, const double *values,
                   const double *rows, double *features);

/* adjoint[size][count] of the last fakes' values, from that of their features. */
void observe_backward(Observer *observer, int count, const double *values, const double *rows,
                      const double *feature_adjoint, double *adjoint);
