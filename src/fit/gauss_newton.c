#include <math.h>
#include <string.h>

#include "base/numeric.h"
#include "fit/optimise.h"
#include "fit/ridge.h"
#include "kernels/product.h"
#include "kernels/vector.h"

enum { CORRECTIONS = 2 };

static const double MOST_DAMPING = 1e8, LEAST_NOISE = 1e-5, LEAST_STIFFNESS = 1e-2, MOST_STIFFNESS = 1e8;

typedef struct {
    Objective *objective;
    Ridge *ridge;
    double share;                 /* of the damping */
    double *jacobian;             /* [rows][columns] */
    double *squares, *damping;    /* [columns] */
    double *step, *trial, *spare; /* [columns] */
    double *residual, *predicted; /* [rows]: sqrt(precision) * misfit, now and after the step */
    bool blocked;                 /* the shortest step tried could not be solved */
} Search;

double gauss_newton_bytes(double rows, double columns) {
    return ridge_bytes(rows, columns) + sizeof(double) * rows * columns;
}

void damping_of(const Objective *objective, const double *squares, double share, double *damping) {
    double total = 0;
    for (int c = 0; c < objective->columns; c++)
        total += objective->shapes[c] ? squares[c] : 0;
    for (int c = 0; c < objective->columns; c++)
        damping[c] = objective->shapes[c] ? objective->stiffness + share * total
                     : squares[c] > 0     ? share * squares[c]
                                          : INFINITY;
}

static void weigh_misfits(const Objective *objective, double *residual) {
    for (int r = 0; r < objective->rows; r++)
        residual[r] = sqrt(objective->precision[r]) * objective->misfits[r];
}

static void predict(Search *search) {
    const Objective *objective = search->objective;
    for (int r = 0; r < objective->rows; r++)
        search->predicted[r] = search->residual[r] + vector_dot(objective->columns, search->step,
                                                                search->jacobian + (size_t)r * objective->columns);
}

/* Writes the step and the trial point for that damping, and returns the value that the linear model predicts. */
static double plan_step(Search *search, double share) {
    const Objective *objective = search->objective;
    const int columns = objective->columns;
    damping_of(objective, search->squares, share, search->damping);
    if (!ridge_factor(search->ridge, search->jacobian, search->damping))
        return NAN;
    for (int c = 0; c < columns; c++)
        search->step[c] = objective->shapes[c] ? -objective->stiffness * objective->z[c] / search->damping[c] : 0;
    predict(search);
    ridge_solve(search->ridge, search->predicted, search->spare);
    vector_add(columns, -1, search->spare, search->step);
    predict(search);
    for (int c = 0; c < columns; c++)
        search->trial[c] = objective->z[c] + search->step[c];
    return vector_dot(objective->rows, search->predicted, search->predicted) / 2 +
           objective_prior(objective, search->trial);
}

/* Networks make curved valleys. Cancelling what the linear model missed bends a step along them, for one solve in
 * place of a Jacobian. Returns the value at the trial point, where the crew is left. */
static double try_step(Search *search, double good_enough) {
    Objective *objective = search->objective;
    double value = objective_value(objective, search->trial);
    for (int i = 0; i < CORRECTIONS && objective->unknowns->has_networks && isfinite(value) && value > good_enough;
         i++) {
        weigh_misfits(objective, objective->row_scratch);
        vector_add(objective->rows, -1, search->predicted, objective->row_scratch);
        ridge_solve(search->ridge, objective->row_scratch, search->spare);
        vector_add(objective->columns, -1, search->spare, search->trial);
        const double corrected = objective_value(objective, search->trial);
        if (!(corrected < value)) {
            vector_add(objective->columns, 1, search->spare, search->trial);
            return objective_value(objective, search->trial);
        }
        value = corrected;
    }
    return value;
}

/* A guarded weight may lose most of its size in a step, but not all. */
static bool keeps_signs(const Search *search) {
    const Objective *objective = search->objective;
    for (int c = 0; c < objective->columns && objective->guarded; c++)
        if (objective->guarded[c] &&
            objective_weight(objective, search->trial, c) / objective_weight(objective, objective->z, c) < 0.2)
            return false;
    return true;
}

static bool is_cornered(const Objective *objective) {
    for (int c = 0; c < objective->columns && objective->guarded; c++)
        if (objective->guarded[c] && objective_weight(objective, objective->z, c) / objective->start[c] < 1e-4)
            return true;
    return false;
}

