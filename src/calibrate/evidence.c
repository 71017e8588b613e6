#include "calibrate/study.h"

#include <math.h>

#include "base/numeric.h"

/* A positive field whose readings are noisy has no logarithm to summarise, so its moments are taken as log-normal. */
Evidence evidence_of(Arena *arena, const Problem *problem, const Columns *columns, const Summary *summary) {
    const int size = summary->size;
    const Evidence evidence = {&columns->sensors,        summary,
                               NEW(arena, double, size), NEW(arena, double, size),
                               NEW(arena, double, size), NEW(arena, double, size),
                               NEW(arena, bool, size)};
    for (int c = 0; c < size; c++) {
        const double total = summary->covariance[(size_t)c * size + c], noise = square(columns->noise[c]);
        const double clean = isnan(total) ? NAN : fmax(total - noise, 0.01 * total);
        const bool exponential = model_links_exp(problem, columns->sensors.symbol[c]) && !columns->logged[c];
        const double level = fmax(summary->mean[c], 0.1 * columns->noise[c]);
        evidence.exponential[c] = exponential && level > 0;
        evidence.unit[c] = evidence.exponential[c] ? 1 / level : 1;
        evidence.noise[c] = noise * square(evidence.unit[c]);
        evidence.variance[c] = evidence.exponential[c] ? log1p(clean / square(level)) : clean;
        evidence.mean[c] = evidence.exponential[c] ? log(level) - fmax(evidence.variance[c], 0) / 2 : summary->mean[c];
    }
    return evidence;
}

double evidence_covariance(const Evidence *evidence, int i, int j) {
    if (i == j)
        return evidence->variance[i] + evidence->noise[i];
    const double covariance =
        evidence->summary->covariance[(size_t)i * evidence->summary->size + j] * evidence->unit[i] * evidence->unit[j];
    return evidence->exponential[i] && evidence->exponential[j] && covariance > -0.9 ? log1p(covariance) : covariance;
}

double evidence_mean_doubt(const Evidence *evidence, int column) {
    const Summary *summary = evidence->summary;
    const size_t diagonal = (size_t)column * summary->size + column;
    const double lost = summary->estimated ? fmax(1 - summary->products[diagonal] / summary->covariance[diagonal], 0)
                                           : 1 - summary->count[column] / summary->rows;
    return (evidence->variance[column] + evidence->noise[column]) * lost / summary->count[column];
}
