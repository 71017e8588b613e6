#include "fit/unknowns.h"

#include <math.h>

#include "kernels/vector.h"

double unknowns_count(const Problem *problem) {
    const double width = problem->fit.width;
    double count = 0;
    for (const Symbol *own = problem->symbols; own < problem->symbols + problem->symbol_count; own++)
        if (own->kind == SYMBOL_PARAMETER)
            count++;
        else if (own->kind == SYMBOL_FUNCTION)
            count += (own->arity + 2) * width + (problem->fit.depth - 1) * (width + 1) * width + 1;
    return count;
}

static double starting_level(const Symbol *symbol, Tally sensed) {
    if (symbol->positive)
        return !isnan(symbol->start) ? log(symbol->start) : sensed.mean > 0 ? log(sensed.mean) : 0;
    return !isnan(symbol->start) ? symbol->start : sensed.mean;
}

void unknowns_range(const Unknowns *unknowns, int argument, double *low, double *high) {
    const Problem *problem = unknowns->problem;
    *low = argument == problem->unknown ? unknowns->low : problem->domain.low[argument];
    *high = argument == problem->unknown ? unknowns->high : problem->domain.high[argument];
}

static Function *create_function(Arena *arena, const Unknowns *unknowns, int symbol) {
    const Problem *problem = unknowns->problem;
    const Symbol *own = &problem->symbols[symbol];
    FunctionSpec spec = {.arity = own->arity,
                         .width = problem->fit.width,
                         .depth = problem->fit.depth,
                         .positive = own->positive,
                         .start = own->positive,
                         .scale = 1,
                         .precision = PRECISION_FP64};
    for (int i = 0; i < own->arity; i++)
        unknowns_range(unknowns, own->arguments[i], &spec.low[i], &spec.high[i]);
    const Stream stream = {.seed = problem->fit.seed, .group = symbol, .purpose = PURPOSE_WEIGHTS};
    return function_create(arena, unknowns->weights, &spec, stream);
}

Unknowns unknowns_create(Arena *arena, const Problem *problem, const Readings *readings) {
    const Tally seen = readings_tally(readings, problem->unknown);
    Unknowns unknowns = {.problem = problem,
                         .weights = weights_create(arena),
                         .functions = NEW(arena, Function *, problem->symbol_count),
                         .parts = NEW(arena, Range, problem->symbol_count),
                         .low = seen.low,
                         .high = seen.high};
    for (int s = 0; s < problem->symbol_count; s++) {
        const SymbolKind kind = problem->symbols[s].kind;
        const int64_t first = (int64_t)unknowns.weights->count;
        if (kind == SYMBOL_PARAMETER)
            weights_add(unknowns.weights, 1);
        else if (kind == SYMBOL_FUNCTION)
            unknowns.functions[s] = create_function(arena, &unknowns, s);
        else
            continue;
        unknowns.has_networks |= kind == SYMBOL_FUNCTION;
        unknowns.parts[s] = (Range){first, (int64_t)unknowns.weights->count - first};
        unknowns.weights->value[unknowns_level(&unknowns, s)] =
            starting_level(&problem->symbols[s], readings_tally(readings, s));
    }
    unknowns.weights->version++;
    return unknowns;
}

Trace trace_create(Arena *arena, const Unknowns *unknowns, int symbol, int count, const Point *points) {
    const Symbol *own = &unknowns->problem->symbols[symbol];
    Trace trace = {unknowns, symbol, count, .values = NEW(arena, double, count), .adjoint = NEW(arena, double, count)};
    for (int i = 0; i < own->arity; i++) {
        double *coordinates = NEW(arena, double, count);
        for (int p = 0; p < count; p++)
            coordinates[p] = points[p].x[own->arguments[i]];
        trace.arguments[i] = coordinates;
    }
    return trace;
}

void trace_forward(const Trace *trace) {
    const Unknowns *unknowns = trace->unknowns;
    if (unknowns->functions[trace->symbol])
        function_forward(unknowns->functions[trace->symbol], trace->count, trace->arguments,
                         (double *[JET_COUNT]){trace->values});
    else
        vector_fill(trace->count, unknowns->weights->value[unknowns_level(unknowns, trace->symbol)], trace->values);
}

static void add_gradient(const Trace *trace, int first, int count, const double *adjoint) {
    const Unknowns *unknowns = trace->unknowns;
    const double *arguments[JET_ARGUMENTS], *adjoints[JET_COUNT] = {NULL};
    for (int i = 0; i < JET_ARGUMENTS; i++)
        arguments[i] = trace->arguments[i] ? trace->arguments[i] + first : NULL;
    adjoints[trace->jet] = adjoint;
    if (unknowns->functions[trace->symbol])
        function_backward(unknowns->functions[trace->symbol], count, arguments, adjoints, NULL);
    else
        unknowns->weights->gradient[unknowns_level(unknowns, trace->symbol)] += vector_sum(count, adjoint);
}

void trace_backward(const Trace *trace) {
    add_gradient(trace, 0, trace->count, trace->adjoint);
}

void trace_derivatives(const Trace *trace, int point, double *derivatives) {
    const Range part = trace->unknowns->parts[trace->symbol];
    double *gradient = trace->unknowns->weights->gradient + part.first;
    vector_fill(part.count, 0, gradient);
    add_gradient(trace, point, 1, (const double[]){1});
    vector_affine(part.count, 1, 0, gradient, derivatives);
}
