/* Between doubles and each working precision. */
#pragma once

#include <stddef.h>

void narrow_float(size_t count, const double *from, float *to);
void narrow_double(size_t count, const double *from, double *to);
void widen_float(size_t count, const float *from, double *to);
void widen_double(size_t count, const double *from, double *to);
