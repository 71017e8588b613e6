/* Vertex-centred finite volumes. An outermost dx() or dy() is the difference of its operand between the two faces of a
 * node's cell, which makes the scheme conservative. On a side the cell is cut in half, and its outer face is the node
 * itself, where the boundary condition supplies the unknown's derivative. */
#include "pde/scheme.h"

#include <string.h>

#include "base/numeric.h"

enum { MIN_NODES = 3, TAP_BASE = 16, TAP_BIAS = 8 };

/* Lowers expressions for one region, at one site of its cell. */
typedef struct {
    const Scheme *scheme;
    const Problem *problem;
    Graph *to;
    int end[MAX_AXES];  /* the region lies at the low end of the axis (-1), at its high end (1) or between (0) */
    int half[MAX_AXES]; /* the site */
    bool in_condition;
} Lowering;

/* In the lowered graph a leaf's `jet` holds the tap's place too. */
static Expr expr_of_tap(Graph *graph, Tap tap) {
    const int place = (tap.half[0] + TAP_BIAS) * TAP_BASE + tap.half[1] + TAP_BIAS;
    return expr_leaf(graph, (Leaf){tap.symbol, place * TAP_BASE + tap.jet});
}

static Tap tap_of(Leaf leaf) {
    const int place = leaf.jet / TAP_BASE;
    return (Tap){leaf.symbol, leaf.jet % TAP_BASE, {place / TAP_BASE - TAP_BIAS, place % TAP_BASE - TAP_BIAS}};
}

/* factor * sum of weight[i] * (the value `step[i]` nodes along an axis) */
typedef struct {
    int count, step[3];
    double weight[3], factor;
} Difference;

/* The unknown reaches only its neighbours, which keeps the matrix's band narrow. Where that is one-sided and of first
 * order it acts on a half cell, and the solution is still of second order. */
static Difference difference(const Lowering *at, int symbol, int axis, bool differentiate) {
    const int half = at->half[axis], end = at->end[axis];
    const double rate = 1 / mesh_spacing(&at->scheme->mesh, axis);
    if (!differentiate)
        return half ? (Difference){2, {0, half}, {1, 1}, 0.5} : (Difference){1, {0}, {1}, 1};
    if (half)
        return (Difference){2, {half > 0, (half > 0) - 1}, {1, -1}, rate};
    if (!end)
        return (Difference){2, {1, -1}, {1, -1}, rate / 2};
    if (symbol == at->problem->unknown)
        return (Difference){2, {0, -end}, {1, -1}, end * rate};
    return (Difference){3, {0, -end, -2 * end}, {3, -4, 1}, end * rate / 2};
}

static Expr lower_nodal(const Lowering *at, Leaf leaf) {
    const Difference slow = difference(at, leaf.symbol, 0, leaf.jet == jet_first(0));
    const Difference fast = difference(at, leaf.symbol, 1, leaf.jet == jet_first(1));
    Expr sum = expr_constant(at->to, 0);
    for (int i = 0; i < slow.count; i++)
        for (int j = 0; j < fast.count; j++) {
            const Expr value = expr_of_tap(at->to, (Tap){leaf.symbol, JET_VALUE, {2 * slow.step[i], 2 * fast.step[j]}});
            const double weight = slow.weight[i] * fast.weight[j];
            sum = weight == -1 ? expr_subtract(at->to, sum, value)
                               : expr_add(at->to, sum, expr_scale(at->to, weight, value));
        }
    return expr_scale(at->to, slow.factor * fast.factor, sum);
}

static int side_of(const Lowering *at, int axis) {
    return 2 * axis + (at->end[axis] > 0);
}

static SideKind kind_of(const Lowering *at, int axis) {
    return at->end[axis] ? at->scheme->form.kind[side_of(at, axis)] : SIDE_OPEN;
}

static Expr lower(Lowering at, Expr expr);

static Expr lower_leaf(const Lowering *at, Leaf leaf) {
    const SymbolKind kind = at->problem->symbols[leaf.symbol].kind;
    if (kind == SYMBOL_PARAMETER)
        return expr_of_tap(at->to, (Tap){.symbol = leaf.symbol});
    if (kind == SYMBOL_AXIS || problem_is_law(at->problem, leaf.symbol))
        return expr_of_tap(at->to, (Tap){leaf.symbol, leaf.jet, {at->half[0], at->half[1]}});
    if (leaf.jet == JET_VALUE)
        return lower_nodal(at, leaf);
    const int axis = at->problem->symbols[leaf.symbol].arguments[leaf.jet - jet_first(0)];
    if (leaf.symbol != at->problem->unknown || at->in_condition || at->half[axis] || kind_of(at, axis) != SIDE_SLOPE)
        return lower_nodal(at, (Leaf){leaf.symbol, jet_first(axis)});
    Lowering inside = *at;
    inside.in_condition = true;
    return lower(inside, at->scheme->form.condition[side_of(at, axis)]);
}

