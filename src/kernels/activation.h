/* Activations over arrays, in both precisions. */
#pragma once

#include <stddef.h>

/* Each replaces x by its activation; all but the first also write the derivative there. */
void tanh_float(size_t count, float *x);
void tanh_double(size_t count, double *x);
void tanh_slope_float(size_t count, float *x, float *slope);
void tanh_slope_double(size_t count, double *x, double *slope);
void leaky_relu_float(size_t count, float *x, float *slope);
void leaky_relu_double(size_t count, double *x, double *slope);
void silu_float(size_t count, float *x, float *slope);
void silu_double(size_t count, double *x, double *slope);
