#include "stats/panel.h"

enum { WHOLE_DOMAIN = -1 };

static Panel panel_create(Arena *arena, const Problem *problem, int symbol, int side, int nodes) {
    const Symbol *entry = &problem->symbols[symbol];
    Panel panel = {.symbol = symbol, .name = entry->name, .count = 1};
    Domain part = problem->domain;
    int grid[MAX_AXES] = {1, 1};
    for (int a = 0; a < part.dimension && entry->kind != SYMBOL_PARAMETER; a++) {
        if (side != WHOLE_DOMAIN && side / 2 == a) {
            part.low[a] = part.high[a] = side % 2 ? part.high[a] : part.low[a];
            continue;
        }
        const int d = panel.dimension++;
        panel.axes[d] = a;
        panel.nodes[d] = grid[a] = nodes;
        panel.low[d] = part.low[a];
        panel.high[d] = part.high[a];
        panel.count *= nodes;
    }
    panel.joint = entry->kind == SYMBOL_FIELD && side == WHOLE_DOMAIN;
    panel.points = NEW(arena, Point, panel.count);
    panel.fixed = NEW(arena, bool, panel.count);
    for (int i = 0; i < panel.count; i++) {
        panel.points[i] = domain_grid_point(&part, grid, i);
        panel.fixed[i] = symbol == problem->unknown && problem_fixes(problem, panel.points[i]);
    }
    if (side != WHOLE_DOMAIN && problem->sides[symbol] != 1U << side)
        panel.name = arena_format(arena, "%s on %s", entry->name, side_name(side));
    return panel;
}

Panels panels_create(Arena *arena, const Problem *problem, int nodes) {
    Panels panels = {.panel = NEW(arena, Panel, problem->symbol_count * MAX_SIDES)};
    for (int symbol = problem->domain.dimension; symbol < problem->symbol_count; symbol++) {
        if (!problem->sides[symbol] && !problem_is_law(problem, symbol))
            panels.panel[panels.count++] = panel_create(arena, problem, symbol, WHOLE_DOMAIN, nodes);
        for (int side = 0; side < MAX_SIDES; side++)
            if (problem->sides[symbol] >> side & 1)
                panels.panel[panels.count++] = panel_create(arena, problem, symbol, side, nodes);
    }
    return panels;
}
