#include "fit/crew.h"

#include <string.h>

#include "base/numeric.h"
#include "fit/penalty.h"
#include "kernels/vector.h"
#include "parallel/layout.h"

typedef enum { TASK_SOLVE, TASK_GRADIENT, TASK_JACOBIAN, TASK_FIELDS, TASK_COARSE, TASK_PENALTY, TASK_DISMISS } Task;

struct Crew {
    Arena *arena;
    Context *context;
    const Unknowns *unknowns;
    const Readings *readings;
    Mesh mesh;
    Range *hosts;             /* [group]. The first answers for the group, and the others share its Jacobian's rows */
    Experiment **experiments; /* [group]; NULL where this rank has no part */
    Penalty **penalties;      /* [group]; made at first use */
    size_t inputs[TASK_DISMISS], outputs[TASK_DISMISS]; /* the sizes of each task's question and answer */
    double *question, *answers[TASK_DISMISS];           /* the other ranks make each answer at first use */
};

static Status create_experiments(Crew *crew, bool takes_jacobian) {
    const int groups = crew->unknowns->problem->group_count, rank = crew->context->rank;
    double *costs = NEW(crew->arena, double, groups);
    for (int g = 0; g < groups; g++)
        costs[g] = 1 + (crew->unknowns->has_networks ? (double)crew->readings->groups[g].count : 0);
    layout_assign(groups, costs, crew->context->ranks, crew->hosts);
    for (int g = 0; g < groups; g++) {
        Range *hosts = &crew->hosts[g];
        hosts->count = crew->unknowns->has_networks ? hosts->count : 1;
        if (rank < hosts->first || rank >= hosts->first + hosts->count)
            continue;
        Error *error = &crew->context->error;
        TRY(experiment_create(crew->arena, crew->unknowns, crew->readings, g, &crew->mesh, &crew->experiments[g],
                              error));
        if (takes_jacobian)
            TRY(experiment_reserve_jacobian(crew->arena, crew->experiments[g], error));
    }
    return STATUS_OK;
}

Status crew_create(Arena *arena, Context *context, const Unknowns *unknowns, const Readings *readings, const Mesh *mesh,
                   bool takes_jacobian, Crew **crew) {
    const size_t groups = unknowns->problem->group_count, weights = unknowns->weights->count, rows = readings->count;
    const size_t fields = groups * mesh->count, penalty = weights + fields + rows + 1;
    *crew = NEW(arena, Crew, 1);
    **crew = (Crew){.arena = arena,
                    .context = context,
                    .unknowns = unknowns,
                    .readings = readings,
                    .mesh = *mesh,
                    .hosts = NEW(arena, Range, groups),
                    .experiments = NEW(arena, Experiment *, groups),
                    .penalties = NEW(arena, Penalty *, groups),
                    .inputs = {[TASK_SOLVE] = weights, [TASK_GRADIENT] = rows, [TASK_PENALTY] = penalty},
                    .outputs = {rows, weights, rows * weights, fields, rows, penalty},
                    .question = NEW(arena, double, penalty)};
    return context_agree(context, create_experiments(*crew, takes_jacobian));
}

static Status solve(Experiment *experiment, double *misfits, Error *error) {
    TRY(experiment_solve(experiment, error));
    if (misfits)
        experiment_misfits(experiment, experiment->u, misfits);
    return STATUS_OK;
}

static Status solve_coarsely(const Crew *crew, int group, double *misfits) {
    const int nodes[MAX_AXES] = {max_int(3, (crew->mesh.nodes[0] + 1) / 2), max_int(3, (crew->mesh.nodes[1] + 1) / 2)};
    const Mesh coarse = mesh_of(&crew->mesh.domain, nodes);
    Arena *scratch = arena_create();
    Experiment *experiment;
    Error *error = &crew->context->error;
    Status status = experiment_create(scratch, crew->unknowns, crew->readings, group, &coarse, &experiment, error);
    if (status == STATUS_OK)
        status = solve(experiment, misfits, error);
    arena_destroy(scratch);
    return status;
}

