#include "calibrate/calibrate.h"

#include <math.h>
#include <stdarg.h>

#include "base/numeric.h"
#include "calibrate/study.h"
#include "expr/graph.h"
#include "model/closure.h"
#include "model/link.h"

static const char WARNING_NAME[] = "derived/warnings/%d";

void study_warn(Study *study, const char *format, ...) {
    Error warning;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(warning.text, sizeof warning.text, format, arguments);
    va_end(arguments);
    archive_put_text(study->derived, arena_format(study->arena, WARNING_NAME, study->warning_count++), warning.text);
}

int calibration_warnings(Arena *arena, const Archive *derived, const char ***warnings) {
    int count = 0;
    while (archive_has(derived, arena_format(arena, WARNING_NAME, count)))
        count++;
    *warnings = NEW(arena, const char *, count);
    for (int i = 0; i < count; i++)
        (*warnings)[i] = archive_text(derived, arena_format(arena, WARNING_NAME, i));
    return count;
}

/* What the unknown's sensors say of the inputs lies in the small eigenvalues, which a large ridge would hide. But those
 * directions have heavy tails, so their sample variances are mostly too low, and at full weight training would shrink
 * the fields to match. */
static void observe_groups(Study *study, const Columns *columns, const Summary *summaries) {
    static const Whitening plain = {0.03, 1, 1}, sharp = {0.001, 1, 1}, tempered = {0.001, 0.3, 0.1};
    const Problem *problem = &study->problem;
    for (int g = 0; g < problem->group_count; g++) {
        const bool witnessed = study->witnesses > 0 && sensors_of(&columns[g].sensors, problem->unknown).count > 0;
        study->evidence[g] = evidence_of(study->arena, problem, &columns[g], &summaries[g]);
        study->observations[g] =
            observation_derive(study->arena, &columns[g], &summaries[g], witnessed ? &sharp : &plain);
        const Observation trained = problem->train.whiten && !witnessed
                                        ? study->observations[g]
                                        : observation_derive(study->arena, &columns[g], &summaries[g],
                                                             problem->train.whiten ? &tempered : NULL);
        observation_put(study->derived, g, &trained);
    }
}

static int count_witnesses(const Study *study, const Columns *columns, const Summary *summaries) {
    const Problem *problem = &study->problem;
    const unsigned fixed = link_fixed_sides(problem);
    Sensors *sensors = NEW(study->arena, Sensors, problem->group_count);
    for (int g = 0; g < problem->group_count; g++) {
        const Sensors *all = &columns[g].sensors;
        Sensors *read = &sensors[g];
        *read = (Sensors){0, NEW(study->arena, int, all->count), NEW(study->arena, Point, all->count)};
        for (int c = 0; c < all->count; c++)
            if (summaries[g].count[c] > 0 && !(domain_sides_at(&problem->domain, all->point[c]) & fixed))
                read->symbol[read->count] = all->symbol[c], read->point[read->count++] = all->point[c];
    }
    return places_of_sensors(study->arena, sensors, problem->group_count, problem->unknown).count;
}

static void widen_range(Blueprint *blueprint, double value, double spread) {
    blueprint->low = fmin(blueprint->low, value - spread), blueprint->high = fmax(blueprint->high, value + spread);
}

static void include_fixed_corners(const Problem *problem, int side, Blueprint *blueprint) {
    const Domain *domain = &problem->domain;
    for (int corner = 0; corner < 1 << domain->dimension && problem->dirichlet[side] != NO_EXPR; corner++) {
        const Point point = domain_grid_point(domain, (const int[]){2, domain->dimension}, corner);
        Expr value = problem->dirichlet[side];
        for (int a = 0; a < domain->dimension; a++)
            value = expr_substitute(problem->graph, value, a, expr_constant(problem->graph, point.x[a]));
        const Node node = graph_node(problem->graph, value);
        if (node.op == OP_CONSTANT && domain_on_side(domain, point, side))
            widen_range(blueprint, node.value, 0);
    }
}

/* The range over which a law can vary: what the unknown's sensors and fixed boundary values show of it. */
static void find_range(const Study *study, Blueprint *law) {
    const Problem *problem = &study->problem;
    const Blueprint *unknown = &study->drafts[problem->unknown].blueprint;
    law->low = INFINITY, law->high = -INFINITY;
    for (const Evidence *evidence = study->evidence; evidence < study->evidence + problem->group_count; evidence++)
        for (int c = 0; c < evidence->sensors->count; c++)
            if (evidence->sensors->symbol[c] == problem->unknown)
                widen_range(law, evidence->mean[c], 2.5 * sqrt(evidence->variance[c]));
    for (int side = 0; side < 2 * problem->domain.dimension; side++)
        include_fixed_corners(problem, side, law);
    if (!(law->high > law->low))
        widen_range(law, unknown->offset, unknown->scale);
}

static void draft_law(Study *study, int symbol) {
    const Symbol *own = &study->problem.symbols[symbol];
    const double start = isnan(own->start) ? own->positive : own->start;
    Blueprint *blueprint = &study->drafts[symbol].blueprint;
    *blueprint = blueprint_constant(study->arena, start, own->positive || start == 0 ? 1 : fabs(start));
    find_range(study, blueprint);
}

