#include "pde/banded.h"

#include <lapacke.h>
#include <math.h>
#include <string.h>

#include "base/numeric.h"
#include "kernels/vector.h"

struct Banded {
    const Pattern *pattern;
    bool cholesky;
    double *band;   /* LAPACK's storage, by columns, of the matrix with its rows scaled */
    double *scales; /* [rows] */
    double *column; /* [rows] */
    lapack_int *pivots;
};

static size_t lu_height(const Pattern *pattern) {
    return 3 * (size_t)pattern->band + 1;
}

double banded_bytes(const Pattern *pattern) {
    return (double)(lu_height(pattern) + 3) * pattern->free_count * sizeof(double);
}

Banded *banded_create(Arena *arena, const Pattern *pattern) {
    Banded *banded = NEW(arena, Banded, 1);
    *banded = (Banded){.pattern = pattern,
                       .band = NEW(arena, double, lu_height(pattern) * pattern->free_count),
                       .scales = NEW(arena, double, pattern->free_count),
                       .column = NEW(arena, double, pattern->free_count),
                       .pivots = NEW(arena, lapack_int, pattern->free_count)};
    return banded;
}

static bool factor_cholesky(Banded *banded, const double *coefficients, size_t stride) {
    const Pattern *pattern = banded->pattern;
    const int n = pattern->free_count;
    const size_t height = pattern->band + 1;
    const double sign = copysign(1, coefficients[pattern->free[0] * stride]);
    vector_fill(n, sign, banded->scales);
    memset(banded->band, 0, height * n * sizeof(double));
    for (int i = 0; i < n; i++)
        banded->band[i * height] = sign * coefficients[pattern->free[i] * stride];
    for (const Entry *e = pattern->entries; e < pattern->entries + pattern->entry_count; e++)
        banded->band[e->column * height + e->row - e->column] = sign * coefficients[e->at * stride];
    bool regular = LAPACKE_dpbtrf_work(LAPACK_COL_MAJOR, 'L', n, pattern->band, banded->band, (int)height) == 0;
    for (int i = 0; i < n && regular; i++)
        regular = square(banded->band[i * height]) >
                  pattern_least_pivot(pattern) * fabs(coefficients[pattern->free[i] * stride]);
    return regular;
}

static bool factor_lu(Banded *banded, const double *coefficients, size_t stride) {
    const Pattern *pattern = banded->pattern;
    const Entry *end = pattern->entries + pattern->entry_count;
    const int n = pattern->free_count;
    const size_t height = lu_height(pattern);
    double *scales = banded->scales, *diagonal = banded->band + 2 * pattern->band;
    for (int i = 0; i < n; i++)
        scales[i] = fabs(coefficients[pattern->free[i] * stride]);
    for (const Entry *e = pattern->entries; e < end; e++) {
        scales[e->row] += fabs(coefficients[e->at * stride]);
        scales[e->column] += fabs(coefficients[e->mirror * stride]);
    }
    memset(banded->band, 0, height * n * sizeof(double));
    for (int i = 0; i < n; i++) {
        if (scales[i] < DBL_MIN)
            return false;
        scales[i] = 1 / scales[i];
        diagonal[i * height] = scales[i] * coefficients[pattern->free[i] * stride];
    }
    for (const Entry *e = pattern->entries; e < end; e++) {
        diagonal[e->column * (height - 1) + e->row] = scales[e->row] * coefficients[e->at * stride];
        diagonal[e->row * (height - 1) + e->column] = scales[e->column] * coefficients[e->mirror * stride];
    }
    bool regular = LAPACKE_dgbtrf_work(LAPACK_COL_MAJOR, n, n, pattern->band, pattern->band, banded->band, (int)height,
                                       banded->pivots) == 0;
    for (int i = 0; i < n && regular; i++)
        regular = fabs(diagonal[i * height]) > pattern_least_pivot(pattern);
    return regular;
}

bool banded_factor(Banded *banded, const double *coefficients, int stride, bool symmetric) {
    banded->cholesky = symmetric && factor_cholesky(banded, coefficients, stride);
    return banded->cholesky || factor_lu(banded, coefficients, stride);
}

void banded_solve(Banded *banded, bool transposed, double *x, int stride) {
    const int n = banded->pattern->free_count, band = banded->pattern->band;
    for (int i = 0; i < n; i++)
        banded->column[i] = x[(size_t)i * stride] * (transposed ? 1 : banded->scales[i]);
    if (banded->cholesky)
        LAPACKE_dpbtrs_work(LAPACK_COL_MAJOR, 'L', n, band, 1, banded->band, band + 1, banded->column, n);
    else
        LAPACKE_dgbtrs_work(LAPACK_COL_MAJOR, transposed ? 'T' : 'N', n, band, band, 1, banded->band,
                            (int)lu_height(banded->pattern), banded->pivots, banded->column, n);
    for (int i = 0; i < n; i++)
        x[(size_t)i * stride] = banded->column[i] * (transposed ? banded->scales[i] : 1);
}
