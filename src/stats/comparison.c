#include "stats/comparison.h"

#include <math.h>

#include "base/numeric.h"

/* Gaps that do not matter, however many rows there are to detect them. */
static const double TOLERANCE[ASPECT_COUNT] = {
    [ASPECT_MEAN] = 0.04, [ASPECT_SPREAD] = 0.04, [ASPECT_SHAPE] = 0.012, [ASPECT_CORRELATION] = 0.04};

/* A smooth field's sensors all err together, so a root mean square may be as uncertain as a single number. */
static const double SIGMAS = 3;

/* The largest of many gaps is allowed this many times the limit of their root mean square. */
static const double LONE_FACTOR = 2;

/* A model with wild outliers would excuse itself by its own sampling noise. So that counts as at most this many times
 * the variance that the measured rows would have, if they were no more than the generated ones. */
static const double MOST_EXCESS_VARIANCE = 10;

/* The mean square gap and sampling variance of one sensor, or of one pair, and its number of readings. */
typedef struct {
    double gap, variance, weight;
    int sensor;
} Item;

static Item item_at(const Comparison *comparison, Aspect aspect, int first, int count, double weight, int sensor) {
    const Estimates *measured = &comparison->measured, *generated = &comparison->generated;
    Item item = {.weight = weight, .sensor = sensor};
    for (int i = first; i < first + count; i++) {
        item.gap += square(generated->value[aspect][i] - measured->value[aspect][i]) / count;
        const double own = generated->variance[aspect][i];
        const double most = MOST_EXCESS_VARIANCE * fmax(comparison->row_ratio, 1) * measured->variance[aspect][i];
        item.variance += ((own > most ? most : own) + measured->variance[aspect][i]) / count;
    }
    return item;
}

static int column_items(const Comparison *comparison, const Check *check, Item *items) {
    const int length = check->aspect == ASPECT_SHAPE ? HISTOGRAM_BINS : 1;
    int count = 0;
    for (int c = 0; c < comparison->watch->count; c++) {
        const Column *column = &comparison->watch->columns[c];
        if (column->symbol == check->symbol && (column->varies || check->aspect != ASPECT_SHAPE))
            items[count++] = item_at(comparison, check->aspect, c * length, length, comparison->measured.readings[c],
                                     column->sensor);
    }
    return count;
}

static int pair_items(const Comparison *comparison, const Check *check, Item *items) {
    const Watch *watch = comparison->watch;
    int count = 0;
    for (int p = 0; p < watch->paired; p++) {
        for (int q = p + 1; q < watch->paired; q++) {
            const Column *a = &watch->columns[watch->pair_column[p]], *b = &watch->columns[watch->pair_column[q]];
            const int pair = p * watch->paired + q;
            if (a->symbol == check->symbol && b->symbol == check->other)
                items[count++] =
                    item_at(comparison, check->aspect, pair, 1, comparison->measured.pair_readings[pair], a->sensor);
        }
    }
    return count;
}

/* Fills in a check from its items; false if none of them can be judged. */
static bool judge(Check *check, int count, const Item *items) {
    double gap = 0, variance = 0, weight = 0;
    for (int i = 0; i < count; i++) {
        if (!isnan(items[i].gap + items[i].variance)) {
            gap += items[i].weight * items[i].gap;
            variance += items[i].weight * items[i].variance;
            weight += items[i].weight;
        }
    }
    if (weight == 0)
        return false;
    check->gap = sqrt(gap / weight);
    check->noise = sqrt(variance / weight);
    check->limit = hypot(SIGMAS * check->noise, TOLERANCE[check->aspect]);
    double lone_score = 0;
    check->worst_sensor = -1;
    for (int i = 0; i < count; i++) {
        /* A sensor that was read in few blocks has a poor estimate of its own noise, so the others' sets a floor. */
        const double noise = sqrt(fmax(items[i].variance, variance / count / items[i].weight));
        const double score = sqrt(items[i].gap) / (LONE_FACTOR * hypot(SIGMAS * noise, TOLERANCE[check->aspect]));
        if (score > lone_score && !isnan(items[i].variance)) {
            lone_score = score;
            check->worst_sensor = sqrt(items[i].gap) > LONE_FACTOR * check->gap ? items[i].sensor : -1;
        }
    }
    check->score = fmax(check->gap / check->limit, lone_score);
    return true;
}

static void add_check(Comparison *comparison, Check check, Item *items) {
    const int count = (check.aspect == ASPECT_CORRELATION ? pair_items : column_items)(comparison, &check, items);
    if (judge(&check, count, items))
        comparison->checks[comparison->check_count++] = check;
}

static void add_checks(Arena *arena, Comparison *comparison) {
    const Watch *watch = comparison->watch;
    int *symbols = NEW(arena, int, watch->count), fields = 0;
    for (int c = 0; c < watch->count; c++)
        if (fields == 0 || symbols[fields - 1] != watch->columns[c].symbol)
            symbols[fields++] = watch->columns[c].symbol;
    Item *items = NEW(arena, Item, watch->count + watch->paired * watch->paired);
    comparison->checks = NEW(arena, Check, fields * (ASPECT_COUNT + fields));
    for (Aspect aspect = 0; aspect < ASPECT_COUNT; aspect++)
        for (int a = 0; a < fields; a++)
            for (int b = a; b < (aspect == ASPECT_CORRELATION ? fields : a + 1); b++)
                add_check(comparison, (Check){.aspect = aspect, .symbol = symbols[a], .other = symbols[b]}, items);
}

static double count_independent_rows(const Comparison *comparison, int rows) {
    const Estimates *measured = &comparison->measured;
    double if_independent = 0, found = 0;
    for (int c = 0; c < comparison->watch->count; c++) {
        if (comparison->watch->columns[c].varies && !isnan(measured->variance[ASPECT_MEAN][c])) {
            if_independent += square(measured->value[ASPECT_SPREAD][c]);
            found += measured->readings[c] * measured->variance[ASPECT_MEAN][c];
        }
    }
    return found > if_independent ? rows * if_independent / found : rows;
}

Comparison comparison_make(Arena *arena, const Context *context, const Watch *watch, const double *field_scales,
                           const Excerpt *measured, const Excerpt *generated) {
    Comparison comparison = {.watch = watch,
                             .scales = NEW(arena, double, watch->count),
                             .row_ratio = (double)measured->rows / generated->rows,
                             .complete = true};
    for (int c = 0; c < watch->count; c++) {
        const Column *column = &watch->columns[c];
        const double field_scale = column->field_scale > 0 ? column->field_scale : field_scales[column->symbol];
        /* Where a field nearly vanishes, as beside a fixed boundary, its relative errors do not matter. */
        comparison.scales[c] = column->varies ? fmax(column->std, 0.1 * field_scale) : field_scale;
    }
    comparison.measured = tally_excerpt(arena, context, watch, comparison.scales, measured);
    comparison.generated = tally_excerpt(arena, context, watch, comparison.scales, generated);
    for (int c = 0; c < watch->count; c++)
        comparison.complete = comparison.complete && comparison.generated.readings[c] == generated->rows &&
                              isfinite(comparison.generated.value[ASPECT_SPREAD][c]);
    add_checks(arena, &comparison);
    comparison.independent_rows = count_independent_rows(&comparison, measured->rows);
    comparison.serial = comparison.independent_rows < measured->rows / 3.0;
    return comparison;
}
