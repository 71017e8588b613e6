/* A model bound to what is wanted of it: the one way to evaluate a model, for training, sampling and measuring. */
#pragma once

#include "model/model.h"

/* An expression in the model's symbols, such as one field, to be read at some points. */
typedef struct {
    Expr expr;
    int count;
    const Point *points;
} Readout;

typedef struct Plan Plan;

/* A plan for batches of up to `capacity` samples; 0 chooses a size that suits the cache. */
Status plan_create(Arena *arena, const Model *model, const Readout *readouts, int count, int capacity, Plan **created,
                   Error *error);

/* The readouts of a snapshot's columns, one for each run of a symbol. Returns their number. */
int readouts_of_sensors(Arena *arena, const Problem *problem, const Sensors *sensors, Readout **readouts);

int plan_capacity(const Plan *plan);

/* The arithmetic of one sample's forward pass, and the memory of the whole plan. Both are estimates. */
double plan_flops(const Plan *plan);
double plan_bytes(const Plan *plan);

/* The seconds that the plan has spent in the solver and the expressions. */
double plan_physics_seconds(const Plan *plan);

/* How many of the plan's solves have failed because the mesh is too coarse for their advection. */
int64_t plan_unresolved(const Plan *plan);

/* So many of the first rows of noise are all that the plan reads. */
int plan_noise_rows(const Plan *plan);

/* The number of points, summed over the readouts. */
int plan_rows(const Plan *plan);

/* Writes values[rows][samples] from noise[model->noise_dim][samples]. Returns the number of samples whose solve
 * failed: all their values are NaN, and `error` names the first cause. If `keep`, plan_backward() may follow. */
int plan_forward(Plan *plan, int samples, const double *noise, bool keep, double *values, Error *error);

/* Adds to the weights' gradient, given adjoint[rows][samples] of the last values (zero for a failed sample). */
void plan_backward(Plan *plan, const double *adjoint);

/* Writes values[rows][samples] for paths first .. first + samples - 1 of `stream`, at most the capacity. A path whose
 * solve fails is drawn again and counted in `*redrawn`; it is a failure if that does not help. */
Status plan_draw(Plan *plan, Stream stream, int64_t first, int samples, double *values, int64_t *redrawn, Error *error);
