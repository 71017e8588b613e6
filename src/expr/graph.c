#include "expr/graph.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

enum { FIRST_CAPACITY = 256, MAX_UNROLLED_POWER = 16 };

struct Graph {
    Arena *arena;
    const Symbol *symbols;
    int symbol_count;
    int count, capacity;
    Node *nodes;
    int *table; /* [2 * capacity], open addressing: a node plus one, or zero */
};

static size_t node_hash(Node node) {
    uint64_t hash;
    memcpy(&hash, &node.value, sizeof hash);
    const int parts[] = {(int)node.op, node.a, node.b, node.leaf.symbol, node.leaf.jet};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        hash = (hash ^ hash >> 32 ^ (uint32_t)parts[i]) * 0x9E3779B97F4A7C15U;
    return hash >> 32;
}

static bool node_same(Node p, Node q) {
    return p.op == q.op && p.a == q.a && p.b == q.b && p.leaf.symbol == q.leaf.symbol && p.leaf.jet == q.leaf.jet &&
           (p.value == q.value || (isnan(p.value) && isnan(q.value)));
}

static int *table_entry(const Graph *graph, Node node) {
    const size_t mask = 2 * (size_t)graph->capacity - 1;
    size_t at = node_hash(node) & mask;
    while (graph->table[at] && !node_same(graph->nodes[graph->table[at] - 1], node))
        at = (at + 1) & mask;
    return &graph->table[at];
}

static void reserve(Graph *graph, int capacity) {
    graph->capacity = capacity;
    graph->nodes = arena_copy(graph->arena, graph->nodes, graph->count, capacity, sizeof(Node));
    graph->table = NEW(graph->arena, int, 2 * (size_t)capacity);
    for (int i = 0; i < graph->count; i++)
        *table_entry(graph, graph->nodes[i]) = i + 1;
}

static Expr intern(Graph *graph, Node node) {
    if (graph->count == graph->capacity)
        reserve(graph, 2 * graph->capacity);
    int *entry = table_entry(graph, node);
    if (!*entry) {
        graph->nodes[graph->count++] = node;
        *entry = graph->count;
    }
    return *entry - 1;
}

Graph *graph_create(Arena *arena, const Symbol *symbols, int count) {
    Graph *graph = NEW(arena, Graph, 1);
    *graph = (Graph){.arena = arena, .symbols = symbols, .symbol_count = count};
    reserve(graph, FIRST_CAPACITY);
    return graph;
}

Node graph_node(const Graph *graph, Expr expr) {
    return graph->nodes[expr];
}

void graph_declare(Graph *graph, int count) {
    graph->symbol_count = count;
}

int graph_symbols(const Graph *graph, const Symbol **symbols) {
    *symbols = graph->symbols;
    return graph->symbol_count;
}

double op_apply(Op op, double a, double b) {
    static double (*const library[])(double) = {
        [OP_EXP] = exp, [OP_LOG] = log,   [OP_SQRT] = sqrt, [OP_ABS] = fabs,  [OP_SIN] = sin,   [OP_COS] = cos,
        [OP_TAN] = tan, [OP_ATAN] = atan, [OP_SINH] = sinh, [OP_COSH] = cosh, [OP_TANH] = tanh, [OP_ERF] = erf};
    switch (op) {
    case OP_STEP:
        return isnan(a) ? a : (a > 0) + 0.5 * (a == 0);
    case OP_ADD:
        return a + b;
    case OP_SUBTRACT:
        return a - b;
    case OP_MULTIPLY:
        return a * b;
    case OP_DIVIDE:
        return a / b;
    case OP_POWER:
        return pow(a, b);
    case OP_MAX:
        return a > b || isnan(a) ? a : b;
    default:
        return library[op](a);
    }
}

Expr expr_constant(Graph *graph, double value) {
    return intern(graph, (Node){.op = OP_CONSTANT, .a = NO_EXPR, .b = NO_EXPR, .value = value == 0 ? 0 : value});
}

Expr expr_leaf(Graph *graph, Leaf leaf) {
    return intern(graph, (Node){.op = OP_LEAF, .a = NO_EXPR, .b = NO_EXPR, .leaf = leaf});
}

Expr expr_symbol(Graph *graph, int symbol) {
    return expr_leaf(graph, (Leaf){symbol, JET_VALUE});
}

bool expr_equals(const Graph *graph, Expr expr, double value) {
    return graph->nodes[expr].op == OP_CONSTANT && graph->nodes[expr].value == value;
}

static bool is_constant(const Graph *graph, Expr expr) {
    return graph->nodes[expr].op == OP_CONSTANT;
}

/* Splits `expr` into a constant factor and the rest. */
static double factor_of(const Graph *graph, Expr expr, Expr *rest) {
    const Node node = graph->nodes[expr];
    const bool scaled = node.op == OP_MULTIPLY && is_constant(graph, node.a);
    *rest = scaled ? node.b : expr;
    return scaled ? graph->nodes[node.a].value : 1;
}

