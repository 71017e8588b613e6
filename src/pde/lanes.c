/* A = L D U', where L and U are unit lower triangular, D is diagonal and all three are made of square blocks. A product
 * of 3 x 3 blocks takes 27 multiplications for 18 loads and fits in 16 registers; a tridiagonal matrix has blocks of
 * one number. Only the last `reach` rows of blocks are read again, so the work stays in cache. */
#include "pde/lanes.h"

#include "base/numeric.h"
#include "kernels/isa.h"

typedef double Lanes __attribute__((vector_size(LANES * sizeof(double))));

enum { BLOCK = LANE_PADDING + 1, AREA = BLOCK * BLOCK };

#define EACH(i, count) _Pragma("GCC unroll 9") for (int(i) = 0; (i) < (count); (i)++)

struct LaneFactor {
    const Pattern *pattern;
    int size, rows, reach; /* of a block; rows of blocks; blocks to the left of the diagonal */
    bool symmetric;
    Lanes *lower, *upper; /* [rows][reach][size][size]; `lower` serves for both if symmetric */
    Lanes *inverse;       /* [rows][size][size], of D */
    Lanes *work;          /* [2][reach + 1][size][size]: the present rows of L D and U D' */
};

static LaneFactor shape_of(const Pattern *pattern) {
    const int size = pattern->band > 1 ? BLOCK : 1;
    return (LaneFactor){.pattern = pattern,
                        .size = size,
                        .rows = (pattern->free_count + size - 1) / size,
                        .reach = (pattern->band + size - 1) / size};
}

double lanes_bytes(const Pattern *pattern) {
    const LaneFactor shape = shape_of(pattern);
    return (2.0 * shape.reach + 1) * shape.rows * shape.size * shape.size * sizeof(Lanes);
}

LaneFactor *lanes_create(Arena *arena, const Pattern *pattern) {
    LaneFactor *factor = NEW(arena, LaneFactor, 1);
    *factor = shape_of(pattern);
    const size_t area = (size_t)factor->size * factor->size;
    factor->lower = NEW(arena, Lanes, area * factor->rows * factor->reach);
    factor->upper = NEW(arena, Lanes, area * factor->rows * factor->reach);
    factor->inverse = NEW(arena, Lanes, area * factor->rows);
    factor->work = NEW(arena, Lanes, 2 * area * (factor->reach + 1));
    return factor;
}

/* block -= the sum of a[p] b[p]' over `count` blocks */
INLINE void subtract_products(int n, int count, const Lanes *a, const Lanes *b, Lanes *block) {
    Lanes sum[AREA];
    EACH(e, n * n) sum[e] = block[e];
    for (int p = 0; p < count; p++, a += n * n, b += n * n)
        EACH(k, n) EACH(i, n) EACH(j, n) sum[i * n + j] -= a[i * n + k] * b[j * n + k];
    EACH(e, n * n) block[e] = sum[e];
}

/* product = a b, or a b' */
INLINE void multiply(int n, const Lanes *a, const Lanes *b, bool transposed, Lanes *product) {
    Lanes sum[AREA];
    EACH(i, n) EACH(j, n) sum[i * n + j] = a[i * n] * b[transposed ? j * n : j];
    EACH(k, n - 1)
    EACH(i, n) EACH(j, n) sum[i * n + j] += a[i * n + k + 1] * b[transposed ? j * n + k + 1 : (k + 1) * n + j];
    EACH(e, n * n) product[e] = sum[e];
}

/* Gauss-Jordan elimination. */
INLINE void invert(int n, const Lanes *block, Lanes *inverse) {
    Lanes a[AREA];
    EACH(e, n * n) a[e] = block[e];
    EACH(k, n) {
        const Lanes pivot = 1 / a[k * n + k];
        EACH(j, n) a[k * n + j] = j == k ? pivot : a[k * n + j] * pivot;
        EACH(i, n) {
            const Lanes multiple = a[i * n + k];
            if (i != k)
                EACH(j, n) a[i * n + j] = j == k ? -multiple * pivot : a[i * n + j] - multiple * a[k * n + j];
        }
    }
    EACH(e, n * n) inverse[e] = a[e];
}

/* Copies block row `row` of A to `left`, and of A' to `right`, and moves `*entry` past it. */
INLINE void load_row(const Pattern *pattern, int n, int reach, bool symmetric, int row, const Lanes *coefficients,
                     const Entry **entry, Lanes *left, Lanes *right) {
    const Lanes zero = {0};
    for (int e = 0; e < (reach + 1) * n * n; e++) {
        left[e] = zero;
        if (!symmetric)
            right[e] = zero;
    }
    Lanes *diagonal = left + reach * n * n;
    EACH(i, n)
    diagonal[i * n + i] = row * n + i < pattern->free_count ? coefficients[pattern->free[row * n + i]] : zero + 1;
    const Entry *next = *entry, *end = pattern->entries + pattern->entry_count;
    for (; next < end && next->row < (row + 1) * n; next++) {
        const int block = next->column / n - row + reach, i = next->row - row * n, j = next->column % n;
        left[(block * n + i) * n + j] = coefficients[next->at];
        if (n > 1 && block == reach)
            diagonal[j * n + i] = coefficients[next->mirror];
        else if (!symmetric)
            right[(block * n + i) * n + j] = coefficients[next->mirror];
    }
    *entry = next;
}

