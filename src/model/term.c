#include "model/term.h"

#include "expr/formula.h"
#include "kernels/vector.h"

struct Term {
    const Model *model;
    Readout readout;
    Expr expr;
    Formula *formula;
    const Leaf *leaves;
    int leaf_count;
    Supply *supplies;
    Want **wants;                /* [leaf]; NULL for an axis or a law */
    double **values, **adjoints; /* [leaf] */
    double *axes[MAX_AXES];
    int samples;   /* for which `axes` is filled */
    Want *unknown; /* the laws' argument, if there are any */
    double *unknown_values;
};

Status term_create(Arena *arena, const Model *model, Readout readout, Term **created, Error *error) {
    const Problem *problem = model->problem;
    Term *term = *created = NEW(arena, Term, 1);
    *term = (Term){model, readout, .expr = readout.expr};
    /* Boundary fields first: their conditions may hold the forcing. */
    for (int boundary = 1; boundary >= 0; boundary--)
        for (int s = 0; s < problem->symbol_count; s++)
            if ((problem->sides[s] != 0) == boundary && model->induced[s] != NO_EXPR &&
                (model->physics == PHYSICS_INDUCED || !model->sources[s]))
                term->expr = expr_substitute(problem->graph, term->expr, s, model->induced[s]);
    TRY(formula_create(arena, problem->graph, term->expr, &term->formula, error));
    term->leaf_count = formula_leaves(term->formula, &term->leaves);
    return STATUS_OK;
}

bool term_uses(const Term *term, int symbol) {
    return expr_uses(term->model->problem->graph, term->expr, symbol);
}

void term_bind(Term *term, Arena *arena, Supply *supplies, int capacity) {
    const Problem *problem = term->model->problem;
    const Readout *readout = &term->readout;
    const size_t size = (size_t)readout->count * capacity;
    term->supplies = supplies;
    term->wants = NEW(arena, Want *, term->leaf_count);
    term->values = NEW(arena, double *, term->leaf_count);
    term->adjoints = NEW(arena, double *, term->leaf_count);
    for (int a = 0; a < problem->domain.dimension; a++)
        if (term_uses(term, a))
            term->axes[a] = NEW(arena, double, size);
    for (int l = 0; l < term->leaf_count; l++) {
        const Leaf leaf = term->leaves[l];
        const Symbol *symbol = &problem->symbols[leaf.symbol];
        if (symbol->kind == SYMBOL_AXIS) {
            term->values[l] = term->axes[leaf.symbol];
        } else if (term->model->laws[leaf.symbol]) {
            term->values[l] = NEW(arena, double, size), term->adjoints[l] = NEW(arena, double, size);
            if (!term->unknown)
                term->unknown = supply_want(arena, &supplies[problem->unknown], readout->count, readout->points, 0);
        } else {
            /* A source's jets go by the axes, and a leaf's by the symbol's own arguments. */
            int by[2];
            const int order = jet_arguments(leaf.jet, by), a = symbol->arguments[by[0]], b = symbol->arguments[by[1]];
            const int jet = order == 0 ? JET_VALUE : order == 1 ? jet_first(a) : jet_second(a, b);
            term->wants[l] = supply_want(arena, &supplies[leaf.symbol], readout->count, readout->points, jet);
        }
    }
}

/* Evaluates the law of leaf `l` or, given the adjoint of the unknown, differentiates it. */
static void call_law(const Term *term, int l, size_t count, double *unknown_adjoint) {
    const Problem *problem = term->model->problem;
    const Leaf leaf = term->leaves[l];
    const Symbol *symbol = &problem->symbols[leaf.symbol];
    const double *arguments[JET_ARGUMENTS] = {NULL};
    double *argument_adjoints[JET_ARGUMENTS] = {NULL}, *jets[JET_COUNT] = {NULL};
    for (int i = 0; i < symbol->arity; i++) {
        const bool unknown = symbol->arguments[i] == problem->unknown;
        arguments[i] = unknown ? term->unknown_values : term->axes[symbol->arguments[i]];
        argument_adjoints[i] = unknown ? unknown_adjoint : NULL;
    }
    jets[leaf.jet] = unknown_adjoint ? term->adjoints[l] : term->values[l];
    if (unknown_adjoint)
        function_backward(term->model->laws[leaf.symbol], count, arguments, (const double *const *)jets,
                          argument_adjoints);
    else
        function_forward(term->model->laws[leaf.symbol], count, arguments, jets);
}

void term_forward(Term *term, int samples, double *values) {
    const size_t n = samples, count = term->readout.count * n;
    for (int a = 0; a < MAX_AXES && samples != term->samples; a++)
        for (int p = 0; term->axes[a] && p < term->readout.count; p++)
            vector_fill(n, term->readout.points[p].x[a], term->axes[a] + p * n);
    term->samples = samples;
    if (term->unknown)
        term->unknown_values = supply_read(&term->supplies[term->model->problem->unknown], term->unknown, samples);
    for (int l = 0; l < term->leaf_count; l++)
        if (term->wants[l])
            term->values[l] = supply_read(&term->supplies[term->leaves[l].symbol], term->wants[l], samples);
        else if (term->model->laws[term->leaves[l].symbol])
            call_law(term, l, count, NULL);
    formula_forward(term->formula, count, (const double *const *)term->values, values);
}

void term_backward(Term *term, int samples, const double *adjoint) {
    const size_t count = (size_t)term->readout.count * samples;
    for (int l = 0; l < term->leaf_count; l++)
        if (term->wants[l])
            term->adjoints[l] = supply_open_adjoint(&term->supplies[term->leaves[l].symbol], term->wants[l], samples);
        else if (term->adjoints[l])
            vector_fill(count, 0, term->adjoints[l]);
    formula_backward(term->formula, count, (const double *const *)term->values, adjoint, term->adjoints);
    for (int l = 0; l < term->leaf_count; l++) {
        if (term->wants[l]) {
            supply_close_adjoint(&term->supplies[term->leaves[l].symbol], term->wants[l], samples);
        } else if (term->adjoints[l]) {
            const Supply *unknown = &term->supplies[term->model->problem->unknown];
            call_law(term, l, count, supply_open_adjoint(unknown, term->unknown, samples));
            supply_close_adjoint(unknown, term->unknown, samples);
        }
    }
}
