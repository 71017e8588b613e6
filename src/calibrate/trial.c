/* Simulating the model that a study's drafts describe. */
#include <math.h>
#include <string.h>

#include "base/numeric.h"
#include "calibrate/study.h"
#include "kernels/noise.h"

Status trial_model(const Study *study, Arena *arena, Physics physics, Model **model) {
    Problem *problem = COPY(arena, Problem, &study->problem, 1);
    problem->train.generator = GENERATOR_SEPARABLE;
    problem->train.physics = physics;
    Archive *design = archive_create(arena);
    for (int s = problem->domain.dimension; s < problem->symbol_count; s++)
        blueprint_put(design, problem->symbols[s].name, &study->drafts[s].blueprint);
    return model_create(arena, problem, design, model, study->error);
}

int trial_forward(Arena *arena, const Model *model, Plan *plan, int samples, double *values, Error *error) {
    const size_t capacity = plan_capacity(plan), rows = plan_rows(plan);
    double *noise = NEW(arena, double, capacity * model->noise_dim), *piece = NEW(arena, double, capacity *rows);
    int failures = 0;
    for (int first = 0; first < samples; first += (int)capacity) {
        const size_t n = min_int((int)capacity, samples - first);
        noise_antithetic((Stream){.purpose = PURPOSE_CALIBRATION}, first, (int)n, model->noise_dim, noise);
        failures += plan_forward(plan, (int)n, noise, false, piece, error);
        for (size_t row = 0; row < rows; row++)
            memcpy(values + row * samples + first, piece + row * n, n * sizeof *piece);
    }
    return failures;
}

Status trial_run(Arena *arena, const Model *model, const Readout *readouts, int count, int samples, double **values,
                 Error *error) {
    Plan *plan = NULL;
    TRY(plan_create(arena, model, readouts, count, 0, &plan, error));
    *values = NEW(arena, double, (size_t)plan_rows(plan) * samples);
    return trial_forward(arena, model, plan, samples, *values, error) > samples / 2 ? STATUS_FAILED : STATUS_OK;
}

int trial_samples(const Study *study) {
    const int nodes = study->problem.mesh[0] * study->problem.mesh[1];
    return nodes <= 300 ? 4096 : nodes <= 1200 ? 1024 : 256;
}

int finite_moments(int count, const double *values, double *mean, double *variance) {
    int finite = 0;
    double squares = *mean = 0;
    for (int i = 0; i < count; i++) {
        if (!isfinite(values[i]))
            continue;
        const double step = values[i] - *mean;
        *mean += step / ++finite;
        squares += step * (values[i] - *mean);
    }
    *variance = squares / max_int(finite, 1);
    return finite;
}