INLINE void factor_rows(const LaneFactor *factor, int n, int reach, bool symmetric, const Lanes *coefficients,
                        Lanes *loss) {
    const int area = n * n;
    const size_t stride = (size_t)reach * area;
    Lanes *left = factor->work, *right = left + stride + area;
    Lanes *lower = factor->lower, *upper = symmetric ? lower : factor->upper, *inverse = factor->inverse;
    const Entry *entry = factor->pattern->entries;
    for (int row = 0; row < factor->rows; row++) {
        load_row(factor->pattern, n, reach, symmetric, row, coefficients, &entry, left, right);
        const int first = max_int(0, reach - row);
        for (int q = first; q < reach; q++) {
            const size_t column = row - reach + q, shared = column * stride + (size_t)(reach - q + first) * area;
            subtract_products(n, q - first, left + first * area, upper + shared, left + q * area);
            multiply(n, left + q * area, inverse + column * area, false, lower + row * stride + q * area);
            if (symmetric)
                continue;
            subtract_products(n, q - first, right + first * area, lower + shared, right + q * area);
            multiply(n, right + q * area, inverse + column * area, true, upper + row * stride + q * area);
        }
        Lanes given[BLOCK], *own = inverse + (size_t)row * area;
        EACH(i, n) given[i] = left[stride + i * n + i];
        subtract_products(n, reach - first, left + first * area, upper + row * stride + first * area, left + stride);
        invert(n, left + stride, own);
        EACH(i, n) *loss += (given[i] * own[i * n + i]) * (given[i] * own[i * n + i]);
    }
}

VECTORISED static void factor_any(const LaneFactor *factor, const Lanes *coefficients, Lanes *total_loss) {
    Lanes loss = {0};
    if (factor->size == 1)
        factor_rows(factor, 1, 1, false, coefficients, &loss);
    else if (factor->symmetric)
        factor_rows(factor, BLOCK, factor->reach, true, coefficients, &loss);
    else
        factor_rows(factor, BLOCK, factor->reach, false, coefficients, &loss);
    *total_loss = loss;
}

void lanes_factor(LaneFactor *factor, const double *coefficients, bool symmetric, bool doubtful[LANES]) {
    factor->symmetric = symmetric && factor->size > 1;
    _Alignas(sizeof(Lanes)) Lanes loss;
    factor_any(factor, (const Lanes *)coefficients, &loss);
    for (int l = 0; l < LANES; l++)
        doubtful[l] = !(loss[l] * square(pattern_least_pivot(factor->pattern)) < 1);
}

INLINE void substitute_forward(int n, int reach, int rows, const Lanes *lower, Lanes *x) {
    for (int row = 1; row < rows; row++) {
        Lanes sum[AREA] = {{0}};
        for (int q = max_int(0, reach - row); q < reach; q++) {
            const Lanes *block = lower + ((size_t)row * reach + q) * n * n, *known = x + (row - reach + q) * n;
            EACH(i, n) EACH(j, n) sum[i * n + j] += block[i * n + j] * known[j];
        }
        EACH(i, n) EACH(j, n) x[row * n + i] -= sum[i * n + j];
    }
}

INLINE void divide(int n, int rows, const Lanes *inverse, bool transposed, Lanes *x) {
    for (int row = 0; row < rows; row++, inverse += n * n, x += n) {
        Lanes sum[BLOCK] = {{0}};
        EACH(i, n) EACH(j, n) sum[i] += inverse[transposed ? j * n + i : i * n + j] * x[j];
        EACH(i, n) x[i] = sum[i];
    }
}

INLINE void substitute_backward(int n, int reach, int rows, const Lanes *upper, Lanes *x) {
    for (int row = rows - 1; row > 0; row--) {
        Lanes known[BLOCK];
        EACH(i, n) known[i] = x[row * n + i];
        for (int q = reach - 1; q >= max_int(0, reach - row); q--) {
            const Lanes *block = upper + ((size_t)row * reach + q) * n * n;
            EACH(j, n) {
                Lanes value = x[(row - reach + q) * n + j];
                EACH(i, n) value -= block[i * n + j] * known[i];
                x[(row - reach + q) * n + j] = value;
            }
        }
    }
}

INLINE void solve_rows(const LaneFactor *factor, int n, int reach, bool transposed, Lanes *x) {
    const Lanes *lower = factor->lower, *upper = factor->symmetric ? lower : factor->upper;
    for (int i = factor->pattern->free_count; i < factor->rows * n; i++)
        x[i] = (Lanes){0};
    substitute_forward(n, reach, factor->rows, transposed ? upper : lower, x);
    divide(n, factor->rows, factor->inverse, transposed, x);
    substitute_backward(n, reach, factor->rows, transposed ? lower : upper, x);
}

VECTORISED void lanes_solve(const LaneFactor *factor, bool transposed, double *x) {
    if (factor->size == 1)
        solve_rows(factor, 1, 1, transposed, (Lanes *)x);
    else
        solve_rows(factor, BLOCK, factor->reach, transposed, (Lanes *)x);
}
