/* Symbolic differentiation. */
#include <math.h>

#include "expr/graph.h"

int jet_raise(int jet, int argument) {
    int by[2];
    const int order = jet_arguments(jet, by);
    if (order == 2)
        return -1;
    return order == 0 ? jet_first(argument) : jet_second(by[0], argument);
}

static Expr unary(Graph *graph, Op op, Expr a) {
    return expr_apply(graph, op, a, NO_EXPR);
}

/* The derivative of the operation `self` by its first operand. */
static Expr slope_of_first(Graph *graph, Expr self, Node node) {
    const Expr one = expr_constant(graph, 1), a = node.a, b = node.b;
    switch (node.op) {
    case OP_EXP:
        return self;
    case OP_LOG:
        return expr_divide(graph, one, a);
    case OP_SQRT:
        return expr_divide(graph, expr_constant(graph, 0.5), self);
    case OP_ABS:
        return expr_subtract(graph, expr_scale(graph, 2, unary(graph, OP_STEP, a)), one);
    case OP_STEP:
        return expr_constant(graph, 0);
    case OP_SIN:
        return unary(graph, OP_COS, a);
    case OP_COS:
        return expr_scale(graph, -1, unary(graph, OP_SIN, a));
    case OP_TAN:
        return expr_add(graph, one, expr_multiply(graph, self, self));
    case OP_ATAN:
        return expr_divide(graph, one, expr_add(graph, one, expr_multiply(graph, a, a)));
    case OP_SINH:
        return unary(graph, OP_COSH, a);
    case OP_COSH:
        return unary(graph, OP_SINH, a);
    case OP_TANH:
        return expr_subtract(graph, one, expr_multiply(graph, self, self));
    case OP_ERF:
        return expr_scale(graph, M_2_SQRTPI, unary(graph, OP_EXP, expr_scale(graph, -1, expr_multiply(graph, a, a))));
    case OP_MULTIPLY:
        return b;
    case OP_DIVIDE:
        return expr_divide(graph, one, b);
    case OP_POWER:
        return expr_multiply(graph, b, expr_apply(graph, OP_POWER, a, expr_subtract(graph, b, one)));
    case OP_MAX:
        return unary(graph, OP_STEP, expr_subtract(graph, a, b));
    default:
        return one;
    }
}

static Expr slope_of_second(Graph *graph, Expr self, Node node) {
    switch (node.op) {
    case OP_SUBTRACT:
        return expr_constant(graph, -1);
    case OP_MULTIPLY:
        return node.a;
    case OP_DIVIDE:
        return expr_scale(graph, -1, expr_divide(graph, self, node.b));
    case OP_POWER:
        return expr_multiply(graph, self, unary(graph, OP_LOG, node.a));
    case OP_MAX:
        return unary(graph, OP_STEP, expr_subtract(graph, node.b, node.a));
    default:
        return expr_constant(graph, 1);
    }
}

/* sum + factor * (the derivative of the operation `self` by its first or second operand) */
static Expr add_chain(Graph *graph, Expr sum, Expr factor, Expr self, bool second) {
    if (expr_equals(graph, factor, 0))
        return sum;
    const Node node = graph_node(graph, self);
    const Expr slope = second ? slope_of_second(graph, self, node) : slope_of_first(graph, self, node);
    return expr_add(graph, sum, expr_multiply(graph, factor, slope));
}

Expr expr_derive(Graph *graph, Expr expr, Rule rule) {
    Arena *scratch = arena_create();
    const Walk walk = graph_walk(scratch, graph, &expr, 1, false);
    Expr *rates = NEW(scratch, Expr, walk.count);
    for (int i = 0; i < walk.count; i++) {
        const Expr self = walk.nodes[i];
        const Node node = graph_node(graph, self);
        rates[i] = expr_constant(graph, 0);
        if (node.op == OP_LEAF || op_is_derivative(node.op))
            rates[i] = rule.apply(rule.state, self, node);
        else if (node.op != OP_CONSTANT)
            rates[i] = add_chain(graph, rates[i], rates[walk.position[node.a]], self, false);
        if (node.b != NO_EXPR)
            rates[i] = add_chain(graph, rates[i], rates[walk.position[node.b]], self, true);
    }
    const Expr rate = rates[walk.count - 1];
    arena_destroy(scratch);
    return rate;
}

