#include "nn/weights.h"

#include <string.h>

#include "kernels/isa.h"

Weights *weights_create(Arena *arena) {
    Weights *weights = NEW(arena, Weights, 1);
    *weights =
        (Weights){arena, .value = NEW(arena, double, 0), .gradient = NEW(arena, double, WEIGHTS_SPARE), .version = 1};
    return weights;
}

size_t weights_add(Weights *weights, size_t count) {
    const size_t offset = weights->count;
    weights->count += count;
    if (weights->count > weights->capacity) {
        weights->capacity = 2 * weights->count;
        weights->value = arena_copy(weights->arena, weights->value, offset, weights->capacity, sizeof(double));
        weights->stiffness = arena_copy(weights->arena, weights->stiffness, offset, weights->capacity, sizeof(double));
        weights->gradient = NEW(weights->arena, double, weights->capacity + WEIGHTS_SPARE);
    }
    return offset;
}

void weights_set(Weights *weights, const double *values) {
    memmove(weights->value, values, weights->count * sizeof *values);
    weights->version++;
}

void weights_clear_gradient(Weights *weights) {
    memset(weights->gradient, 0, weights->count * sizeof *weights->gradient);
}

VECTORISED void weights_restrain(const Weights *weights, const double *start, double factor) {
#pragma omp simd
    for (size_t i = 0; i < weights->count; i++)
        weights->gradient[i] += 2 * factor * weights->stiffness[i] * (weights->value[i] - start[i]);
}
