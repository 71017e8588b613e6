/* Lanes are factored without pivoting, so each of their solutions is checked against the matrix. One that is not
 * accurate is solved again, alone and with pivoting. */
#include "pde/matrix.h"

#include <math.h>
#include <string.h>

#include "kernels/isa.h"
#include "pde/banded.h"

/* Beside diagonal * solution: the largest residual that is accurate, and the least right side that is not singular. */
static const double ACCURACY = 1e-11, LEAST_RIGHT_SIDE = 1e-14;
static const double SYMMETRY = 1e-14, ZIGZAG = 0.02;

struct Matrix {
    const Pattern *pattern;
    int width;
    double *coefficients;
    bool symmetric;
    LaneFactor *lanes; /* NULL at width 1 */
    bool doubtful[LANES];
    Banded *banded;
    int banded_lane;                     /* whose factor `banded` holds, or -1 */
    double *right, *solution, *residual; /* [free nodes][width] */
};

static size_t coefficient_count(const Pattern *pattern, int width) {
    return (size_t)pattern->plane_count * pattern->mesh->count * width;
}

double matrix_bytes(const Pattern *pattern, int width) {
    return 2.0 * coefficient_count(pattern, width) * sizeof(double) + banded_bytes(pattern) +
           (width > 1 ? lanes_bytes(pattern) : 0);
}

Matrix *matrix_create(Arena *arena, const Pattern *pattern, int width) {
    const size_t size = (size_t)(pattern->free_count + LANE_PADDING) * width;
    Matrix *matrix = NEW(arena, Matrix, 1);
    *matrix = (Matrix){.pattern = pattern,
                       .width = width,
                       .coefficients = NEW(arena, double, coefficient_count(pattern, width)),
                       .lanes = width > 1 ? lanes_create(arena, pattern) : NULL,
                       .banded = banded_create(arena, pattern),
                       .right = NEW(arena, double, size),
                       .solution = NEW(arena, double, size),
                       .residual = NEW(arena, double, size)};
    return matrix;
}

static double *plane_of(const Matrix *matrix, int neighbour) {
    const int plane = matrix->pattern->plane[neighbour];
    return plane < 0 ? NULL : matrix->coefficients + (size_t)plane * matrix->pattern->mesh->count * matrix->width;
}

void matrix_outputs(Matrix *matrix, double *outputs[OUTPUT_COUNT]) {
    for (int n = 0; n < NEIGHBOURS; n++)
        outputs[OUTPUT_JACOBIAN + n] = plane_of(matrix, n);
}

bool matrix_equals(const Matrix *a, const Matrix *b) {
    const size_t bytes = coefficient_count(a->pattern, a->width) * sizeof(double);
    return memcmp((const void *)a->coefficients, (const void *)b->coefficients, bytes) == 0;
}

#define EACH_LANE _Pragma("omp simd") for (int l = 0; l < width; l++)

INLINE bool is_symmetric(const Matrix *matrix, int width) {
    const Pattern *pattern = matrix->pattern;
    double excess[LANES] = {0};
    for (const Entry *e = pattern->entries; e < pattern->entries + pattern->entry_count; e++) {
        const double *a = matrix->coefficients + e->at * width, *b = matrix->coefficients + e->mirror * width;
        EACH_LANE excess[l] = fabs(a[l] - b[l]) > SYMMETRY * fabs(a[l]) ? 1 : excess[l];
    }
    return excess[0] + excess[1] + excess[2] + excess[3] == 0;
}

VECTORISED void matrix_factor(Matrix *matrix) {
    matrix->symmetric = matrix->lanes ? is_symmetric(matrix, LANES) : is_symmetric(matrix, 1);
    matrix->banded_lane = -1;
    if (matrix->lanes)
        lanes_factor(matrix->lanes, matrix->coefficients, matrix->symmetric, matrix->doubtful);
}

