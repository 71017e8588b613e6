/* Any text is refused or can be isolated, expanded, compiled and evaluated. */
#include "base/numeric.h"
#include "expr/formula.h"
#include "fuzz.h"

static const Symbol SYMBOLS[] = {
    {.name = "x", .kind = SYMBOL_AXIS},
    {.name = "y", .kind = SYMBOL_AXIS},
    {.name = "k", .kind = SYMBOL_FIELD, .arity = 2, .arguments = {0, 1}},
    {.name = "u", .kind = SYMBOL_FIELD, .arity = 2, .arguments = {0, 1}},
    {.name = "a", .kind = SYMBOL_PARAMETER},
    {.name = "d", .kind = SYMBOL_FUNCTION, .arity = 2, .arguments = {0, 3}},
};

static void evaluate(Arena *arena, Formula *formula) {
    const Leaf *leaves = NULL;
    const int count = formula_leaves(formula, &leaves);
    const double **inputs = NEW(arena, const double *, count), half = 0.5;
    double **adjoints = NEW(arena, double *, count), value = 0, adjoint = 0;
    for (int l = 0; l < count; l++) {
        inputs[l] = &half;
        adjoints[l] = &adjoint;
    }
    formula_forward(formula, 1, inputs, &value);
    formula_backward(formula, 1, inputs, &half, adjoints);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    Arena *arena = arena_create();
    Graph *graph = graph_create(arena, SYMBOLS, COUNT_OF(SYMBOLS));
    const char *text = text_of(arena, bytes, size);
    Expr expr = NO_EXPR;
    Formula *formula = NULL;
    Error error;
    if (expr_parse_equation(graph, text, &expr, &error) == STATUS_OK ||
        expr_parse(graph, text, &expr, &error) == STATUS_OK) {
        expr_isolate(graph, expr, 3);
        expr_substitute(graph, expr, 2, expr_symbol(graph, 0));
        if (formula_create(arena, graph, expr, &formula, &error) == STATUS_OK)
            evaluate(arena, formula);
    }
    arena_destroy(arena);
    return 0;
}
