#include "data/summary.h"

#include <math.h>
#include <string.h>

#include "base/numeric.h"
#include "data/gaps.h"
#include "kernels/dense.h"
#include "kernels/isa.h"
#include "kernels/vector.h"

enum { BLOCK = 256, PILOT_ROWS = 512, MOST_ESTIMATED = 256, ITERATIONS = 25 };

typedef struct {
    const Shard *shard;
    const int *symbol;
    const bool *independent;
    Summary *summary;
} Survey;

/* Without gaps the two matrices are one. */
static void allocate(Arena *arena, Summary *summary) {
    const size_t size = summary->size, cells = size * size;
    summary->count = NEW(arena, double, size);
    summary->mean = NEW(arena, double, size);
    summary->drift = NEW(arena, double, size);
    summary->products = NEW(arena, double, cells);
    summary->covariance = summary->gaps ? NEW(arena, double, cells) : summary->products;
    summary->precision = summary->estimated ? NEW(arena, double, cells) : NULL;
    summary->pilot = NEW(arena, double, summary->pilot_rows *size);
}

/* sums[power][size] of the readings less their mean, for powers 0 to 4. */
VECTORISED static void sum_powers(const Survey *survey, double *sums) {
    const Shard *shard = survey->shard;
    const size_t size = shard->columns;
    const double *mean = survey->summary->mean;
    vector_fill(5 * size, 0, sums);
    for (const double *row = shard->values; row < shard->values + shard->owned * size; row += size)
#pragma omp simd
        for (size_t c = 0; c < size; c++) {
            const double deviation = row[c] - mean[c], term = isnan(deviation) ? 0 : deviation;
            sums[c] += isnan(deviation) ? 0 : 1;
            sums[size + c] += term;
            sums[2 * size + c] += term * term;
            sums[3 * size + c] += term * term * term;
            sums[4 * size + c] += term * term * term * term;
        }
    context_sum(shard->team, sums, 5 * size);
}

/* The second pass mends the first one's rounding, so that a constant column comes out exactly constant. */
static void find_means(Arena *arena, const Survey *survey, int unknown) {
    Summary *summary = survey->summary;
    const size_t size = summary->size;
    double *sums = NEW(arena, double, 5 * size), evidence = 0, columns = 0;
    for (int pass = 0; pass < 2; pass++) {
        sum_powers(survey, sums);
        for (size_t c = 0; c < size; c++)
            summary->mean[c] += sums[size + c] / fmax(summary->count[c] = sums[c], 1);
    }
    for (size_t c = 0; c < size; c++) {
        const double n = sums[c], variance = sums[2 * size + c] / n;
        if (variance > 0 && survey->symbol[c] != unknown) {
            evidence += square(sums[3 * size + c] / n) / pow(variance, 3) * n / 6 +
                        square(sums[4 * size + c] / n / square(variance) - 3) * n / 24;
            columns++;
        }
        if (c + 1 == size || survey->symbol[c + 1] != survey->symbol[c]) {
            summary->skewed = fmax(summary->skewed, sqrt(evidence / (2 * fmax(columns, 1))));
            evidence = columns = 0;
        }
    }
}

/* Sets the drift and the products from every `stride`-th row, centred and filled or, without a filler, replaced by
 * whether each reading is there. With `spread`, the products include the fill's own variance. */
static void sum_products(const Survey *survey, Filler *filler, int64_t stride, bool spread, double *products) {
    const Shard *shard = survey->shard;
    const Summary *summary = survey->summary;
    const size_t size = shard->columns;
    Arena *scratch = arena_create();
    double *block = NEW(scratch, double, BLOCK *size);
    vector_fill(size * size, 0, products);
    vector_fill(size, 0, summary->drift);
    for (int64_t row = (stride - shard->rows.first % stride) % stride; row < shard->owned;) {
        int rows = 0;
        for (; rows < BLOCK && row < shard->owned; rows++, row += stride) {
            const double *values = shard->values + row * size;
            double *centred = block + rows * size;
            for (size_t c = 0; c < size; c++)
                centred[c] = filler ? values[c] - summary->mean[c] : !isnan(values[c]);
            if (filler && summary->gaps)
                filler_fill(filler, values, centred, spread ? products : NULL);
            vector_add(size, summary->gaps, centred, summary->drift);
        }
        dense_add_squares((int)size, rows, block, products);
    }
    for (size_t i = 0; i < size; i++)
        for (size_t j = 0; j < i; j++)
            products[j * size + i] = products[i * size + j];
    arena_destroy(scratch);
    context_sum(shard->team, products, size * size);
    context_sum(shard->team, summary->drift, size);
    const int64_t used = (shard->total + stride - 1) / stride;
    vector_affine(size, 1.0 / (double)used, 0, summary->drift, summary->drift);
    for (size_t i = 0; i < size * size && filler; i++) {
        const int a = survey->symbol[i / size], b = survey->symbol[i % size];
        const bool apart = a != b && (survey->independent[a] || survey->independent[b]);
        products[i] = apart ? 0 : products[i] / (double)used - summary->drift[i / size] * summary->drift[i % size];
    }
}

