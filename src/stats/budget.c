#include "stats/budget.h"

#include <math.h>

#include "base/numeric.h"

/* Samples drawn in training, past which a run is long enough for the paper's full protocol. */
static const double LONG_RUN = 1e7;

static int clamped(double value, int low, int high) {
    return (int)fmin(fmax(value, low), high);
}

static double samples_trained(const Problem *problem) {
    return (double)problem->train.steps * problem->train.batch;
}

Budget budget_of(const Problem *problem) {
    const double samples = samples_trained(problem);
    /* A pointwise generator runs its network for every point of the grid, and a separable one once for a path. */
    const bool pointwise = problem->train.generator == GENERATOR_POINTWISE;
    const int plane_nodes = pointwise ? 17 : 33, snapshots = clamped(samples / 20, 1000, 10000);
    const int nodes = problem->domain.dimension == 1 ? 201 : plane_nodes;
    /* Even the shortest run can afford some paths of a small network. */
    const double weights = square(max_int(16, problem->train.width)) * problem->train.depth;
    const double cheap_paths = 3e7 / (weights * pow(nodes, problem->domain.dimension));
    return (Budget){
        .nodes = nodes,
        .paths = pointwise ? clamped(samples / 500 + cheap_paths, 32, 10000) : snapshots,
        .truth_paths = samples >= LONG_RUN ? 100000 : 2 * snapshots,
        .snapshots = snapshots,
        .repeats = samples >= LONG_RUN ? 10 : 1,
    };
}

int budget_affordable(const Model *model, int paths) {
    if (model->physics != PHYSICS_SOLVER || model->problem->domain.dimension == 1)
        return paths;
    const double work = model->mesh.count * square(min_int(model->mesh.nodes[0], model->mesh.nodes[1]));
    const double allowed = samples_trained(model->problem) >= LONG_RUN ? 3e11 : 2e10;
    return min_int(paths, clamped(allowed / work, 256, 1000000));
}
