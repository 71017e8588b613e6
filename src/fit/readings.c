#include "fit/readings.h"

#include <math.h>

#include "base/numeric.h"

/* With fewer degrees of freedom, the scatter of repeats says too little about the noise. */
enum { LEAST_FREEDOM = 10 };

/* [sensors] each, over the rows of all ranks. */
typedef struct {
    double *count, *mean, *squares;
} Moments;

static Status read_moments(Arena *arena, Context *context, const Dataset *dataset, Moments *moments) {
    const size_t columns = dataset->sensors.count;
    const Range rows = range_share(dataset->rows, context->rank, context->ranks);
    const size_t size = rows.count * columns;
    TRY(context_require_memory(context, 8.0 * (double)size, dataset->name));
    double *values = NEW(arena, double, size), *sums = NEW(arena, double, 3 * columns);
    TRY(dataset_read(dataset, context, rows, values));
    *moments = (Moments){sums, sums + columns, sums + 2 * columns};
    for (size_t i = 0; i < size; i++)
        if (!isnan(values[i])) {
            moments->count[i % columns]++;
            moments->mean[i % columns] += values[i];
        }
    context_sum(context, sums, 2 * columns);
    for (size_t c = 0; c < columns; c++)
        moments->mean[c] /= fmax(moments->count[c], 1);
    for (size_t i = 0; i < size; i++)
        if (!isnan(values[i]))
            moments->squares[i % columns] += square(values[i] - moments->mean[i % columns]);
    context_sum(context, moments->squares, columns);
    context_broadcast(context, sums, 3 * columns * sizeof *sums);
    return STATUS_OK;
}

/* Repeats that differ by no more than rounding say nothing about the noise. */
static double scatter(const Moments *moments, Range columns) {
    double squares = 0, freedom = 0, size = 0;
    for (int64_t c = columns.first; c < columns.first + columns.count; c++) {
        squares += moments->squares[c];
        freedom += fmax(moments->count[c] - 1, 0);
        size = fmax(size, fabs(moments->mean[c]));
    }
    return freedom >= LEAST_FREEDOM && sqrt(squares / freedom) > 1e-9 * size ? sqrt(squares / freedom) : 0;
}

static void add_group(Context *context, const Problem *problem, int g, const Sensors *sensors, const Moments *moments,
                      Readings *readings) {
    const Group *group = &problem->groups[g];
    readings->groups[g].first = readings->count;
    for (int s = 0; s < problem->symbol_count; s++) {
        const Range columns = sensors_of(sensors, s);
        const bool wanted = s == problem->unknown || problem->symbols[s].kind == SYMBOL_FUNCTION;
        if (columns.count > 0 && !wanted)
            context_notice(context, "groups.%d: the sensors of the field %s are passed over, as it is not fitted", g,
                           problem->symbols[s].name);
        const double noise = group->sensor_noise[s] > 0 ? group->sensor_noise[s] : scatter(moments, columns);
        for (int64_t c = columns.first; c < columns.first + columns.count && wanted; c++)
            if (moments->count[c] > 0)
                readings->rows[readings->count++] = (Reading){
                    s, sensors->point[c], moments->mean[c], moments->count[c], noise, .importance = group->weight};
    }
    readings->groups[g].count = readings->count - readings->groups[g].first;
}

Tally readings_tally(const Readings *readings, int symbol) {
    Tally tally = {.low = INFINITY, .high = -INFINITY};
    for (const Reading *row = readings->rows; row < readings->rows + readings->count; row++)
        if (row->symbol == symbol) {
            const double change = row->mean - tally.mean;
            tally.mean += change / ++tally.count;
            tally.deviation += change * (row->mean - tally.mean);
            tally.low = fmin(tally.low, row->mean);
            tally.high = fmax(tally.high, row->mean);
        }
    tally.deviation = sqrt(tally.deviation / max_int(tally.count, 1));
    return tally;
}

/* The unknown may ride on a large offset, as heads do, but a coefficient's size is its own scale. */
static void set_spread(const Problem *problem, int symbol, Readings *readings) {
    const Tally tally = readings_tally(readings, symbol);
    const bool varies = symbol == problem->unknown && tally.deviation > 1e-9 * fabs(tally.mean);
    const double spread = varies ? tally.deviation : hypot(tally.mean, tally.deviation);
    for (Reading *row = readings->rows; row < readings->rows + readings->count; row++)
        if (row->symbol == symbol)
            row->spread = spread > 0 ? spread : 1;
}

Status readings_load(Arena *arena, Context *context, const Problem *problem, const Dataset *datasets,
                     Readings *readings) {
    size_t most = 0;
    for (int g = 0; g < problem->group_count; g++)
        most += datasets[g].sensors.count;
    *readings = (Readings){0, NEW(arena, Reading, most), NEW(arena, Range, problem->group_count)};
    for (int g = 0; g < problem->group_count; g++) {
        Arena *scratch = arena_child(arena);
        Moments moments;
        TRY(read_moments(scratch, context, &datasets[g], &moments));
        add_group(context, problem, g, &datasets[g].sensors, &moments, readings);
        arena_destroy(scratch);
    }
    if (readings_tally(readings, problem->unknown).count == 0)
        return BAD_INPUT(&context->error, "%s: no group has a reading of the unknown '%s', so there is nothing to fit",
                         problem->path, problem->symbols[problem->unknown].name);
    for (int s = 0; s < problem->symbol_count; s++)
        set_spread(problem, s, readings);
    return STATUS_OK;
}
