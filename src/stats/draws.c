#include "stats/draws.h"

#include <math.h>

#include "base/numeric.h"
#include "kernels/noise.h"
#include "kernels/vector.h"
#include "stats/halton.h"

enum { REPEATS_PER_KIND = 1 << 16, SENSOR_NOISE_STEP = 1 << 30 };

Stream draw_stream(const Problem *problem, DrawKind kind, int group, int repeat) {
    /* Runs on the same data then share their yardsticks, whatever their own seeds. */
    const bool of_truth = kind == DRAW_TRUTH_SURVEY || kind == DRAW_VALIDATION;
    return (Stream){.seed = (uint32_t)(of_truth ? problem->truth_seed : problem->train.seed),
                    .step = (uint32_t)(kind * REPEATS_PER_KIND + repeat),
                    .group = (uint16_t)group,
                    .purpose = PURPOSE_MEASURE};
}

bool truth_knows(const Problem *problem, int symbol) {
    if (!problem->truth || symbol != problem->unknown)
        return problem->truth && problem->truth[symbol].value != NO_EXPR;
    for (int s = problem->domain.dimension; s < problem->symbol_count; s++)
        if (s != symbol && problem->truth[s].value == NO_EXPR && system_uses(problem, &problem->system, s))
            return false;
    return true;
}

Status panels_plan(Arena *arena, const Model *model, Panels panels, bool truth, Plan **plan, Error *error) {
    const Problem *problem = model->problem;
    Readout *readouts = NEW(arena, Readout, panels.count);
    for (int p = 0; p < panels.count; p++) {
        const Panel *panel = &panels.panel[p];
        const bool known = !truth || truth_knows(problem, panel->symbol);
        readouts[p] = (Readout){known ? expr_symbol(problem->graph, panel->symbol) : expr_constant(problem->graph, 0),
                                panel->count, panel->points};
    }
    return plan_create(arena, model, readouts, panels.count, 0, plan, error);
}

Survey survey_take(Arena *arena, const Context *context, const Model *model, Plan *plan, Panels panels, Stream stream,
                   int paths, bool second_order) {
    Arena *scratch = arena_child(arena);
    const int capacity = plan_capacity(plan), rows = plan_rows(plan);
    double *noise = NEW(scratch, double, (size_t)model->noise_dim *capacity);
    double *values = NEW(scratch, double, (size_t)rows *capacity), *origin = NEW(scratch, double, rows);
    Error ignored; /* failures are counted */
    if (plan_forward(plan, 1, noise, false, origin, &ignored) > 0)
        vector_fill(rows, 0, origin);

    PathSums *sums = path_sums_create(scratch, panels, origin, capacity, second_order);
    const Halton *halton = halton_create(scratch, model->noise_dim, paths, stream);
    const Range share = range_share(paths, context->rank, context->ranks);
    for (int done = 0; done < share.count; done += capacity) {
        const int samples = min_int(capacity, (int)share.count - done);
        halton_normal(halton, (int)share.first + done, samples, noise);
        plan_forward(plan, samples, noise, false, values, &ignored);
        path_sums_add(sums, samples, values);
    }
    const Survey survey = path_sums_finish(sums, arena, context);
    arena_destroy(scratch);
    return survey;
}

static void add_sensor_noise(const Group *group, const Sensors *sensors, Stream stream, int64_t first, int samples,
                             double *errors, double *values) {
    stream.step += SENSOR_NOISE_STEP;
    bool drawn = false;
    for (int j = 0; j < sensors->count; j++) {
        const double std = group->sensor_noise[sensors->symbol[j]];
        if (std == 0)
            continue;
        if (!drawn)
            noise_normal(stream, first, samples, sensors->count, errors);
        drawn = true;
        vector_add(samples, std, errors + (size_t)j * samples, values + (size_t)j * samples);
    }
}

Status snapshots_draw(Arena *arena, Context *context, const Model *model, int group, const Sensors *sensors,
                      Stream stream, int rows, Excerpt *snapshots) {
    *snapshots = excerpt_create(arena, context, rows, sensors->count);
    Arena *scratch = arena_child(arena);
    Readout *readouts;
    const int count = readouts_of_sensors(scratch, model->problem, sensors, &readouts);
    Plan *plan;
    TRY(context_agree(context, plan_create(scratch, model, readouts, count, 0, &plan, &context->error)));
    const int capacity = plan_capacity(plan);
    const size_t columns = sensors->count;
    double *values = NEW(scratch, double, columns *capacity), *errors = NEW(scratch, double, columns *capacity);
    for (int done = 0; done < snapshots->own_rows.count; done += capacity) {
        const int samples = min_int(capacity, (int)snapshots->own_rows.count - done);
        const int64_t first = snapshots->own_rows.first + done;
        int64_t redrawn = 0;
        Error ignored;
        if (plan_draw(plan, stream, first, samples, values, &redrawn, &ignored) != STATUS_OK)
            vector_fill(columns * samples, NAN, values);
        add_sensor_noise(&model->problem->groups[group], sensors, stream, first, samples, errors, values);
        vector_transpose(sensors->count, samples, values, snapshots->values + done * columns);
    }
    arena_destroy(scratch);
    return STATUS_OK;
}
