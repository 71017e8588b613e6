/* Questions about expressions, and substitution. */
#include "base/numeric.h"
#include "expr/graph.h"

bool leaf_uses(const Graph *graph, Leaf leaf, int symbol) {
    const Symbol *symbols;
    graph_symbols(graph, &symbols);
    const Symbol *own = &symbols[leaf.symbol];
    for (int i = 0; own->kind == SYMBOL_FUNCTION && i < own->arity; i++)
        if (own->arguments[i] == symbol)
            return true;
    return leaf.symbol == symbol;
}

bool expr_uses(const Graph *graph, Expr expr, int symbol) {
    if (expr == NO_EXPR)
        return false;
    Arena *scratch = arena_create();
    const Walk walk = graph_walk(scratch, graph, &expr, 1, true);
    bool uses = false;
    for (int i = 0; i < walk.count && !uses; i++) {
        const Node node = graph_node(graph, walk.nodes[i]);
        uses = node.op == OP_LEAF && leaf_uses(graph, node.leaf, symbol);
    }
    arena_destroy(scratch);
    return uses;
}

static Expr rebuild(Graph *graph, Node node, const Walk *walk, const Expr *images) {
    if (node.op == OP_CONSTANT)
        return expr_constant(graph, node.value);
    if (node.op == OP_LEAF)
        return expr_leaf(graph, node.leaf);
    return expr_apply(graph, node.op, images[walk->position[node.a]],
                      node.b == NO_EXPR ? NO_EXPR : images[walk->position[node.b]]);
}

Expr expr_rewrite(const Graph *from, Expr expr, Graph *to, Rule rule) {
    Arena *scratch = arena_create();
    const Walk walk = graph_walk(scratch, from, &expr, 1, false);
    Expr *images = NEW(scratch, Expr, walk.count);
    for (int i = 0; i < walk.count; i++) {
        const Node node = graph_node(from, walk.nodes[i]);
        const bool end = node.op == OP_LEAF || op_is_derivative(node.op);
        images[i] = end ? rule.apply(rule.state, walk.nodes[i], node) : rebuild(to, node, &walk, images);
    }
    const Expr image = images[walk.count - 1];
    arena_destroy(scratch);
    return image;
}

Expr expr_replace(Graph *graph, Expr expr, Expr old, Expr replacement) {
    Arena *scratch = arena_create();
    const Walk walk = graph_walk(scratch, graph, &expr, 1, true);
    Expr *images = NEW(scratch, Expr, walk.count);
    for (int i = 0; i < walk.count; i++)
        images[i] =
            walk.nodes[i] == old ? replacement : rebuild(graph, graph_node(graph, walk.nodes[i]), &walk, images);
    const Expr image = images[walk.count - 1];
    arena_destroy(scratch);
    return image;
}

Expr expr_substitute(Graph *graph, Expr expr, int symbol, Expr replacement) {
    return expr == NO_EXPR ? NO_EXPR : expr_replace(graph, expr, expr_symbol(graph, symbol), replacement);
}

static int degree_of_operation(Op op, int a, int b) {
    if (op == OP_ADD || op == OP_SUBTRACT)
        return max_int(a, b);
    if (op == OP_MULTIPLY || (op == OP_DIVIDE && b == DEGREE_CONSTANT))
        return min_int(a + b, DEGREE_NONLINEAR);
    return a + b == DEGREE_CONSTANT ? DEGREE_CONSTANT : DEGREE_NONLINEAR;
}

Degree expr_degree(const Graph *graph, Expr expr, Rule rule) {
    Arena *scratch = arena_create();
    const Walk walk = graph_walk(scratch, graph, &expr, 1, false);
    int *degrees = NEW(scratch, int, walk.count);
    for (int i = 0; i < walk.count; i++) {
        const Node node = graph_node(graph, walk.nodes[i]);
        if (node.op == OP_LEAF || op_is_derivative(node.op))
            degrees[i] = rule.apply(rule.state, walk.nodes[i], node);
        else if (node.op != OP_CONSTANT)
            degrees[i] = degree_of_operation(node.op, degrees[walk.position[node.a]],
                                             node.b == NO_EXPR ? DEGREE_CONSTANT : degrees[walk.position[node.b]]);
    }
    const Degree degree = (Degree)degrees[walk.count - 1];
    arena_destroy(scratch);
    return degree;
}

static Expr degree_in_node(void *state, Expr expr, Node node) {
    (void)node;
    return expr == *(const Expr *)state ? DEGREE_AFFINE : DEGREE_CONSTANT;
}

Expr expr_solve(Graph *graph, Expr residual, Expr leaf) {
    if (expr_degree(graph, residual, (Rule){degree_in_node, &leaf}) != DEGREE_AFFINE)
        return NO_EXPR;
    Expr slope;
    expr_gradient(graph, residual, &leaf, 1, &slope);
    if (expr_equals(graph, slope, 0))
        return NO_EXPR;
    const Expr rest = expr_replace(graph, residual, leaf, expr_constant(graph, 0));
    return expr_divide(graph, expr_scale(graph, -1, rest), slope);
}

typedef struct {
    const Graph *graph;
    int symbol;
} Isolation;

static Expr degree_in_symbol(void *state, Expr expr, Node node) {
    const Isolation *isolation = state;
    if (node.op == OP_LEAF && node.leaf.symbol == isolation->symbol && node.leaf.jet == JET_VALUE)
        return DEGREE_AFFINE;
    return expr_uses(isolation->graph, expr, isolation->symbol) ? DEGREE_NONLINEAR : DEGREE_CONSTANT;
}

Expr expr_isolate(Graph *graph, Expr residual, int symbol) {
    Isolation isolation = {graph, symbol};
    if (residual == NO_EXPR || expr_degree(graph, residual, (Rule){degree_in_symbol, &isolation}) != DEGREE_AFFINE)
        return NO_EXPR;
    return expr_solve(graph, residual, expr_symbol(graph, symbol));
}
