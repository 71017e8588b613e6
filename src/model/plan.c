#include "model/plan.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/numeric.h"
#include "kernels/noise.h"
#include "kernels/vector.h"
#include "model/solved.h"
#include "model/term.h"

struct Plan {
    const Model *model;
    int capacity, rows, term_count, samples, noise_rows;
    Term **terms;
    int *first_row;   /* [term] */
    Supply *supplies; /* [symbol] */
    Probe **probes;   /* [symbol] */
    Solved *solved;
    bool *failed;
    double *noise, *retry; /* for plan_draw() */
    double flops, bytes, physics_seconds;
    int64_t unresolved;
};

/* Few enough samples that what the backward pass needs stays in the last-level cache, and whole vectors of them. */
static int default_capacity(const Model *model, int rows, bool solves) {
    const TrainSettings *train = &model->problem->train;
    const bool pointwise = model->weights->count > 0 && train->generator == GENERATOR_POINTWISE;
    const double points = rows + (solves ? model->mesh.count : 0);
    const double bytes =
        points * (pointwise ? 16.0 * train->width * train->depth : 64) + (solves ? solved_bytes(&model->mesh) : 0);
    int capacity = 128;
    while (capacity > 1 && capacity * bytes > (capacity > 8 ? 8e6 : 64e6))
        capacity /= 2;
    return capacity;
}

static Status bind_sources(Plan *plan, Arena *arena, Error *error) {
    const Model *model = plan->model;
    const Problem *problem = model->problem;
    for (int s = 0; s < problem->symbol_count; s++) {
        Supply *supply = &plan->supplies[s];
        if (!supply->first)
            continue;
        supply_settle(arena, supply, &problem->domain);
        const double row_bytes = 16.0 * plan->capacity + (model->sources[s] ? model->sources[s]->row_bytes : 0);
        TRY(memory_require(row_bytes * (double)supply->rows, "this model at so many points", error));
        supply_allocate(arena, supply, plan->capacity);
        plan->bytes += 16.0 * (double)supply->rows * plan->capacity;
        if (supply->rows == 0 || (plan->solved && s == problem->unknown))
            continue;
        if (!model->sources[s])
            return BAD_INPUT(error, "%s: nothing gives %s; if the run is synthetic, add it to `truth`", problem->path,
                             problem->symbols[s].name);
        plan->probes[s] =
            model->sources[s]->bind(model->sources[s], arena, supply->sites, supply->site_count, plan->capacity);
        plan->noise_rows = max_int(plan->noise_rows, plan->probes[s]->noise_rows);
        plan->flops += plan->probes[s]->flops;
        plan->bytes += plan->probes[s]->bytes * plan->capacity;
    }
    return STATUS_OK;
}

Status plan_create(Arena *arena, const Model *model, const Readout *readouts, int count, int capacity, Plan **created,
                   Error *error) {
    const Problem *problem = model->problem;
    Plan *plan = *created = NEW(arena, Plan, 1);
    *plan = (Plan){model,
                   .term_count = count,
                   .terms = NEW(arena, Term *, count),
                   NEW(arena, int, count),
                   NEW(arena, Supply, problem->symbol_count),
                   NEW(arena, Probe *, problem->symbol_count)};
    bool solves = false;
    for (int t = 0; t < count; t++) {
        Readout readout = readouts[t];
        readout.points = COPY(arena, Point, readout.points, readout.count);
        TRY(term_create(arena, model, readout, &plan->terms[t], error));
        solves |= model->physics == PHYSICS_SOLVER && readout.count > 0 && term_uses(plan->terms[t], problem->unknown);
        plan->first_row[t] = plan->rows;
        plan->rows += readout.count;
    }
    capacity = plan->capacity = capacity > 0 ? capacity : default_capacity(model, plan->rows, solves);
    if (solves) {
        TRY(solved_create(arena, model, plan->supplies, capacity, &plan->solved, error));
        plan->flops = solved_flops(&model->mesh);
        plan->bytes = solved_bytes(&model->mesh) * capacity;
    }
    for (int t = 0; t < count; t++)
        term_bind(plan->terms[t], arena, plan->supplies, capacity);
    TRY(bind_sources(plan, arena, error));
    if (solves)
        solved_bind(plan->solved, arena);
    plan->failed = NEW(arena, bool, capacity);
    plan->noise = NEW(arena, double, (size_t)model->noise_dim *capacity);
    plan->retry = NEW(arena, double, plan->rows);
    return STATUS_OK;
}