void expr_gradient(Graph *graph, Expr expr, const Expr *by, int count, Expr *partials) {
    Arena *scratch = arena_create();
    const Walk walk = graph_walk(scratch, graph, &expr, 1, false);
    const Expr zero = expr_constant(graph, 0);
    Expr *adjoints = NEW(scratch, Expr, walk.count);
    for (int i = 0; i < walk.count; i++)
        adjoints[i] = i == walk.count - 1 ? expr_constant(graph, 1) : zero;
    for (int i = walk.count - 1; i >= 0; i--) {
        const Node node = graph_node(graph, walk.nodes[i]);
        const Expr operands[] = {op_is_derivative(node.op) ? NO_EXPR : node.a, node.b};
        for (int o = 0; o < 2; o++)
            if (operands[o] != NO_EXPR && graph_node(graph, operands[o]).op != OP_CONSTANT) {
                Expr *sum = &adjoints[walk.position[operands[o]]];
                *sum = add_chain(graph, *sum, adjoints[i], walk.nodes[i], o == 1);
            }
    }
    for (int l = 0; l < count; l++) {
        const bool reached = by[l] <= expr && walk.nodes[walk.position[by[l]]] == by[l];
        partials[l] = reached ? adjoints[walk.position[by[l]]] : zero;
    }
    arena_destroy(scratch);
}

typedef struct {
    Graph *graph;
    int axis;
    const char *too_deep; /* a symbol that was differentiated three times */
    int budget;           /* nodes that differentiation may still make */
} Expansion;

static Expr leaf_by_axis(void *state, Expr expr, Node node) {
    (void)expr;
    Expansion *expansion = state;
    Graph *graph = expansion->graph;
    const Symbol *symbols;
    graph_symbols(graph, &symbols);
    const Symbol *symbol = &symbols[node.leaf.symbol];
    Expr sum = expr_constant(graph, node.leaf.symbol == expansion->axis);
    for (int i = 0; i < symbol->arity; i++) {
        const int argument = symbol->arguments[i], jet = jet_raise(node.leaf.jet, i);
        if (symbols[argument].kind == SYMBOL_AXIS && argument != expansion->axis)
            continue;
        if (jet < 0) {
            expansion->too_deep = symbol->name;
            break;
        }
        Expr term = expr_leaf(graph, (Leaf){node.leaf.symbol, jet});
        if (argument != expansion->axis)
            term = expr_multiply(graph, term, expr_leaf(graph, (Leaf){argument, jet_first(expansion->axis)}));
        sum = expr_add(graph, sum, term);
    }
    return sum;
}

/* Recurses as deep as derivatives are nested, which the parser limits. */
static Expr expand_end(void *state, Expr expr, Node node) {
    Expansion *expansion = state;
    Graph *graph = expansion->graph;
    if (node.op == OP_LEAF || expansion->too_deep || expansion->budget < 0)
        return expr;
    const Expr inner = expr_rewrite(graph, node.a, graph, (Rule){expand_end, state});
    if (expansion->too_deep || expansion->budget < 0)
        return expr;
    expansion->axis = (int)node.op - OP_DX;
    const Expr derivative = expr_derive(graph, inner, (Rule){leaf_by_axis, state});
    Arena *scratch = arena_create();
    expansion->budget -= graph_walk(scratch, graph, &derivative, 1, false).count;
    arena_destroy(scratch);
    return derivative;
}

Status expr_expand(Graph *graph, Expr expr, Expr *expanded, Error *error) {
    Expansion expansion = {.graph = graph, .budget = MAX_EXPANDED_NODES};
    *expanded = expr_rewrite(graph, expr, graph, (Rule){expand_end, &expansion});
    if (expansion.too_deep)
        return BAD_INPUT(error, "this needs a third derivative of '%s', and only first and second ones are supported",
                         expansion.too_deep);
    if (expansion.budget < 0)
        return BAD_INPUT(error, "the derivatives grow past the limit of %d operations; simplify the expression",
                         MAX_EXPANDED_NODES);
    return STATUS_OK;
}