/* Damps the step until the value falls, and takes it. False, with the crew back at the best point, if none does. */
static bool descend(Search *search, double *value) {
    Objective *objective = search->objective;
    double growth = 4;
    while (search->share < MOST_DAMPING) {
        const double hoped = *value - plan_step(search, search->share);
        const double reached = hoped > 0 && keeps_signs(search) ? try_step(search, *value - 0.9 * hoped) : NAN;
        search->blocked = isinf(reached) || (search->blocked && isnan(reached));
        const double gain = (*value - reached) / hoped;
        if (gain > 1e-3) {
            search->share = fmax(LEAST_DAMPING, search->share * fmax(0.1, 1 - pow(2 * gain - 1, 3)));
            memcpy(objective->z, search->trial, objective->columns * sizeof(double));
            *value = reached;
            return true;
        }
        search->share *= growth;
        growth *= 2;
    }
    objective_value(objective, objective->z);
    return false;
}

/* Moves `*value` towards `target` by at most the factor `most`, and returns the logarithm of the change. */
static double approach(double *value, double target, double most) {
    const double factor = fmin(fmax(target / *value, 1 / most), most);
    *value *= factor;
    return fabs(log(factor));
}

/* Given the effective number of unknowns, revises the noise and the stiffness, and returns whether they had settled.
 * With networks they move gradually, so that functions take on their broad shapes before their details. */
static bool reweigh(Objective *objective, double freedom) {
    const bool networks = objective->unknowns->has_networks;
    int count = 0, levels = 0;
    const double chi_square = objective_chi_square(objective, false, &count);
    double noise = objective->noise, change = 0;
    if (count > 0) {
        const double left = fmax(count * (1 - freedom / objective->rows), 0.5);
        change = approach(&noise, fmax(noise * sqrt(chi_square / left), LEAST_NOISE), networks ? 2 : INFINITY);
    }
    objective_set_noise(objective, noise);
    if (!networks)
        return change < 1e-4 || count == objective->rows;
    for (int c = 0; c < objective->columns; c++)
        levels += !objective->shapes[c];
    const double squares = 2 * objective_prior(objective, objective->z) / objective->stiffness;
    const double stiffness = fmin(fmax(fmax(freedom - levels, 0.5) / squares, LEAST_STIFFNESS), MOST_STIFFNESS);
    return change + approach(&objective->stiffness, stiffness, 4) < 0.05;
}

Ending optimise_gauss_newton(Arena *arena, Objective *objective, int iterations, Watcher watcher) {
    const int rows = objective->rows, columns = objective->columns;
    const bool networks = objective->unknowns->has_networks;
    Search search = {.objective = objective,
                     .ridge = ridge_create(arena, rows, columns),
                     .share = objective->guarded ? 1 : LEAST_DAMPING,
                     .jacobian = NEW(arena, double, (size_t)rows *columns),
                     .residual = NEW(arena, double, rows),
                     .predicted = NEW(arena, double, rows)};
    double **vectors[] = {&search.squares, &search.damping, &search.step, &search.trial, &search.spare};
    for (int v = 0; v < COUNT_OF(vectors); v++)
        *vectors[v] = NEW(arena, double, columns);
    objective_set_noise(objective, fmax(objective_relative_misfit(objective), LEAST_NOISE));
    objective->stiffness = fmax(1, objective_present_value(objective, objective->z) / 5);
    bool settled = false;
    for (int iteration = 0;; iteration++) {
        objective_jacobian(objective, search.jacobian, search.squares);
        weigh_misfits(objective, search.residual);
        double value = objective_present_value(objective, objective->z);
        const double to_gain = value - plan_step(&search, LEAST_DAMPING), freedom = ridge_freedom(search.ridge);
        /* The value is half a chi-square, so a gain of 0.05 moves a function by a third of its own uncertainty. */
        const double negligible = networks ? 0.05 : 1e-12 * value + 1e-21 * objective_signal(objective);
        if (settled && to_gain <= negligible)
            return ENDED_CONVERGED;
        if (iteration == iterations || is_cornered(objective))
            return ENDED_OUT_OF_ITERATIONS;
        const double before = value;
        const bool moved = descend(&search, &value);
        if (!moved && (settled || search.blocked))
            return search.blocked ? ENDED_BLOCKED : ENDED_CONVERGED;
        search.share = moved ? search.share : LEAST_DAMPING;
        watcher.iterated(watcher.state, value);
        if (settled && networks && before - value < negligible && !search.blocked)
            return ENDED_CONVERGED;
        settled = reweigh(objective, freedom);
    }
}
