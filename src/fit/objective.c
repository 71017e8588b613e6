#include "fit/objective.h"

#include <math.h>

#include "base/numeric.h"
#include "kernels/noise.h"
#include "kernels/vector.h"

enum { LOWEST_DECADE = -20, HIGHEST_DECADE = 12, PROBES = 4 };

/* A change in the readings that is this small beside their spread is rounding. */
static const double ROUNDING = 1e-10;

void objective_set_noise(Objective *objective, double noise) {
    objective->noise = noise;
    for (int r = 0; r < objective->rows; r++) {
        const Reading *row = &objective->readings->rows[r];
        objective->precision[r] =
            row->importance * row->repeats / square(row->noise > 0 ? row->noise : noise * row->spread);
    }
}

double objective_weight(const Objective *objective, const double *z, int column) {
    return objective->start[column] + objective->unit[column] * z[column];
}

void objective_move(Objective *objective, const double *z) {
    for (int c = 0; c < objective->columns; c++)
        objective->weights[c] = objective_weight(objective, z, c);
}

double objective_prior(const Objective *objective, const double *z) {
    double sum = 0;
    for (int c = 0; c < objective->columns; c++)
        sum += objective->shapes[c] ? square(z[c]) : 0;
    return objective->stiffness * sum / 2;
}

double objective_present_value(const Objective *objective, const double *z) {
    double sum = 0;
    for (int r = 0; r < objective->rows; r++)
        sum += objective->precision[r] * square(objective->misfits[r]);
    return isfinite(sum) ? sum / 2 + objective_prior(objective, z) : INFINITY;
}

double objective_value(Objective *objective, const double *z) {
    objective_move(objective, z);
    const bool solved = crew_solve(objective->crew, objective->weights, objective->misfits) == STATUS_OK;
    return solved ? objective_present_value(objective, z) : INFINITY;
}

void objective_finish_gradient(const Objective *objective, const double *z, double *gradient) {
    for (int c = 0; c < objective->columns; c++)
        gradient[c] = gradient[c] * objective->unit[c] + (objective->shapes[c] ? objective->stiffness * z[c] : 0);
}

void objective_gradient(Objective *objective, const double *z, double *gradient) {
    for (int r = 0; r < objective->rows; r++)
        objective->row_scratch[r] = objective->precision[r] * objective->misfits[r];
    crew_gradient(objective->crew, objective->row_scratch, gradient);
    objective_finish_gradient(objective, z, gradient);
}

double objective_signal(const Objective *objective) {
    double sum = 0;
    for (int r = 0; r < objective->rows; r++)
        sum += objective->precision[r] * square(objective->readings->rows[r].spread);
    return sum;
}

/* Whether even doubling a level, or raising a positive function e-fold, would be lost in rounding, given the sum of
 * squares of its derivatives. A level that starts at zero has no size to go by. */
static bool has_no_effect(const Objective *objective, int symbol, double squares) {
    const int c = unknowns_level(objective->unknowns, symbol);
    const bool positive = objective->unknowns->problem->symbols[symbol].positive;
    const double size = positive ? 1 : fmax(fabs(objective->start[c]), fabs(objective->weights[c]));
    return squares == 0 || ((positive || objective->start[c] != 0) &&
                            squares * square(size) <= square(ROUNDING) * objective_signal(objective));
}

void objective_jacobian(const Objective *objective, double *jacobian, double *squares) {
    crew_jacobian(objective->crew, jacobian);
    vector_fill(objective->columns, 0, squares);
    for (int r = 0; r < objective->rows; r++) {
        double *row = jacobian + (size_t)r * objective->columns;
        const double root = sqrt(objective->precision[r]);
        for (int c = 0; c < objective->columns; c++) {
            row[c] *= root * objective->unit[c];
            squares[c] += square(row[c]);
        }
    }
    for (int s = 0; s < objective->unknowns->problem->symbol_count; s++) {
        const int c = unknowns_level(objective->unknowns, s);
        if (objective->unknowns->parts[s].count && has_no_effect(objective, s, squares[c] / square(objective->unit[c])))
            squares[c] = 0;
    }
}

double objective_relative_misfit(const Objective *objective) {
    double sum = 0;
    for (int r = 0; r < objective->rows; r++)
        sum += square(objective->misfits[r] / objective->readings->rows[r].spread);
    return sqrt(sum / objective->rows);
}

double objective_chi_square(const Objective *objective, bool known, int *count) {
    double sum = 0;
    *count = 0;
    for (int r = 0; r < objective->rows; r++)
        if ((objective->readings->rows[r].noise > 0) == known) {
            sum += objective->precision[r] / objective->readings->rows[r].importance * square(objective->misfits[r]);
            ++*count;
        }
    return sum;
}

