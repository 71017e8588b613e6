/* The design of induced physics. */
#include <math.h>
#include <string.h>

#include "base/numeric.h"
#include "calibrate/study.h"
#include "expr/graph.h"
#include "kernels/dense.h"
#include "kernels/product.h"
#include "kernels/vector.h"
#include "model/induced.h"
#include "model/link.h"

/* A pointwise field is induced only if it has sensors enough to impose the equation. A separable one always is, and
 * keeps its own source as a guide, because the unknown's basis has more freedom than those sensors pin down. */
static void choose_induced(Study *study) {
    const Problem *problem = &study->problem;
    const bool separable = problem->train.generator == GENERATOR_SEPARABLE;
    for (int s = 0; s < problem->symbol_count; s++) {
        Draft *draft = &study->drafts[s];
        const int enough = problem->sides[s] ? 0 : problem->domain.dimension == 1 ? 5 : 16;
        draft->blueprint.induced =
            induced_expression(problem, s) != NO_EXPR && (separable || draft->sensed.count >= enough);
        draft->blueprint.guided = separable;
    }
}

static bool is_imposed(const Study *study, const Sensors *sensors, int part) {
    const Problem *problem = &study->problem;
    for (int s = 0; s < problem->symbol_count; s++) {
        const Blueprint *blueprint = &study->drafts[s].blueprint;
        const bool own = part == 0 ? !problem->sides[s] : problem->sides[s] >> (part - 1) & 1;
        if (own && blueprint->induced && !blueprint->guided)
            return true;
    }
    if (part == 0 || !(link_fixed_sides(problem) >> (part - 1) & 1))
        return false;
    int on_side = 0;
    for (int g = 0; g < problem->group_count; g++)
        for (int c = 0; c < sensors[g].count; c++)
            on_side += sensors[g].symbol[c] == problem->unknown &&
                       domain_on_side(&problem->domain, sensors[g].point[c], part - 1);
    return problem->train.links || on_side >= (problem->domain.dimension == 1 ? 1 : 4);
}

/* A smooth change of the unknown by its own spread, none of whose derivatives is zero throughout. */
static Expr typical_change(const Study *study) {
    Graph *graph = study->problem.graph;
    const Domain *domain = &study->problem.domain;
    Expr change = expr_constant(graph, study->drafts[study->problem.unknown].blueprint.scale);
    for (int a = 0; a < domain->dimension; a++) {
        const double rate = 3 / (domain->high[a] - domain->low[a]);
        const Expr phase = expr_add(graph, expr_scale(graph, rate, expr_symbol(graph, a)),
                                    expr_constant(graph, 0.8 - rate * domain->low[a]));
        change = expr_multiply(graph, change, expr_scale(graph, M_SQRT2, expr_apply(graph, OP_SIN, phase, NO_EXPR)));
    }
    return change;
}

/* Each residual counts against what such a change makes of it, which is free of units. */
static Status scale_residuals(const Study *study, Arena *arena, const Sensors *sensors, Collocation *collocation) {
    enum { SAMPLES = 16 };
    const Problem *problem = &study->problem;
    Graph *graph = problem->graph;
    const Expr changed = expr_add(graph, expr_symbol(graph, problem->unknown), typical_change(study));
    Model *model = NULL;
    TRY(trial_model(study, arena, PHYSICS_NONE, &model));
    for (int part = 0; part < RESIDUAL_PARTS; part++) {
        Readout readout = residual_readout(arena, problem, collocation->nodes, part);
        if (readout.count == 0 || is_imposed(study, sensors, part))
            continue;
        readout.expr =
            expr_subtract(graph, expr_substitute(graph, readout.expr, problem->unknown, changed), readout.expr);
        double *values = NULL, mean = 0, variance = 0;
        TRY(trial_run(arena, model, &readout, 1, SAMPLES, &values, study->error));
        finite_moments(readout.count * SAMPLES, values, &mean, &variance);
        collocation->scales[part] = variance + square(mean) > 0 ? sqrt(variance + square(mean)) : 1;
    }
    return STATUS_OK;
}

