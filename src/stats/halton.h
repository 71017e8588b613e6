/* Standard normal noise from the Halton sequence, for quasi-Monte Carlo estimates. */
#pragma once

#include "base/arena.h"
#include "base/random.h"

typedef struct Halton Halton;

/* A sequence for `total` samples. Its digits are permuted at random, by `stream`, because the plain sequence's high
 * dimensions are strongly correlated. */
Halton *halton_create(Arena *arena, int dimension, int total, Stream stream);

/* Writes noise[dimension][count] for samples first .. first + count - 1, all below the total. */
void halton_normal(const Halton *halton, int first, int count, double *noise);
