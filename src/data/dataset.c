#include "data/dataset.h"

#include <inttypes.h>
#include <math.h>

#include "base/numeric.h"
#include "data/reader.h"
#include "data/synthetic.h"
#include "problem/limits.h"

static Status read_synthetic(const Dataset *dataset, Context *context, Range rows, double *values) {
    const Reader *reader = dataset->reader;
    return synthetic_read(reader->problem, reader->group, rows, values, &context->error);
}

static const char *locate_synthetic(Arena *arena, const Dataset *dataset, int64_t row, int column) {
    return arena_format(arena, "%s: snapshot %" PRId64 " of the truth, at x = %g", dataset->name, row,
                        dataset->sensors.point[column].x[0]);
}

static Status open_group(Arena *arena, Context *context, const Problem *problem, int index, Dataset *dataset) {
    const Group *group = &problem->groups[index];
    Reader *reader = NEW(arena, Reader, 1);
    *reader = (Reader){problem, index, NULL, read_synthetic, locate_synthetic};
    *dataset = (Dataset){arena_format(arena, "%s: groups.%d.synthetic", problem->path, index), group->snapshots,
                         group->synthetic, reader};
    if (!group->data)
        return STATUS_OK;
    TRY(group->data->sensors ? table_dataset_open(arena, context, dataset) : hdf_dataset_open(arena, context, dataset));
    if (dataset->rows < 1 || dataset->rows > MAX_SNAPSHOTS)
        return BAD_INPUT(&context->error, "%s: there are %" PRId64 " snapshots, and a group needs from 1 to %d",
                         dataset->name, dataset->rows, MAX_SNAPSHOTS);
    return problem_check_pairing(problem, index, &dataset->sensors, &context->error);
}

Status datasets_open(Arena *arena, Context *context, const Problem *problem, Dataset **datasets) {
    *datasets = NEW(arena, Dataset, problem->group_count);
    for (int g = 0; g < problem->group_count; g++)
        TRY(context_agree(context, open_group(arena, context, problem, g, &(*datasets)[g])));
    return STATUS_OK;
}

/* The last is netCDF's default. */
static bool is_customary_fill(double value) {
    static const float sizes[] = {999,    999.9F, 999.99F, 9999,  9999.9F, 99999,
                                  999999, 32767,  32768,   1e20F, 1e30F,   9.96921e36F};
    for (int i = 0; i < COUNT_OF(sizes) && fabs(value) >= sizes[0]; i++)
        if ((float)fabs(value) == sizes[i])
            return true;
    return false;
}

/* Whether no other reading in a column comes even a tenth of the way to `value`. */
static bool stands_alone(const double *column, int64_t rows, int stride, double value) {
    bool others = false;
    for (const double *reading = column; reading < column + rows * stride; reading += stride) {
        if (isnan(*reading) || is_customary_fill(*reading))
            continue;
        if (*reading / value > 0.1)
            return false;
        others = true;
    }
    /* With nothing to compare, 999 may well be a reading and -999 hardly. */
    return others || value < 0;
}

static Status validate(Arena *arena, const Dataset *dataset, Range rows, const double *values, Error *error) {
    const Problem *problem = dataset->reader->problem;
    const Group *group = &problem->groups[dataset->reader->group];
    const int columns = dataset->sensors.count;
    bool *positive = NEW(arena, bool, columns), *trusted = NEW(arena, bool, columns);
    for (int c = 0; c < columns; c++) {
        const int symbol = dataset->sensors.symbol[c];
        positive[c] = problem->symbols[symbol].positive && group->sensor_noise[symbol] == 0;
        trusted[c] = !group->data || !isnan(group->data->fill_value);
    }
    for (int64_t row = 0; row < rows.count; row++)
        for (int c = 0; c < columns; c++) {
            const double value = values[row * columns + c];
            const char *cause = NULL;
            if (!trusted[c] && is_customary_fill(value)) {
                trusted[c] = true;
                if (stands_alone(values + c, rows.count, columns, value))
                    cause = "looks like a mark for a gap; give it as the group's 'fill_value', or give another number "
                            "there if this is a real reading";
            }
            if (fabs(value) > 1e150)
                cause = "is infinite or too large to be a reading; correct it, or mark the gap with NaN";
            else if (!cause && positive[c] && value <= 0)
                cause = "is not above zero, though its field is declared positive; correct it, or declare the group's "
                        "'sensor_noise' or 'fill_value'";
            if (cause)
                return BAD_INPUT(error, "%s: the value %g %s",
                                 dataset->reader->locate(arena, dataset, rows.first + row, c), value, cause);
        }
    return STATUS_OK;
}

Status dataset_read(const Dataset *dataset, Context *context, Range rows, double *values) {
    Status status = dataset->reader->read(dataset, context, rows, values);
    Arena *arena = arena_create();
    if (status == STATUS_OK)
        status = validate(arena, dataset, rows, values, &context->error);
    arena_destroy(arena);
    return context_agree(context, status);
}