static void draft_all(Study *study) {
    const Problem *problem = &study->problem;
    for (int s = problem->domain.dimension; s < problem->symbol_count; s++) {
        study->drafts[s].random =
            problem->symbols[s].kind == SYMBOL_FIELD && !(s == problem->unknown && study->solvable);
        if (problem_is_law(problem, s))
            draft_law(study, s);
        else
            draft_symbol(study, s);
        /* With no solver the unknown is drafted like any field, but only `none` trains it as one. */
        if (s == problem->unknown && problem->train.physics != PHYSICS_NONE)
            study->drafts[s].random = false;
        draft_modes(study, study->arena, s);
    }
    draft_noise(study, study->arena);
}

static void redraft_modes(Study *study) {
    for (int s = 0; s < study->problem.symbol_count; s++)
        draft_modes(study, study->arena, s);
    draft_noise(study, study->arena);
}

/* Levels first, on a coarse mesh: until they are about right, trial solutions say nothing about the mesh. */
static Status simulate(Study *study) {
    const Problem *problem = &study->problem;
    const bool automatic = problem->mesh[0] == 0;
    if (study->witnesses > 0) {
        if (automatic)
            TRY(start_mesh(study, problem->domain.dimension == 1 ? 128 : 16));
        TRY(fit_means(study, true));
        redraft_modes(study);
        search_kernels(study);
    }
    if (automatic)
        TRY(choose_mesh(study));
    if (study->witnesses > 0)
        TRY(fit_means(study, false));
    return survey_unknown(study);
}

static void warn_of_sparsity(Study *study) {
    const Problem *problem = &study->problem;
    if (problem->train.physics == PHYSICS_INDUCED && !study->solvable && study->witnesses == 0)
        study_warn(study,
                   "The data may leave %s undetermined: no sensor reads it, and the solver cannot confirm that the "
                   "boundary conditions are enough. Check them, or add sensors.",
                   problem->symbols[problem->unknown].name);
    for (int s = problem->domain.dimension; s < problem->symbol_count; s++) {
        const Draft *draft = &study->drafts[s];
        const char *name = problem->symbols[s].name;
        const int witnesses = system_uses(problem, &problem->system, s) ? study->witnesses : 0;
        if (s == problem->unknown && problem->train.physics != PHYSICS_NONE)
            continue;
        if (draft->sensed.count == 0 && witnesses == 0)
            study_warn(study,
                       "The data leave %s undetermined: no sensor reads it, or anything that depends on it. What "
                       "the model gives for it is only a starting guess.",
                       name);
        else if (draft->random && !draft->varied && witnesses == 0)
            study_warn(study,
                       "The data leave the spread of %s undetermined: none of its sensors has two readings. What the "
                       "model gives for it is only a starting guess.",
                       name);
        else if (draft->random && draft->hidden > 0.1 && witnesses < draft->wanted)
            study_warn(study,
                       "The sensors are too sparse for the correlation length of %s: about %.0f%% of its variance "
                       "lies between them, and is filled in from a fitted kernel, not learnt.",
                       name, 100 * draft->hidden);
    }
}

static void finish(Study *study) {
    Problem *problem = &study->problem;
    TrainSettings *train = &problem->train;
    const bool induced = train->physics == PHYSICS_INDUCED;
    for (int s = problem->domain.dimension; s < problem->symbol_count; s++) {
        Blueprint *blueprint = &study->drafts[s].blueprint;
        /* The unknown's network does the solver's job, and needs the most room. */
        blueprint->width = train->width * (induced && s == problem->unknown ? 2 : 1);
        blueprint->depth = train->depth + (induced && s == problem->unknown ? 1 : 0);
        if (train->generator == GENERATOR_POINTWISE && s == problem->unknown && train->links &&
            link_fixed_sides(problem) && induced)
            blueprint->offset = 0;
        blueprint_put(study->derived, problem->symbols[s].name, blueprint);
    }
}

static const char *advice_on_starts(const Study *study) {
    for (int s = 0; s < study->problem.symbol_count; s++) {
        const Symbol *own = &study->problem.symbols[s];
        if (own->kind == SYMBOL_FUNCTION && !own->positive && study->drafts[s].blueprint.offset == 0)
            return arena_format(
                study->arena, ". The function %s starts at 0: declare it 'positive', or give it a 'start'", own->name);
    }
    return "";
}

static Status run_study(Study *study, const Sensors *sensors, const Columns *columns, const Summary *summaries) {
    const Problem *problem = &study->problem;
    study->witnesses = problem->train.physics == PHYSICS_NONE ? 0 : count_witnesses(study, columns, summaries);
    observe_groups(study, columns, summaries);
    draft_all(study);
    Status status = study->solvable ? simulate(study) : STATUS_OK;
    if (status == STATUS_OK && problem->train.physics == PHYSICS_INDUCED)
        status = design_induced(study, sensors);
    if (status == STATUS_FAILED)
        return BAD_INPUT(study->error, "%s: the equation cannot be solved for fields like those measured: %s%s",
                         problem->path, study->error->text, advice_on_starts(study));
    TRY(status);
    warn_of_sparsity(study);
    settle_settings(study);
    finish(study);
    return STATUS_OK;
}

Status calibrate(const Problem *problem, const Sensors *sensors, const Columns *columns, const Summary *summaries,
                 Archive *derived, Error *error) {
    Arena *arena = arena_create();
    Study study = {arena,
                   *problem,
                   problem->train.noise_dim,
                   problem->train.physics != PHYSICS_NONE && problem_is_solvable(problem),
                   .evidence = NEW(arena, Evidence, problem->group_count),
                   NEW(arena, Observation, problem->group_count),
                   NEW(arena, Draft, problem->symbol_count),
                   derived,
                   .error = error};
    const Status status = run_study(&study, sensors, columns, summaries);
    arena_destroy(arena);
    return status;
}
