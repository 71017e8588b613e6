/* Standard normal noise for batches of samples. */
#pragma once

#include "base/random.h"

/* Writes noise[dimension][count] for samples first .. first + count - 1 of `stream`. */
void noise_normal(Stream stream, int64_t first, int count, int dimension, double *noise);

/* The same, but sample 2i + 1 is the negative of sample 2i. */
void noise_antithetic(Stream stream, int64_t first, int count, int dimension, double *noise);
