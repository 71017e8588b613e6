#include "fit/uncertainty.h"

#include <math.h>

#include "base/numeric.h"
#include "fit/optimise.h"
#include "fit/ridge.h"
#include "kernels/dense.h"
#include "kernels/product.h"
#include "kernels/vector.h"

/* With each level's derivatives scaled to length 1: an eigenvalue that counts as zero, and a part in its vector. */
static const double SINGULAR = 1e-12, INVOLVED = 1e-3;

/* The levels on which the readings depend. */
typedef struct {
    int count, *symbols;
    double *lengths;
    double *rates;       /* [count][rows]: their derivatives, scaled to length 1 */
    double *unexplained; /* [count][rows]: what is left of those once the functions' shapes have done their best */
} Levels;

/* Student's t at 97.5%. The series (Abramowitz and Stegun 26.7.5) is within 0.1% from 3 degrees of freedom. */
static double student_quantile(double freedom) {
    if (freedom < 2.999)
        return freedom < 1.999 ? 12.706 : 4.303;
    return 1.959964 + (2.372272 + (2.822499 + (2.555850 + 1.589534 / freedom) / freedom) / freedom) / freedom;
}

static Levels find_levels(Arena *arena, const Objective *objective, const double *jacobian, const double *squares,
                          bool *undetermined) {
    const Unknowns *unknowns = objective->unknowns;
    const size_t rows = objective->rows, symbols = unknowns->problem->symbol_count;
    Levels levels = {0, NEW(arena, int, symbols), NEW(arena, double, symbols), NEW(arena, double, symbols *rows), NULL};
    for (size_t s = 0; s < symbols; s++) {
        const int c = unknowns_level(unknowns, (int)s);
        undetermined[s] = unknowns->parts[s].count && squares[c] == 0;
        if (!unknowns->parts[s].count || undetermined[s])
            continue;
        levels.symbols[levels.count] = (int)s;
        levels.lengths[levels.count] = sqrt(squares[c]);
        for (size_t r = 0; r < rows; r++)
            levels.rates[levels.count * rows + r] = jacobian[r * objective->columns + c] / sqrt(squares[c]);
        levels.count++;
    }
    levels.unexplained = COPY(arena, double, levels.rates, levels.count *rows);
    return levels;
}

/* Returns the effective number of the weights that shape functions. */
static double discount_shapes(Arena *arena, const Objective *objective, const double *jacobian, const double *squares,
                              Levels *levels) {
    const int rows = objective->rows, columns = objective->columns;
    Ridge *ridge = ridge_create(arena, rows, columns);
    double *damping = NEW(arena, double, columns), *shape = NEW(arena, double, columns);
    damping_of(objective, squares, LEAST_DAMPING, damping);
    for (int c = 0; c < columns; c++)
        damping[c] = objective->shapes[c] ? damping[c] : INFINITY;
    if (!ridge_factor(ridge, jacobian, damping))
        return NAN;
    for (size_t l = 0; l < (size_t)levels->count; l++) {
        ridge_solve(ridge, levels->rates + l * rows, shape);
        for (size_t r = 0; r < (size_t)rows; r++)
            levels->unexplained[l * rows + r] -= vector_dot(columns, jacobian + r * columns, shape);
    }
    return ridge_freedom(ridge);
}

/* Writes the pseudo-inverse of the levels' information, marks those that its null space involves, and returns its
 * rank. */
static int invert_information(Arena *arena, const Levels *levels, int rows, double *inverse, bool *undetermined) {
    const int n = levels->count;
    double *vectors = NEW(arena, double, n *n), *values = NEW(arena, double, n);
    product_double(TRANSPOSE_B, n, n, rows, levels->rates, levels->unexplained, vectors);
    dense_eigen(n, vectors, values);
    int rank = 0;
    for (int e = 0; e < n; e++) {
        const double *vector = vectors + e * n;
        rank += values[e] > SINGULAR;
        for (int i = 0; i < n; i++)
            if (values[e] > SINGULAR)
                vector_add(n, vector[i] / values[e], vector, inverse + i * n);
            else if (fabs(vector[i]) > INVOLVED)
                undetermined[levels->symbols[i]] = true;
    }
    return rank;
}

/* A group's weight changes the estimate, but does not make its readings any more exact. */
static double variance_of(const Objective *objective, const Levels *levels, const double *inverse, int level) {
    const double *own = inverse + level * levels->count;
    double variance = own[level];
    for (int r = 0; r < objective->rows; r++) {
        double influence = 0;
        for (int l = 0; l < levels->count; l++)
            influence += own[l] * levels->unexplained[(size_t)l * objective->rows + r];
        variance += (objective->readings->rows[r].importance - 1) * square(influence);
    }
    return variance;
}

/* Returns what multiplies the variances: the misfit's own, unless the noise is known and explains the misfit. */
static double judge_noise(const Objective *objective, Uncertainty *uncertainty) {
    int known = 0, unknown = 0;
    const double chi_known = objective_chi_square(objective, true, &known);
    const double chi_unknown = objective_chi_square(objective, false, &unknown), freedom = uncertainty->freedom;
    if (known == 0) {
        uncertainty->quantile = student_quantile(freedom);
        return freedom > 0.999 ? chi_unknown / freedom : NAN;
    }
    const double expected = fmax(freedom * known / objective->rows, 1);
    if (chi_known > expected + 4 * sqrt(2 * expected) + 4)
        uncertainty->excess = sqrt(chi_known / expected);
    return square(uncertainty->excess);
}

Uncertainty uncertainty_of(Arena *arena, const Objective *objective, bool affordable) {
    const Problem *problem = objective->unknowns->problem;
    Uncertainty uncertainty = {affordable,
                               NEW(arena, double, problem->symbol_count),
                               NEW(arena, bool, problem->symbol_count),
                               student_quantile(INFINITY),
                               objective->rows,
                               1};
    vector_fill(problem->symbol_count, NAN, uncertainty.error);
    if (!affordable) {
        judge_noise(objective, &uncertainty);
        return uncertainty;
    }
    Arena *scratch = arena_child(arena);
    double *jacobian = NEW(scratch, double, (size_t)objective->rows * objective->columns);
    double *squares = NEW(scratch, double, objective->columns);
    objective_jacobian(objective, jacobian, squares);
    Levels levels = find_levels(scratch, objective, jacobian, squares, uncertainty.undetermined);
    if (objective->unknowns->has_networks)
        uncertainty.freedom -= discount_shapes(scratch, objective, jacobian, squares, &levels);
    double *inverse = NEW(scratch, double, levels.count *levels.count);
    uncertainty.freedom -= invert_information(scratch, &levels, objective->rows, inverse, uncertainty.undetermined);
    const double factor = judge_noise(objective, &uncertainty);
    for (int l = 0; l < levels.count; l++) {
        const int s = levels.symbols[l];
        if (problem->symbols[s].kind == SYMBOL_PARAMETER && !uncertainty.undetermined[s])
            uncertainty.error[s] = sqrt(factor * variance_of(objective, &levels, inverse, l)) / levels.lengths[l] *
                                   objective->unit[unknowns_level(objective->unknowns, s)];
    }
    arena_destroy(scratch);
    return uncertainty;
}
