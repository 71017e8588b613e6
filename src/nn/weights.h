/* All that one optimiser trains, in one buffer of doubles. Networks keep their own copies in working precision. */
#pragma once

#include "base/arena.h"

/* Room after the gradient for a few numbers that are to be reduced in the same message. */
enum { WEIGHTS_SPARE = 8 };

typedef struct {
    Arena *arena;
    size_t count, capacity;
    double *value, *gradient; /* [count]; they move when weights are added */
    double *stiffness;        /* [count]: of the spring that holds each weight near its start; mostly 0 */
    unsigned long version;    /* whoever changes `value` adds one, so that networks refresh their copies */
} Weights;

Weights *weights_create(Arena *arena);

/* Appends `count` zeros and returns their offset. */
size_t weights_add(Weights *weights, size_t count);

/* Replaces all values by values[count]. */
void weights_set(Weights *weights, const double *values);

void weights_clear_gradient(Weights *weights);

/* Adds the gradient of factor * sum(stiffness * (value - start)^2). */
void weights_restrain(const Weights *weights, const double *start, double factor);
