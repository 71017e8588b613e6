#include "fit/penalty.h"

#include <math.h>
#include <string.h>

#include "base/numeric.h"
#include "kernels/vector.h"
#include "pde/assembly.h"

static const Tile ONE_SAMPLE = {1, 0, 1};

struct Penalty {
    const Experiment *experiment;
    Assembly *assembly;
    double *outputs[OUTPUT_COUNT]; /* [nodes] each */
    double *scales;                /* [nodes]: what multiplies each squared residual */
    double *misfit_adjoint;
};

static void assemble(Penalty *penalty, const double *u) {
    const Experiment *experiment = penalty->experiment;
    for (int i = 0; i < experiment->input_count; i++)
        trace_forward(&experiment->inputs[i]);
    assembly_load(penalty->assembly, ONE_SAMPLE, experiment->input_values);
    memcpy(assembly_unknown(penalty->assembly), u, experiment->mesh.count * sizeof *u);
    assembly_evaluate(penalty->assembly, penalty->outputs);
}

Status penalty_create(Arena *arena, const Experiment *experiment, Penalty **penalty, Error *error) {
    const Problem *problem = experiment->unknowns->problem;
    const Mesh *mesh = &experiment->mesh;
    Scheme *scheme;
    TRY(scheme_create(arena, problem, &problem->groups[experiment->group].system, mesh, &scheme, error));
    Penalty *made = *penalty = NEW(arena, Penalty, 1);
    *made = (Penalty){.experiment = experiment,
                      .assembly = assembly_create(arena, scheme, experiment->unknowns->functions, 1),
                      .scales = NEW(arena, double, mesh->count),
                      .misfit_adjoint = NEW(arena, double, experiment->count)};
    for (int o = 0; o <= OUTPUT_RESIDUAL; o++)
        made->outputs[o] = NEW(arena, double, mesh->count);
    assemble(made, experiment->u);
    const double stiffness = pow(mesh->nodes[0] - 1, scheme->form.order) + square(mesh->nodes[1] - 1);
    for (int node = 0; node < mesh->count; node++) {
        double row = 0;
        for (int n = 0; n < NEIGHBOURS; n++)
            row += fabs(made->outputs[OUTPUT_JACOBIAN + n][node]);
        made->scales[node] = square(stiffness / row);
    }
    return STATUS_OK;
}

double penalty_evaluate(Penalty *penalty, const double *u, const double *precision, double weight, double *misfits,
                        double *u_gradient) {
    const Experiment *experiment = penalty->experiment;
    const int nodes = experiment->mesh.count;
    experiment_misfits(experiment, u, misfits);
    for (int r = 0; r < experiment->count; r++)
        penalty->misfit_adjoint[r] = precision[r] * misfits[r];
    double loss = vector_dot(experiment->count, penalty->misfit_adjoint, misfits);
    experiment_misfits_backward(experiment, (Range){0, experiment->count}, penalty->misfit_adjoint);
    memcpy(u_gradient, experiment->u_adjoint, nodes * sizeof *u);

    assemble(penalty, u);
    double *adjoint = penalty->outputs[OUTPUT_RESIDUAL];
    for (int node = 0; node < nodes; node++) {
        loss += weight * penalty->scales[node] * square(adjoint[node]);
        adjoint[node] *= weight * penalty->scales[node];
    }
    /* A coefficient that would reach past a side is zero, so wrapping round to the next row does no harm. */
    for (int n = 0; n < NEIGHBOURS; n++) {
        const int shift = neighbour_step(n, 0) * experiment->mesh.nodes[1] + neighbour_step(n, 1);
        const int end = nodes - max_int(shift, 0);
        const double *coefficient = penalty->outputs[OUTPUT_JACOBIAN + n];
        for (int node = max_int(-shift, 0); node < end; node++)
            u_gradient[node + shift] += coefficient[node] * adjoint[node];
    }
    assembly_pull_back(penalty->assembly, adjoint, (const bool[]){false}, ONE_SAMPLE, experiment->input_adjoints);
    assembly_add_law_gradients(penalty->assembly);
    for (int i = 0; i < experiment->input_count; i++)
        trace_backward(&experiment->inputs[i]);
    return loss / 2;
}
