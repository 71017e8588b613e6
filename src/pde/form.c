#include "pde/form.h"

#include "expr/graph.h"

static const Jets VALUE_ONLY = 1U << JET_VALUE;

Jets form_jets(const Graph *graph, Expr expanded, int symbol) {
    Arena *scratch = arena_create();
    const Walk walk = graph_walk(scratch, graph, &expanded, 1, false);
    Jets jets = 0;
    for (int i = 0; i < walk.count; i++) {
        const Node node = graph_node(graph, walk.nodes[i]);
        if (node.op == OP_LEAF && leaf_uses(graph, node.leaf, symbol))
            jets |= node.leaf.symbol == symbol ? 1U << node.leaf.jet : VALUE_ONLY;
    }
    arena_destroy(scratch);
    return jets;
}

static int order_of(Jets jets) {
    return jets >> jet_second(0, 0) ? 2 : jets > VALUE_ONLY;
}

static const char *unknown_name(const Form *form) {
    return form->problem->symbols[form->problem->unknown].name;
}

static Status refuse_side(const Form *form, int side, const char *cause, Error *error) {
    return BAD_INPUT(error, "the boundary condition on %s%s %s", form->problem->symbols[side / 2].name,
                     side % 2 ? "max" : "min", cause);
}

/* The first symbol of which `expanded` takes a second derivative, or NULL. */
static const char *twice_differentiated(const Problem *problem, Expr expanded) {
    for (int s = 0; s < problem->symbol_count; s++)
        if (order_of(form_jets(problem->graph, expanded, s)) == 2)
            return problem->symbols[s].name;
    return NULL;
}

static Status classify_equation(Form *form, Expr expanded, Error *error) {
    const Problem *problem = form->problem;
    const Jets jets = form_jets(problem->graph, expanded, problem->unknown);
    if (!jets)
        return BAD_INPUT(error, "the equation does not contain the unknown '%s'", unknown_name(form));
    form->order = order_of(jets);
    for (int a = 0; a < problem->domain.dimension; a++)
        if (problem->domain.dimension > 1 && form->order > 0 && !(jets >> jet_second(a, a) & 1))
            return BAD_INPUT(error,
                             "on a rectangle the solver needs an elliptic equation, and this one has no second "
                             "derivative of '%s' by %s",
                             unknown_name(form), problem->symbols[a].name);
    if (form->order == 2)
        return STATUS_OK;
    form->equation = expanded;
    const char *name = twice_differentiated(problem, expanded);
    return name ? BAD_INPUT(error,
                            "the solver takes a second derivative of '%s' only in an equation of second order "
                            "in '%s'",
                            name, unknown_name(form))
                : STATUS_OK;
}

static Status classify_side(Form *form, int side, Expr residual, Jets *jets, Error *error) {
    const Problem *problem = form->problem;
    Graph *graph = problem->graph;
    const int across = jet_first(side / 2);
    TRY(expr_expand(graph, residual, &residual, error));
    *jets = form_jets(graph, residual, problem->unknown);
    if (!*jets)
        return refuse_side(form, side, "does not contain the unknown", error);
    if (twice_differentiated(problem, residual))
        return refuse_side(form, side, "has a second derivative; give a value, a flux or a mixture of them", error);
    for (int s = 0; s < problem->symbol_count; s++)
        if (problem->sides[s] && form_jets(graph, residual, s) >> across & 1)
            return refuse_side(form, side, "differentiates across the side a field that lives only on it", error);
    form->kind[side] = *jets == VALUE_ONLY ? SIDE_VALUE : SIDE_SLOPE;
    form->condition[side] = *jets == VALUE_ONLY
                                ? residual
                                : expr_solve(graph, residual, expr_leaf(graph, (Leaf){problem->unknown, across}));
    if (form->condition[side] == NO_EXPR)
        return refuse_side(form, side,
                           "must either have no derivative of the unknown, or be linear in its derivative "
                           "across that side",
                           error);
    return STATUS_OK;
}

static Status count_conditions(const Form *form, Error *error) {
    int given = 0, values = 0;
    for (int side = 0; side < 2 * form->problem->domain.dimension; side++) {
        if (form->order == 2 && form->kind[side] == SIDE_OPEN)
            return refuse_side(form, side, "is missing; an equation of second order needs one on every side", error);
        given += form->kind[side] != SIDE_OPEN;
        values += form->kind[side] == SIDE_VALUE;
    }
    if (form->order == 1 && (given != 1 || values != 1))
        return BAD_INPUT(error,
                         "an equation of first order needs exactly one boundary condition: the value of '%s' "
                         "at one end",
                         unknown_name(form));
    if (form->order == 0 && given)
        return BAD_INPUT(error, "the equation has no derivative of '%s', so it takes no boundary condition",
                         unknown_name(form));
    return STATUS_OK;
}

Status form_of(const Problem *problem, const System *system, Form *form, Error *error) {
    *form = (Form){.problem = problem, .equation = system->equation};
    if (problem->unknown == NO_SYMBOL || system->equation == NO_EXPR)
        return BAD_INPUT(error, "there is nothing to solve; give 'equation' and 'unknown'");
    Expr expanded;
    TRY(expr_expand(problem->graph, system->equation, &expanded, error));
    TRY(classify_equation(form, expanded, error));
    Jets all = form_jets(problem->graph, expanded, problem->unknown);
    for (int side = 0; side < 2 * problem->domain.dimension; side++) {
        Jets jets = 0;
        if (system->boundary[side] != NO_EXPR)
            TRY(classify_side(form, side, system->boundary[side], &jets, error));
        all |= jets;
    }
    TRY(count_conditions(form, error));
    if (!(all & VALUE_ONLY))
        return BAD_INPUT(error,
                         "the system is singular: it has only derivatives of '%s', so any constant could be "
                         "added; give its value, or a Robin condition, on one side",
                         unknown_name(form));
    return STATUS_OK;
}
