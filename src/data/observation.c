#include "data/observation.h"

#include <math.h>
#include <string.h>

#include "base/numeric.h"
#include "kernels/dense.h"
#include "kernels/isa.h"
#include "kernels/noise.h"
#include "kernels/product.h"
#include "kernels/vector.h"

/* With more sensors than this, the features are the leading principal components. */
enum { MOST_FEATURES = 256 };

static double spread_of(const Summary *summary, int c) {
    return sqrt(summary->products[(size_t)c * summary->size + c] * summary->rows / fmax(summary->count[c], 1));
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
        for (int c = first; c < first + count; c++) {
            observation->centre[c] = summary->mean[c];
            observation->scale[c] = 1 / fmax(spread_of(summary, c), floor);
        }
        first += count;
    }
}

static void whiten_correlation(Arena *arena, double *correlation, double ridge, Observation *observation) {
    const int size = observation->size, rank = observation->features;
    double *values = NEW(arena, double, rank), *vectors = NEW(arena, double, (size_t)rank *size);
    dense_leading_eigen(size, correlation, rank, values, vectors);
    double *gains = NEW(arena, double, rank), *moments = NEW(arena, double, rank);
    for (int i = 0; i < rank; i++) {
        gains[i] = 1 / sqrt(fmax(values[i], 0) + ridge);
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

Observation observation_derive(Arena *arena, const Columns *columns, const Summary *summary, bool whiten,
                               double ridge) {
    const size_t size = summary->size, features = whiten ? min_int(summary->size, MOST_FEATURES) : summary->size;
    Observation observation = {columns,
                               (int)size,
                               (int)features,
                               NEW(arena, double, size),
                               NEW(arena, double, size),
                               whiten ? NEW(arena, double, size *features) : NULL,
                               NEW(arena, double, features *features),
                               NEW(arena, double, features)};
    if (!whiten) {
        vector_fill(size, 1, observation.scale);
        for (size_t i = 0; i < size; i++) {
            observation.target_mean[i] = summary->mean[i] * summary->count[i] / summary->rows;
            for (size_t j = 0; j < size; j++) {
                const double both = summary->pairs ? summary->pairs[i * size + j] / summary->rows : 1;
                const double apart = summary->count[i] * summary->count[j] / square(summary->rows);
                observation.target[i * size + j] =
                    summary->products[i * size + j] + (both - apart) * summary->mean[i] * summary->mean[j];
            }
        }
        return observation;
    }
    choose_scales(summary, &observation);
    Arena *scratch = arena_create();
    double *correlation = NEW(scratch, double, size *size);
    for (size_t i = 0; i < size * size; i++)
        correlation[i] = summary->products[i] * observation.scale[i / size] * observation.scale[i % size];
    whiten_correlation(scratch, correlation, ridge, &observation);
    arena_destroy(scratch);
    return observation;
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
    archive_put(archive, entry(group, "whitening").text, o->whitening ? o->size : 0, o->features, o->whitening);
    archive_put(archive, entry(group, "target").text, o->features, o->features, o->target);
    archive_put(archive, entry(group, "target_mean").text, 1, o->features, o->target_mean);
}

Status observation_get(const Archive *archive, int group, const Columns *columns, Observation *observation,
                       Error *error) {
    const Array centre = archive_get(archive, entry(group, "centre").text);
    const Array whitening = archive_get(archive, entry(group, "whitening").text);
    if (centre.columns != columns->sensors.count)
        return BAD_INPUT(error, "the checkpoint has %d sensors in group %d, and the data have %d; choose another --out",
                         centre.columns, group, columns->sensors.count);
    *observation = (Observation){columns,
                                 centre.columns,
                                 whitening.columns,
                                 centre.values,
                                 archive_get(archive, entry(group, "scale").text).values,
                                 whitening.rows > 0 ? whitening.values : NULL,
                                 archive_get(archive, entry(group, "target").text).values,
                                 archive_get(archive, entry(group, "target_mean").text).values};
    return STATUS_OK;
}

struct Observer {
    const Observation *observation;
    bool noisy;
    double *unwhitening; /* the whitening, transposed */
    double *by_sensor, *by_sample;
};

Observer *observer_create(Arena *arena, const Observation *observation, int capacity) {
    const size_t size = observation->size;
    Observer *observer = NEW(arena, Observer, 1);
    *observer = (Observer){observation, vector_sum(size, observation->columns->noise) > 0, NULL,
                           NEW(arena, double, size *capacity), NEW(arena, double, size *capacity)};
    if (observation->whitening) {
        observer->unwhitening = NEW(arena, double, size * observation->features);
        vector_transpose(observation->size, observation->features, observation->whitening, observer->unwhitening);
    }
    return observer;
}

/* out = (values - centre) * scale where `rows` has a reading, and otherwise 0. All are [count][size]. */
VECTORISED static void standardise(size_t count, size_t size, const double *values, const double *rows,
                                   const double *centre, const double *scale, double *out) {
    for (size_t at = 0; at < count * size; at += size)
#pragma omp simd
        for (size_t c = 0; c < size; c++) {
            const double value = (values[at + c] - (centre ? centre[c] : 0)) * scale[c];
            out[at + c] = isnan(rows[at + c]) ? 0 : value;
        }
}

static void finish(Observer *observer, int count, const double *values, const double *rows, double *features) {
    const Observation *o = observer->observation;
    standardise(count, o->size, values, rows, o->centre, o->scale, o->whitening ? observer->by_sample : features);
    if (o->whitening)
        product_double(0, count, o->features, o->size, observer->by_sample, o->whitening, features);
}

void observe_reals(Observer *observer, int count, const double *rows, double *features) {
    finish(observer, count, rows, rows, features);
}

void observe_fakes(Observer *observer, Stream stream, int64_t first, int count, const double *values,
                   const double *rows, double *features) {
    const Columns *columns = observer->observation->columns;
    const int size = observer->observation->size;
    const size_t n = count;
    stream.purpose = PURPOSE_SENSOR_NOISE;
    if (observer->noisy)
        noise_antithetic(stream, first, count, size, observer->by_sensor);
    for (int c = 0; c < size; c++) {
        double *own = observer->by_sensor + c * n;
        if (columns->logged[c]) {
            vector_log(n, values + c * n, own);
        } else if (columns->noise[c] > 0) {
            vector_affine(n, columns->noise[c], 0, own, own);
            vector_add(n, 1, values + c * n, own);
        } else {
            memcpy(own, values + c * n, n * sizeof *own);
        }
    }
    vector_transpose(size, count, observer->by_sensor, observer->by_sample);
    finish(observer, count, observer->by_sample, rows, features);
}

VECTORISED void observe_backward(Observer *observer, int count, const double *values, const double *rows,
                                 const double *feature_adjoint, double *adjoint) {
    const Observation *o = observer->observation;
    if (o->whitening)
        product_double(0, count, o->size, o->features, feature_adjoint, observer->unwhitening, observer->by_sample);
    standardise(count, o->size, o->whitening ? observer->by_sample : feature_adjoint, rows, NULL, o->scale,
                observer->by_sample);
    vector_transpose(count, o->size, observer->by_sample, adjoint);
    for (int c = 0; c < o->size; c++)
        for (size_t i = (size_t)c * count; o->columns->logged[c] && i < (c + 1UL) * count; i++)
            adjoint[i] = adjoint[i] == 0 ? 0 : adjoint[i] / values[i];
}
