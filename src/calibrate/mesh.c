/* What trial solutions show: the solver's mesh, the unknown's size, and the error of an induced unknown. */
#include <math.h>

#include "base/numeric.h"
#include "calibrate/calibrate.h"
#include "calibrate/study.h"

enum { SAMPLES = 32 };

static Status solve_on(const Study *study, Arena *arena, Places places, double **u) {
    const Readout readout = {expr_symbol(study->problem.graph, study->problem.unknown), places.count, places.points};
    Model *model = NULL;
    TRY(trial_model(study, arena, PHYSICS_SOLVER, &model));
    return trial_run(arena, model, &readout, 1, SAMPLES, u, study->error);
}

/* Places that are no mesh's nodes, so that the error of interpolation counts too. */
static Places probes(const Problem *problem, Arena *arena) {
    return places_of_symbol(arena, problem, problem->unknown, problem->domain.dimension == 1 ? 62 : 144);
}

/* The root mean square of a - b, over that of b's spread. */
static double relative_change(Places places, const double *a, const double *b) {
    double change = 0, spread = 0, size = 0;
    for (int p = 0; p < places.count; p++, a += SAMPLES, b += SAMPLES) {
        double difference[SAMPLES], mean = 0, variance = 0;
        for (int s = 0; s < SAMPLES; s++)
            difference[s] = a[s] - b[s];
        finite_moments(SAMPLES, difference, &mean, &variance);
        change += square(mean) + variance;
        finite_moments(SAMPLES, b, &mean, &variance);
        spread += variance, size += square(mean);
    }
    return sqrt(change / (spread > 1e-20 * size ? spread : size + 1e-300));
}

static void set_cells(Problem *problem, int cells) {
    for (int a = 0; a < MAX_AXES; a++)
        problem->mesh[a] = a < problem->domain.dimension ? cells + 1 : 1;
}

static int most_cells(const Problem *problem) {
    return problem->domain.dimension == 1 ? 2048 : 64;
}

static Status count_unresolved(const Study *study, Arena *arena, int64_t *count) {
    enum { TRIED = 256 };
    const Readout readout = {expr_symbol(study->problem.graph, study->problem.unknown), 1,
                             probes(&study->problem, arena).points};
    Model *model = NULL;
    Plan *plan = NULL;
    TRY(trial_model(study, arena, PHYSICS_SOLVER, &model));
    TRY(plan_create(arena, model, &readout, 1, 0, &plan, study->error));
    trial_forward(arena, model, plan, TRIED, NEW(arena, double, TRIED), study->error);
    *count = plan_unresolved(plan);
    return STATUS_OK;
}

Status start_mesh(Study *study, int cells) {
    for (;; cells *= 2) {
        set_cells(&study->problem, cells);
        Arena *scratch = arena_child(study->arena);
        int64_t unresolved = 0;
        TRY(count_unresolved(study, scratch, &unresolved));
        arena_destroy(scratch);
        if (unresolved == 0 || cells >= most_cells(&study->problem))
            return STATUS_OK;
    }
}

/* Halves the spacing until that hardly changes the solution. Reading the inputs back from the unknown amplifies its
 * error, so sensors of the unknown call for a finer mesh. */
Status choose_mesh(Study *study) {
    Problem *problem = &study->problem;
    const bool line = problem->domain.dimension == 1;
    const int most = most_cells(problem);
    const double tolerance = (line ? 0.002 : 0.008) * (study->witnesses > 0 ? 1 : 2);
    Arena *scratch = arena_child(study->arena);
    const Places places = probes(&study->problem, scratch);
    double *finer = NULL, *coarser = NULL, change = INFINITY;
    TRY(start_mesh(study, line ? 64 : 16));
    int cells = problem->mesh[0] - 1;
    for (;; cells *= 2, coarser = finer) {
        set_cells(problem, cells);
        const Status status = solve_on(study, scratch, places, &finer);
        if (status != STATUS_OK && (status == STATUS_BAD_INPUT || cells >= most))
            return status;
        finer = status == STATUS_OK ? finer : NULL;
        change = coarser && finer ? relative_change(places, coarser, finer) : INFINITY;
        if (change <= tolerance || cells >= most)
            break;
    }
    /* The finer of the two has about a third of their difference as its error. */
    set_cells(problem, change <= tolerance ? cells / 2 : cells);
    if (change > 10 * tolerance && isfinite(change) && problem->train.physics == PHYSICS_SOLVER)
        study_warn(study,
                   "With %d nodes per axis, the discretisation's error is still about %.0f%% of the spread of %s; set "
                   "a larger `mesh`.",
                   cells + 1, 100 * change / 3, problem->symbols[problem->unknown].name);
    arena_destroy(scratch);
    return STATUS_OK;
}

Status survey_unknown(Study *study) {
    Arena *scratch = arena_child(study->arena);
    const Places places = probes(&study->problem, scratch);
    double *u = NULL, offset = 0, spread = 0, low = INFINITY, high = -INFINITY;
    TRY(solve_on(study, scratch, places, &u));
    for (int p = 0; p < places.count; p++) {
        double mean = 0, variance = 0;
        finite_moments(SAMPLES, u + (size_t)p * SAMPLES, &mean, &variance);
        offset += mean / places.count, spread += variance / places.count;
        low = fmin(low, mean - 2.5 * sqrt(variance)), high = fmax(high, mean + 2.5 * sqrt(variance));
    }
    Blueprint *blueprint = &study->drafts[study->problem.unknown].blueprint;
    *blueprint = blueprint_constant(study->arena, offset, high > low ? fmax(sqrt(spread), 1e-3 * (high - low)) : 1);
    arena_destroy(scratch);
    return STATUS_OK;
}

double induced_error(const Model *model) {
    const Problem *problem = model->problem;
    Arena *scratch = arena_create();
    const Places places = probes(problem, scratch);
    const Readout readout = {expr_symbol(problem->graph, problem->unknown), places.count, places.points};
    double *induced = NULL, *solved = NULL, change = NAN;
    Error ignored;
    if (trial_run(scratch, model, &readout, 1, SAMPLES, &induced, &ignored) == STATUS_OK &&
        trial_run(scratch, model_view(scratch, model, PHYSICS_SOLVER), &readout, 1, SAMPLES, &solved, &ignored) ==
            STATUS_OK)
        change = relative_change(places, induced, solved);
    arena_destroy(scratch);
    return change;
}
