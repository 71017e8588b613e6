#include "nn/adam.h"

#include <math.h>

#include "kernels/isa.h"

Adam *adam_create(Arena *arena, Weights *weights, double beta1, double beta2) {
    Adam *adam = NEW(arena, Adam, 1);
    *adam = (Adam){weights, beta1, beta2, NEW(arena, double, 2 * weights->count)};
    return adam;
}

VECTORISED void adam_update(const Adam *adam, double rate, double update, size_t first, size_t count) {
    const double beta1 = adam->beta1, beta2 = adam->beta2;
    const double step = rate / (1 - pow(beta1, update)), unbias = 1 / (1 - pow(beta2, update));
    const double *gradient = adam->weights->gradient;
    double *value = adam->weights->value, *mean = adam->moments, *power = mean + adam->weights->count;
#pragma omp simd
    for (size_t i = first; i < first + count; i++) {
        /* The tiny terms keep the moments of a weight that gets no gradient out of the slow subnormal range. */
        mean[i] = beta1 * mean[i] + (1 - beta1) * gradient[i] + 1e-100;
        power[i] = beta2 * power[i] + (1 - beta2) * gradient[i] * gradient[i] + 1e-200;
        value[i] -= step * mean[i] / (sqrt(power[i] * unbias) + 1e-8);
    }
    adam->weights->version++;
}