static Status penalise(Crew *crew, int group, double *answer) {
    const size_t weights = crew->unknowns->weights->count, last = crew->inputs[TASK_PENALTY] - 1;
    const size_t u = weights + (size_t)group * crew->mesh.count;
    const size_t rows = weights + crew->outputs[TASK_FIELDS] + crew->readings->groups[group].first;
    const double *state = crew->question;
    if (!crew->penalties[group])
        TRY(penalty_create(crew->arena, crew->experiments[group], &crew->penalties[group], &crew->context->error));
    answer[last] +=
        penalty_evaluate(crew->penalties[group], state + u, state + rows, state[last], answer + rows, answer + u);
    return STATUS_OK;
}

static Status perform(Crew *crew, Task task, int group, double *answer) {
    Experiment *experiment = crew->experiments[group];
    const Range rows = crew->readings->groups[group];
    const int place = crew->context->rank - (int)crew->hosts[group].first;
    if (task == TASK_SOLVE)
        return solve(experiment, place == 0 ? answer + rows.first : NULL, &crew->context->error);
    if (task == TASK_JACOBIAN)
        experiment_jacobian(experiment, range_share(rows.count, place, (int)crew->hosts[group].count),
                            answer + rows.first * crew->unknowns->weights->count);
    if (place > 0)
        return STATUS_OK;
    if (task == TASK_GRADIENT)
        experiment_backward(experiment, (Range){0, rows.count}, crew->question + rows.first);
    if (task == TASK_FIELDS)
        memcpy(answer + (size_t)group * crew->mesh.count, experiment->u, crew->mesh.count * sizeof *answer);
    if (task == TASK_COARSE)
        return solve_coarsely(crew, group, answer + rows.first);
    return task == TASK_PENALTY ? penalise(crew, group, answer) : STATUS_OK;
}

/* Collective. */
static Status answer_together(Crew *crew, Task task, double *answer) {
    Weights *weights = crew->unknowns->weights;
    context_broadcast(crew->context, crew->question, crew->inputs[task] * sizeof *answer);
    if (task == TASK_SOLVE || task == TASK_PENALTY)
        weights_set(weights, crew->question);
    weights_clear_gradient(weights);
    vector_fill(crew->outputs[task], 0, answer);
    Status status = STATUS_OK;
    for (int g = 0; g < crew->unknowns->problem->group_count && status == STATUS_OK; g++)
        status = crew->experiments[g] ? perform(crew, task, g, answer) : STATUS_OK;
    if (task == TASK_GRADIENT || task == TASK_PENALTY)
        memcpy(answer, weights->gradient, weights->count * sizeof *answer);
    context_sum(crew->context, answer, crew->outputs[task]);
    return context_agree(crew->context, status);
}

void crew_serve(Crew *crew) {
    for (;;) {
        Task task = TASK_DISMISS;
        context_broadcast(crew->context, &task, sizeof task);
        if (task == TASK_DISMISS)
            return;
        if (!crew->answers[task])
            crew->answers[task] = NEW(crew->arena, double, crew->outputs[task]);
        answer_together(crew, task, crew->answers[task]);
    }
}

static Status call(Crew *crew, Task task, const double *question, double *answer) {
    context_broadcast(crew->context, &task, sizeof task);
    if (question)
        memcpy(crew->question, question, crew->inputs[task] * sizeof *question);
    return answer_together(crew, task, answer);
}

void crew_dismiss(Crew *crew) {
    Task task = TASK_DISMISS;
    context_broadcast(crew->context, &task, sizeof task);
}

Status crew_solve(Crew *crew, const double *weights, double *misfits) {
    return call(crew, TASK_SOLVE, weights, misfits);
}

void crew_gradient(Crew *crew, const double *adjoint, double *gradient) {
    call(crew, TASK_GRADIENT, adjoint, gradient);
}

void crew_jacobian(Crew *crew, double *jacobian) {
    call(crew, TASK_JACOBIAN, NULL, jacobian);
}

void crew_fields(Crew *crew, double *u) {
    call(crew, TASK_FIELDS, NULL, u);
}

Status crew_solve_coarsely(Crew *crew, double *misfits) {
    return call(crew, TASK_COARSE, NULL, misfits);
}

Status crew_penalise(Crew *crew, const double *state, double *result) {
    return call(crew, TASK_PENALTY, state, result);
}
