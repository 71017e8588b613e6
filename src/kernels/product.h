/* The matrix product: LIBXSMM for small shapes where it is installed, and otherwise OpenBLAS. */
#pragma once

#include "kernels/precision.h"

/* C = A B by default. */
enum { TRANSPOSE_A = 1, TRANSPOSE_B = 2, ACCUMULATE = 4 };

/* C[m][n] = op(A)[m][k] op(B)[k][n], for dense row-major matrices. Any size may be zero. */
void product_float(unsigned flags, int m, int n, int k, const float *a, const float *b, float *c);
void product_double(unsigned flags, int m, int n, int k, const double *a, const double *b, double *c);

/* The same for doubles of order one that need only single precision, which is twice as fast on large matrices. `room`
 * holds as many floats as the three matrices have entries; if it is NULL, the product is in double precision. */
void product_narrowed(float *room, unsigned flags, int m, int n, int k, const double *a, const double *b, double *c);

/* Ranks fill the cores, so BLAS must not start threads of its own. Returns the former number of threads. */
int product_use_one_thread(void);

/* Gives a host program its BLAS threads back. */
void product_restore_threads(int threads);

/* Names the libraries and kernels in use, for the log. */
void product_describe(Precision precision, char *text, int size);
