/* The fitted functions as tables and, in a synthetic experiment, their errors. */
#include <math.h>

#include "base/numeric.h"
#include "expr/formula.h"
#include "fit/fit.h"

/* By the number of arguments. Each puts nodes at 5% and 95% of the range. */
static const int NODES[JET_ARGUMENTS] = {201, 61, 21};

static Curve tabulate(Arena *arena, const Fit *fit, int symbol) {
    const Problem *problem = fit->problem;
    const Symbol *own = &problem->symbols[symbol];
    const int nodes = NODES[own->arity - 1];
    Curve curve = {.symbol = symbol, .count = (int)lround(pow(nodes, own->arity)), .error = NAN};
    for (int i = own->arity - 1, stride = 1; i >= 0; i--, stride *= nodes) {
        double low, high;
        unknowns_range(&fit->unknowns, own->arguments[i], &low, &high);
        curve.nodes[i] = nodes;
        curve.arguments[i] = NEW(arena, double, curve.count);
        for (int p = 0; p < curve.count; p++)
            curve.arguments[i][p] = low + (high - low) * (p / stride % nodes) / (nodes - 1);
    }
    curve.values = NEW(arena, double, curve.count);
    function_forward(fit->unknowns.functions[symbol], curve.count, (const double *const *)curve.arguments,
                     (double *[JET_COUNT]){curve.values});
    return curve;
}

static Status add_truth(Arena *arena, const Problem *problem, Curve *curve, Error *error) {
    const Symbol *own = &problem->symbols[curve->symbol];
    Formula *formula;
    TRY(formula_create(arena, problem->graph, problem->truth[curve->symbol].value, &formula, error));
    const Leaf *leaves;
    const int count = formula_leaves(formula, &leaves);
    const double **inputs = NEW(arena, const double *, count);
    for (int l = 0; l < count; l++) {
        for (int i = 0; i < own->arity; i++)
            inputs[l] = own->arguments[i] == leaves[l].symbol ? curve->arguments[i] : inputs[l];
        if (!inputs[l] || leaves[l].jet != JET_VALUE)
            return STATUS_OK;
    }
    curve->truth = NEW(arena, double, curve->count);
    formula_forward(formula, curve->count, inputs, curve->truth);
    return STATUS_OK;
}

static double error_of(const Problem *problem, const Curve *curve) {
    const Symbol *own = &problem->symbols[curve->symbol];
    const int nodes = curve->nodes[own->arity - 1], margin = (nodes - 1) / 20;
    double size = 0, squares = 0, largest = 0;
    for (int p = 0; p < curve->count; p++)
        size += square(curve->truth[p]) / curve->count;
    for (int p = 0; p < curve->count; p++) {
        const double error =
            fabs((curve->values[p] - curve->truth[p]) / (own->positive ? curve->truth[p] : sqrt(size)));
        squares += square(error) / curve->count;
        largest = p % nodes >= margin && p % nodes < nodes - margin ? fmax(largest, error) : largest;
    }
    return problem_is_law(problem, curve->symbol) ? largest : sqrt(squares);
}

Status fit_tabulate(Arena *arena, Fit *fit, Error *error) {
    const Problem *problem = fit->problem;
    fit->curves = NEW(arena, Curve, problem->symbol_count);
    for (int s = 0; s < problem->symbol_count; s++) {
        if (!fit->unknowns.functions[s])
            continue;
        Curve *curve = &fit->curves[fit->curve_count++];
        *curve = tabulate(arena, fit, s);
        if (problem->truth && problem->truth[s].value != NO_EXPR && !problem->truth[s].random)
            TRY(add_truth(arena, problem, curve, error));
        if (curve->truth)
            curve->error = error_of(problem, curve);
    }
    return STATUS_OK;
}