/* Gives `size` to each function that has neither a start nor sensors: to the positive ones alone, or to all. Returns
 * the value there, or NaN if there is no such function. */
static double try_size(Objective *objective, double size, bool all) {
    const Problem *problem = objective->unknowns->problem;
    bool any = false;
    for (int s = 0; s < problem->symbol_count; s++) {
        const Symbol *own = &problem->symbols[s];
        if (own->kind != SYMBOL_FUNCTION || !isnan(own->start) || !(all || own->positive) ||
            readings_tally(objective->readings, s).count > 0)
            continue;
        objective->start[unknowns_level(objective->unknowns, s)] = own->positive ? log(size) : size;
        any = true;
    }
    return any ? objective_value(objective, objective->z) : NAN;
}

/* Such a function's units are not known, so every decade is tried, outwards from 1. Returns whether any was solved. */
static bool choose_size(Objective *objective, bool all) {
    double best = INFINITY, size = 1;
    for (int i = 0; i <= -2 * LOWEST_DECADE; i++) {
        const int decade = i % 2 ? -(i + 1) / 2 : i / 2;
        const double value = decade <= HIGHEST_DECADE ? try_size(objective, pow(10, decade), all) : INFINITY;
        if (value < 0.99 * best) {
            best = value;
            size = pow(10, decade);
        }
    }
    try_size(objective, size, all);
    return isfinite(objective_value(objective, objective->z));
}

/* A level's unit is the change that would by itself account for the misfit, from random probes of its derivatives. The
 * last layer of a function without a logarithm takes that, or the function's own size. */
static void choose_units(Arena *arena, Objective *objective) {
    const Unknowns *unknowns = objective->unknowns;
    double *squares = NEW(arena, double, objective->columns), *gradient = NEW(arena, double, objective->columns);
    for (uint32_t probe = 0; probe < PROBES; probe++) {
        noise_normal((Stream){.step = probe, .purpose = PURPOSE_CALIBRATION}, 0, 1, objective->rows,
                     objective->row_scratch);
        for (int r = 0; r < objective->rows; r++)
            objective->row_scratch[r] *= sqrt(objective->precision[r] / PROBES);
        crew_gradient(objective->crew, objective->row_scratch, gradient);
        for (int c = 0; c < objective->columns; c++)
            squares[c] += square(gradient[c]);
    }
    const double misfit = 2 * objective_present_value(objective, objective->z) + 1e-8 * objective_signal(objective);
    for (int s = 0; s < unknowns->problem->symbol_count; s++) {
        const int level = unknowns_level(unknowns, s);
        if (!unknowns->parts[s].count || unknowns->problem->symbols[s].positive)
            continue;
        const double size = fabs(objective->start[level]);
        const double unit =
            has_no_effect(objective, s, squares[level]) ? size + (size == 0) : sqrt(misfit / squares[level]);
        objective->unit[level] = unit;
        const int width = unknowns->functions[s] ? unknowns->problem->fit.width : 0;
        vector_fill(width, fmax(unit, size), objective->unit + level - width);
    }
}

Status objective_create(Arena *arena, Crew *crew, const Unknowns *unknowns, const Readings *readings,
                        Objective *objective, Error *error) {
    const int rows = readings->count, columns = (int)unknowns->weights->count;
    *objective = (Objective){.unknowns = unknowns,
                             .readings = readings,
                             .crew = crew,
                             .rows = rows,
                             .columns = columns,
                             .start = COPY(arena, double, unknowns->weights->value, columns),
                             .unit = NEW(arena, double, columns),
                             .shapes = NEW(arena, bool, columns),
                             .stiffness = 1,
                             .precision = NEW(arena, double, rows),
                             .z = NEW(arena, double, columns),
                             .misfits = NEW(arena, double, rows),
                             .weights = NEW(arena, double, columns),
                             .row_scratch = NEW(arena, double, rows)};
    vector_fill(columns, 1, objective->unit);
    for (int s = 0; s < unknowns->problem->symbol_count; s++)
        for (int64_t c = unknowns->parts[s].first; c < unknowns_level(unknowns, s); c++)
            objective->shapes[c] = true;
    objective_set_noise(objective, 0.01);
    error_set(error, "the misfit is too large to compute");
    if (!choose_size(objective, false) && !choose_size(objective, true))
        return BAD_INPUT(error, "%s: at the starting values, %s", unknowns->problem->path, error->text);
    choose_units(arena, objective);
    return STATUS_OK;
}
