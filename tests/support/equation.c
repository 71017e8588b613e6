#include "support/equation.h"

#include <stdlib.h>

#include "expr/graph.h"
#include "support/gradient.h"
#include "support/harness.h"

Problem *equation_problem(Equation equation) {
    const char *text = arena_format(arena,
                                    "domain: %s\nfields: {u: {}, k: {}, f: {}, b: {}}\nparameters: {a: 1}\n"
                                    "functions: {d: {of: [x, u]}}\nunknown: u\nequation: %s\nboundary: {%s}\n"
                                    "groups: [{data: unread.h5}]\n",
                                    equation.domain, equation.equation, equation.boundary);
    Problem *problem;
    ASSERT_OK(problem_parse(arena, text, "test.yaml", NULL, 0, &problem, &context->error));
    return problem;
}

Expr equation_parse(const Problem *problem, const char *text) {
    Expr expr;
    ASSERT_OK(expr_parse(problem->graph, text, &expr, &context->error));
    return expr;
}

typedef struct {
    Graph *graph;
    Point point;
} Place;

static Expr coordinate(void *state, Expr expr, Node node) {
    (void)expr;
    const Place *place = state;
    return expr_constant(place->graph, place->point.x[node.leaf.symbol]);
}

double equation_value(const Problem *problem, Expr expr, Point point) {
    Arena *scratch = arena_create();
    Place place = {graph_create(scratch, NULL, 0), point};
    const double value =
        graph_node(place.graph, expr_rewrite(problem->graph, expr, place.graph, (Rule){coordinate, &place})).value;
    arena_destroy(scratch);
    return value;
}

Expr rig_input(const Problem *problem, int symbol) {
    if (problem->symbols[symbol].kind == SYMBOL_PARAMETER)
        return expr_constant(problem->graph, 0.8);
    const char *y = problem->domain.dimension > 1 ? "y" : "0";
    return equation_parse(problem, arena_format(arena, "1.5 + sin(%d + 2 * x + %s) / 2", symbol, y));
}

static Function **create_law(Rig *rig, Precision precision) {
    Function **laws = NEW(arena, Function *, rig->problem->symbol_count);
    const FunctionSpec spec = {2, 4, 1, {0, -1}, {1.5, 3}, true, 1, 1, precision};
    rig->weights = weights_create(arena);
    laws[problem_symbol(rig->problem, "d")] = function_create(arena, rig->weights, &spec, (Stream){0});
    perturb_weights(rig->weights, 0.2);
    return laws;
}

Rig rig_create(Problem *problem, int nodes, int samples, Precision precision) {
    const int counts[MAX_AXES] = {abs(nodes), (abs(nodes) - 1) * (nodes > 0 ? 3 : 5) / 4 + 1};
    Rig rig = {.problem = problem, .mesh = mesh_of(&problem->domain, counts), .samples = samples};
    ASSERT_OK(solver_create(arena, problem, &problem->system, &rig.mesh, create_law(&rig, precision), samples,
                            &rig.solver, &context->error));
    rig.input_count = solver_inputs(rig.solver, &rig.places);
    rig.inputs = NEW(arena, double *, rig.input_count);
    for (int i = 0; i < rig.input_count; i++) {
        const Expr expr = rig_input(problem, rig.places[i].symbol);
        rig.inputs[i] = NEW(arena, double, (size_t)rig.places[i].count *samples);
        for (int p = 0; p < rig.places[i].count; p++) {
            const double value = equation_value(problem, expr, rig.places[i].points[p]);
            for (int s = 0; s < samples; s++)
                rig.inputs[i][p * samples + s] = value * (1 + s / 10.0);
        }
    }
    rig.u = NEW(arena, double, (size_t)rig.mesh.count *samples);
    rig.failed = NEW(arena, bool, samples);
    return rig;
}

int rig_solve(Rig *rig) {
    return solver_solve(rig->solver, rig->samples, (const double *const *)rig->inputs, rig->u, rig->failed,
                        &context->error);
}
