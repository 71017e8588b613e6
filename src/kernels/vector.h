/* Loops over arrays of doubles. An output may be the same array as an input. */
#pragma once

#include <stddef.h>

/* Within two units in the last place; NaN stays NaN, and overflow gives infinity. */
void vector_exp(size_t count, const double *x, double *y);

/* For positive normal numbers; anything else gives NaN. */
void vector_log(size_t count, const double *x, double *y);

void vector_fill(size_t count, double value, double *y);

/* y += factor * x */
void vector_add(size_t count, double factor, const double *x, double *y);

/* y = factor * x + offset */
void vector_affine(size_t count, double factor, double offset, const double *x, double *y);

/* y += share * (x - y) */
void vector_blend(size_t count, double share, const double *x, double *y);

double vector_sum(size_t count, const double *x);
double vector_dot(size_t count, const double *x, const double *y);

/* y[columns][rows] from x[rows][columns]; here the two must differ. */
void vector_transpose(int rows, int columns, const double *x, double *y);
