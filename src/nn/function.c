#include "nn/function.h"

#include <math.h>
#include <string.h>

#include "kernels/jets.h"
#include "kernels/vector.h"
#include "nn/jetnet.h"

enum { BLOCK = 192 };

struct Function {
    Arena *arena;
    FunctionSpec spec;
    Layers *layers;
    JetPass *passes[1 << JET_COUNT]; /* by set of jets, each made when first wanted */
    double arguments[JET_ARGUMENTS * BLOCK], values[JET_COUNT * BLOCK], adjoint[JET_COUNT * BLOCK];
};

Function *function_create(Arena *arena, Weights *weights, const FunctionSpec *spec, Stream stream) {
    Function *function = NEW(arena, Function, 1);
    function->arena = arena;
    function->spec = *spec;
    function->layers =
        layers_create(arena, weights, (Shape){spec->arity, spec->width, spec->depth, 1, spec->precision}, stream);
    layers_silence(function->layers);

    /* With Xavier's small slopes and no biases, every first unit would be the same nearly straight odd function. */
    double *first = weights->value + function->layers->offset;
    stream.step++;
    for (int i = 0; i < (spec->arity + 1) * spec->width; i++)
        first[i] = (2 * random_uniform(stream, i, 0) - 1) * (i < spec->arity * spec->width ? 2 : 1);
    return function;
}

/* The derivative of argument i, mapped to [-1, 1], by the argument itself. */
static double stretch(const FunctionSpec *spec, int i) {
    return spec->high[i] > spec->low[i] ? 2 / (spec->high[i] - spec->low[i]) : 1;
}

/* Multiplies each block of the network's jets, or of their adjoint, by its scale in the user's units. */
static void rescale(const FunctionSpec *spec, const JetTable *table, int count, double *blocks) {
    for (int j = 0; j < table->count; j++) {
        int by[2];
        double factor = spec->positive ? 1 : spec->scale;
        for (int order = jet_arguments(table->jet[j], by); order > 0; order--)
            factor *= stretch(spec, by[order - 1]);
        vector_affine(count, factor, 0, blocks + j * count, blocks + j * count);
    }
}

/* Fills function->values for one block of arguments, and returns the pass that did it. */
static JetPass *evaluate(Function *function, Jets jets, const double *const *arguments, size_t first, int count,
                         bool keep) {
    const FunctionSpec *spec = &function->spec;
    if (!function->passes[jets])
        function->passes[jets] = jetpass_create(function->arena, function->layers, spec->arity, jets, BLOCK, 1);
    JetPass *pass = function->passes[jets];
    for (int i = 0; i < spec->arity; i++)
        vector_affine(count, stretch(spec, i), -stretch(spec, i) * (spec->low[i] + spec->high[i]) / 2,
                      arguments[i] + first, function->arguments + i * count);
    pass->forward(pass, count, function->arguments, 1, NULL, keep, function->values);
    const JetTable table = jets_table(jets);
    rescale(spec, &table, count, function->values);
    vector_affine(count, 1, spec->positive ? log(spec->start) : spec->start, function->values, function->values);
    if (spec->positive)
        jets_exp(&table, count, function->values);
    return pass;
}

static Jets wanted(const double *const arrays[JET_COUNT]) {
    Jets jets = 0;
    for (int jet = 0; jet < JET_COUNT; jet++)
        jets |= (Jets)(arrays[jet] != NULL) << jet;
    return jets_closure(jets);
}

void function_forward(Function *function, size_t count, const double *const *arguments,
                      double *const values[JET_COUNT]) {
    const Jets jets = wanted((const double *const *)values);
    for (size_t first = 0; first < count; first += BLOCK) {
        const int size = count - first < BLOCK ? (int)(count - first) : BLOCK;
        evaluate(function, jets, arguments, first, size, false);
        for (int jet = 0; jet < JET_COUNT; jet++)
            if (values[jet])
                memcpy(values[jet] + first, function->values + jets_index(jets, jet) * size, size * sizeof(double));
    }
}

void function_backward(Function *function, size_t count, const double *const *arguments,
                       const double *const adjoints[JET_COUNT], double *const *argument_adjoints) {
    const Jets jets = wanted(adjoints);
    const JetTable table = jets_table(jets);
    for (size_t first = 0; first < count; first += BLOCK) {
        const int size = count - first < BLOCK ? (int)(count - first) : BLOCK;
        JetPass *pass = evaluate(function, jets, arguments, first, size, true);
        vector_fill((size_t)table.count * size, 0, function->adjoint);
        for (int j = 0; j < table.count; j++)
            if (adjoints[table.jet[j]])
                memcpy(function->adjoint + j * size, adjoints[table.jet[j]] + first, size * sizeof(double));
        if (function->spec.positive)
            jets_exp_backward(&table, size, function->values, function->adjoint);
        rescale(&function->spec, &table, size, function->adjoint);
        pass->backward(pass, function->adjoint, argument_adjoints ? function->arguments : NULL);
        for (int i = 0; argument_adjoints && i < function->spec.arity; i++)
            if (argument_adjoints[i])
                vector_add(size, stretch(&function->spec, i), function->arguments + i * size,
                           argument_adjoints[i] + first);
    }
}
