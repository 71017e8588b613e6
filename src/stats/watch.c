#include "stats/watch.h"

#include <math.h>

#include "base/numeric.h"
#include "stats/wasserstein.h"

enum { FEWEST_READINGS = 8 };

/* Writes the positions of about `most` of symbols[count], which ascend, and returns how many: all if they fit, and
 * otherwise an even choice with at least one of each symbol. */
static int choose_evenly(int count, const int *symbols, int most, int *chosen) {
    int made = 0;
    for (int first = 0, end = 0; first < count; first = end) {
        while (end < count && symbols[end] == symbols[first])
            end++;
        const int own = end - first;
        const int quota = count <= most ? own : max_int(min_int(own, 4), (int)((int64_t)own * most / count));
        for (int i = 0; i < quota; i++)
            chosen[made++] = first + (int)((i + 0.5) * own / quota);
    }
    return made;
}

/* Sums, for each of sensors[count], the number of its readings and their `power` about `centres`. */
static double *sum_readings(Arena *arena, const Context *context, const Excerpt *excerpt, int count,
                            const Column *columns, int power) {
    double *sums = NEW(arena, double, 2 * count);
    for (int64_t row = 0; row < excerpt->own_rows.count; row++) {
        for (int c = 0; c < count; c++) {
            const double value = excerpt->values[row * excerpt->columns + columns[c].sensor] - columns[c].centre;
            if (!isnan(value)) {
                sums[2 * c]++;
                sums[2 * c + 1] += power == 1 ? value : square(value);
            }
        }
    }
    context_sum(context, sums, (size_t)2 * count);
    return sums;
}

static void describe_columns(Arena *arena, const Context *context, const Excerpt *excerpt, Watch *watch) {
    const double *sums = sum_readings(arena, context, excerpt, watch->count, watch->columns, 1);
    int kept = 0;
    for (int c = 0; c < watch->count; c++) {
        watch->columns[c].centre = sums[2 * c + 1] / sums[2 * c];
        if (sums[2 * c] >= FEWEST_READINGS)
            watch->columns[kept++] = watch->columns[c];
    }
    watch->count = kept;
    sums = sum_readings(arena, context, excerpt, watch->count, watch->columns, 2);
    for (int c = 0; c < watch->count; c++)
        watch->columns[c].std = sqrt(sums[2 * c + 1] / sums[2 * c]);
}

/* Decides which of one field's columns vary by more than rounding, and gives them the field's scale. */
static void scale_field(const Problem *problem, int group, const Sensors *sensors, int count, Column *columns) {
    const int symbol = columns[0].symbol;
    const bool may_be_fixed = symbol == problem->unknown && problem->groups[group].sensor_noise[symbol] == 0;
    double largest = 0, sum = 0;
    int varying = 0;
    for (int c = 0; c < count; c++)
        largest = fmax(largest, columns[c].std);
    for (int c = 0; c < count; c++) {
        Column *column = &columns[c];
        column->varies = column->std > fmax(1e-6 * largest, 1e-10 * fabs(column->centre)) &&
                         !(may_be_fixed && problem_fixes(problem, sensors->point[column->sensor]));
        varying += column->varies;
        sum += column->varies ? square(column->std) : 0;
    }
    for (int c = 0; c < count; c++)
        columns[c].field_scale = varying ? sqrt(sum / varying) : 0;
}

static void choose_pairs(Arena *arena, Watch *watch) {
    int *column = NEW(arena, int, watch->count), *symbols = NEW(arena, int, watch->count);
    for (int c = 0; c < watch->count; c++) {
        if (watch->columns[c].varies) {
            column[watch->varying] = c;
            symbols[watch->varying++] = watch->columns[c].symbol;
        }
    }
    watch->pair_column = NEW(arena, int, watch->varying);
    watch->paired = choose_evenly(watch->varying, symbols, MOST_PAIRED, watch->pair_column);
    for (int p = 0; p < watch->paired; p++)
        watch->pair_column[p] = column[watch->pair_column[p]];
}

Watch watch_create(Arena *arena, const Context *context, const Problem *problem, int group, const Sensors *sensors,
                   const Excerpt *excerpt) {
    int *chosen = NEW(arena, int, sensors->count);
    Watch watch = {.sensors = sensors->count};
    watch.count = choose_evenly(sensors->count, sensors->symbol, MOST_WATCHED, chosen);
    watch.columns = NEW(arena, Column, watch.count);
    for (int c = 0; c < watch.count; c++)
        watch.columns[c] = (Column){.sensor = chosen[c], .symbol = sensors->symbol[chosen[c]]};
    describe_columns(arena, context, excerpt, &watch);
    for (int first = 0, end = 0; first < watch.count; first = end) {
        while (end < watch.count && watch.columns[end].symbol == watch.columns[first].symbol)
            end++;
        scale_field(problem, group, sensors, end - first, watch.columns + first);
    }
    choose_pairs(arena, &watch);
    return watch;
}

/* Rows as points without units, which are zero wherever `mask` has a gap. */
static double *points_of(Arena *arena, const Watch *watch, int count, const double *rows, const double *mask) {
    double *points = NEW(arena, double, (size_t)count * watch->varying), *next = points;
    for (int row = 0; row < count; row++) {
        for (int c = 0; c < watch->count; c++) {
            const Column *column = &watch->columns[c];
            const size_t at = (size_t)row * watch->sensors + column->sensor;
            if (column->varies)
                *next++ = isnan(mask[at]) ? 0 : (rows[at] - column->centre) / column->field_scale;
        }
    }
    return points;
}

double watch_distance(const Watch *watch, int count, const double *a, const double *b, bool masked) {
    if (watch->varying == 0)
        return NAN;
    Arena *scratch = arena_create();
    const double distance =
        wasserstein(scratch, count, watch->varying, points_of(scratch, watch, count, a, masked ? b : a),
                    points_of(scratch, watch, count, b, b));
    arena_destroy(scratch);
    return distance;
}