/* Solves the fixed nodes' rows, which hold only a diagonal: before the free nodes or, transposed, after them. */
INLINE void solve_fixed(const Matrix *matrix, int width, bool transposed, double *x) {
    const Pattern *pattern = matrix->pattern;
    const Entry *end = pattern->links + pattern->link_count;
    const double *a = matrix->coefficients;
    for (const Entry *e = pattern->links; transposed && e < end; e++)
        EACH_LANE x[e->column * width + l] -= a[e->at * width + l] * x[e->row * width + l];
    for (int i = 0; i < pattern->fixed_count; i++)
        EACH_LANE x[pattern->fixed[i] * width + l] /= a[pattern->fixed[i] * width + l];
    for (const Entry *e = pattern->links; !transposed && e < end; e++)
        EACH_LANE x[e->row * width + l] -= a[e->at * width + l] * x[e->column * width + l];
}

typedef struct {
    double size[LANES];       /* the sum of the solution's magnitudes, over their number; not finite if one is not */
    double inaccurate[LANES]; /* 1 if some residual is too large */
    double driven[LANES];     /* 1 if the right side is more than the solution's rounding error */
} Verdict;

INLINE Verdict judge(const Matrix *matrix, int width, bool transposed) {
    const Pattern *pattern = matrix->pattern;
    const double *a = matrix->coefficients, *x = matrix->solution, *b = matrix->right;
    double *r = matrix->residual;
    Verdict verdict = {0};
    for (int i = 0; i < pattern->free_count; i++) {
        const double *diagonal = a + pattern->free[i] * width;
        EACH_LANE {
            r[i * width + l] = b[i * width + l] - diagonal[l] * x[i * width + l];
            verdict.size[l] += fabs(x[i * width + l]);
        }
    }
    EACH_LANE verdict.size[l] /= pattern->free_count;
    for (const Entry *e = pattern->entries; e < pattern->entries + pattern->entry_count; e++) {
        const double *below = a + (transposed ? e->mirror : e->at) * width;
        const double *above = a + (transposed ? e->at : e->mirror) * width;
        const int row = e->row * width, column = e->column * width;
        EACH_LANE r[row + l] -= below[l] * x[column + l];
        EACH_LANE r[column + l] -= above[l] * x[row + l];
    }
    for (int i = 0; i < pattern->free_count; i++) {
        const double *diagonal = a + pattern->free[i] * width;
        EACH_LANE {
            const double scale = fabs(diagonal[l]) * verdict.size[l];
            verdict.inaccurate[l] = fabs(r[i * width + l]) <= ACCURACY * scale ? verdict.inaccurate[l] : 1;
            verdict.driven[l] = fabs(b[i * width + l]) >= LEAST_RIGHT_SIDE * scale ? 1 : verdict.driven[l];
        }
    }
    return verdict;
}

static bool lane_is_finite(size_t count, int width, const double *values) {
    bool finite = true;
    for (size_t i = 0; i < count; i += width)
        finite &= isfinite(values[i]) != 0;
    return finite;
}

static Fault solve_alone(Matrix *matrix, bool transposed, int lane) {
    const int width = matrix->width;
    const size_t size = (size_t)matrix->pattern->free_count * width;
    if (matrix->banded_lane != lane) {
        matrix->banded_lane = -1;
        if (!lane_is_finite(coefficient_count(matrix->pattern, width), width, matrix->coefficients + lane))
            return FAULT_NOT_FINITE;
        if (!banded_factor(matrix->banded, matrix->coefficients + lane, width, matrix->symmetric))
            return FAULT_SINGULAR;
        matrix->banded_lane = lane;
    }
    for (size_t i = lane; i < size; i += width)
        matrix->solution[i] = matrix->right[i];
    banded_solve(matrix->banded, transposed, matrix->solution + lane, width);
    return FAULT_NONE;
}

