#include "data/observer.h"

#include <string.h>

#include "data/gaps.h"
#include "kernels/isa.h"
#include "kernels/noise.h"
#include "kernels/product.h"
#include "kernels/vector.h"

struct Observer {
    const Observation *observation;
    bool noisy;
    double *unwhitening; /* the whitening, transposed */
    double *by_sensor, *by_sample;
    Filler *filler;
    float *room; /* for products in fp32 */
};

Observer *observer_create(Arena *arena, const Observation *observation, Precision precision, int capacity) {
    const size_t size = observation->size, features = observation->features;
    Observer *observer = NEW(arena, Observer, 1);
    *observer = (Observer){observation,
                           vector_sum(size, observation->columns->noise) > 0,
                           NULL,
                           NEW(arena, double, size *capacity),
                           NEW(arena, double, size *capacity),
                           .filler = filler_create(arena, observation->size, observation->precision)};
    if (observation->whitening) {
        observer->unwhitening = NEW(arena, double, size *features);
        if (precision != PRECISION_FP64)
            observer->room = NEW(arena, float, size *features + (size + features) * capacity);
        vector_transpose(observation->size, observation->features, observation->whitening, observer->unwhitening);
    }
    return observer;
}

double observer_flops(const Observation *observation) {
    return observation->whitening ? 2.0 * observation->size * observation->features : 0;
}

VECTORISED static void finish(Observer *observer, int count, const double *values, const double *rows,
                              double *features) {
    const Observation *o = observer->observation;
    const size_t size = o->size;
    double *scaled = o->whitening ? observer->by_sample : features;
    for (size_t at = 0; at < count * size; at += size) {
#pragma omp simd
        for (size_t c = 0; c < size; c++)
            scaled[at + c] = (values[at + c] - o->centre[c]) * o->scale[c];
        if (o->gaps)
            filler_fill(observer->filler, rows + at, scaled + at, NULL);
        if (!o->whitening)
            vector_add(size, 1, o->centre, scaled + at);
    }
    if (o->whitening)
        product_narrowed(observer->room, 0, count, o->features, o->size, scaled, o->whitening, features);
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
    const size_t size = o->size, n = count;
    if (o->whitening)
        product_narrowed(observer->room, 0, count, o->size, o->features, feature_adjoint, observer->unwhitening,
                         observer->by_sample);
    else
        memcpy(observer->by_sample, feature_adjoint, n * size * sizeof *adjoint);
    for (size_t at = 0; o->gaps && at < n * size; at += size)
        filler_backward(observer->filler, rows + at, observer->by_sample + at);
    vector_transpose(count, o->size, observer->by_sample, adjoint);
    for (size_t c = 0; c < size; c++, adjoint += n, values += n) {
        vector_affine(n, o->scale[c], 0, adjoint, adjoint);
        for (size_t s = 0; o->columns->logged[c] && s < n; s++)
            adjoint[s] = adjoint[s] == 0 ? 0 : adjoint[s] / values[s];
    }
}
