#include "stats/wasserstein.h"

#include <math.h>
#include <stdlib.h>

#include "base/numeric.h"
#include "kernels/isa.h"
#include "kernels/product.h"
#include "kernels/vector.h"
#include "stats/assignment.h"

/* On a line the sorted order is optimal. */
static double on_line(Arena *arena, int count, const double *a, const double *b) {
    double *x = COPY(arena, double, a, count), *y = COPY(arena, double, b, count), sum = 0;
    qsort(x, count, sizeof *x, ascending);
    qsort(y, count, sizeof *y, ascending);
    for (int i = 0; i < count; i++)
        sum += fabs(x[i] - y[i]);
    return sum / count;
}

/* The points less `origin`, with their squared lengths. */
static double *moved(Arena *arena, int count, int dimension, const double *points, const double *origin,
                     double *squares) {
    double *result = COPY(arena, double, points, (size_t)count *dimension);
    for (int i = 0; i < count; i++) {
        double *point = result + (size_t)i * dimension;
        vector_add(dimension, -1, origin, point);
        squares[i] = vector_dot(dimension, point, point);
    }
    return result;
}

VECTORISED static void products_to_distances(int count, double own_square, const double *squares, double *row) {
#pragma omp simd
    for (int j = 0; j < count; j++) {
        const double squared = own_square + squares[j] - 2 * row[j];
        row[j] = sqrt(squared > 0 ? squared : 0);
    }
}

static double in_space(Arena *arena, int count, int dimension, const double *a, const double *b) {
    /* Distances come from one matrix product, which loses digits unless the origin lies among the points. */
    double *a_squares = NEW(arena, double, count), *b_squares = NEW(arena, double, count);
    const double *x = moved(arena, count, dimension, a, a, a_squares);
    const double *y = moved(arena, count, dimension, b, a, b_squares);
    if (!isfinite(4 * (vector_sum(count, a_squares) + vector_sum(count, b_squares))))
        return NAN;
    double *cost = NEW(arena, double, (size_t)count *count);
    product_double(TRANSPOSE_B, count, count, dimension, x, y, cost);
    for (int i = 0; i < count; i++)
        products_to_distances(count, a_squares[i], b_squares, cost + (size_t)i * count);

    int *partner = NEW(arena, int, count);
    assignment_solve(arena, count, cost, partner);
    double sum = 0;
    for (int i = 0; i < count; i++) {
        double squared = 0;
        for (int d = 0; d < dimension; d++)
            squared += square(a[(size_t)i * dimension + d] - b[(size_t)partner[i] * dimension + d]);
        sum += sqrt(squared);
    }
    return sum / count;
}

double wasserstein(Arena *arena, int count, int dimension, const double *a, const double *b) {
    const size_t size = (size_t)count * dimension;
    if (count == 0 || !isfinite(vector_sum(size, a) + vector_sum(size, b)))
        return NAN;
    Arena *scratch = arena_child(arena);
    const double distance = dimension == 1 ? on_line(scratch, count, a, b) : in_space(scratch, count, dimension, a, b);
    arena_destroy(scratch);
    return distance;
}
