/* What is checked and chosen before a fit starts. */
#include <limits.h>
#include <math.h>

#include "base/memory.h"
#include "fit/fit.h"
#include "pde/solver.h"

enum { LINE_NODES = 513, PLANE_NODES = 129, PLANE_NODES_WITH_NETWORKS = 65 };
enum { GAUSS_NEWTON_ITERATIONS = 100, LBFGS_ITERATIONS = 2000, PENALTY_ITERATIONS = 15000 };

/* Past these, an iteration of Gauss-Newton on networks takes longer than it saves. */
static const double MOST_READINGS = 4000, MOST_JACOBIAN_ENTRIES = 2e7;

/* A field that a group's system reads but that is not given, or NO_SYMBOL. */
static int random_field(const Problem *problem, int group) {
    for (int s = 0; s < problem->symbol_count; s++)
        if (problem->symbols[s].kind == SYMBOL_FIELD && s != problem->unknown &&
            system_uses(problem, &problem->groups[group].system, s))
            return s;
    return NO_SYMBOL;
}

bool fit_suits(const Problem *problem) {
    bool suits = problem->unknown != NO_SYMBOL && unknowns_count(problem) > 0;
    for (int g = 0; g < problem->group_count; g++)
        suits = suits && random_field(problem, g) == NO_SYMBOL;
    return suits;
}

static Status check_problem(const Problem *problem, Error *error) {
    if (problem->unknown == NO_SYMBOL)
        return BAD_INPUT(error, "%s: a fit needs 'equation' and 'unknown'", problem->path);
    if (unknowns_count(problem) == 0)
        return BAD_INPUT(error,
                         "%s: there is nothing to fit; name the unknown constants under 'parameters', or the "
                         "unknown functions under 'functions'",
                         problem->path);
    if (problem->fit.method == FIT_PENALTY && problem->fit.optimiser == OPTIMISER_GAUSS_NEWTON)
        return BAD_INPUT(error,
                         "%s: fit.method 'penalty' has an unknown for every node, too many for Gauss-Newton; "
                         "set fit.optimiser to 'lbfgs' or 'auto'",
                         problem->path);
    for (int g = 0; g < problem->group_count; g++) {
        const int field = random_field(problem, g);
        if (field != NO_SYMBOL)
            return BAD_INPUT(error,
                             "%s: groups.%d: a fit cannot take the random field '%s'; state it under this group's "
                             "'given', move it to 'functions' to fit it, or use `pigan train`",
                             problem->path, g, problem->symbols[field].name);
        if (solver_accepts(problem, &problem->groups[g].system, error) != STATUS_OK)
            return BAD_INPUT(error, "%s: groups.%d: %s", problem->path, g, error->text);
    }
    return STATUS_OK;
}

static bool has_networks(const Problem *problem) {
    return problem->symbols[problem->symbol_count - 1].kind == SYMBOL_FUNCTION;
}

static void resolve(Problem *problem, bool jacobian_suits) {
    FitSettings *settings = &problem->fit;
    if (problem->mesh[0] == 0 && problem->domain.dimension == 1) {
        problem->mesh[0] = LINE_NODES;
        problem->mesh[1] = 1;
    } else if (problem->mesh[0] == 0) {
        problem->mesh[0] = problem->mesh[1] = has_networks(problem) ? PLANE_NODES_WITH_NETWORKS : PLANE_NODES;
    }
    if (settings->optimiser == OPTIMISER_AUTO)
        settings->optimiser = settings->method == FIT_PCL && jacobian_suits ? OPTIMISER_GAUSS_NEWTON : OPTIMISER_LBFGS;
    if (settings->iterations == 0)
        settings->iterations = settings->method == FIT_PENALTY          ? PENALTY_ITERATIONS
                               : settings->optimiser == OPTIMISER_LBFGS ? LBFGS_ITERATIONS
                                                                        : GAUSS_NEWTON_ITERATIONS;
}

static Status check_memory(const Fit *fit, Error *error) {
    const Problem *problem = fit->problem;
    const double weights = unknowns_count(problem), fields = (double)problem->group_count * fit->mesh.count;
    if (weights + fields > INT_MAX / 2)
        return BAD_INPUT(error, "%s: the fit is too large; lower fit.width, fit.depth or 'mesh'", problem->path);
    const double dense = fit->takes_jacobian ? gauss_newton_bytes(fit->readings.count, weights) : 0;
    return memory_require(dense + lbfgs_bytes(weights + (problem->fit.method == FIT_PENALTY ? fields : 0)) +
                              16 * fields,
                          "the fit", error);
}

Status fit_create(Arena *arena, Context *context, Problem *problem, Fit *fit) {
    Dataset *datasets = NULL;
    *fit = (Fit){.problem = problem, .ranks = context->ranks};
    TRY(check_problem(problem, &context->error));
    TRY(datasets_open(arena, context, problem, &datasets));
    TRY(readings_load(arena, context, problem, datasets, &fit->readings));
    const double rows = fit->readings.count;
    const bool jacobian_suits =
        !has_networks(problem) || (rows <= MOST_READINGS && rows * unknowns_count(problem) <= MOST_JACOBIAN_ENTRIES);
    resolve(problem, jacobian_suits);
    fit->takes_jacobian = jacobian_suits || problem->fit.optimiser == OPTIMISER_GAUSS_NEWTON;
    fit->mesh = mesh_of(&problem->domain, problem->mesh);
    TRY(context_agree(context, check_memory(fit, &context->error)));
    fit->unknowns = unknowns_create(arena, problem, &fit->readings);
    return crew_create(arena, context, &fit->unknowns, &fit->readings, &fit->mesh, fit->takes_jacobian, &fit->crew);
}
