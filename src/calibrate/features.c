#include "calibrate/features.h"

#include <math.h>
#include <string.h>

#include "kernels/product.h"
#include "kernels/vector.h"

double *gaps_of(const Study *study, Arena *arena, int group, int count) {
    const Summary *summary = study->evidence[group].summary;
    const size_t size = summary->size;
    double *rows = NEW(arena, double, count *size);
    /* Antithetic partners get the same gaps, so that they still cancel. */
    for (int row = 0; row < count && summary->pilot_rows > 0; row++)
        memcpy(rows + row * size, summary->pilot + row / 2 % summary->pilot_rows * size, size * sizeof *rows);
    return rows;
}

static Status simulate(const Study *study, Arena *arena, const Model *model, int group, double *mean,
                       double *covariance) {
    const Observation *observation = &study->observations[group];
    const int samples = trial_samples(study), size = observation->features;
    Readout *readouts = NULL;
    const int count = readouts_of_sensors(arena, model->problem, &observation->columns->sensors, &readouts);
    double *values = NULL, *features = NEW(arena, double, (size_t)samples *size);
    TRY(trial_run(arena, model, readouts, count, samples, &values, study->error));
    observe_fakes(observer_create(arena, observation, PRECISION_FP64, samples), (Stream){.step = 1}, 0, samples, values,
                  gaps_of(study, arena, group, samples), features);
    int kept = 0;
    for (int s = 0; s < samples; s++)
        if (isfinite(values[s] + vector_sum(size, features + (size_t)s * size)))
            memmove(features + (size_t)kept++ * size, features + (size_t)s * size, size * sizeof *features);
    if (kept <= samples / 2)
        return FAILURE(study->error, "the fields are not finite at the sensors");
    vector_fill(size, 0, mean);
    for (int s = 0; s < kept; s++)
        vector_add(size, 1.0 / kept, features + (size_t)s * size, mean);
    if (!covariance)
        return STATUS_OK;
    for (int s = 0; s < kept; s++)
        vector_add(size, -1, mean, features + (size_t)s * size);
    product_double(TRANSPOSE_A, size, size, kept, features, features, covariance);
    vector_affine((size_t)size * size, 1.0 / kept, 0, covariance, covariance);
    return STATUS_OK;
}

Status simulate_features(const Study *study, const Model *model, int group, double *mean, double *covariance) {
    Arena *scratch = arena_create();
    const Status status = simulate(study, scratch, model, group, mean, covariance);
    arena_destroy(scratch);
    return status;
}