/* The inverse of `covariance`, whose correlations are first given eigenvalues of at least `floor`. */
static void invert(Arena *arena, const Summary *summary, const double *covariance, double floor) {
    const size_t size = summary->size;
    double *scale = NEW(arena, double, size), *precision = summary->precision;
    for (size_t c = 0; c < size; c++)
        scale[c] = covariance[c * size + c] > 0 ? 1 / sqrt(covariance[c * size + c]) : 0;
    for (size_t i = 0; i < size * size; i++)
        precision[i] = i / size == i % size   ? 1
                       : isnan(covariance[i]) ? 0
                                              : covariance[i] * scale[i / size] * scale[i % size];
    dense_power(summary->size, precision, floor, -1);
    for (size_t i = 0; i < size * size; i++)
        precision[i] *= scale[i / size] * scale[i % size];
    for (size_t c = 0; c < size; c++)
        if (scale[c] == 0)
            precision[c * size + c] = 1e200; /* a constant, or never read: its fill is its mean */
}

/* Expectation-maximisation, on as many rows as a moment allows. It starts from the pairwise covariance. */
static void maximise_likelihood(Arena *arena, const Survey *survey) {
    Summary *summary = survey->summary;
    const size_t size = summary->size;
    const double missing = (double)size - vector_sum(size, summary->count) / summary->rows;
    const double affordable = fmax(2e8 / (2 * square((double)size) + 8 * pow(missing, 3) + 2000), 2000);
    invert(arena, summary, summary->covariance, 0.1);
    for (int iteration = 0; iteration < ITERATIONS; iteration++) {
        const int64_t stride = iteration < ITERATIONS - 2 ? (int64_t)(summary->rows / affordable) | 1 : 1;
        sum_products(survey, filler_create(arena, summary->size, summary->precision), stride, true, summary->products);
        vector_add(size, 1, summary->drift, summary->mean);
        invert(arena, summary, summary->products, 1e-5);
    }
    for (size_t i = 0; i < size * size; i++)
        summary->covariance[i] = isnan(summary->covariance[i]) ? NAN : summary->products[i];
}

static void gather_pilot(const Shard *shard, const Summary *summary) {
    const size_t size = summary->size;
    for (int i = 0; i < summary->pilot_rows; i++) {
        /* The golden ratio keeps clear of any period in the record, and spreads every prefix evenly. */
        const int64_t row = (int64_t)(fmod(0.5 + i * 0.6180339887498949, 1) * summary->rows) - shard->rows.first;
        if (row >= 0 && row < shard->owned)
            memcpy(summary->pilot + i * size, shard->values + row * size, size * sizeof(double));
    }
    context_sum(shard->team, summary->pilot, summary->pilot_rows * size);
}

static void bridge_gaps(Arena *arena, const Survey *survey) {
    const Summary *summary = survey->summary;
    gather_pilot(survey->shard, summary);
    sum_products(survey, NULL, 1, false, summary->covariance);
    sum_products(survey, filler_create(arena, summary->size, NULL), 1, false, summary->products);
    for (size_t i = 0; i < (size_t)summary->size * summary->size; i++) {
        const double pairs = summary->covariance[i];
        summary->covariance[i] = pairs < 2 ? NAN : summary->products[i] * summary->rows / pairs;
    }
    if (summary->estimated)
        maximise_likelihood(arena, survey);
}

Status summary_create(Arena *arena, const Shard *shard, const Columns *columns, int unknown, const bool *independent,
                      Summary *summary) {
    const int size = shard->columns;
    TRY(context_require_memory(shard->team, 48 * square(size), "the sensors' covariance"));
    double total = vector_sum(shard->owned * size, shard->values);
    context_sum(shard->team, &total, 1);
    const bool gaps = isnan(total);
    *summary = (Summary){size, gaps ? (int)fmin(PILOT_ROWS, (double)shard->total) : 0, (double)shard->total,
                         .gaps = gaps, .estimated = gaps && size <= MOST_ESTIMATED};
    allocate(arena, summary);
    const Survey survey = {shard, columns->sensors.symbol, independent, summary};
    find_means(arena, &survey, unknown);
    if (gaps)
        bridge_gaps(arena, &survey);
    sum_products(&survey, filler_create(arena, size, summary->precision), 1, false, summary->products);
    return STATUS_OK;
}

void summary_send(Arena *arena, const Context *context, int from, Summary *summary) {
    context_pass(context, from, summary, sizeof *summary);
    if (context->rank == 0)
        allocate(arena, summary);
    const size_t row = summary->size * sizeof(double), matrix = summary->size * row;
    context_pass(context, from, summary->count, row);
    context_pass(context, from, summary->mean, row);
    context_pass(context, from, summary->drift, row);
    context_pass(context, from, summary->products, matrix);
    context_pass(context, from, summary->covariance, summary->gaps ? matrix : 0);
    context_pass(context, from, summary->precision, summary->estimated ? matrix : 0);
    context_pass(context, from, summary->pilot, summary->pilot_rows * row);
}
