#include "base/numeric.h"
#include "commands/commands.h"
#include "data/snapshots.h"
#include "data/synthetic.h"

/* Each batch tabulates the truth at the sensors anew, so batches are large. */
enum { BATCH_NUMBERS = 1 << 22 };

typedef struct {
    Synthetic *synthetic;
    int group;
} Origin;

static Status make_rows(void *state, Range rows, double *values, Error *error) {
    const Origin *origin = state;
    return synthetic_read(origin->synthetic, origin->group, rows, values, error);
}

static Snapshots snapshots_of(Arena *arena, const Problem *problem, Synthetic *synthetic, int index) {
    const Group *group = &problem->groups[index];
    OutputField *fields = NEW(arena, OutputField, problem->symbol_count);
    int count = 0;
    for (int s = 0; s < problem->symbol_count; s++) {
        const Range columns = sensors_of(&group->synthetic, s);
        if (columns.count > 0)
            fields[count++] = (OutputField){problem->symbols[s].name, (int)columns.count,
                                            group->synthetic.point + columns.first, false};
    }
    return (Snapshots){.inside = problem->group_count > 1 ? arena_format(arena, "/group%d", index) : "",
                       .field_count = count,
                       .fields = fields,
                       .rows = group->snapshots,
                       .batch = min_int(group->snapshots, BATCH_NUMBERS / group->synthetic.count),
                       .make = make_rows,
                       .state = COPY(arena, Origin, (&(Origin){synthetic, index}), 1)};
}

Status command_synth(Arena *arena, Context *context, RunFile run, const char *path, FILE *out) {
    Problem *problem = NULL;
    TRY(problem_load(arena, context, run.path, run.overrides, run.override_count, &problem));
    Snapshots *sets = NEW(arena, Snapshots, problem->group_count);
    Synthetic *synthetic = synthetic_create(arena, problem);
    int count = 0;
    for (int g = 0; g < problem->group_count; g++)
        if (!problem->groups[g].data)
            sets[count++] = snapshots_of(arena, problem, synthetic, g);
    if (count == 0)
        return BAD_INPUT(&context->error, "%s: no group has the key 'synthetic', so there is nothing to write",
                         run.path);
    if (problem->group_count > 1 && output_is_table(path))
        return BAD_INPUT(&context->error, "--out %s: a text table holds one group and %s has %d; write HDF5", path,
                         run.path, problem->group_count);
    TRY(context_agree(context, output_spares_problem(arena, path, problem, &context->error)));
    TRY(snapshots_write(context, path, problem->domain.dimension, sets, count));
    for (const Snapshots *set = sets; out && set < sets + count; set++)
        fprintf(out, "%s%s%s: %lld snapshots at %d sensors\n", path, *set->inside ? ":" : "", set->inside,
                (long long)set->rows, snapshots_width(set));
    return STATUS_OK;
}
