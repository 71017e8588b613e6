#include <string.h>

#include "api/call.h"
#include "kernels/vector.h"
#include "model/plan.h"
#include "problem/limits.h"

typedef struct {
    Arena *arena;
    Plan *plan;
    double *block; /* [plan_rows][plan_capacity] */
} Selection;

struct PiganModel {
    Arena *arena;
    Model *model;
    Selection selection;
};

static Status load(Call *call, MPI_Comm comm, const char *folder, PiganModel *loaded) {
    TRY(call_join(call, comm, NULL));
    Context *context = &call->context;
    TRY(context_agree(context, folder ? STATUS_OK : BAD_INPUT(&context->error, "pigan_model_load needs a folder")));
    return model_read(loaded->arena, context, arena_format(loaded->arena, "%s/model.h5", folder), &loaded->model);
}

PiganStatus pigan_model_load(MPI_Comm comm, const char *folder, PiganModel **model, PiganError *error) {
    Call call = call_begin();
    Arena *arena = arena_create();
    *model = NEW(arena, PiganModel, 1);
    (*model)->arena = arena;
    const Status status = load(&call, comm, folder, *model);
    if (status != STATUS_OK) {
        arena_destroy(arena);
        *model = NULL;
    }
    return call_end(&call, status, error);
}

void pigan_model_destroy(PiganModel *model) {
    if (!model)
        return;
    arena_destroy(model->selection.arena);
    arena_destroy(model->arena);
}

int pigan_model_dimension(const PiganModel *model) {
    return model->model->problem->domain.dimension;
}

const char *pigan_model_field(const PiganModel *model, int index) {
    const Problem *problem = model->model->problem;
    for (int symbol = 0; symbol < problem->symbol_count; symbol++)
        if (problem->symbols[symbol].kind == SYMBOL_FIELD && index-- == 0)
            return problem->symbols[symbol].name;
    return NULL;
}

static Status read_points(const Problem *problem, const double *coordinates, int count, Point *points, Error *error) {
    const int dimension = problem->domain.dimension;
    for (int i = 0; i < count; i++) {
        memcpy(points[i].x, coordinates + i * dimension, dimension * sizeof *coordinates);
        if (problem_place_sensor(problem, NO_SYMBOL, &points[i], error) != STATUS_OK)
            return BAD_INPUT(error, "point %d: %s", i, error->text);
    }
    return STATUS_OK;
}

static Status read_expression(const Problem *problem, const char *text, Readout *readout, Error *error) {
    TRY(expr_parse(problem->graph, text, &readout->expr, error));
    for (int symbol = 0; symbol < problem->symbol_count; symbol++) {
        if (!problem->sides[symbol] || !expr_uses(problem->graph, readout->expr, symbol))
            continue;
        for (int i = 0; i < readout->count; i++)
            if (!problem_lives_at(problem, symbol, readout->points[i]))
                return BAD_INPUT(error, "%s lives only on the boundary, and point %d is not on its sides",
                                 problem->symbols[symbol].name, i);
    }
    return STATUS_OK;
}

static Status make_selection(const Model *model, const char *const *expressions, int expression_count,
                             const double *coordinates, int point_count, Selection *selection, Error *error) {
    if (!expressions || !coordinates || expression_count < 1 || expression_count > MAX_SYMBOLS || point_count < 1 ||
        point_count > MAX_SAMPLE_POINTS)
        return BAD_INPUT(error, "pigan_model_select takes 1 to %d expressions and 1 to %d points", MAX_SYMBOLS,
                         MAX_SAMPLE_POINTS);
    Arena *arena = selection->arena;
    Point *points = NEW(arena, Point, point_count);
    TRY(read_points(model->problem, coordinates, point_count, points, error));
    Readout *readouts = NEW(arena, Readout, expression_count);
    for (int i = 0; i < expression_count; i++) {
        readouts[i] = (Readout){NO_EXPR, point_count, points};
        if (read_expression(model->problem, expressions[i], &readouts[i], error) != STATUS_OK)
            return BAD_INPUT(error, "expression '%s': %s", expressions[i], error->text);
    }
    TRY(plan_create(arena, model, readouts, expression_count, 0, &selection->plan, error));
    selection->block = NEW(arena, double, (size_t)plan_rows(selection->plan) * plan_capacity(selection->plan));
    return STATUS_OK;
}

PiganStatus pigan_model_select(PiganModel *model, const char *const *expressions, int expression_count,
                               const double *points, int point_count, PiganError *error) {
    Call call = call_begin();
    Selection next = {.arena = arena_create()};
    const Status status =
        make_selection(model->model, expressions, expression_count, points, point_count, &next, &call.context.error);
    arena_destroy(status == STATUS_OK ? model->selection.arena : next.arena);
    if (status == STATUS_OK)
        model->selection = next;
    return call_end(&call, status, error);
}

static Status draw(const Selection *selection, int seed, Range paths, double *values, Error *error) {
    if (!selection->plan)
        return BAD_INPUT(error, "nothing is selected; call pigan_model_select before pigan_model_draw");
    if (seed < 0 || paths.first < 0 || paths.count < 0 || (paths.count > 0 && !values))
        return BAD_INPUT(
            error,
            "pigan_model_draw takes a seed, a first path and a count that are not negative, and room for the values");
    const Stream stream = {.seed = (uint32_t)seed, .purpose = PURPOSE_SAMPLE};
    const int rows = plan_rows(selection->plan), capacity = plan_capacity(selection->plan);
    int64_t redrawn = 0;
    for (int64_t done = 0; done < paths.count; done += capacity) {
        const int samples = paths.count - done < capacity ? (int)(paths.count - done) : capacity;
        TRY(plan_draw(selection->plan, stream, paths.first + done, samples, selection->block, &redrawn, error));
        vector_transpose(rows, samples, selection->block, values + done * rows);
    }
    return STATUS_OK;
}

PiganStatus pigan_model_draw(PiganModel *model, int seed, int64_t first, int64_t count, double *values,
                             PiganError *error) {
    Call call = call_begin();
    return call_end(&call, draw(&model->selection, seed, (Range){first, count}, values, &call.context.error), error);
}
