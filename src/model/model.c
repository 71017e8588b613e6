#include "model/model.h"

#include "base/numeric.h"
#include "kernels/vector.h"
#include "model/closure.h"
#include "model/generators.h"
#include "model/induced.h"
#include "model/link.h"

bool model_links_exp(const Problem *problem, int symbol) {
    const Symbol *own = &problem->symbols[symbol];
    return own->positive && symbol != problem->unknown && (problem->train.links || own->kind != SYMBOL_FIELD);
}

static Precision without_bf16(Precision precision) {
    return precision == PRECISION_FP64 ? PRECISION_FP64 : PRECISION_FP32;
}

/* Newton's method would not converge on a law rounded to bf16. */
static Function *create_law(Arena *arena, const Model *model, int symbol, const Blueprint *blueprint, Stream stream) {
    const Problem *problem = model->problem;
    const Symbol *own = &problem->symbols[symbol];
    FunctionSpec spec = {own->arity,
                         problem->fit.width,
                         problem->fit.depth,
                         .positive = own->positive,
                         blueprint->offset,
                         blueprint->scale,
                         without_bf16(problem->train.precision)};
    for (int i = 0; i < own->arity; i++) {
        const bool axis = own->arguments[i] < problem->domain.dimension;
        spec.low[i] = axis ? problem->domain.low[own->arguments[i]] : blueprint->low;
        spec.high[i] = axis ? problem->domain.high[own->arguments[i]] : blueprint->high;
    }
    Function *law = function_create(arena, model->weights, &spec, stream);
    const int count = min_int(blueprint->start.columns, spec.width + 1);
    vector_add(count, 1, blueprint->start.values, model->weights->value + model->weights->count - count);
    return law;
}

static Source *create_latent(Arena *arena, Model *model, int symbol, const Blueprint *blueprint, Stream stream) {
    const Problem *problem = model->problem;
    const TrainSettings *train = &problem->train;
    if (train->generator == GENERATOR_POINTWISE && problem->symbols[symbol].kind == SYMBOL_FIELD) {
        const Shape shape = {problem->domain.dimension + train->noise_dim, train->width, train->depth, 1,
                             model->precision};
        return pointwise_create(arena, model->weights, &problem->domain, shape, train->whiten ? blueprint->offset : 0,
                                train->whiten ? blueprint->scale : 1, stream);
    }
    model->noise_dim = max_int(model->noise_dim, blueprint->noise_first + blueprint->noise_count);
    model->noise_dim = max_int(model->noise_dim, blueprint->detail_first + blueprint->modes.count - blueprint->learnt);
    return separable_create(arena, model->weights, blueprint, model->precision, stream);
}

static Status add_symbol(Arena *arena, Model *model, int symbol, Error *error) {
    const Problem *problem = model->problem;
    if (symbol < problem->domain.dimension || (symbol == problem->unknown && model->physics == PHYSICS_SOLVER))
        return STATUS_OK;
    Blueprint blueprint;
    TRY(blueprint_get(model->design, problem->symbols[symbol].name, &blueprint, error));
    const Stream stream = {.seed = problem->train.seed, .group = symbol, .purpose = PURPOSE_WEIGHTS};
    if (problem_is_law(problem, symbol)) {
        model->laws[symbol] = create_law(arena, model, symbol, &blueprint, stream);
        return STATUS_OK;
    }
    if (blueprint.induced) {
        model->induced[symbol] = induced_expression(problem, symbol);
        if (!blueprint.guided)
            return STATUS_OK;
    }
    Source **source = &model->sources[symbol];
    *source = create_latent(arena, model, symbol, &blueprint, stream);
    if (model_links_exp(problem, symbol))
        *source = link_exp(arena, *source);
    if (symbol == problem->unknown && problem->train.links && model->physics == PHYSICS_INDUCED)
        model->pinned = link_fixed_sides(problem);
    return symbol == problem->unknown && model->pinned ? link_pin(arena, problem, *source, source, error) : STATUS_OK;
}

Model *model_empty(Arena *arena, const Problem *problem, Physics physics, const int nodes[MAX_AXES]) {
    const int symbols = problem->symbol_count;
    Model *model = NEW(arena, Model, 1);
    *model = (Model){problem,
                     problem->system,
                     physics,
                     .weights = weights_create(arena),
                     NEW(arena, Source *, symbols),
                     NEW(arena, Function *, symbols),
                     NEW(arena, Expr, symbols),
                     .first_weight = NEW(arena, size_t, symbols + 1)};
    if (nodes[0] > 0)
        model->mesh = mesh_of(&problem->domain, nodes);
    for (int s = 0; s < symbols; s++)
        model->induced[s] = NO_EXPR;
    return model;
}

static Status create(Arena *arena, const Problem *problem, Precision precision, Archive *design, Model **model,
                     Error *error) {
    *model = model_empty(arena, problem, problem->train.physics, problem->mesh);
    (*model)->design = design;
    (*model)->precision = precision;
    (*model)->noise_dim = problem->train.noise_dim;
    for (int s = 0; s < problem->symbol_count; s++) {
        TRY(add_symbol(arena, *model, s, error));
        (*model)->first_weight[s + 1] = (*model)->weights->count;
    }
    return STATUS_OK;
}

Status model_create(Arena *arena, const Problem *problem, Archive *design, Model **model, Error *error) {
    return create(arena, problem, without_bf16(problem->train.precision), design, model, error);
}

Status model_create_trainee(Arena *arena, const Problem *problem, Archive *design, Model **model, Error *error) {
    return create(arena, problem, problem->train.precision, design, model, error);
}

Model *model_view(Arena *arena, const Model *model, Physics physics) {
    Model *view = COPY(arena, Model, model, 1);
    view->physics = physics;
    return view;
}

Status model_write(const Model *model, Context *context, const char *path) {
    Arena *scratch = arena_create();
    Archive *archive = archive_create(scratch);
    archive_merge(archive, model->design, "design/");
    archive_put_text(archive, "run", problem_to_yaml(scratch, model->problem));
    archive_put(archive, "weights", 1, (int)model->weights->count, model->weights->value);
    archive_put(archive, "late", model->late.rows, model->late.columns, model->late.values);
    const Status status = archive_write(archive, context, path, "model");
    arena_destroy(scratch);
    return status;
}

static Status rebuild(Arena *arena, Archive *archive, const char *path, Model **model, Error *error) {
    const char *text = archive_text(archive, "run");
    if (!text)
        return BAD_INPUT(error, "%s holds no run file; train the model again", path);
    Problem *problem = NULL;
    TRY(problem_parse(arena, text, path, NULL, 0, &problem, error));
    problem_close(arena, problem);
    TRY(model_create(arena, problem, archive, model, error));
    Weights *weights = (*model)->weights;
    weights->version++;
    (*model)->late = archive_get(archive, "late");
    return archive_fetch(archive, "weights", weights->count, weights->value, error);
}

Status model_read(Arena *arena, Context *context, const char *path, Model **model) {
    Archive *archive = NULL;
    TRY(archive_read(arena, context, path, "model", &archive));
    return context_agree(context, rebuild(arena, archive, path, model, &context->error));
}