/* Functions per axis for the unknown: its second derivative must follow the inputs' finest features. */
static int resolution(const Study *study) {
    const int dimension = study->problem.domain.dimension;
    int finest = 0;
    for (const Draft *draft = study->drafts; draft < study->drafts + study->problem.symbol_count; draft++) {
        int needed = 0;
        for (int m = 0; draft->random && m < draft->blueprint.modes.count; m++)
            needed += draft->shares[m] > 2e-4;
        finest = max_int(finest, needed);
    }
    return dimension == 1 ? min_int((int)(1.2 * finest) + 14, 200) : min_int((int)sqrt(2 * finest + 100), 18);
}

/* The unknown's coefficients are rows of noise in this model, which gives their effect on the residual by differences.
 */
typedef struct {
    Residuals residuals;
    int rows, count, first;
    const Model *model;
    double *response, *residual; /* [rows][count], [rows] */
} Linearised;

static void linearise(const Study *study, const Linearised *at, const double *coefficients) {
    const double step = 1e-5 * study->drafts[study->problem.unknown].blueprint.scale;
    Arena *scratch = arena_create();
    double *noise = NEW(scratch, double, at->model->noise_dim), *moved = NEW(scratch, double, at->rows);
    for (int m = -1; m < at->count; m++) {
        memcpy(noise + at->first, coefficients, at->count * sizeof *noise);
        if (m >= 0)
            noise[at->first + m] += step;
        plan_forward(at->residuals.plan, 1, noise, false, moved, study->error);
        for (int row = 0; row < at->rows; row++)
            if (m < 0)
                at->residual[row] = moved[row] * at->residuals.factors[row];
            else
                at->response[(size_t)row * at->count + m] =
                    (moved[row] * at->residuals.factors[row] - at->residual[row]) / step;
    }
    arena_destroy(scratch);
}

/* mix[count][count] such that response * mix is orthonormal, but where a change of the unknown by its own spread
 * hardly shows, as when a condition is missing. */
static double *equalise(const Study *study, Arena *arena, const Linearised *at) {
    const size_t n = at->count;
    double *mix = NEW(arena, double, n *n), *norms = NEW(arena, double, n);
    product_double(TRANSPOSE_A, at->count, at->count, at->rows, at->response, at->response, mix);
    for (size_t i = 0; i < n; i++)
        norms[i] = sqrt(mix[i * n + i] +=
                        1e-3 / square(study->drafts[study->problem.unknown].blueprint.scale) * !study->solvable);
    for (size_t i = 0; i < n * n; i++)
        mix[i] /= norms[i / n] * norms[i % n];
    dense_power(at->count, mix, 1e-10, -0.5);
    for (size_t i = 0; i < n * n; i++)
        mix[i] /= norms[i / n];
    return mix;
}

/* The rotation that makes each of the orthonormal columns[rows][count] local, by selected columns of their density
 * matrix. A coefficient of the equation then acts on each one as a mere factor, which the generator's gates supply. */
static double *localise(Arena *arena, int rows, int count, const double *columns) {
    const size_t n = count;
    double *left = COPY(arena, double, columns, rows *n), *chosen = NEW(arena, double, n *n);
    for (size_t m = 0; m < n; m++) {
        int pivot = 0;
        double largest = 0;
        for (int row = 0; row < rows; row++)
            if (vector_dot(n, left + row * n, left + row * n) > 1.001 * largest)
                pivot = row, largest = vector_dot(n, left + row * n, left + row * n);
        memcpy(chosen + m * n, columns + pivot * n, n * sizeof *chosen);
        const double *direction = COPY(arena, double, left + pivot * n, n);
        for (int row = 0; row < rows && largest > 0; row++)
            vector_add(n, -vector_dot(n, left + row * n, direction) / largest, direction, left + row * n);
    }
    double *overlap = NEW(arena, double, n *n), *rotation = NEW(arena, double, n *n);
    product_double(TRANSPOSE_B, count, count, count, chosen, chosen, overlap);
    dense_power(count, overlap, 1e-12, -0.5);
    product_double(TRANSPOSE_A, count, count, count, chosen, overlap, rotation);
    return rotation;
}

/* Solves for the unknown at the inputs' centres, and rescales its basis so that each coefficient moves the residual
 * alike. Without that, the residual's second derivatives make its least squares hopelessly stiff for Adam. */
