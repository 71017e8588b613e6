#include "sampling/quantiles.h"

#include <math.h>

#include "base/memory.h"
#include "base/numeric.h"
#include "kernels/vector.h"

enum { ALL_BINS = 1 << 19, FEWEST_BINS = 8, MOST_BINS = 1 << 14, MAX_TARGETS = 1 << 26 };

typedef struct {
    int row, level;
    double low, high;     /* the interval, ends included */
    double origin, width; /* what the bins span; the end bins take the rest */
} Target;

struct Quantiles {
    int rows, open, bins; /* the first `open` targets are not yet known, and each has `bins` */
    size_t room;
    int64_t total;
    const double *levels;
    Target *targets;
    double *below;                     /* [open]: how many numbers lie under the interval */
    double *counts, *least, *greatest; /* [open][bins] */
    double *values;
};

static void start_pass(Quantiles *quantiles) {
    quantiles->bins = (int)fmin(MOST_BINS, (double)quantiles->room / max_int(quantiles->open, 1));
    const size_t size = (size_t)quantiles->open * quantiles->bins;
    vector_fill(quantiles->open, 0, quantiles->below);
    vector_fill(size, 0, quantiles->counts);
    vector_fill(size, INFINITY, quantiles->least);
    vector_fill(size, -INFINITY, quantiles->greatest);
}

Status quantiles_create(Arena *arena, int rows, int64_t total, const double *levels, int level_count,
                        const double *guess, Quantiles **made, Error *error) {
    const size_t count = (size_t)rows * level_count;
    const size_t room = (size_t)fmin((double)count * MOST_BINS, fmax(ALL_BINS, (double)count * FEWEST_BINS));
    if (count > MAX_TARGETS)
        return BAD_INPUT(error, "points times quantile levels may be at most %d; ask for fewer", MAX_TARGETS);
    TRY(memory_require(24.0 * (double)room + 64.0 * (double)count, "finding these quantiles", error));
    Quantiles *quantiles = *made = NEW(arena, Quantiles, 1);
    *quantiles = (Quantiles){.rows = rows,
                             .open = (int)count,
                             .room = room,
                             .total = total,
                             .levels = levels,
                             .targets = NEW(arena, Target, count),
                             .below = NEW(arena, double, count),
                             .counts = NEW(arena, double, room),
                             .least = NEW(arena, double, room),
                             .greatest = NEW(arena, double, room),
                             .values = NEW(arena, double, count)};
    for (int row = 0; row < rows; row++)
        for (int level = 0; level < level_count; level++)
            quantiles->targets[row * level_count + level] =
                (Target){row, level, -INFINITY, INFINITY, guess[2 * row], guess[2 * row + 1] - guess[2 * row]};
    start_pass(quantiles);
    return STATUS_OK;
}

void quantiles_add(Quantiles *quantiles, int count, const double *values) {
    const int bins = quantiles->bins;
    for (size_t t = 0; t < (size_t)quantiles->open; t++) {
        const Target target = quantiles->targets[t];
        const double *row = values + (size_t)target.row * count;
        double *counts = quantiles->counts + t * bins, *least = quantiles->least + t * bins,
               *greatest = quantiles->greatest + t * bins;
        int below = 0;
        for (int j = 0; j < count; j++) {
            const double value = row[j];
            const int under = value < target.low;
            below += under;
            if (under + (value > target.high))
                continue;
            const double place = (value - target.origin) / target.width * bins;
            const int bin = place > 0 ? (int)(place < bins ? place : bins - 1) : 0;
            counts[bin]++;
            least[bin] = value < least[bin] ? value : least[bin];
            greatest[bin] = value > greatest[bin] ? value : greatest[bin];
        }
        quantiles->below[t] += below;
    }
}

/* Records the quantile and returns true, or else narrows the target. */
static bool settle(Quantiles *quantiles, size_t t, Target *target) {
    const int bins = quantiles->bins;
    const double *counts = quantiles->counts + t * bins, *least = quantiles->least + t * bins,
                 *greatest = quantiles->greatest + t * bins;
    const double position = quantiles->levels[target->level] * (double)(quantiles->total - 1);
    const double lower = fmax(0, fmin(floor(position), (double)quantiles->total - 2));
    int bin = 0, next = 0;
    double seen = quantiles->below[t] + counts[0];
    while (seen <= lower && bin < bins - 1)
        seen += counts[++bin];
    double pair[2] = {least[bin], greatest[bin]};
    for (next = bin + 1; next < bins && counts[next] == 0;)
        next++;
    if (seen == lower + 1 && next < bins) {
        pair[0] = greatest[bin];
        pair[1] = least[next];
    } else if (counts[bin] > 2 && pair[0] < pair[1] && (pair[0] > target->low || pair[1] < target->high)) {
        *target = (Target){target->row, target->level, pair[0], pair[1], pair[0], pair[1] - pair[0]};
        return false;
    }
    quantiles->values[(size_t)target->level * quantiles->rows + target->row] =
        pair[0] + (position - lower) * (pair[1] - pair[0]);
    return true;
}

bool quantiles_refine(Quantiles *quantiles, const Context *context) {
    const int size = quantiles->open * quantiles->bins;
    context_sum(context, quantiles->below, quantiles->open);
    context_sum(context, quantiles->counts, size);
    MPI_Allreduce(MPI_IN_PLACE, quantiles->least, size, MPI_DOUBLE, MPI_MIN, context->comm);
    MPI_Allreduce(MPI_IN_PLACE, quantiles->greatest, size, MPI_DOUBLE, MPI_MAX, context->comm);
    int open = 0;
    for (int t = 0; t < quantiles->open; t++) {
        Target target = quantiles->targets[t];
        if (!settle(quantiles, t, &target))
            quantiles->targets[open++] = target;
    }
    quantiles->open = open;
    start_pass(quantiles);
    return open > 0;
}

const double *quantiles_values(const Quantiles *quantiles) {
    return quantiles->values;
}
