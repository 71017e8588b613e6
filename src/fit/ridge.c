#include "fit/ridge.h"

#include <math.h>

#include "base/numeric.h"
#include "kernels/dense.h"
#include "kernels/product.h"
#include "kernels/vector.h"

struct Ridge {
    int rows, columns, size;
    double *scales;         /* [columns]: damping^(-1/2) */
    double *scaled;         /* [rows][columns]: B, the matrix with its columns scaled */
    double *left, *change;  /* [rows], [columns] */
    double *factor, *spare; /* [size][size]; the first is the Cholesky factor of I + B'B, or of I + BB' */
};

double ridge_bytes(double rows, double columns) {
    return sizeof(double) * (rows * columns + 2 * square(fmin(rows, columns)));
}

Ridge *ridge_create(Arena *arena, int rows, int columns) {
    const size_t size = min_int(rows, columns);
    Ridge *ridge = NEW(arena, Ridge, 1);
    *ridge = (Ridge){.rows = rows,
                     .columns = columns,
                     .size = (int)size,
                     .scales = NEW(arena, double, columns),
                     .scaled = NEW(arena, double, (size_t)rows *columns),
                     .left = NEW(arena, double, rows),
                     .change = NEW(arena, double, columns),
                     .factor = NEW(arena, double, size *size),
                     .spare = NEW(arena, double, size *size)};
    return ridge;
}

static bool is_tall(const Ridge *ridge) {
    return ridge->size == ridge->columns;
}

static void set_identity(int n, double *a) {
    vector_fill((size_t)n * n, 0, a);
    dense_add_diagonal(n, 1, a);
}

bool ridge_factor(Ridge *ridge, const double *a, const double *damping) {
    const size_t columns = ridge->columns;
    for (size_t c = 0; c < columns; c++)
        ridge->scales[c] = 1 / sqrt(damping[c]);
    for (size_t r = 0; r < (size_t)ridge->rows; r++)
        for (size_t c = 0; c < columns; c++)
            ridge->scaled[r * columns + c] = a[r * columns + c] * ridge->scales[c];
    set_identity(ridge->size, ridge->factor);
    product_double(ACCUMULATE | (is_tall(ridge) ? TRANSPOSE_A : TRANSPOSE_B), ridge->size, ridge->size,
                   max_int(ridge->rows, ridge->columns), ridge->scaled, ridge->scaled, ridge->factor);
    return dense_cholesky(ridge->size, ridge->factor);
}

static void divide(const Ridge *ridge, double *x) {
    dense_substitute(ridge->size, ridge->factor, false, 1, x);
    dense_substitute(ridge->size, ridge->factor, true, 1, x);
}

/* Forming the product squares the condition number. A second pass, on what the first left unexplained, wins the lost
 * digits back, so that the order of a sum over ranks does not reach the step. */
void ridge_solve(Ridge *ridge, const double *b, double *x) {
    const size_t rows = ridge->rows, columns = ridge->columns;
    double *left = ridge->left, *change = ridge->change, *dual = ridge->spare;
    vector_fill(columns, 0, x);
    vector_fill(ridge->size, 0, dual);
    for (int pass = 0; pass < 2; pass++) {
        for (size_t r = 0; r < rows; r++)
            left[r] = b[r] - vector_dot(columns, ridge->scaled + r * columns, x);
        if (!is_tall(ridge)) {
            vector_add(rows, -1, dual, left);
            divide(ridge, left);
            vector_add(rows, 1, left, dual);
        }
        product_double(0, 1, ridge->columns, ridge->rows, left, ridge->scaled, change);
        if (is_tall(ridge)) {
            vector_add(columns, -1, x, change);
            divide(ridge, change);
        }
        vector_add(columns, 1, change, x);
    }
    for (int c = 0; c < ridge->columns; c++)
        x[c] *= ridge->scales[c];
}

double ridge_freedom(Ridge *ridge) {
    set_identity(ridge->size, ridge->spare);
    dense_substitute(ridge->size, ridge->factor, false, ridge->size, ridge->spare);
    return ridge->size - vector_dot((size_t)ridge->size * ridge->size, ridge->spare, ridge->spare);
}
