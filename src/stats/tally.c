#include "stats/tally.h"

#include <math.h>
#include <string.h>

#include "base/numeric.h"
#include "kernels/product.h"
#include "kernels/vector.h"

enum { FEWEST_PAIRS = 8 };

/* One block's sums, as views of one array. */
typedef struct {
    double *count, *sum, *square, *bins, *pair_count, *pair_sum;
} Sums;

static size_t sums_size(const Watch *watch) {
    return (size_t)watch->count * (3 + HISTOGRAM_BINS) + (size_t)2 * watch->paired * watch->paired;
}

static Sums sums_at(const Watch *watch, double *start) {
    const size_t columns = watch->count;
    double *pairs = start + columns * (3 + HISTOGRAM_BINS);
    return (Sums){
        start, start + columns, start + 2 * columns, start + 3 * columns, pairs, pairs + watch->paired * watch->paired};
}

static double standardised(const Watch *watch, const double *scales, const double *row, int c) {
    return (row[watch->columns[c].sensor] - watch->columns[c].centre) / scales[c];
}

static void add_columns(const Watch *watch, const double *scales, const double *row, Sums sums) {
    for (int c = 0; c < watch->count; c++) {
        const double z = standardised(watch, scales, row, c);
        if (isnan(z))
            continue;
        const double place = (z + HISTOGRAM_REACH) * HISTOGRAM_BINS / (2 * HISTOGRAM_REACH);
        sums.count[c]++;
        sums.sum[c] += z;
        sums.square[c] += z * z;
        sums.bins[c * HISTOGRAM_BINS + (place < 0 ? 0 : place >= HISTOGRAM_BINS ? HISTOGRAM_BINS - 1 : (int)place)]++;
    }
}

static void add_block(Arena *arena, const Watch *watch, const double *scales, int count, const double *rows,
                      Sums sums) {
    Arena *scratch = arena_child(arena);
    const int paired = watch->paired;
    double *values = NEW(scratch, double, count *paired), *present = NEW(scratch, double, count *paired);
    for (int i = 0; i < count; i++) {
        const double *row = rows + (size_t)i * watch->sensors;
        add_columns(watch, scales, row, sums);
        for (int p = 0; p < paired; p++) {
            const double z = standardised(watch, scales, row, watch->pair_column[p]);
            present[i * paired + p] = !isnan(z);
            values[i * paired + p] = isnan(z) ? 0 : z;
        }
    }
    product_double(TRANSPOSE_A, paired, paired, count, present, present, sums.pair_count);
    product_double(TRANSPOSE_A, paired, paired, count, values, values, sums.pair_sum);
    arena_destroy(scratch);
}

static void find_shape(const double *bins, double count, double mean, double std, double *shape) {
    double below = 0;
    for (int b = 0; b < HISTOGRAM_BINS - 1; b++) {
        const double edge = (2.0 * (b + 1) / HISTOGRAM_BINS - 1) * HISTOGRAM_REACH;
        below += bins[b];
        shape[b] = below / count - erfc((mean - edge) / (M_SQRT2 * std)) / 2;
    }
}

static void find_statistics(const Watch *watch, Sums sums, double *const value[ASPECT_COUNT]) {
    double *mean = value[ASPECT_MEAN], *std = value[ASPECT_SPREAD];
    for (int c = 0; c < watch->count; c++) {
        mean[c] = sums.sum[c] / sums.count[c];
        std[c] = sqrt(fabs(sums.square[c] / sums.count[c] - square(mean[c])));
        find_shape(sums.bins + c * HISTOGRAM_BINS, sums.count[c], mean[c], std[c],
                   value[ASPECT_SHAPE] + c * HISTOGRAM_BINS);
    }
    for (int pair = 0; pair < watch->paired * watch->paired; pair++) {
        const int a = watch->pair_column[pair / watch->paired], b = watch->pair_column[pair % watch->paired];
        const double covariance = sums.pair_sum[pair] / sums.pair_count[pair] - mean[a] * mean[b];
        value[ASPECT_CORRELATION][pair] = sums.pair_count[pair] < FEWEST_PAIRS ? NAN : covariance / (std[a] * std[b]);
    }
}

static Estimates jackknife(Arena *arena, const Watch *watch, int blocks, const double *block_sums) {
    const size_t size = sums_size(watch);
    const int lengths[ASPECT_COUNT] = {watch->count, watch->count, watch->count * HISTOGRAM_BINS,
                                       watch->paired * watch->paired};
    double *total = NEW(arena, double, size), *rest = NEW(arena, double, size), *without[ASPECT_COUNT];
    for (int b = 0; b < blocks; b++)
        vector_add(size, 1, block_sums + b * size, total);
    const Sums sums = sums_at(watch, total);
    Estimates estimates = {.readings = sums.count, .pair_readings = sums.pair_count, .histogram = sums.bins};
    for (int aspect = 0; aspect < ASPECT_COUNT; aspect++) {
        estimates.value[aspect] = NEW(arena, double, lengths[aspect]);
        estimates.variance[aspect] = NEW(arena, double, lengths[aspect]);
        without[aspect] = NEW(arena, double, lengths[aspect]);
    }
    find_statistics(watch, sums, estimates.value);
    for (int b = 0; b < blocks; b++) {
        memcpy(rest, total, size * sizeof *rest);
        vector_add(size, -1, block_sums + b * size, rest);
        find_statistics(watch, sums_at(watch, rest), without);
        for (int aspect = 0; aspect < ASPECT_COUNT; aspect++)
            for (int i = 0; i < lengths[aspect]; i++)
                estimates.variance[aspect][i] +=
                    square(without[aspect][i] - estimates.value[aspect][i]) * (blocks - 1) / blocks;
    }
    return estimates;
}

Estimates tally_excerpt(Arena *arena, const Context *context, const Watch *watch, const double *scales,
                        const Excerpt *excerpt) {
    Arena *scratch = arena_child(arena);
    const size_t size = sums_size(watch);
    double *block_sums = NEW(scratch, double, excerpt->blocks *size);
    for (int i = 0; i < excerpt->own_blocks.count; i++) {
        const int block = (int)excerpt->own_blocks.first + i;
        const Range rows = range_share(excerpt->rows, block, excerpt->blocks);
        add_block(scratch, watch, scales, (int)rows.count,
                  excerpt->values + (rows.first - excerpt->own_rows.first) * excerpt->columns,
                  sums_at(watch, block_sums + block * size));
    }
    context_sum(context, block_sums, excerpt->blocks * size);
    const Estimates estimates = jackknife(arena, watch, excerpt->blocks, block_sums);
    arena_destroy(scratch);
    return estimates;
}
