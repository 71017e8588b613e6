#include "fit/experiment.h"

#include <string.h>

#include "kernels/vector.h"

static void bind_inputs(Arena *arena, Experiment *experiment) {
    const SolverInput *inputs;
    const int count = experiment->input_count = solver_inputs(experiment->solver, &inputs);
    experiment->inputs = NEW(arena, Trace, count);
    experiment->input_values = NEW(arena, const double *, count);
    experiment->input_adjoints = NEW(arena, double *, count);
    for (int i = 0; i < count; i++) {
        experiment->inputs[i] =
            trace_create(arena, experiment->unknowns, inputs[i].symbol, inputs[i].count, inputs[i].points);
        experiment->input_values[i] = experiment->inputs[i].values;
        experiment->input_adjoints[i] = experiment->inputs[i].adjoint;
    }
}

Status experiment_create(Arena *arena, const Unknowns *unknowns, const Readings *readings, int group, const Mesh *mesh,
                         Experiment **experiment, Error *error) {
    const Problem *problem = unknowns->problem;
    const Range rows = readings->groups[group];
    Experiment *made = *experiment = NEW(arena, Experiment, 1);
    *made = (Experiment){.unknowns = unknowns,
                         .group = group,
                         .mesh = *mesh,
                         .count = (int)rows.count,
                         .readings = readings->rows + rows.first,
                         .stencils = NEW(arena, Stencil, rows.count),
                         .sensed = NEW(arena, Trace, rows.count),
                         .u = NEW(arena, double, mesh->count),
                         .u_adjoint = NEW(arena, double, mesh->count)};
    TRY(solver_create(arena, problem, &problem->groups[group].system, mesh, unknowns->functions, 1, &made->solver,
                      error));
    bind_inputs(arena, made);
    for (int r = 0; r < made->count; r++) {
        const Reading *reading = &made->readings[r];
        if (reading->symbol == problem->unknown)
            made->stencils[r] = mesh_stencil(mesh, reading->point, JET_VALUE);
        else
            made->sensed[r] = trace_create(arena, unknowns, reading->symbol, 1, &reading->point);
    }
    return STATUS_OK;
}

Status experiment_solve(Experiment *experiment, Error *error) {
    for (int i = 0; i < experiment->input_count; i++)
        trace_forward(&experiment->inputs[i]);
    bool failed;
    if (solver_solve(experiment->solver, 1, experiment->input_values, experiment->u, &failed, error))
        return FAILURE(error, "groups.%d: %s", experiment->group, error->text);
    return STATUS_OK;
}

static double interpolate(const Stencil *stencil, const double *u) {
    double sum = 0;
    for (int i = 0; i < stencil->count; i++)
        sum += stencil->weight[i] * u[stencil->node[i]];
    return sum;
}

void experiment_misfits(const Experiment *experiment, const double *u, double *misfits) {
    for (int r = 0; r < experiment->count; r++) {
        const Trace *sensed = &experiment->sensed[r];
        if (sensed->count)
            trace_forward(sensed);
        misfits[r] = (sensed->count ? sensed->values[0] : interpolate(&experiment->stencils[r], u)) -
                     experiment->readings[r].mean;
    }
}

void experiment_misfits_backward(const Experiment *experiment, Range rows, const double *adjoint) {
    vector_fill(experiment->mesh.count, 0, experiment->u_adjoint);
    for (int r = 0; r < rows.count; r++) {
        const Stencil *stencil = &experiment->stencils[rows.first + r];
        const Trace *sensed = &experiment->sensed[rows.first + r];
        for (int i = 0; i < stencil->count; i++)
            experiment->u_adjoint[stencil->node[i]] += stencil->weight[i] * adjoint[r];
        if (sensed->count) {
            sensed->adjoint[0] = adjoint[r];
            trace_backward(sensed);
        }
    }
}

void experiment_backward(const Experiment *experiment, Range rows, const double *adjoint) {
    experiment_misfits_backward(experiment, rows, adjoint);
    solver_adjoint(experiment->solver, experiment->u_adjoint, experiment->input_adjoints);
    for (int i = 0; i < experiment->input_count; i++)
        trace_backward(&experiment->inputs[i]);
}

/* One linear solve for each parameter if there are only those, and otherwise one adjoint for each reading. */
void experiment_jacobian(const Experiment *experiment, Range rows, double *jacobian) {
    const Unknowns *unknowns = experiment->unknowns;
    Weights *weights = unknowns->weights;
    for (int i = 0; i < experiment->input_count && !unknowns->has_networks; i++) {
        double *rate = experiment->u_adjoint,
               *column = jacobian + unknowns_level(unknowns, experiment->inputs[i].symbol);
        solver_tangent(experiment->solver, i, rate);
        for (int64_t r = rows.first; r < rows.first + rows.count; r++)
            column[r * weights->count] = interpolate(&experiment->stencils[r], rate);
    }
    for (int64_t r = rows.first; r < rows.first + rows.count && unknowns->has_networks; r++) {
        weights_clear_gradient(weights);
        experiment_backward(experiment, (Range){r, 1}, (const double[]){1});
        memcpy(jacobian + r * weights->count, weights->gradient, weights->count * sizeof *jacobian);
    }
}
