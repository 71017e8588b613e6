#include "kernels/dense.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>
#include <string.h>

#include "base/arena.h"
#include "kernels/noise.h"
#include "kernels/product.h"
#include "kernels/vector.h"

void dense_eigen(int n, double *a, double *values) {
    if (n == 0)
        return;
    /* The negative's eigenvalues ascend, and column-major columns are row-major rows. */
    vector_affine((size_t)n * n, -1, 0, a, a);
    if (LAPACKE_dsyevd(LAPACK_COL_MAJOR, 'V', 'L', n, a, n, values) != 0)
        vector_fill(n, NAN, values);
    vector_affine(n, -1, 0, values, values);
    for (int i = 0; i < n; i++) {
        /* Weights with no symmetry, so that odd and even vectors both get a firm sign. */
        double *vector = a + (size_t)i * n, lean = 0;
        for (int j = 0; j < n; j++)
            lean += vector[j] * (1.5 + sin(1.0 + (double)j * j));
        if (lean < 0)
            vector_affine(n, -1, 0, vector, vector);
    }
}

bool dense_cholesky(int n, double *a) {
    if (n > 0 && LAPACKE_dpotrf(LAPACK_COL_MAJOR, 'U', n, a, n) != 0)
        return false;
    for (int i = 0; i < n; i++)
        vector_fill(n - i - 1, 0, a + (size_t)i * n + i + 1);
    return true;
}

void dense_substitute(int n, const double *l, bool transposed, int columns, double *b) {
    if (n > 0 && columns > 0)
        cblas_dtrsm(CblasRowMajor, CblasLeft, CblasLower, transposed ? CblasTrans : CblasNoTrans, CblasNonUnit, n,
                    columns, 1, l, n, b, columns);
}

bool dense_solve(int n, double *a, int columns, double *b) {
    if (!dense_cholesky(n, a))
        return false;
    dense_substitute(n, a, false, columns, b);
    dense_substitute(n, a, true, columns, b);
    return true;
}

static void orthonormalise_rows(int rows, int n, double *a, double *reflectors) {
    LAPACKE_dgeqrf(LAPACK_COL_MAJOR, n, rows, a, n, reflectors);
    LAPACKE_dorgqr(LAPACK_COL_MAJOR, n, rows, rows, a, n, reflectors);
}

void dense_leading_eigen(int n, const double *a, int rank, double *values, double *vectors) {
    enum { EXTRA = 16, ITERATIONS = 3 };
    Arena *scratch = arena_create();
    const int m = n > 2 * (rank + EXTRA) ? rank + EXTRA : n;
    double *all = NEW(scratch, double, m), *small = NEW(scratch, double, (size_t)m *m);
    if (m == n) {
        memcpy(small, a, (size_t)n * n * sizeof *a);
        dense_eigen(n, small, all);
        memcpy(vectors, small, (size_t)rank * n * sizeof *a);
    } else {
        double *span = NEW(scratch, double, (size_t)m *n), *image = NEW(scratch, double, (size_t)m *n);
        noise_normal((Stream){.purpose = PURPOSE_CALIBRATION}, 0, n, m, image);
        for (int i = 0; i <= ITERATIONS; i++) {
            memcpy(span, image, (size_t)m * n * sizeof *a);
            orthonormalise_rows(m, n, span, all);
            product_double(0, m, n, n, span, a, image);
        }
        product_double(TRANSPOSE_B, m, m, n, span, image, small);
        dense_eigen(m, small, all);
        product_double(0, rank, n, m, small, span, vectors);
    }
    memcpy(values, all, rank * sizeof *values);
    arena_destroy(scratch);
}

void dense_compose(int n, const double *vectors, const double *values, double *a) {
    Arena *scratch = arena_create();
    double *scaled = NEW(scratch, double, (size_t)n *n);
    for (int i = 0; i < n; i++)
        vector_affine(n, values[i], 0, vectors + (size_t)i * n, scaled + (size_t)i * n);
    product_double(TRANSPOSE_A, n, n, n, vectors, scaled, a);
    arena_destroy(scratch);
}

void dense_power(int n, double *a, double floor, double exponent) {
    Arena *scratch = arena_create();
    double *vectors = COPY(scratch, double, a, (size_t)n *n), *values = NEW(scratch, double, n);
    dense_eigen(n, vectors, values);
    for (int i = 0; i < n; i++)
        values[i] = pow(fmax(values[i], floor), exponent);
    dense_compose(n, vectors, values, a);
    arena_destroy(scratch);
}

void dense_add_squares(int n, int count, const double *rows, double *sums) {
    if (n > 0)
        cblas_dsyrk(CblasRowMajor, CblasLower, CblasTrans, n, count, 1, rows, n, 1, sums, n);
}

void dense_add_diagonal(int n, double value, double *a) {
    for (size_t i = 0; i < (size_t)n; i++)
        a[i * n + i] += value;
}
