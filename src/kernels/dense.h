/* Dense symmetric linear algebra, on LAPACK. Matrices are row-major and stored whole. */
#pragma once

#include <stdbool.h>

/* Overwrites a[n][n] with its eigenvectors, one in each row, largest eigenvalue first. Each vector's sign is fixed by
 * its entries, not by the library. A matrix that is not finite gives NaN. */
void dense_eigen(int n, double *a, double *values);

/* Overwrites a[n][n] with the lower triangle L of A = L L'. False unless A is positive definite. */
bool dense_cholesky(int n, double *a);

/* Overwrites b[n][columns] with inverse(L) b, or with inverse(L') b if `transposed`. */
void dense_substitute(int n, const double *l, bool transposed, int columns, double *b);

/* Overwrites b[n][columns] with inverse(A) b, and a with its factor. False unless A is positive definite. */
bool dense_solve(int n, double *a, int columns, double *b);

/* The `rank` largest eigenvalues of a positive semi-definite a[n][n], and their vectors[rank][n]. Where n is far
 * above `rank` they come from subspace iteration: the last few are then rough, but each value is its vector's own. */
void dense_leading_eigen(int n, const double *a, int rank, double *values, double *vectors);

/* a[n][n] = sum_i values[i] vectors[i] vectors[i]', for vectors[n][n]. */
void dense_compose(int n, const double *vectors, const double *values, double *a);

/* Overwrites a[n][n] with its power `exponent`, after raising its eigenvalues to at least `floor`. */
void dense_power(int n, double *a, double floor, double exponent);

/* Adds rows' rows to the lower triangle of sums[n][n], given rows[count][n]. */
void dense_add_squares(int n, int count, const double *rows, double *sums);

/* Adds `value` to the diagonal of a[n][n]. */
void dense_add_diagonal(int n, double value, double *a);