static bool reads_nodes(const Problem *problem, Expr expr) {
    for (int s = 0; s < problem->symbol_count; s++)
        if (problem->symbols[s].arity > 0 && expr_uses(problem->graph, expr, s))
            return true;
    return false;
}

/* Cannot fail, since form_of() has expanded the whole of which `expr` is a part. */
static Expr expanded(const Problem *problem, Expr expr) {
    Error unused;
    expr_expand(problem->graph, expr, &expr, &unused);
    return expr;
}

static Expr lower_end(void *state, Expr expr, Node node) {
    const Lowering *at = state;
    if (node.op == OP_LEAF)
        return lower_leaf(at, node.leaf);
    if (!reads_nodes(at->problem, expr))
        return lower(*at, expanded(at->problem, expr));
    const int axis = (int)node.op - OP_DX;
    const Expr flux = expanded(at->problem, node.a);
    Lowering low = *at, high = *at;
    low.half[axis] = at->end[axis] < 0 ? 0 : -1;
    high.half[axis] = at->end[axis] > 0 ? 0 : 1;
    const double width = mesh_spacing(&at->scheme->mesh, axis) * (high.half[axis] - low.half[axis]) / 2;
    const Expr entering = lower(low, flux);
    return expr_scale(at->to, 1 / width, expr_subtract(at->to, lower(high, flux), entering));
}

static Expr lower(Lowering at, Expr expr) {
    return expr_rewrite(at.problem->graph, expr, at.to, (Rule){lower_end, &at});
}

static bool reads_other_fields(const Problem *problem, Expr expr) {
    for (int s = 0; s < problem->symbol_count; s++)
        if (problem->symbols[s].kind == SYMBOL_FIELD && s != problem->unknown && expr_uses(problem->graph, expr, s))
            return true;
    return false;
}

/* The condition on the region's own values, or NO_EXPR. In a corner, one that is the same in every snapshot wins. */
static Expr value_condition(const Lowering *at) {
    Expr chosen = NO_EXPR;
    for (int a = 0; a < MAX_AXES; a++)
        if (kind_of(at, a) == SIDE_VALUE && (chosen == NO_EXPR || reads_other_fields(at->problem, chosen)))
            chosen = at->scheme->form.condition[side_of(at, a)];
    return chosen;
}

static Expr lower_equation(Lowering at) {
    const Form *form = &at.scheme->form;
    /* A first-order equation holds midway to the previous node, counted from the end whose value is given. */
    if (form->order == 1)
        at.half[0] = form->kind[0] == SIDE_VALUE ? -1 : 1;
    /* Weighting by the cell's size keeps the matrix of a self-adjoint equation symmetric. */
    double size = 1;
    for (int a = 0; a < MAX_AXES; a++)
        size *= kind_of(&at, a) == SIDE_SLOPE ? 0.5 : 1;
    return expr_scale(at.to, size, lower(at, form->equation));
}

static Expr degree_in_unknown(void *state, Expr expr, Node node) {
    (void)expr;
    const Problem *problem = ((const Lowering *)state)->problem;
    if (node.leaf.symbol == problem->unknown)
        return DEGREE_AFFINE;
    return problem_is_law(problem, node.leaf.symbol) ? DEGREE_NONLINEAR : DEGREE_CONSTANT;
}

static Expr without_unknown(void *state, Expr expr, Node node) {
    const Lowering *at = state;
    return node.leaf.symbol == at->problem->unknown ? expr_constant(at->to, 0) : expr;
}

/* A leaf's derivative by the unknown at the lowering's site. A law on a face takes the mean of two nodes. */
static Expr leaf_by_unknown(void *state, Expr expr, Node node) {
    (void)expr;
    const Lowering *at = state;
    Tap tap = tap_of(node.leaf);
    double share = 1;
    for (int a = 0; a < MAX_AXES; a++)
        share *= tap.half[a] == at->half[a] ? 1 : 0.5 * (square(tap.half[a] - at->half[a]) == 1);
    if (!problem_is_law(at->problem, tap.symbol))
        return expr_constant(at->to, tap.symbol == at->problem->unknown ? share : 0);
    tap.jet = jet_raise(tap.jet, at->problem->symbols[tap.symbol].arity - 1);
    return expr_scale(at->to, share, expr_of_tap(at->to, tap));
}

