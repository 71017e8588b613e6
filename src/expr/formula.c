#include "expr/formula.h"

#include "expr/program.h"

struct Formula {
    int leaf_count;
    Leaf *leaves;
    Program *value, *gradient;
};

Status formula_create(Arena *arena, Graph *graph, Expr expr, Formula **formula, Error *error) {
    TRY(expr_expand(graph, expr, &expr, error));
    Arena *scratch = arena_create();
    const Walk walk = graph_walk(scratch, graph, &expr, 1, false);
    Expr *inputs = NEW(scratch, Expr, walk.count), *partials = NEW(scratch, Expr, walk.count);
    int count = 0;
    for (int i = 0; i < walk.count; i++)
        if (graph_node(graph, walk.nodes[i]).op == OP_LEAF)
            inputs[count++] = walk.nodes[i];
    expr_gradient(graph, expr, inputs, count, partials);

    *formula = NEW(arena, Formula, 1);
    **formula = (Formula){.leaf_count = count,
                          .leaves = NEW(arena, Leaf, count),
                          .value = program_create(arena, graph, inputs, count, &expr, 1),
                          .gradient = program_create(arena, graph, inputs, count, partials, count)};
    for (int l = 0; l < count; l++)
        (*formula)->leaves[l] = graph_node(graph, inputs[l]).leaf;
    arena_destroy(scratch);
    return STATUS_OK;
}

int formula_leaves(const Formula *formula, const Leaf **leaves) {
    *leaves = formula->leaves;
    return formula->leaf_count;
}

void formula_forward(Formula *formula, size_t count, const double *const *leaves, double *values) {
    program_run(formula->value, count, leaves, NULL, &values);
}

void formula_backward(Formula *formula, size_t count, const double *const *leaves, const double *adjoint,
                      double *const *leaf_adjoints) {
    program_run(formula->gradient, count, leaves, adjoint, leaf_adjoints);
}
