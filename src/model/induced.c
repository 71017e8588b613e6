#include "model/induced.h"

#include "expr/graph.h"

static bool has_plain_factor(const Problem *problem, Expr residual, int symbol) {
    Graph *graph = problem->graph;
    const Expr leaf = expr_symbol(graph, symbol);
    Expr factor = NO_EXPR;
    expr_gradient(graph, residual, &leaf, 1, &factor);
    for (int s = 0; s < problem->symbol_count; s++)
        if (problem->symbols[s].kind == SYMBOL_FIELD && expr_uses(graph, factor, s))
            return false;
    return true;
}

static Expr isolate(const Problem *problem, Expr residual, int symbol) {
    if (residual == NO_EXPR || problem->symbols[symbol].kind != SYMBOL_FIELD || symbol == problem->unknown)
        return NO_EXPR;
    const Expr value = expr_isolate(problem->graph, residual, symbol);
    return value != NO_EXPR && has_plain_factor(problem, residual, symbol) ? value : NO_EXPR;
}

int induced_forcing(const Problem *problem) {
    for (int s = problem->symbol_count - 1; s >= 0; s--)
        if (isolate(problem, problem->system.equation, s) != NO_EXPR)
            return s;
    return NO_SYMBOL;
}

Expr induced_expression(const Problem *problem, int symbol) {
    if (symbol == induced_forcing(problem))
        return isolate(problem, problem->system.equation, symbol);
    Expr value = NO_EXPR;
    for (int side = 0; side < MAX_SIDES; side++) {
        if (!(problem->sides[symbol] >> side & 1))
            continue;
        const Expr condition = problem->system.boundary[side], own = isolate(problem, condition, symbol);
        if (own == NO_EXPR || (value != NO_EXPR && own != value))
            return NO_EXPR;
        for (int other = symbol + 1; other < problem->symbol_count; other++)
            if (problem->sides[other] && isolate(problem, condition, other) != NO_EXPR)
                return NO_EXPR; /* one condition induces one field */
        value = own;
    }
    return value;
}
