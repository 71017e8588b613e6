#include "fit/experiment.h"

#include "base/memory.h"
#include "base/numeric.h"
#include "kernels/product.h"
#include "kernels/vector.h"

/* The Jacobian is built from blocks of this many readings and points. */
enum { BLOCK_ROWS = 256, BLOCK_POINTS = 128 };

static void bind_inputs(Arena *arena, Experiment *experiment) {
    const SolverInput *inputs;
    const int count = experiment->input_count = solver_inputs(experiment->solver, &inputs);
    const LawSites *laws;
    const int law_count = solver_hand_over_laws(experiment->solver, &laws);
    experiment->inputs = NEW(arena, Trace, count + law_count * JET_COUNT);
    experiment->input_values = NEW(arena, const double *, count);
    experiment->input_adjoints = NEW(arena, double *, count);
    for (int i = 0; i < count; i++) {
        experiment->inputs[i] =
            trace_create(arena, experiment->unknowns, inputs[i].symbol, inputs[i].count, inputs[i].points);
        experiment->input_values[i] = experiment->inputs[i].values;
        experiment->input_adjoints[i] = experiment->inputs[i].adjoint;
    }
    experiment->trace_count = count;
    for (const LawSites *law = laws; law < laws + law_count; law++)
        for (int jet = 0; jet < JET_COUNT; jet++)
            if (law->adjoints[jet])
                experiment->inputs[experiment->trace_count++] =
                    (Trace){experiment->unknowns,
                            law->symbol,
                            law->count,
                            {law->arguments[0], law->arguments[1], law->arguments[2]},
                            jet,
                            law->values[jet],
                            law->adjoints[jet]};
}

Status experiment_reserve_jacobian(Arena *arena, Experiment *experiment, Error *error) {
    const size_t rows = min_int(BLOCK_ROWS, experiment->count), weights = experiment->unknowns->weights->count;
    size_t points = 0;
    for (int t = 0; t < experiment->trace_count; t++)
        points += experiment->inputs[t].count;
    TRY(memory_require(8.0 * (double)(rows * points + (BLOCK_POINTS + rows) * weights), "the fit's Jacobian", error));
    experiment->row_adjoints = NEW(arena, double, rows *points);
    experiment->derivatives = NEW(arena, double, BLOCK_POINTS *weights);
    experiment->product = NEW(arena, double, rows *weights);
    return STATUS_OK;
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
    for (int t = 0; t < experiment->trace_count; t++)
        trace_backward(&experiment->inputs[t]);
}

/* Writes the readings' derivatives by the traces' values, as one array [points][rows.count] for each trace in turn. */
static void differentiate_by_traces(const Experiment *experiment, Range rows) {
    for (int r = 0; r < rows.count; r++) {
        experiment_misfits_backward(experiment, (Range){rows.first + r, 1}, (const double[]){1});
        solver_adjoint(experiment->solver, experiment->u_adjoint, experiment->input_adjoints);
        double *next = experiment->row_adjoints + r;
        for (const Trace *trace = experiment->inputs; trace < experiment->inputs + experiment->trace_count; trace++)
            for (int p = 0; p < trace->count; p++, next += rows.count)
                *next = trace->adjoint[p];
    }
}

/* A network is differentiated once at each point, not once for each reading too. */
static void add_through_trace(const Experiment *experiment, const Trace *trace, int rows, const double *adjoints,
                              double *jacobian) {
    const Range part = experiment->unknowns->parts[trace->symbol];
    for (int first = 0; first < trace->count; first += BLOCK_POINTS) {
        const int points = min_int(BLOCK_POINTS, trace->count - first);
        for (int p = 0; p < points; p++)
            trace_derivatives(trace, first + p, experiment->derivatives + p * part.count);
        product_double(TRANSPOSE_A | (first ? ACCUMULATE : 0), rows, (int)part.count, points,
                       adjoints + (size_t)first * rows, experiment->derivatives, experiment->product);
    }
    for (int r = 0; r < rows; r++)
        vector_add(part.count, 1, experiment->product + r * part.count,
                   jacobian + r * experiment->unknowns->weights->count + part.first);
}

static void jacobian_by_adjoints(const Experiment *experiment, Range rows, double *jacobian) {
    const size_t columns = experiment->unknowns->weights->count;
    differentiate_by_traces(experiment, rows);
    const double *adjoints = experiment->row_adjoints;
    for (const Trace *trace = experiment->inputs; trace < experiment->inputs + experiment->trace_count; trace++) {
        add_through_trace(experiment, trace, (int)rows.count, adjoints, jacobian + rows.first * columns);
        adjoints += rows.count * trace->count;
    }
    for (int64_t r = rows.first; r < rows.first + rows.count; r++) {
        const Trace *sensed = &experiment->sensed[r];
        if (sensed->count)
            trace_derivatives(sensed, 0, jacobian + r * columns + experiment->unknowns->parts[sensed->symbol].first);
    }
}

/* One linear solve for each parameter if there are only those, and otherwise one adjoint for each reading. */
void experiment_jacobian(const Experiment *experiment, Range rows, double *jacobian) {
    const Unknowns *unknowns = experiment->unknowns;
    const int end = (int)(rows.first + rows.count);
    for (int i = 0; i < experiment->input_count && !unknowns->has_networks; i++) {
        double *rate = experiment->u_adjoint,
               *column = jacobian + unknowns_level(unknowns, experiment->inputs[i].symbol);
        solver_tangent(experiment->solver, i, rate);
        for (int64_t r = rows.first; r < end; r++)
            column[r * unknowns->weights->count] = interpolate(&experiment->stencils[r], rate);
    }
    for (int first = (int)rows.first; first < end && unknowns->has_networks; first += BLOCK_ROWS)
        jacobian_by_adjoints(experiment, (Range){first, min_int(BLOCK_ROWS, end - first)}, jacobian);
}
