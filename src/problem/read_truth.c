#include <limits.h>
#include <string.h>

#include "problem/loader.h"

static Status read_transform(const Loader *loader, Node *node, int symbol, Expr *value) {
    const Problem *problem = loader->problem;
    if (node->kind == NODE_TEXT && expr_is_reserved(node->text))
        node_set_text(node, arena_format(loader->arena, "%s(%s)", node->text, problem->symbols[symbol].name));
    Expr outer = NO_EXPR;
    TRY(read_expression(loader, node, true, symbol, &outer));
    if (!expr_uses(problem->graph, outer, symbol))
        return REFUSE(loader, node, "a transform is a function's name, such as exp, or an expression in %s",
                      problem->symbols[symbol].name);
    *value = expr_substitute(problem->graph, outer, symbol, *value);
    return STATUS_OK;
}

static Status read_process(const Loader *loader, Node *map, int symbol, Truth *truth) {
    Graph *graph = loader->problem->graph;
    truth->random = true;
    TRY(read_section(loader, map, "truth.NAME", truth));
    Node *lengths[MAX_AXES];
    TRY(read_per_axis(loader, node_find(map, "length"), lengths));
    for (int a = 0; a < MAX_AXES; a++) {
        TRY(read_number(loader, lengths[a], &truth->length[a]));
        if (truth->length[a] <= 0)
            return REFUSE(loader, lengths[a], "a correlation length must be above 0");
    }
    if (!node_find(map, "mean"))
        node_set_text(node_ensure(loader->arena, map, "mean"), "0");
    Expr mean = NO_EXPR, std = NO_EXPR;
    TRY(read_expression(loader, node_find(map, "mean"), true, NO_SYMBOL, &mean));
    TRY(read_expression(loader, node_find(map, "std"), true, NO_SYMBOL, &std));
    truth->value = expr_add(graph, mean, expr_multiply(graph, std, expr_symbol(graph, symbol)));
    Node *transform = node_find(map, "transform");
    return transform ? read_transform(loader, transform, symbol, &truth->value) : STATUS_OK;
}

static Status read_entry(const Loader *loader, Node *node) {
    Problem *problem = loader->problem;
    int symbol = NO_SYMBOL;
    TRY(read_symbol(loader, node, node->key, ~(1U << SYMBOL_AXIS), &symbol));
    if (symbol == problem->unknown)
        return REFUSE(loader, node, "the equation determines the unknown; leave it out of 'truth'");
    const SymbolKind kind = problem->symbols[symbol].kind;
    if (node->kind == NODE_MAP && kind == SYMBOL_FIELD)
        return read_process(loader, node, symbol, &problem->truth[symbol]);
    return read_expression(loader, node, kind != SYMBOL_PARAMETER,
                           problem_is_law(problem, symbol) ? problem->unknown : NO_SYMBOL,
                           &problem->truth[symbol].value);
}

/* At least three cells for the shortest correlation length. */
static int default_nodes(const Problem *problem, int axis) {
    const Domain *domain = &problem->domain;
    if (axis >= domain->dimension)
        return 1;
    int cells = domain->dimension == 1 ? 256 : 32;
    const int most = 4 * cells;
    for (int s = 0; s < problem->symbol_count; s++)
        while (problem->truth[s].random && cells < most &&
               cells * problem->truth[s].length[axis] < 3 * (domain->high[axis] - domain->low[axis]))
            cells *= 2;
    return cells + 1;
}

Status read_truth(const Loader *loader, Node *truth) {
    Problem *problem = loader->problem;
    if (!truth)
        return STATUS_OK;
    TRY(expect_kind(loader, truth, NODE_MAP, "a mapping such as {f: {std: 1, length: 0.2}}"));
    problem->truth = NEW(loader->arena, Truth, problem->symbol_count);
    for (int s = 0; s < problem->symbol_count; s++)
        problem->truth[s].value = NO_EXPR;
    if (!node_find(truth, "seed"))
        node_set_text(node_ensure(loader->arena, truth, "seed"), "0");
    FOR_CHILDREN (node, truth) {
        if (node->kind == NODE_EMPTY)
            continue;
        if (strcmp(node->key, "seed") == 0)
            TRY(read_count(loader, node, 0, INT_MAX, &problem->truth_seed));
        else if (strcmp(node->key, "mesh") == 0)
            TRY(read_mesh(loader, node, problem->truth_mesh));
        else
            TRY(read_entry(loader, node));
    }
    if (problem->unknown == NO_SYMBOL || problem->truth_mesh[0])
        return STATUS_OK;
    /* Written down now, so that the data stay the same when training resolves `mesh: auto`. */
    for (int a = 0; a < MAX_AXES; a++)
        problem->truth_mesh[a] = problem->mesh[0] ? problem->mesh[a] : default_nodes(problem, a);
    store_mesh(loader->arena, node_ensure(loader->arena, truth, "mesh"), problem->domain.dimension,
               problem->truth_mesh);
    return STATUS_OK;
}