static Status precondition(Study *study, Arena *arena, const Collocation *collocation) {
    enum { NEWTON_STEPS = 4 };
    Blueprint *blueprint = &study->drafts[study->problem.unknown].blueprint;
    Model *model = NULL;
    TRY(trial_model(study, arena, PHYSICS_INDUCED, &model));
    Linearised at = {.count = blueprint->modes.count, blueprint->detail_first, model};
    TRY(residuals_create(arena, model, collocation, &at.residuals, study->error));
    const int n = at.count, rows = at.rows = plan_rows(at.residuals.plan);
    at.response = NEW(arena, double, (size_t)rows *n), at.residual = NEW(arena, double, rows);
    double *centre = NEW(arena, double, n), *columns = NEW(arena, double, (size_t)rows *n), *mix = NULL;
    for (int step = 0; step < NEWTON_STEPS; step++) {
        double *along = NEW(arena, double, n);
        linearise(study, &at, centre);
        mix = equalise(study, arena, &at);
        product_double(0, rows, n, n, at.response, mix, columns);
        product_double(0, 1, n, rows, at.residual, columns, along);
        for (int m = 0; m < n; m++)
            centre[m] -= vector_dot(n, mix + (size_t)m * n, along);
    }
    if (!isfinite(vector_sum(n, centre)))
        return FAILURE(study->error, "Newton's method found no solution at the fields' mean values");
    double *local = NEW(arena, double, (size_t)n *n);
    product_double(0, n, n, n, mix, localise(arena, rows, n, columns), local);
    vector_affine((size_t)n * n, 1 / sqrt(n), 0, local, local);
    const double level = blueprint->centre.matrix[0];
    blueprint->centre = basis_mix(study->arena, &blueprint->modes, 1, centre);
    blueprint->centre.matrix[blueprint->centre.centre_count] += level;
    blueprint->modes = basis_mix(study->arena, &blueprint->modes, n, local);
    return STATUS_OK;
}

static Status design_separable(Study *study, Arena *arena, const Collocation *collocation) {
    const Problem *problem = &study->problem;
    Blueprint *blueprint = &study->drafts[problem->unknown].blueprint;
    const int per_axis = resolution(study), most = problem->domain.dimension == 1 ? per_axis : per_axis * per_axis;
    const Kernel kernel = kernel_across(problem, problem->unknown, KERNEL_SE, 2.4 / (per_axis - 2));
    const Places grid = places_of_symbol(arena, problem, problem->unknown, 8 * most);
    int noise = problem->train.noise_dim;
    for (int s = 0; s < problem->symbol_count; s++)
        if (s != problem->unknown)
            noise = max_int(noise, study->drafts[s].blueprint.detail_first + study->drafts[s].blueprint.modes.count -
                                       study->drafts[s].blueprint.learnt);
    *blueprint = blueprint_constant(study->arena, blueprint->offset, blueprint->scale);
    if (problem->train.links && link_fixed_sides(problem))
        blueprint->centre = basis_constant(study->arena, 0);
    blueprint->modes = modes_create(study->arena, &kernel, (Places){0}, 0, grid, 1e-13, most).basis;
    blueprint->local_from = blueprint->modes.count;
    blueprint->detail_first = noise;
    TRY(precondition(study, arena, collocation));
    blueprint->learnt = blueprint->modes.count;
    blueprint->noise_count = min_int(noise, max_int(problem->train.noise_dim, 256));
    blueprint->gated = true;
    return STATUS_OK;
}

Status design_induced(Study *study, const Sensors *sensors) {
    const Problem *problem = &study->problem;
    const bool separable = problem->train.generator == GENERATOR_SEPARABLE, line = problem->domain.dimension == 1;
    Arena *scratch = arena_child(study->arena);
    choose_induced(study);
    Collocation collocation = {.nodes = separable ? (int)((line ? 3 : 1.5) * resolution(study)) : line ? 33 : 11};
    TRY(scale_residuals(study, scratch, sensors, &collocation));
    collocation_put(study->derived, &collocation);
    if (separable)
        TRY(design_separable(study, scratch, &collocation));
    arena_destroy(scratch);
    return STATUS_OK;
}