int readouts_of_sensors(Arena *arena, const Problem *problem, const Sensors *sensors, Readout **readouts) {
    *readouts = NEW(arena, Readout, sensors->count);
    int count = 0;
    for (int s = 0; s < sensors->count; s++) {
        if (s == 0 || sensors->symbol[s] != sensors->symbol[s - 1])
            (*readouts)[count++] = (Readout){expr_symbol(problem->graph, sensors->symbol[s]), 0, sensors->point + s};
        (*readouts)[count - 1].count++;
    }
    return count;
}

int plan_capacity(const Plan *plan) {
    return plan->capacity;
}

int plan_rows(const Plan *plan) {
    return plan->rows;
}

int plan_noise_rows(const Plan *plan) {
    return plan->noise_rows;
}

double plan_flops(const Plan *plan) {
    return plan->flops;
}

double plan_bytes(const Plan *plan) {
    return plan->bytes;
}

double plan_physics_seconds(const Plan *plan) {
    return plan->physics_seconds;
}

int64_t plan_unresolved(const Plan *plan) {
    return plan->unresolved;
}

int plan_forward(Plan *plan, int samples, const double *noise, bool keep, double *values, Error *error) {
    const size_t n = plan->samples = samples;
    for (int s = 0; s < plan->model->problem->symbol_count; s++)
        if (plan->probes[s])
            plan->probes[s]->forward(plan->probes[s], samples, noise, keep, plan->supplies[s].values);
    const double start = MPI_Wtime();
    const int failures = plan->solved ? solved_forward(plan->solved, samples, keep, plan->failed, error) : 0;
    plan->unresolved += failures > 0 ? solved_unresolved(plan->solved) : 0;
    for (int t = 0; t < plan->term_count; t++)
        term_forward(plan->terms[t], samples, values + plan->first_row[t] * n);
    for (int s = 0; s < samples && failures > 0; s++)
        for (int row = 0; plan->failed[s] && row < plan->rows; row++)
            values[row * n + s] = NAN;
    plan->physics_seconds += MPI_Wtime() - start;
    return failures;
}

void plan_backward(Plan *plan, const double *adjoint) {
    const int symbols = plan->model->problem->symbol_count;
    const size_t n = plan->samples;
    const double start = MPI_Wtime();
    for (int s = 0; s < symbols; s++)
        vector_fill(plan->supplies[s].rows * n, 0, plan->supplies[s].adjoint);
    for (int t = 0; t < plan->term_count; t++)
        term_backward(plan->terms[t], plan->samples, adjoint + plan->first_row[t] * n);
    if (plan->solved)
        solved_backward(plan->solved, plan->samples);
    plan->physics_seconds += MPI_Wtime() - start;
    for (int s = 0; s < symbols; s++)
        if (plan->probes[s])
            plan->probes[s]->backward(plan->probes[s], plan->samples, plan->supplies[s].values,
                                      plan->supplies[s].adjoint);
}

static Status redraw(Plan *plan, Stream stream, int64_t path, Error *error) {
    enum { ATTEMPTS = 20 };
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        stream.iteration++;
        noise_normal(stream, path, 1, plan->noise_rows, plan->noise);
        if (plan_forward(plan, 1, plan->noise, false, plan->retry, error) == 0)
            return STATUS_OK;
    }
    return FAILURE(error, "the equation could not be solved for %d paths in a row: %s", ATTEMPTS, error->text);
}

Status plan_draw(Plan *plan, Stream stream, int64_t first, int samples, double *values, int64_t *redrawn,
                 Error *error) {
    noise_normal(stream, first, samples, plan->noise_rows, plan->noise);
    if (plan_forward(plan, samples, plan->noise, false, values, error) == 0)
        return STATUS_OK;
    for (int s = 0; s < samples; s++) {
        if (!isnan(values[s]))
            continue;
        TRY(redraw(plan, stream, first + s, error));
        for (int row = 0; row < plan->rows; row++)
            values[(size_t)row * samples + s] = plan->retry[row];
        ++*redrawn;
    }
    return STATUS_OK;
}