/* Constant factors move outwards, where they merge. */
static Expr simplify_product(Graph *graph, Expr a, Expr b) {
    Expr left, right;
    const double of_left = factor_of(graph, a, &left), of_right = factor_of(graph, b, &right);
    if (expr_equals(graph, a, 0))
        return a;
    if (expr_equals(graph, a, 1))
        return b;
    if (is_constant(graph, a))
        return of_right == 1 ? NO_EXPR : expr_scale(graph, graph->nodes[a].value * of_right, right);
    if (left == a && right == b)
        return NO_EXPR;
    return expr_scale(graph, of_left * of_right, expr_multiply(graph, left, right));
}

static Expr simplify_sum(Graph *graph, Expr a, double sign, Expr b) {
    Expr left, right;
    const double of_left = factor_of(graph, a, &left), of_right = sign * factor_of(graph, b, &right);
    if (expr_equals(graph, a, 0))
        return expr_scale(graph, sign, b);
    if (expr_equals(graph, b, 0))
        return a;
    if (left == right)
        return expr_scale(graph, of_left + of_right, left);
    if (left == a || right == b || fabs(of_left) != fabs(of_right))
        return NO_EXPR;
    const Op op = of_left == of_right ? OP_ADD : OP_SUBTRACT;
    return expr_scale(graph, of_left, intern(graph, (Node){.op = op, .a = left, .b = right}));
}

static Expr simplify_power(Graph *graph, Expr base, double exponent) {
    if (exponent == 0.5)
        return expr_apply(graph, OP_SQRT, base, NO_EXPR);
    if (exponent != round(exponent) || fabs(exponent) > MAX_UNROLLED_POWER)
        return NO_EXPR;
    const Expr one = expr_constant(graph, 1);
    Expr power = one;
    for (int n = (int)fabs(exponent); n > 0; n /= 2) {
        power = n % 2 ? expr_multiply(graph, power, base) : power;
        base = expr_multiply(graph, base, base);
    }
    return exponent < 0 ? expr_divide(graph, one, power) : power;
}

/* A simpler equal of the operation, or NO_EXPR. */
static Expr simplify(Graph *graph, Op op, Expr a, Expr b) {
    switch (op) {
    case OP_ADD:
    case OP_SUBTRACT:
        return simplify_sum(graph, a, op == OP_ADD ? 1 : -1, b);
    case OP_MULTIPLY:
        return simplify_product(graph, a, b);
    case OP_DIVIDE:
        if (is_constant(graph, b))
            return expr_scale(graph, 1 / graph->nodes[b].value, a);
        return expr_equals(graph, a, 0) ? a : NO_EXPR;
    case OP_POWER:
        return is_constant(graph, b) ? simplify_power(graph, a, graph->nodes[b].value) : NO_EXPR;
    default:
        return NO_EXPR;
    }
}

Expr expr_apply(Graph *graph, Op op, Expr a, Expr b) {
    if (is_constant(graph, a) && (b == NO_EXPR || is_constant(graph, b))) {
        const double second = b == NO_EXPR ? 0 : graph->nodes[b].value;
        return expr_constant(graph, op_is_derivative(op) ? 0 : op_apply(op, graph->nodes[a].value, second));
    }
    const bool commutes = op == OP_ADD || op == OP_MULTIPLY;
    const bool swap = commutes && !is_constant(graph, a) && (is_constant(graph, b) || b < a);
    const Node node = {.op = op, .a = swap ? b : a, .b = swap ? a : b};
    const Expr simpler = simplify(graph, op, node.a, node.b);
    return simpler != NO_EXPR ? simpler : intern(graph, node);
}

Expr expr_add(Graph *graph, Expr a, Expr b) {
    return expr_apply(graph, OP_ADD, a, b);
}

Expr expr_subtract(Graph *graph, Expr a, Expr b) {
    return expr_apply(graph, OP_SUBTRACT, a, b);
}

Expr expr_multiply(Graph *graph, Expr a, Expr b) {
    return expr_apply(graph, OP_MULTIPLY, a, b);
}

Expr expr_divide(Graph *graph, Expr a, Expr b) {
    return expr_apply(graph, OP_DIVIDE, a, b);
}

Expr expr_scale(Graph *graph, double factor, Expr a) {
    return expr_multiply(graph, expr_constant(graph, factor), a);
}

Walk graph_walk(Arena *arena, const Graph *graph, const Expr *roots, int count, bool into_derivatives) {
    int end = 0;
    for (int r = 0; r < count; r++)
        end = roots[r] >= end ? roots[r] + 1 : end;
    Walk walk = {.position = NEW(arena, int, end)};
    int *reached = walk.position, total = 0;
    for (int r = 0; r < count; r++)
        reached[roots[r]] = 1;
    for (Expr e = end - 1; e >= 0; e--) {
        const Node *node = &graph->nodes[e];
        total += reached[e];
        if (!reached[e] || node->a == NO_EXPR || (op_is_derivative(node->op) && !into_derivatives))
            continue;
        reached[node->a] = 1;
        if (node->b != NO_EXPR)
            reached[node->b] = 1;
    }
    walk.nodes = NEW(arena, Expr, total);
    for (Expr e = 0; e < end; e++)
        if (reached[e]) {
            walk.position[e] = walk.count;
            walk.nodes[walk.count++] = e;
        }
    return walk;
}