/* Returns whether the residual is linear in the unknown. */
static bool derive_outputs(Lowering at, Expr residual, Region *region, Expr outputs[OUTPUT_COUNT]) {
    const bool linear = expr_degree(at.to, residual, (Rule){degree_in_unknown, &at}) != DEGREE_NONLINEAR;
    region->outputs = 1U << OUTPUT_RESIDUAL | (unsigned)linear << OUTPUT_RESIDUAL_AT_ZERO |
                      (unsigned)(linear && region->fixed) << OUTPUT_LEVEL;
    for (int n = 0; n < NEIGHBOURS; n++) {
        for (int a = 0; a < MAX_AXES; a++)
            at.half[a] = 2 * neighbour_step(n, a);
        outputs[n] = expr_derive(at.to, residual, (Rule){leaf_by_unknown, &at});
        region->outputs |= (unsigned)!expr_equals(at.to, outputs[n], 0) << n;
    }
    const Expr at_zero = linear ? expr_rewrite(at.to, residual, at.to, (Rule){without_unknown, &at}) : residual;
    outputs[OUTPUT_RESIDUAL] = residual;
    outputs[OUTPUT_RESIDUAL_AT_ZERO] = at_zero;
    outputs[OUTPUT_LEVEL] = expr_divide(at.to, expr_scale(at.to, -1, at_zero), outputs[CENTRE]);
    return linear;
}

static void add_leaves(const Graph *graph, Walk walk, Expr *leaves, int *count) {
    for (int i = 0; i < walk.count; i++) {
        bool wanted = graph_node(graph, walk.nodes[i]).op == OP_LEAF;
        for (int l = 0; l < *count && wanted; l++)
            wanted = leaves[l] != walk.nodes[i];
        if (wanted)
            leaves[(*count)++] = walk.nodes[i];
    }
}

static void compile(Arena *arena, Arena *scratch, Graph *graph, const Expr outputs[OUTPUT_COUNT], Region *region) {
    const Walk walk = graph_walk(scratch, graph, outputs, OUTPUT_COUNT, false);
    Expr *leaves = NEW(scratch, Expr, walk.count), *partials = NEW(scratch, Expr, walk.count);
    add_leaves(graph, graph_walk(scratch, graph, &outputs[OUTPUT_RESIDUAL], 1, false), leaves, &region->tap_count);
    region->residual_taps = region->tap_count;
    add_leaves(graph, walk, leaves, &region->tap_count);
    region->taps = NEW(arena, Tap, region->tap_count);
    for (int t = 0; t < region->tap_count; t++)
        region->taps[t] = tap_of(graph_node(graph, leaves[t]).leaf);
    expr_gradient(graph, outputs[OUTPUT_RESIDUAL], leaves, region->residual_taps, partials);
    region->forward = program_create(arena, graph, leaves, region->tap_count, outputs, OUTPUT_COUNT);
    region->gradient = program_create(arena, graph, leaves, region->residual_taps, partials, region->residual_taps);
}

static void add_region(Arena *arena, Scheme *scheme, const int end[MAX_AXES]) {
    Arena *scratch = arena_create();
    Lowering at = {.scheme = scheme, .problem = scheme->form.problem, .to = graph_create(scratch, NULL, 0)};
    memcpy(at.end, end, sizeof at.end);
    Region *region = &scheme->regions[scheme->region_count++];
    for (int a = 0; a < MAX_AXES && scheme->mesh.nodes[a] > 1; a++) {
        const int last = scheme->mesh.nodes[a] - 1;
        region->first[a] = end[a] ? last * (end[a] > 0) : 1;
        region->last[a] = end[a] ? region->first[a] : last - 1;
    }
    const Expr condition = value_condition(&at);
    region->fixed = condition != NO_EXPR;
    Expr outputs[OUTPUT_COUNT];
    scheme->linear &= derive_outputs(at, region->fixed ? lower(at, condition) : lower_equation(at), region, outputs);
    compile(arena, scratch, at.to, outputs, region);
    arena_destroy(scratch);
}

Status scheme_create(Arena *arena, const Problem *problem, const System *system, const Mesh *mesh, Scheme **scheme,
                     Error *error) {
    for (int a = 0; a < mesh->domain.dimension; a++)
        if (mesh->nodes[a] < MIN_NODES)
            return BAD_INPUT(error, "'mesh' needs at least %d nodes on each axis", MIN_NODES);
    *scheme = NEW(arena, Scheme, 1);
    **scheme = (Scheme){.mesh = *mesh, .linear = true};
    TRY(form_of(problem, system, &(*scheme)->form, error));
    for (int n = 0; n < NEIGHBOURS; n++)
        if (mesh->domain.dimension > 1 || neighbour_step(n, 1) == 0)
            add_region(arena, *scheme, (const int[]){neighbour_step(n, 0), neighbour_step(n, 1)});
    return STATUS_OK;
}