INLINE void solve_free(Matrix *matrix, int width, bool transposed, Fault *faults) {
    Verdict verdict = {.inaccurate = {1}};
    if (width > 1) {
        lanes_solve(matrix->lanes, transposed, matrix->solution);
        verdict = judge(matrix, width, transposed);
    }
    bool redone = false;
    for (int l = 0; l < width; l++)
        if (!faults[l] && (matrix->doubtful[l] || verdict.inaccurate[l] != 0)) {
            faults[l] = solve_alone(matrix, transposed, l);
            redone = true;
        }
    if (redone)
        verdict = judge(matrix, width, transposed);
    for (int l = 0; l < width; l++)
        if (!faults[l] && (!isfinite(verdict.size[l]) || verdict.driven[l] == 0))
            faults[l] = isfinite(verdict.size[l]) ? FAULT_SINGULAR : FAULT_NOT_FINITE;
}

INLINE void solve_all(Matrix *matrix, int width, bool transposed, double *x, Fault *faults) {
    const Pattern *pattern = matrix->pattern;
    double *right = matrix->right, *solution = matrix->solution, probe[LANES] = {0};
    if (!transposed)
        solve_fixed(matrix, width, false, x);
    for (int i = 0; i < pattern->free_count; i++) {
        const double *from = x + pattern->free[i] * width;
        EACH_LANE right[i * width + l] = solution[i * width + l] = from[l];
    }
    solve_free(matrix, width, transposed, faults);
    for (int i = 0; i < pattern->free_count; i++) {
        double *to = x + pattern->free[i] * width;
        EACH_LANE to[l] = solution[i * width + l];
    }
    if (transposed)
        solve_fixed(matrix, width, true, x);
    for (int i = 0; i < pattern->fixed_count; i++)
        EACH_LANE probe[l] += fabs(x[pattern->fixed[i] * width + l]);
    for (int l = 0; l < width; l++)
        faults[l] = faults[l] || isfinite(probe[l]) ? faults[l] : FAULT_NOT_FINITE;
}

VECTORISED void matrix_solve(Matrix *matrix, bool transposed, double *x, Fault *faults) {
    if (matrix->lanes)
        solve_all(matrix, LANES, transposed, x, faults);
    else
        solve_all(matrix, 1, transposed, x, faults);
}

/* The largest second difference, along an axis, whose sign differs from those on both sides, at a node whose two
 * neighbours enter its residual with opposite signs: a cell Peclet number above 2. */
static double largest_zigzag(const Matrix *matrix, const double *u, int lane, int axis) {
    const Mesh *mesh = matrix->pattern->mesh;
    const int apart = axis == 0 ? 3 : 1, nodes_apart = axis == 0 ? mesh->nodes[1] : 1;
    const double *before = plane_of(matrix, CENTRE - apart), *after = plane_of(matrix, CENTRE + apart);
    const ptrdiff_t step = (ptrdiff_t)nodes_apart * matrix->width;
    double largest = 0;
    for (int node = 0; before && node < mesh->count; node++) {
        const ptrdiff_t at = (ptrdiff_t)node * matrix->width + lane;
        if (before[at] * after[at] >= 0)
            continue;
        const int index = node / nodes_apart % mesh->nodes[axis];
        if (index < 2 || index + 2 >= mesh->nodes[axis])
            continue;
        double bend[3];
        for (int i = 0; i < 3; i++)
            bend[i] = u[at + (i - 2) * step] - 2 * u[at + (i - 1) * step] + u[at + i * step];
        if (bend[0] * bend[1] < 0 && bend[1] * bend[2] < 0)
            largest = fmax(largest, fabs(bend[1]));
    }
    return largest;
}

bool matrix_zigzags(const Matrix *matrix, const double *u, int lane) {
    if (matrix->symmetric)
        return false;
    const double zigzag = fmax(largest_zigzag(matrix, u, lane, 0), largest_zigzag(matrix, u, lane, 1));
    double low = u[lane], high = low;
    for (int node = 0; zigzag > 0 && node < matrix->pattern->mesh->count; node++) {
        low = fmin(low, u[node * matrix->width + lane]);
        high = fmax(high, u[node * matrix->width + lane]);
    }
    return zigzag > ZIGZAG * (high - low) + ACCURACY * fabs(high);
}
