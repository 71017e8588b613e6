#include "data/observation.h"

#include <math.h>

#include "base/numeric.h"
#include "kernels/dense.h"
#include "kernels/product.h"
#include "kernels/vector.h"

/* With more sensors than this, the features are the leading principal components. */
enum { MOST_FEATURES = 256 };

static double spread_of(const Summary *summary, int c) {
    return sqrt(fmax(summary->covariance[(size_t)c * summary->size + c], 0));
}

/* A column that hardly varies takes its scale from its field, or from its size, so that rounding is not amplified. */
static void choose_scales(const Summary *summary, Observation *observation) {
    const Columns *columns = observation->columns;
    for (int first = 0; first < summary->size;) {
        const int count = (int)sensors_of(&columns->sensors, columns->sensors.symbol[first]).count;
        double variance = 0;
        for (int c = first; c < first + count; c++)
            variance += square(spread_of(summary, c)) / count;
        const double size =
            columns->logged[first] ? 1 : sqrt(vector_dot(count, summary->mean + first, summary->mean + first) / count);
        const double floor = sqrt(variance) > 1e-12 * size ? 0.05 * sqrt(variance) : size > 0 ? 0.1 * size : 1;
        for (int c = first; c < first + count; c++)
            observation->scale[c] = 1 / fmax(spread_of(summary, c), floor);
        first += count;
    }
}

static void whiten_correlation(Arena *arena, double *correlation, const Whitening *how, Observation *observation) {
    const int size = observation->size, rank = observation->features;
    double *values = NEW(arena, double, rank), *vectors = NEW(arena, double, (size_t)rank *size);
    dense_leading_eigen(size, correlation, rank, values, vectors);
    double *gains = NEW(arena, double, rank), *moments = NEW(arena, double, rank);
    for (int i = 0; i < rank; i++) {
        const double value = fmax(values[i], 0);
        gains[i] = sqrt(how->share / (value + how->ridge) + (1 - how->share) / (value + how->broad_ridge));
        moments[i] = values[i] * square(gains[i]);
    }
    if (rank == size) {
        /* Turned back to the sensors' axes, the map does not depend on how equal eigenvalues were split. */
        dense_compose(size, vectors, gains, observation->whitening);
        dense_compose(size, vectors, moments, observation->target);
        return;
    }
    for (int i = 0; i < rank; i++) {
        observation->target[(size_t)i * rank + i] = moments[i];
        for (int c = 0; c < size; c++)
            observation->whitening[(size_t)c * rank + i] = gains[i] * vectors[(size_t)i * size + c];
    }
}

Observation observation_derive(Arena *arena, const Columns *columns, const Summary *summary,
                               const Whitening *whitening) {
    const size_t size = summary->size, features = whitening ? min_int(summary->size, MOST_FEATURES) : summary->size;
    Observation o = {
        columns,       (int)size,          (int)features, summary->mean,     NEW(arena, double, size),
        summary->gaps, summary->precision, NULL,          summary->products, COPY(arena, double, summary->drift, size)};
    if (!whitening) {
        vector_fill(size, 1, o.scale);
        vector_add(size, 1, summary->mean, o.target_mean);
        return o;
    }
    choose_scales(summary, &o);
    Arena *scratch = arena_create();
    double *correlation = NEW(scratch, double, (size * size)), *drift = NEW(scratch, double, size);
    o.precision = summary->precision ? NEW(arena, double, (size * size)) : NULL;
    for (size_t i = 0; i < size * size; i++) {
        const double scale = o.scale[i / size] * o.scale[i % size];
        correlation[i] = summary->products[i] * scale;
        if (o.precision)
            o.precision[i] = summary->precision[i] / scale;
    }
    for (size_t c = 0; c < size; c++)
        drift[c] = summary->drift[c] * o.scale[c];
    o.whitening = NEW(arena, double, (size * features));
    o.target = NEW(arena, double, (features * features));
    whiten_correlation(scratch, correlation, whitening, &o);
    product_double(0, 1, o.features, o.size, drift, o.whitening, o.target_mean);
    arena_destroy(scratch);
    return o;
}

typedef struct {
    char text[64];
} Name;

static Name entry(int group, const char *part) {
    Name name;
    snprintf(name.text, sizeof name.text, "derived/groups/%d/%s", group, part);
    return name;
}

void observation_put(Archive *archive, int group, const Observation *o) {
    archive_put(archive, entry(group, "centre").text, 1, o->size, o->centre);
    archive_put(archive, entry(group, "scale").text, 1, o->size, o->scale);
    archive_put_number(archive, entry(group, "gaps").text, o->gaps);
    archive_put(archive, entry(group, "precision").text, o->precision ? o->size : 0, o->size, o->precision);
    archive_put(archive, entry(group, "whitening").text, o->whitening ? o->size : 0, o->features, o->whitening);
    archive_put(archive, entry(group, "target").text, o->features, o->features, o->target);
    archive_put(archive, entry(group, "target_mean").text, 1, o->features, o->target_mean);
}

Status observation_get(const Archive *archive, int group, const Columns *columns, Observation *observation,
                       Error *error) {
    const Array centre = archive_get(archive, entry(group, "centre").text);
    const Array whitening = archive_get(archive, entry(group, "whitening").text);
    const Array precision = archive_get(archive, entry(group, "precision").text);
    if (centre.columns != columns->sensors.count)
        return BAD_INPUT(error, "the checkpoint has %d sensors in group %d, and the data have %d; choose another --out",
                         centre.columns, group, columns->sensors.count);
    *observation = (Observation){columns,
                                 centre.columns,
                                 whitening.columns,
                                 centre.values,
                                 archive_get(archive, entry(group, "scale").text).values,
                                 archive_number(archive, entry(group, "gaps").text, 0) != 0,
                                 precision.rows > 0 ? precision.values : NULL,
                                 whitening.rows > 0 ? whitening.values : NULL,
                                 archive_get(archive, entry(group, "target").text).values,
                                 archive_get(archive, entry(group, "target_mean").text).values};
    return STATUS_OK;
}
