/* Questions about a problem that has been read. */
#include "problem/problem.h"

#include <ctype.h>
#include <string.h>

#include "problem/limits.h"

int problem_symbol(const Problem *problem, const char *name) {
    for (int s = 0; s < problem->symbol_count; s++)
        if (strcmp(problem->symbols[s].name, name) == 0)
            return s;
    return NO_SYMBOL;
}

Status problem_check_name(const Problem *problem, const char *name, Error *error) {
    if (isdigit((unsigned char)*name))
        return BAD_INPUT(error, "a name cannot start with a digit; is there a decimal comma before it?");
    /* A slash would split an HDF5 path, and a spreadsheet takes some first characters for a formula. */
    bool usable = *name && !strchr(" .=+-@#", *name) && strlen(name) <= MAX_NAME_BYTES;
    for (const char *c = name; *c; c++)
        usable &= *c != '/' && *c != ':' && !iscntrl((unsigned char)*c);
    if (!usable)
        return BAD_INPUT(error, "a name has 1 to %d bytes, has no '/' or ':', and starts with none of . = + - @ #",
                         MAX_NAME_BYTES);
    if (expr_is_reserved(name) || problem_symbol(problem, name) != NO_SYMBOL)
        return BAD_INPUT(error, "the name '%s' already has a meaning; choose another", name);
    return STATUS_OK;
}

const char *problem_names(Arena *arena, const Problem *problem, unsigned kinds) {
    const char *names = "";
    for (int s = 0; s < problem->symbol_count; s++)
        if (kinds >> problem->symbols[s].kind & 1)
            names = arena_format(arena, "%s%s%s", names, *names ? ", " : "", problem->symbols[s].name);
    return names;
}

bool problem_is_law(const Problem *problem, int symbol) {
    const Symbol *own = &problem->symbols[symbol];
    return own->kind == SYMBOL_FUNCTION && own->arguments[own->arity - 1] == problem->unknown;
}

bool problem_is_spatial(const Problem *problem, int symbol) {
    const SymbolKind kind = problem->symbols[symbol].kind;
    return kind == SYMBOL_FIELD || (kind == SYMBOL_FUNCTION && !problem_is_law(problem, symbol));
}

bool system_uses(const Problem *problem, const System *system, int symbol) {
    for (int side = 0; side < MAX_SIDES; side++)
        if (system->boundary[side] != NO_EXPR && expr_uses(problem->graph, system->boundary[side], symbol))
            return true;
    return system->equation != NO_EXPR && expr_uses(problem->graph, system->equation, symbol);
}

const char *side_name(int side) {
    static const char *const names[MAX_SIDES] = {"xmin", "xmax", "ymin", "ymax"};
    return names[side];
}

/* The sides through `point` whose conditions give the unknown's value outright. */
static unsigned dirichlet_sides(const Problem *problem, Point point) {
    unsigned sides = domain_sides_at(&problem->domain, point);
    for (int side = 0; side < MAX_SIDES; side++)
        if (problem->dirichlet[side] == NO_EXPR)
            sides &= ~(1U << side);
    return sides;
}

/* Whether the unknown's value at `point` depends on the field `symbol`. */
static bool depends_at(const Problem *problem, Point point, int symbol) {
    if (problem->symbols[symbol].kind != SYMBOL_FIELD || symbol == problem->unknown)
        return false;
    const unsigned sides = dirichlet_sides(problem, point);
    for (int side = 0; side < MAX_SIDES; side++)
        if (sides >> side & 1 && expr_uses(problem->graph, problem->dirichlet[side], symbol))
            return true;
    return !sides && system_uses(problem, &problem->system, symbol);
}

bool problem_fixes(const Problem *problem, Point point) {
    bool fixed = dirichlet_sides(problem, point) != 0;
    for (int s = 0; fixed && s < problem->symbol_count; s++)
        fixed = !depends_at(problem, point, s);
    return fixed;
}

bool problem_lives_at(const Problem *problem, int symbol, Point point) {
    return !problem->sides[symbol] || problem->sides[symbol] & domain_sides_at(&problem->domain, point);
}

