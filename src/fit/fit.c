#include "fit/fit.h"

#include <math.h>

#include "base/numeric.h"

/* Past the dense rows, each is this much later than the one before, which fits any number of iterations. */
enum { DENSE_ROWS = 1000, MOST_ROWS = 4000 };
static const double ROW_SPACING = 1.005, NOTICE_SECONDS = 5, EXACT_MISFIT = 1e-6;

typedef struct {
    Fit *fit;
    const Context *context;
    double start, next_notice;
    int kept; /* the latest iteration whose row stays */
} Progress;

const char *fit_method_name(const Problem *problem) {
    if (problem->fit.method == FIT_PENALTY)
        return "the penalty method";
    return problem->fit.optimiser == OPTIMISER_LBFGS ? "L-BFGS" : "Gauss-Newton";
}

double fit_parameter(const Fit *fit, int symbol) {
    return fit->objective.weights[unknowns_level(&fit->unknowns, symbol)];
}

/* A row that is not kept stands until the next one takes its place. */
static void record(Progress *progress, double value) {
    Fit *fit = progress->fit;
    fit->history_rows += fit->iterations - 1 <= progress->kept;
    if (fit->iterations <= DENSE_ROWS || fit->iterations >= ROW_SPACING * progress->kept)
        progress->kept = fit->iterations;
    double *row = fit->history + (size_t)(fit->history_rows - 1) * fit->history_columns;
    row[HISTORY_ITERATION] = fit->iterations;
    row[HISTORY_SECONDS] = MPI_Wtime() - progress->start;
    row[HISTORY_LOSS] = value;
    row[HISTORY_MISFIT] = objective_relative_misfit(&fit->objective);
    for (int s = 0, column = HISTORY_PARAMETERS; s < fit->problem->symbol_count; s++)
        if (fit->problem->symbols[s].kind == SYMBOL_PARAMETER)
            row[column++] = fit_parameter(fit, s);
    if (row[HISTORY_SECONDS] >= progress->next_notice) {
        context_notice(progress->context, "iteration %d of at most %d, %.0f s: misfit %.3g of the readings' spread",
                       fit->iterations, fit->problem->fit.iterations, row[HISTORY_SECONDS], row[HISTORY_MISFIT]);
        progress->next_notice = fmax(row[HISTORY_SECONDS] + NOTICE_SECONDS, 1.2 * row[HISTORY_SECONDS]);
    }
}

static void iterated(void *state, double value) {
    Progress *progress = state;
    progress->fit->iterations++;
    record(progress, value);
}

/* Optimises from the objective's last point, with a history of its own. */
static void attempt(Arena *arena, Progress progress) {
    Fit *fit = progress.fit;
    const FitSettings *settings = &fit->problem->fit;
    fit->iterations = fit->history_rows = 0;
    fit->history = NEW(arena, double, (size_t)MOST_ROWS * fit->history_columns);
    record(&progress, NAN);
    Arena *scratch = arena_child(arena);
    fit->ending = (settings->method == FIT_PENALTY          ? optimise_penalty
                   : settings->optimiser == OPTIMISER_LBFGS ? optimise_lbfgs
                                                            : optimise_gauss_newton)(
        scratch, &fit->objective, settings->iterations, (Watcher){iterated, &progress});
    arena_destroy(scratch);
}

/* A long step can carry a coefficient across zero, where the equation changes its type, and into a valley with no way
 * back. So if a parameter has changed sign, a second attempt keeps it, and the better of the two stands. */
static void retry_with_signs(Arena *arena, Progress progress) {
    Fit *fit = progress.fit;
    Objective *objective = &fit->objective;
    bool *flipped = NEW(arena, bool, objective->columns), any = false;
    for (int c = 0; c < objective->columns; c++)
        any |= flipped[c] = objective->weights[c] * objective->start[c] < 0;
    if (!any || objective_relative_misfit(objective) < EXACT_MISFIT)
        return;
    const Fit first = *fit;
    objective->z = NEW(arena, double, objective->columns);
    objective->guarded = flipped;
    const bool solved = isfinite(objective_value(objective, objective->z));
    if (solved)
        attempt(arena, progress);
    if (solved && objective_value(objective, objective->z) < objective_value(objective, first.objective.z))
        return;
    *fit = first;
    objective_set_noise(objective, objective->noise);
}

static Status optimise(Arena *arena, Context *context, Fit *fit) {
    const FitSettings *settings = &fit->problem->fit;
    const Progress progress = {fit, context, MPI_Wtime(), NOTICE_SECONDS, 0};
    TRY(objective_create(arena, fit->crew, &fit->unknowns, &fit->readings, &fit->objective, &context->error));
    fit->history_columns = HISTORY_PARAMETERS;
    for (int s = 0; s < fit->problem->symbol_count; s++)
        fit->history_columns += fit->problem->symbols[s].kind == SYMBOL_PARAMETER;
    attempt(arena, progress);
    if (settings->method == FIT_PCL && settings->optimiser == OPTIMISER_GAUSS_NEWTON && !fit->unknowns.has_networks)
        retry_with_signs(arena, progress);
    fit->seconds = MPI_Wtime() - progress.start;
    return STATUS_OK;
}

/* Halving the mesh makes a second-order error four times as large. NaN if the coarser mesh cannot be solved. */
static double estimate_mesh_error(const Fit *fit) {
    const Objective *objective = &fit->objective;
    double *coarse = objective->row_scratch, sum = 0;
    if (crew_solve_coarsely(fit->crew, coarse) != STATUS_OK)
        return NAN;
    for (int r = 0; r < objective->rows; r++)
        sum += square((coarse[r] - objective->misfits[r]) / 3 / fit->readings.rows[r].spread);
    return sqrt(sum / readings_tally(&fit->readings, fit->problem->unknown).count);
}

static Status lead(Arena *arena, Context *context, Fit *fit) {
    TRY(optimise(arena, context, fit));
    if (!isfinite(objective_value(&fit->objective, fit->objective.z)))
        return FAILURE(&context->error, "%s: at the fitted values, %s", fit->problem->path, context->error.text);
    fit->u = NEW(arena, double, (size_t)fit->problem->group_count * fit->mesh.count);
    crew_fields(fit->crew, fit->u);
    fit->uncertainty = uncertainty_of(arena, &fit->objective, fit->takes_jacobian);
    fit->mesh_error = estimate_mesh_error(fit);
    TRY(fit_tabulate(arena, fit, &context->error));
    fit_judge(arena, fit);
    return STATUS_OK;
}

Status fit_run(Arena *arena, Context *context, Fit *fit) {
    if (context->rank > 0) {
        crew_serve(fit->crew);
        return context_agree(context, STATUS_OK);
    }
    const Status status = lead(arena, context, fit);
    crew_dismiss(fit->crew);
    return context_agree(context, status);
}
