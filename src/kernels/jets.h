/* The chain and product rules over arrays [jets][block] whose blocks lie as a JetTable says. */
#pragma once

#include <stddef.h>

#include "base/geometry.h"

/* Replaces the jets of g by those of exp(g). */
void jets_exp(const JetTable *table, size_t block, double *values);

/* Given those `values`, turns their adjoint into that of the jets of g. */
void jets_exp_backward(const JetTable *table, size_t block, const double *values, double *adjoint);

/* Multiplies values[jets][points][width] by the function whose jets are factor[jets][points]. */
void jets_multiply(const JetTable *table, int points, size_t width, const double *factor, double *values);

/* Turns the adjoint of that product into the adjoint of the values. */
void jets_multiply_backward(const JetTable *table, int points, size_t width, const double *factor, double *adjoint);
