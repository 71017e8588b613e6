/* The nodes of a graph, for code that builds or transforms expressions. No walk here recurses. */
#pragma once

#include "expr/expr.h"

/* Keep each group together: operand counts follow from the order. */
typedef enum {
    OP_CONSTANT,
    OP_LEAF,

    OP_DX,
    OP_DY,
    OP_EXP,
    OP_LOG,
    OP_SQRT,
    OP_ABS,
    OP_STEP,
    OP_SIN,
    OP_COS,
    OP_TAN,
    OP_ATAN,
    OP_SINH,
    OP_COSH,
    OP_TANH,
    OP_ERF,

    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_POWER,
    OP_MAX,
} Op;

typedef struct {
    Op op;
    Expr a, b; /* NO_EXPR where the operation has no such operand; always older than the node */
    Leaf leaf;
    double value;
} Node;

static inline bool op_is_derivative(Op op) {
    return op == OP_DX || op == OP_DY;
}

/* The value of an operation other than a constant, a leaf or a derivative. Unary ones ignore `b`. */
double op_apply(Op op, double a, double b);

Node graph_node(const Graph *graph, Expr expr);

/* Returns the number of symbols. */
int graph_symbols(const Graph *graph, const Symbol **symbols);

/* The first `count` of the symbols that the graph was given are now in use. */
void graph_declare(Graph *graph, int count);

/* These fold constants and drop neutral operands. Unary operations take NO_EXPR as `b`. */
Expr expr_apply(Graph *graph, Op op, Expr a, Expr b);
Expr expr_leaf(Graph *graph, Leaf leaf);
Expr expr_subtract(Graph *graph, Expr a, Expr b);
Expr expr_divide(Graph *graph, Expr a, Expr b);
Expr expr_scale(Graph *graph, double factor, Expr a);

bool expr_equals(const Graph *graph, Expr expr, double value);

/* The nodes that some roots reach, operands first. */
typedef struct {
    int count;
    Expr *nodes;
    int *position; /* [node], for those in `nodes` */
} Walk;

/* Derivatives are ends of the walk unless `into_derivatives`. */
Walk graph_walk(Arena *arena, const Graph *graph, const Expr *roots, int count, bool into_derivatives);

/* What becomes of a leaf, or of a derivative that is not yet expanded. */
typedef struct {
    Expr (*apply)(void *state, Expr expr, Node node);
    void *state;
} Rule;

/* Copies `expr` into `to`, which may be `from`, with each leaf and outermost derivative replaced as `rule` says. */
Expr expr_rewrite(const Graph *from, Expr expr, Graph *to, Rule rule);

/* Puts `replacement` wherever the node `old` stands, inside derivatives too. */
Expr expr_replace(Graph *graph, Expr expr, Expr old, Expr replacement);

/* The derivative of `expr`, given by `rule` those of its leaves and outermost derivatives. */
Expr expr_derive(Graph *graph, Expr expr, Rule rule);

/* Writes the derivative of `expr` by each of the nodes by[count], which count as independent. */
void expr_gradient(Graph *graph, Expr expr, const Expr *by, int count, Expr *partials);

typedef enum { DEGREE_CONSTANT, DEGREE_AFFINE, DEGREE_NONLINEAR } Degree;

/* How `expr` depends on something, given by `rule` the Degree of each leaf and outermost derivative. */
Degree expr_degree(const Graph *graph, Expr expr, Rule rule);

/* Solves residual = 0 for the leaf node `leaf`, or gives NO_EXPR unless the residual is affine in it. Outermost
 * derivatives count as independent of it. */
Expr expr_solve(Graph *graph, Expr residual, Expr leaf);

/* Whether `leaf` is `symbol`, one of its derivatives, or a function of it. */
bool leaf_uses(const Graph *graph, Leaf leaf, int symbol);

/* `jet` differentiated once more by argument `argument`, or -1 past the second order. */
int jet_raise(int jet, int argument);
