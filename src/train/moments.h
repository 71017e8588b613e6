/* The moment term: |mismatch of means|^2 + |mismatch of second moments|^2 / 2, between fake and real features.
 *
 * A batch's gradient takes the mismatch from earlier batches. It is then free of the bias that a batch's own noise
 * would bring, and no rank waits for the others between its forward and its backward pass. */
#pragma once

#include "data/observation.h"

typedef struct {
    const Observation *observation;
    size_t count;     /* of the mismatch */
    double *mismatch; /* a running mean: [features] for the mean, then [features][features] */
    double *sums;     /* of this step's fakes: the same, then their number */
    double *centred;
    float *room; /* for products in fp32 */
} Moments;

Moments *moments_create(Arena *arena, const Observation *observation, Precision precision, int capacity);

/* Counts fakes[count][features] in this step's sums, and adds factor * weight * (the term's derivative by each fake)
 * to adjoint[count][features]. A fake of weight 0 is left out. */
void moments_apply(Moments *moments, int count, const double *fakes, const double *weight, double factor,
                   double *adjoint);

/* Ends a step, once the sums are reduced over the group's ranks: moves the mismatch towards that of these fakes. */
void moments_update(Moments *moments);

/* The operations that moments_apply() takes for each fake. */
double moments_flops(const Moments *moments);

double moments_loss(const Moments *moments);
