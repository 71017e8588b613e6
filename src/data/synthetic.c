#include "data/synthetic.h"

#include <math.h>

#include "base/numeric.h"
#include "kernels/noise.h"
#include "kernels/vector.h"
#include "model/plan.h"

/* A share of a batch. */
static const double MANY_UNRESOLVED = 0.03;

struct Synthetic {
    Arena *arena;
    const Problem *problem;
    Model *truth;
};

Synthetic *synthetic_create(Arena *arena, const Problem *problem) {
    return COPY(arena, Synthetic, (&(Synthetic){arena, problem, NULL}), 1);
}

static Status draw(Arena *arena, Model *truth, int g, Range rows, double *values, Error *error) {
    const Problem *problem = truth->problem;
    const Group *group = &problem->groups[g];
    const Sensors *sensors = &group->synthetic;
    model_truth_system(truth, &group->system);
    Readout *readouts = NULL;
    const int count = readouts_of_sensors(arena, problem, sensors, &readouts);
    Plan *plan = NULL;
    TRY(plan_create(arena, truth, readouts, count, group->snapshots == 1, &plan, error));

    /* Whole batches at fixed places, so that even the rounding of a row is the same on any number of ranks. */
    const int capacity = plan_capacity(plan);
    double *batch = NEW(arena, double, (size_t)sensors->count *capacity);
    double *noise = NEW(arena, double, (size_t)sensors->count *capacity);
    int64_t redrawn = 0;
    for (int64_t first = rows.first / capacity * capacity; first < rows.first + rows.count; first += capacity) {
        const size_t n = min_int(capacity, (int)(group->snapshots - first));
        Stream stream = {.seed = problem->truth_seed, .group = g, .purpose = PURPOSE_TRUTH};
        const int64_t unresolved = plan_unresolved(plan);
        const Status status = plan_draw(plan, stream, first, (int)n, batch, &redrawn, error);
        /* Drawing these again would leave out the fastest flows. */
        if ((double)(plan_unresolved(plan) - unresolved) > MANY_UNRESOLVED * (double)n)
            return BAD_INPUT(
                error, "%s: truth: %d nodes are too few for the advection, so the solution zigzags; raise 'truth.mesh'",
                problem->path, problem->truth_mesh[0]);
        if (status != STATUS_OK)
            return BAD_INPUT(error, "%s: truth: %s", problem->path, error->text);
        stream.purpose = PURPOSE_TRUTH_SENSOR_NOISE;
        noise_normal(stream, first, (int)n, sensors->count, noise);
        for (int c = 0; c < sensors->count; c++) {
            vector_add(n, group->sensor_noise[sensors->symbol[c]], noise + c * n, batch + c * n);
            if (!isfinite(vector_sum(n, batch + c * n)))
                return BAD_INPUT(error, "%s: truth.%s is not finite at x = %g; check its expressions", problem->path,
                                 problem->symbols[sensors->symbol[c]].name, sensors->point[c].x[0]);
            for (int64_t row = first > rows.first ? first : rows.first;
                 row < first + (int)n && row < rows.first + rows.count; row++)
                values[(row - rows.first) * sensors->count + c] = batch[c * n + (row - first)];
        }
    }
    return STATUS_OK;
}

Status synthetic_read(Synthetic *synthetic, int group, Range rows, double *values, Error *error) {
    if (rows.count == 0)
        return STATUS_OK;
    Model *truth = synthetic->truth;
    if (!truth)
        TRY(model_create_truth(synthetic->arena, synthetic->problem, &truth, error));
    synthetic->truth = truth;
    Arena *scratch = arena_create();
    const Status status = draw(scratch, truth, group, rows, values, error);
    arena_destroy(scratch);
    return status;
}
