#include "train/residual.h"

#include "base/numeric.h"
#include "kernels/noise.h"
#include "kernels/vector.h"
#include "train/trainer.h"

Status residual_create(Arena *arena, const Context *context, const Model *model, Residual **created, Error *error) {
    const Collocation collocation = collocation_get(model->design);
    *created = NULL;
    if (collocation.nodes == 0)
        return STATUS_OK;
    Residual *residual = *created = NEW(arena, Residual, 1);
    *residual = (Residual){model, .slots = range_share(model->problem->train.batch, context->rank, context->ranks)};
    TRY(residuals_create(arena, model, &collocation, &residual->residuals, error));
    const size_t capacity = plan_capacity(residual->residuals.plan);
    residual->noise = NEW(arena, double, capacity * model->noise_dim);
    residual->values = NEW(arena, double, capacity *plan_rows(residual->residuals.plan));
    return STATUS_OK;
}

double residual_learn(Residual *residual, Stream stream, double *seconds) {
    const TrainSettings *train = &residual->model->problem->train;
    Plan *plan = residual->residuals.plan;
    const double start = MPI_Wtime(), physics_before = plan_physics_seconds(plan);
    double loss = 0;
    stream.purpose = PURPOSE_RESIDUAL_NOISE;
    for (int first = 0; first < residual->slots.count; first += plan_capacity(plan)) {
        const size_t n = min_int(plan_capacity(plan), (int)residual->slots.count - first);
        Error unused; /* nothing is solved here */
        noise_normal(stream, residual->slots.first + first, (int)n, plan_noise_rows(plan), residual->noise);
        plan_forward(plan, (int)n, residual->noise, true, residual->values, &unused);
        for (int row = 0; row < plan_rows(plan); row++) {
            double *values = residual->values + row * n;
            const double weight = square(residual->residuals.factors[row]) / train->batch;
            loss += weight * vector_dot(n, values, values);
            vector_affine(n, 2 * train->residual_weight * weight, 0, values, values);
        }
        plan_backward(plan, residual->values);
    }
    const double physics = plan_physics_seconds(plan) - physics_before;
    seconds[PHASE_PHYSICS] += physics;
    seconds[PHASE_GENERATOR] += MPI_Wtime() - start - physics;
    return loss;
}
