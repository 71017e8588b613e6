#include "data/dataset.h"

#include <inttypes.h>
#include <math.h>

#include "base/numeric.h"
#include "data/reader.h"
#include "data/synthetic.h"
#include "kernels/vector.h"
#include "problem/limits.h"

static Status read_synthetic(const Dataset *dataset, Context *context, Range rows, double *values) {
    const Reader *reader = dataset->reader;
    return synthetic_read(reader->state, reader->group, rows, values, &context->error);
}

static const char *locate_synthetic(Arena *arena, const Dataset *dataset, int64_t row, int column) {
    return arena_format(arena, "%s: snapshot %" PRId64 " of the truth, at x = %g", dataset->name, row,
                        dataset->sensors.point[column].x[0]);
}

static Status open_group(Arena *arena, Context *context, const Problem *problem, Synthetic *synthetic, int index,
                         Dataset *dataset) {
    const Group *group = &problem->groups[index];
    Reader *reader = NEW(arena, Reader, 1);
    *reader = (Reader){problem, index, synthetic, read_synthetic, locate_synthetic};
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
    Synthetic *synthetic = synthetic_create(arena, problem);
    for (int g = 0; g < problem->group_count; g++)
        TRY(context_agree(context, open_group(arena, context, problem, synthetic, g, &(*datasets)[g])));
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

/* [columns][2]: each column's largest reading and largest negated one on any rank, customary fills apart. */
static double *extremes_of(Arena *arena, const Context *context, int64_t rows, int columns, const double *values) {
    double *extremes = NEW(arena, double, 2 * (size_t)columns);
    vector_fill(2 * (size_t)columns, -INFINITY, extremes);
    for (const double *row = values; row < values + rows * columns; row += columns)
        for (size_t c = 0; c < (size_t)columns; c++)
            for (int side = 0; side < 2; side++) {
                const double value = side ? -row[c] : row[c];
                if (value > extremes[2 * c + side] && !is_customary_fill(value))
                    extremes[2 * c + side] = value;
            }
    MPI_Allreduce(MPI_IN_PLACE, extremes, 2 * columns, MPI_DOUBLE, MPI_MAX, context->comm);
    return extremes;
}

/* Whether no other reading in a column comes even a tenth of the way to `value`. */
static bool stands_alone(const double extremes[2], double value) {
    /* With nothing to compare, 999 may well be a reading and -999 hardly. */
    return extremes[0] == -INFINITY ? value < 0 : extremes[value < 0] <= 0.1 * fabs(value);
}

static Status validate(Arena *arena, Context *context, const Dataset *dataset, Range rows, bool vetted,
                       const double *values) {
    const Problem *problem = dataset->reader->problem;
    const Group *group = &problem->groups[dataset->reader->group];
    const int columns = dataset->sensors.count;
    const bool declared = !group->data || !isnan(group->data->fill_value);
    const double *extremes = declared || vetted ? NULL : extremes_of(arena, context, rows.count, columns, values);
    bool *positive = NEW(arena, bool, columns);
    for (int c = 0; c < columns; c++) {
        const int symbol = dataset->sensors.symbol[c];
        positive[c] = problem->symbols[symbol].positive && group->sensor_noise[symbol] == 0;
    }
    for (int64_t row = 0; row < rows.count; row++)
        for (int c = 0; c < columns; c++) {
            const double value = values[row * columns + c];
            const char *cause = NULL;
            if (extremes && is_customary_fill(value) && stands_alone(extremes + 2 * (size_t)c, value))
                cause = "looks like a mark for a gap; give it as the group's 'fill_value', or give another number "
                        "there if this is a real reading";
            if (fabs(value) > 1e150)
                cause = "is infinite or too large to be a reading; correct it, or mark the gap with NaN";
            else if (!cause && positive[c] && value <= 0)
                cause = "is not above zero, though its field is declared positive; correct it, or declare the group's "
                        "'sensor_noise' or 'fill_value'";
            if (cause)
                return BAD_INPUT(&context->error, "%s: the value %g %s",
                                 dataset->reader->locate(arena, dataset, rows.first + row, c), value, cause);
        }
    return STATUS_OK;
}

static Status read_valid(const Dataset *dataset, Context *context, Range rows, bool vetted, double *values) {
    TRY(context_agree(context, dataset->reader->read(dataset, context, rows, values)));
    Arena *arena = arena_create();
    const Status status = validate(arena, context, dataset, rows, vetted, values);
    arena_destroy(arena);
    return context_agree(context, status);
}

Status dataset_read(const Dataset *dataset, Context *context, Range rows, double *values) {
    return read_valid(dataset, context, rows, false, values);
}

Status dataset_read_again(const Dataset *dataset, Context *context, Range rows, double *values) {
    return read_valid(dataset, context, rows, true, values);
}
