#include "kernels/dense.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>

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
