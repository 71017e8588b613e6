#include "support/gradient.h"

#include <math.h>

#include "kernels/vector.h"
#include "support/harness.h"

void assert_gradient(Weights *weights, double (*loss)(void *state), void *state) {
    const size_t count = weights->count;
    const double *gradient = COPY(arena, double, weights->gradient, count), step = 1e-6;
    const double *start = COPY(arena, double, weights->value, count),
                 norm = sqrt(vector_dot(count, gradient, gradient));
    ck_assert_double_gt(norm, 0);
    for (int trial = 0; trial < 4; trial++) {
        const double *direction = normal_numbers(900 + trial, count);
        double difference = 0;
        for (int sign = -1; sign <= 1; sign += 2) {
            weights_set(weights, start);
            vector_add(count, sign * step, direction, weights->value);
            difference += sign * loss(state) / (2 * step);
        }
        ck_assert_double_eq_tol(difference, vector_dot(count, gradient, direction), 1e-5 * norm);
    }
    weights_set(weights, start);
}

void perturb_weights(Weights *weights, double size) {
    vector_add(weights->count, size, normal_numbers(899, weights->count), weights->value);
    weights->version++;
}