int problem_grid(Arena *arena, const Problem *problem, int symbol, const int nodes[MAX_AXES], Point **points) {
    const Domain *domain = &problem->domain;
    const int shape[MAX_AXES] = {nodes[0], domain->dimension > 1 ? nodes[1] : 1};
    const unsigned sides = problem->sides[symbol];
    *points = NEW(arena, Point, sides ? 2 * (shape[0] + shape[1]) : shape[0] * shape[1]);
    int count = 0;
    if (shape[0] == 0 || shape[1] == 0)
        return 0;
    for (; !sides && count < shape[0] * shape[1]; count++)
        (*points)[count] = domain_grid_point(domain, shape, count);
    for (int side = 0; side < MAX_SIDES; side++) {
        const int axis = side / 2, along[MAX_AXES] = {axis == 0 ? 1 : shape[0], axis == 1 ? 1 : shape[1]};
        for (int i = 0; sides >> side & 1 && i < along[0] * along[1]; i++) {
            Point point = domain_grid_point(domain, along, i);
            point.x[axis] = side % 2 ? domain->high[axis] : domain->low[axis];
            const bool on_earlier_side = domain_sides_at(domain, point) & sides & ((1U << side) - 1);
            if (!on_earlier_side || shape[1] == 1)
                (*points)[count++] = point;
        }
    }
    return count;
}

Status problem_place_sensor(const Problem *problem, int symbol, Point *point, Error *error) {
    const Domain *domain = &problem->domain;
    for (int a = 0; a < domain->dimension; a++) {
        if (domain_on_side(domain, *point, 2 * a))
            point->x[a] = domain->low[a];
        if (domain_on_side(domain, *point, 2 * a + 1))
            point->x[a] = domain->high[a];
        if (!(point->x[a] >= domain->low[a] && point->x[a] <= domain->high[a]))
            return BAD_INPUT(error, "%s = %.10g is outside the domain [%.10g, %.10g]; correct the place or the domain",
                             problem->symbols[a].name, point->x[a], domain->low[a], domain->high[a]);
    }
    if (symbol != NO_SYMBOL && !problem_lives_at(problem, symbol, *point))
        return BAD_INPUT(error, "%s appears only in boundary conditions, so its sensors must lie on those sides (%s)",
                         problem->symbols[symbol].name, side_name(__builtin_ctz(problem->sides[symbol])));
    return STATUS_OK;
}

Range sensors_of(const Sensors *sensors, int symbol) {
    Range columns = {0};
    for (int i = 0; i < sensors->count; i++) {
        columns.first += sensors->symbol[i] < symbol;
        columns.count += sensors->symbol[i] == symbol;
    }
    return columns;
}

Status problem_check_pairing(const Problem *problem, int group, const Sensors *sensors, Error *error) {
    const bool *independent = problem->groups[group].independent;
    if (problem->unknown == NO_SYMBOL)
        return STATUS_OK;
    const Range columns = sensors_of(sensors, problem->unknown);
    for (int s = 0; s < problem->symbol_count; s++) {
        if (!(independent[s] || independent[problem->unknown]) || sensors_of(sensors, s).count == 0)
            continue;
        for (int64_t i = columns.first; i < columns.first + columns.count; i++)
            if (depends_at(problem, sensors->point[i], s))
                return BAD_INPUT(error,
                                 "%s: groups.%d.independent: the group also senses %s (at x = %g), which depends on "
                                 "%s, so re-pairing would falsify its snapshots; remove 'independent'",
                                 problem->path, group, problem->symbols[problem->unknown].name, sensors->point[i].x[0],
                                 problem->symbols[s].name);
    }
    return STATUS_OK;
}

Status problem_require_one_system(const Problem *problem, Error *error) {
    for (int g = 0; g < problem->group_count; g++)
        if (memcmp(&problem->groups[g].system, &problem->system, sizeof(System)) != 0)
            return BAD_INPUT(error,
                             "%s: groups.%d: a group's own 'equation', 'boundary' and 'given' are for `pigan fit`; "
                             "to train, state one problem for all groups",
                             problem->path, g);
    return STATUS_OK;
}
