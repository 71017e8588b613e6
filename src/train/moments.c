#include "train/moments.h"

#include "kernels/product.h"
#include "kernels/vector.h"

Moments *moments_create(Arena *arena, const Observation *observation, Precision precision, int capacity) {
    const size_t size = observation->features, count = size + size * size;
    Moments *moments = NEW(arena, Moments, 1);
    *moments = (Moments){observation,
                         count,
                         NEW(arena, double, count),
                         NEW(arena, double, count + 1),
                         NEW(arena, double, 2 * size * capacity),
                         precision == PRECISION_FP64 ? NULL : NEW(arena, float, size *(size + 2 * (size_t)capacity))};
    return moments;
}

void moments_apply(Moments *moments, int count, const double *fakes, const double *weight, double factor,
                   double *adjoint) {
    const int size = moments->observation->features;
    double *pull = moments->centred + (size_t)count * size;
    for (int i = 0; i < count; i++) {
        double *centred = moments->centred + (size_t)i * size;
        vector_affine(size, weight[i] > 0, 0, fakes + (size_t)i * size, centred);
        vector_add(size, -(weight[i] > 0), moments->observation->target_mean, centred);
        vector_add(size, 1, centred, moments->sums);
        moments->sums[moments->count] += weight[i] > 0;
        vector_affine(size, 1, 0, moments->mismatch, pull + (size_t)i * size);
    }
    product_narrowed(moments->room, TRANSPOSE_A | ACCUMULATE, size, size, count, moments->centred, moments->centred,
                     moments->sums + size);
    product_narrowed(moments->room, ACCUMULATE, count, size, size, moments->centred, moments->mismatch + size, pull);
    for (int i = 0; i < count; i++)
        vector_add(size, 2 * factor * weight[i], pull + (size_t)i * size, adjoint + (size_t)i * size);
}

void moments_update(Moments *moments) {
    const double fresh = 0.2; /* a longer memory lags, and makes the weights swing */
    const size_t size = moments->observation->features, count = moments->count;
    if (moments->sums[count] > 0) {
        vector_affine(count, 1 - fresh, 0, moments->mismatch, moments->mismatch);
        vector_add(count, fresh / moments->sums[count], moments->sums, moments->mismatch);
        vector_add(size * size, -fresh, moments->observation->target, moments->mismatch + size);
    }
    vector_fill(count + 1, 0, moments->sums);
}

double moments_flops(const Moments *moments) {
    return 4.0 * (double)moments->count;
}

double moments_loss(const Moments *moments) {
    const double *mismatch = moments->mismatch;
    return (vector_dot(moments->count, mismatch, mismatch) +
            vector_dot(moments->observation->features, mismatch, mismatch)) /
           2;
}
