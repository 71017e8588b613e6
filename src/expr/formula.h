/* An expression compiled for evaluation over arrays, with its gradient. */
#pragma once

#include "expr/expr.h"

typedef struct Formula Formula;

/* Expands and compiles `expr`. */
Status formula_create(Arena *arena, Graph *graph, Expr expr, Formula **formula, Error *error);

/* The leaves that it reads, axes included. They count as independent, a function and its arguments too. */
int formula_leaves(const Formula *formula, const Leaf **leaves);

/* values[count] from leaves[l][count]. Any count works, and nothing is allocated. */
void formula_forward(Formula *formula, size_t count, const double *const *leaves, double *values);

/* Adds adjoint * d(value) / d(leaf l) to leaf_adjoints[l][count], for each of those that is not NULL. */
void formula_backward(Formula *formula, size_t count, const double *const *leaves, const double *adjoint,
                      double *const *leaf_adjoints);
