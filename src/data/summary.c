#include "data/summary.h"

#include <math.h>
#include <string.h>

#include "base/numeric.h"
#include "kernels/product.h"

enum { BLOCK = 256, PILOT_ROWS = 512 };

static void allocate_gaps(Arena *arena, Summary *summary) {
    summary->pairs = NEW(arena, double, (size_t)summary->size * summary->size);
    summary->pilot = NEW(arena, double, (size_t)summary->pilot_rows * summary->size);
}

static Summary allocate(Arena *arena, int size, double rows) {
    return (Summary){size, rows, NEW(arena, double, size), NEW(arena, double, size),
                     .products = NEW(arena, double, (size_t)size *size)};
}

/* The second pass mends the first one's rounding, so that a constant column comes out exactly constant. */
static void find_means(Arena *arena, const Shard *shard, Summary *summary) {
    const int size = summary->size;
    for (int pass = 0; pass < 2; pass++) {
        double *sum = NEW(arena, double, 2 * (size_t)size), *count = sum + size;
        for (const double *row = shard->values; row < shard->values + shard->owned * size; row += size)
            for (int c = 0; c < size; c++)
                if (!isnan(row[c]))
                    sum[c] += row[c] - summary->mean[c], count[c]++;
        context_sum(shard->team, sum, 2 * (size_t)size);
        for (int c = 0; c < size; c++)
            summary->mean[c] += sum[c] / fmax(summary->count[c] = count[c], 1);
    }
}

/* Sums the products of the centred readings or, if `presence`, of their indicators. */
static void sum_products(Arena *arena, const Shard *shard, const double *mean, bool presence, double *sums) {
    const int size = shard->columns;
    double *block = NEW(arena, double, (size_t)BLOCK *size);
    for (int64_t first = 0; first < shard->owned; first += BLOCK) {
        const int rows = shard->owned - first < BLOCK ? (int)(shard->owned - first) : BLOCK;
        for (int r = 0; r < rows; r++)
            for (int c = 0; c < size; c++) {
                const double value = shard->values[(first + r) * size + c];
                block[(size_t)r * size + c] = isnan(value) ? 0 : presence ? 1 : value - mean[c];
            }
        product_double(TRANSPOSE_A | ACCUMULATE, size, size, rows, block, block, sums);
    }
    context_sum(shard->team, sums, (size_t)size * size);
}

static void gather_pilot(const Shard *shard, Summary *summary) {
    const size_t size = summary->size;
    for (int i = 0; i < summary->pilot_rows; i++) {
        /* The golden ratio keeps clear of any period in the record, and spreads every prefix evenly. */
        const double place = fmod(0.5 + i * 0.6180339887498949, 1);
        const int64_t row =
            (summary->pilot_rows == shard->total ? i : (int64_t)(place * (double)shard->total)) - shard->rows.first;
        if (row >= 0 && row < shard->owned)
            memcpy(summary->pilot + i * size, shard->values + row * size, size * sizeof(double));
    }
    context_sum(shard->team, summary->pilot, summary->pilot_rows * size);
}

Status summary_create(Arena *arena, const Shard *shard, const Columns *columns, const bool *independent,
                      Summary *summary) {
    const int size = shard->columns, *symbol = columns->sensors.symbol;
    TRY(context_agree(shard->team, memory_require(48 * square(size), "the sensors' covariance", &shard->team->error)));
    *summary = allocate(arena, size, (double)shard->total);
    find_means(arena, shard, summary);
    sum_products(arena, shard, summary->mean, false, summary->products);
    bool gaps = false;
    for (int i = 0; i < size; i++) {
        gaps |= summary->count[i] < summary->rows;
        for (int j = 0; j < size; j++) {
            const bool apart = symbol[i] != symbol[j] && (independent[symbol[i]] || independent[symbol[j]]);
            summary->products[(size_t)i * size + j] *= apart ? 0 : 1 / summary->rows;
        }
    }
    if (gaps) {
        summary->pilot_rows = (int)fmin(PILOT_ROWS, summary->rows);
        allocate_gaps(arena, summary);
        sum_products(arena, shard, summary->mean, true, summary->pairs);
        gather_pilot(shard, summary);
    }
    return STATUS_OK;
}

static void pass_to_root(const Context *context, int from, double *values, int count) {
    context_pass(context, from, values, count * sizeof *values);
}

void summary_send(Arena *arena, const Context *context, int from, Summary *summary) {
    double shape[] = {summary->size, summary->rows, summary->pilot_rows};
    pass_to_root(context, from, shape, COUNT_OF(shape));
    const int size = (int)shape[0], pilot_rows = (int)shape[2];
    if (context->rank == 0) {
        *summary = allocate(arena, size, shape[1]);
        summary->pilot_rows = pilot_rows;
        if (pilot_rows > 0)
            allocate_gaps(arena, summary);
    }
    pass_to_root(context, from, summary->count, size);
    pass_to_root(context, from, summary->mean, size);
    pass_to_root(context, from, summary->products, size * size);
    if (pilot_rows > 0) {
        pass_to_root(context, from, summary->pairs, size * size);
        pass_to_root(context, from, summary->pilot, pilot_rows * size);
    }
}

double summary_covariance(const Summary *summary, int i, int j) {
    const size_t at = (size_t)i * summary->size + j;
    const double pairs = summary->pairs ? summary->pairs[at] : summary->rows;
    return pairs < 2 ? NAN : summary->products[at] * summary->rows / pairs;
}
