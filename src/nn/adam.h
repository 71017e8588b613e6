/* The Adam optimiser of Kingma and Ba. */
#pragma once

#include "nn/weights.h"

typedef struct {
    Weights *weights;
    double beta1, beta2;
    double *moments; /* [2][count]: the first, then the second */
} Adam;

Adam *adam_create(Arena *arena, Weights *weights, double beta1, double beta2);

/* Makes update number `update` (from 1) of weights first .. first + count - 1. */
void adam_update(const Adam *adam, double rate, double update, size_t first, size_t count);
