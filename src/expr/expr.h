/* Expressions, as nodes of one graph in which equal subexpressions are shared. */
#pragma once

#include "base/arena.h"
#include "base/geometry.h"

typedef enum { SYMBOL_AXIS, SYMBOL_FIELD, SYMBOL_PARAMETER, SYMBOL_FUNCTION } SymbolKind;

/* A name that expressions may use. The axes come first, so axis a is symbol a. */
typedef struct {
    const char *name;
    SymbolKind kind;
    int arity;                    /* a field has the axes as its arguments; axes and parameters have none */
    int arguments[JET_ARGUMENTS]; /* symbols, ascending: axes and, for a function, perhaps the unknown */
    bool positive;
    double start; /* a parameter's starting value, or the constant from which a function starts (NaN if not given) */
} Symbol;

/* A symbol, or its derivative by its own arguments: jet_first(i) differentiates by Symbol.arguments[i]. */
typedef struct {
    int symbol, jet;
} Leaf;

typedef struct Graph Graph;
typedef int Expr;
enum { NO_EXPR = -1 };

/* Limits: bytes of text, brackets within brackets, and operations that differentiation may produce. */
enum { MAX_EXPR_LENGTH = 8000, MAX_EXPR_NESTING = 64, MAX_EXPANDED_NODES = 20000 };

/* The graph keeps `symbols`, which must outlive it. */
Graph *graph_create(Arena *arena, const Symbol *symbols, int count);

/* Whether expressions already give `name` a meaning (pi, sin, dx), so that no symbol may have it. */
bool expr_is_reserved(const char *name);

/* A failure's message starts with the column, as in "column 7: ..."; the caller puts the file and key before it. */
Status expr_parse(Graph *graph, const char *text, Expr *expr, Error *error);

/* Parses "left = right" and gives left - right. */
Status expr_parse_equation(Graph *graph, const char *text, Expr *residual, Error *error);

Expr expr_constant(Graph *graph, double value);
Expr expr_symbol(Graph *graph, int symbol);
Expr expr_add(Graph *graph, Expr a, Expr b);
Expr expr_multiply(Graph *graph, Expr a, Expr b);

/* Whether `symbol` occurs in `expr`, also as the argument of a function. */
bool expr_uses(const Graph *graph, Expr expr, int symbol);

/* Puts `replacement` wherever `symbol` stands, inside dx() and dy() too. For expressions not yet expanded. */
Expr expr_substitute(Graph *graph, Expr expr, int symbol, Expr replacement);

/* Solves residual = 0 for `symbol`, if that enters linearly and undifferentiated, and otherwise gives NO_EXPR. */
Expr expr_isolate(Graph *graph, Expr residual, int symbol);

/* Applies the chain rule until only leaves are differentiated. Bad input past second derivatives or the size limit. */
Status expr_expand(Graph *graph, Expr expr, Expr *expanded, Error *error);
