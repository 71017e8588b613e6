#include "model/closure.h"

#include "expr/graph.h"
#include "pde/solver.h"
#include "problem/limits.h"

bool problem_is_solvable(const Problem *problem) {
    Error ignored;
    return problem->unknown != NO_SYMBOL && solver_accepts(problem, &problem->system, &ignored) == STATUS_OK;
}

/* Makes the last symbol the unknown's value on `sides`, and leaves the other `open` sides without a condition. */
static void set_sides(Problem *problem, unsigned open, unsigned sides) {
    Graph *graph = problem->graph;
    const int symbol = problem->symbol_count - 1;
    const Expr value = expr_symbol(graph, symbol);
    const Expr condition = expr_subtract(graph, expr_symbol(graph, problem->unknown), value);
    problem->sides[symbol] = sides;
    for (int side = 0; side < MAX_SIDES; side++)
        if (open >> side & 1) {
            problem->system.boundary[side] = sides >> side & 1 ? condition : NO_EXPR;
            problem->dirichlet[side] = sides >> side & 1 ? value : NO_EXPR;
        }
}

static void widen_tables(Arena *arena, Problem *problem) {
    const int count = problem->symbol_count;
    for (Group *group = problem->groups; group < problem->groups + problem->group_count; group++) {
        group->independent = arena_copy(arena, group->independent, count - 1, count, sizeof(bool));
        group->sensor_noise = arena_copy(arena, group->sensor_noise, count - 1, count, sizeof(double));
        group->system = problem->system;
    }
    if (problem->truth) {
        problem->truth = arena_copy(arena, problem->truth, count - 1, count, sizeof(Truth));
        problem->truth[count - 1].value = NO_EXPR;
    }
}

void problem_close(Arena *arena, Problem *problem) {
    if (problem->train.physics != PHYSICS_INDUCED || problem->train.generator != GENERATOR_SEPARABLE ||
        problem_is_solvable(problem) || problem->symbol_count == MAX_SYMBOLS)
        return;
    unsigned open = 0;
    for (int side = 0; side < 2 * problem->domain.dimension; side++)
        open |= (unsigned)(problem->system.boundary[side] == NO_EXPR) << side;
    Symbol field = problem->symbols[problem->unknown];
    field.positive = false;
    while (problem_symbol(problem, field.name) != NO_SYMBOL)
        field.name = arena_format(arena, "%s_boundary", field.name);
    problem->symbols[problem->symbol_count++] = field;
    graph_declare(problem->graph, problem->symbol_count);

    /* An equation of first order takes a condition on only some of them. */
    for (unsigned sides = open; sides > 0; sides = (sides - 1) & open) {
        set_sides(problem, open, sides);
        if (problem_is_solvable(problem)) {
            widen_tables(arena, problem);
            return;
        }
    }
    set_sides(problem, open, 0);
    graph_declare(problem->graph, --problem->symbol_count);
}
