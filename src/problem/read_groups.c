#include <math.h>
#include <string.h>

#include "io/files.h"
#include "problem/limits.h"
#include "problem/loader.h"

static const unsigned FIELDS = 1U << SYMBOL_FIELD, SENSED = 1U << SYMBOL_FIELD | 1U << SYMBOL_FUNCTION;

static Status read_sensed(const Loader *loader, const Node *node, int *symbol) {
    TRY(read_symbol(loader, node, node->key, SENSED, symbol));
    if (problem_is_law(loader->problem, *symbol))
        return REFUSE(loader, node, "a function of the unknown cannot have sensors");
    return STATUS_OK;
}

static Status read_given(const Loader *loader, const Node *given, System *system) {
    const Problem *problem = loader->problem;
    TRY(expect_kind(loader, given, NODE_MAP, "a mapping such as {f: sin(x)}"));
    FOR_CHILDREN (node, given) {
        int symbol = NO_SYMBOL;
        Expr value = NO_EXPR;
        TRY(read_symbol(loader, node, node->key, FIELDS, &symbol));
        if (symbol == problem->unknown || !system_uses(problem, system, symbol))
            return REFUSE(loader, node, "only an input of the equation or of its conditions can be given");
        TRY(read_expression(loader, node, true, NO_SYMBOL, &value));
        system->equation = expr_substitute(problem->graph, system->equation, symbol, value);
        for (int side = 0; side < MAX_SIDES; side++)
            if (system->boundary[side] != NO_EXPR)
                system->boundary[side] = expr_substitute(problem->graph, system->boundary[side], symbol, value);
    }
    return STATUS_OK;
}

static Status read_independent(const Loader *loader, const Node *list, bool *independent) {
    TRY(expect_kind(loader, list, NODE_LIST, "a list of fields, such as [k, f]"));
    FOR_CHILDREN (item, list) {
        int symbol = NO_SYMBOL;
        TRY(expect_kind(loader, item, NODE_TEXT, "a field's name"));
        TRY(read_symbol(loader, item, item->text, FIELDS, &symbol));
        independent[symbol] = true;
    }
    return STATUS_OK;
}

static Status read_noise(const Loader *loader, const Node *map, double *noise) {
    TRY(expect_kind(loader, map, NODE_MAP, "a mapping such as {u: 0.05}"));
    FOR_CHILDREN (node, map) {
        int symbol = NO_SYMBOL;
        TRY(read_sensed(loader, node, &symbol));
        TRY(read_number(loader, node, &noise[symbol]));
        if (noise[symbol] < 0)
            return REFUSE(loader, node, "a standard deviation cannot be negative");
    }
    return STATUS_OK;
}

static Status read_text(const Loader *loader, const Node *map, const char *key, const char **text) {
    const Node *node = node_find(map, key);
    TRY(expect_kind(loader, node, NODE_TEXT, "a path"));
    *text = node ? node->text : NULL;
    return STATUS_OK;
}

static Status read_path(const Loader *loader, Node *map, const char *key, const char **path) {
    TRY(read_text(loader, map, key, path));
    if (*path) {
        *path = file_resolve(loader->arena, loader->problem->path, *path);
        node_set_text(node_find(map, key), *path);
    }
    return STATUS_OK;
}

static Status read_datasets(const Loader *loader, const Node *map, DataSpec *data) {
    TRY(expect_kind(loader, map, NODE_MAP, "a mapping such as {u: {values: /heads, x: /wells}}"));
    if (map)
        data->datasets = NEW(loader->arena, DatasetNames, loader->problem->symbol_count);
    FOR_CHILDREN (node, map) {
        int symbol = NO_SYMBOL;
        TRY(read_sensed(loader, node, &symbol));
        DatasetNames *names = &data->datasets[symbol];
        TRY(read_section(loader, node, "groups.N.datasets.NAME", names));
        TRY(read_text(loader, node, "values", &names->values));
        TRY(read_text(loader, node, "x", &names->axis[0]));
        TRY(read_text(loader, node, "y", &names->axis[1]));
        if (names->axis[1] && loader->problem->domain.dimension == 1)
            return REFUSE(loader, node_find(node, "y"), "the domain has no y axis");
    }
    return STATUS_OK;
}

static Status refuse_keys(const Loader *loader, const Node *map, const char *const *keys, const char *source) {
    for (; *keys; keys++)
        if (node_find(map, *keys))
            return REFUSE(loader, node_find(map, *keys), "this key does not go with %s; remove one of them", source);
    return STATUS_OK;
}

static Status read_data(const Loader *loader, Node *map, DataSpec *data) {
    TRY(read_path(loader, map, "data", &data->path));
    TRY(read_path(loader, map, "sensors", &data->sensors));
    if (!data->path)
        return STATUS_OK;
    if (data->sensors)
        return refuse_keys(loader, map, (const char *[]){"datasets", "rows", NULL}, "a text table's 'sensors'");
    const char *inside = strstr(data->path, ":/");
    data->inside = inside ? inside + 1 : "/";
    if (inside)
        data->path = arena_format(loader->arena, "%.*s", (int)(inside - data->path), data->path);
    return read_datasets(loader, node_find(map, "datasets"), data);
}

/* `sensors` has room for MAX_SENSORS. */
static Status add_sensor(const Loader *loader, const Node *node, Sensors *sensors, int symbol, Point point) {
    if (sensors->count == MAX_SENSORS)
        return REFUSE(loader, node, "a group may have at most %d sensors", MAX_SENSORS);
    if (problem_place_sensor(loader->problem, symbol, &point, loader->error) != STATUS_OK)
        return REFUSE(loader, node, "%s", loader->error->text);
    sensors->symbol[sensors->count] = symbol;
    sensors->point[sensors->count++] = point;
    return STATUS_OK;
}

static Status read_places(const Loader *loader, const Node *list, int symbol, Sensors *sensors) {
    const int dimension = loader->problem->domain.dimension;
    FOR_CHILDREN (item, list) {
        Node *coordinates[MAX_AXES];
        Point point = {{0}};
        if (dimension > 1)
            TRY(expect_kind(loader, item, NODE_LIST, "a place [x, y] (a grid is written {grid: [nx, ny]})"));
        TRY(read_per_axis(loader, item, coordinates));
        for (int a = 0; a < dimension && a < MAX_AXES; a++)
            TRY(read_number(loader, coordinates[a], &point.x[a]));
        TRY(add_sensor(loader, item, sensors, symbol, point));
    }
    return STATUS_OK;
}

static Status read_grid(const Loader *loader, Node *node, int symbol, Sensors *sensors) {
    const Problem *problem = loader->problem;
    if (node->kind == NODE_MAP && (node->count != 1 || !node_find(node, "grid")))
        return REFUSE(loader, node, "expected a count, {grid: [nx, ny]} or a list of places");
    Node *counts[MAX_AXES];
    int nodes[MAX_AXES] = {1, 1};
    TRY(read_per_axis(loader, node->kind == NODE_MAP ? node->first : node, counts));
    for (int a = 0; a < problem->domain.dimension && a < MAX_AXES; a++)
        TRY(read_count(loader, counts[a], 0, MAX_SENSORS, &nodes[a]));
    if (!problem->sides[symbol] && nodes[0] * nodes[1] > MAX_SENSORS)
        return REFUSE(loader, node, "a group may have at most %d sensors", MAX_SENSORS);
    Point *points = NULL;
    const int count = problem_grid(loader->arena, problem, symbol, nodes, &points);
    for (int i = 0; i < count; i++)
        TRY(add_sensor(loader, node, sensors, symbol, points[i]));
    return STATUS_OK;
}

static Status gather_sensors(const Loader *loader, const Node *map, Sensors *sensors) {
    const Problem *problem = loader->problem;
    TRY(expect_kind(loader, map, NODE_MAP, "a mapping such as {k: 13, u: 2}"));
    int symbol = NO_SYMBOL;
    FOR_CHILDREN (node, map)
        TRY(read_sensed(loader, node, &symbol));
    for (symbol = 0; symbol < problem->symbol_count; symbol++) {
        Node *node = node_find(map, problem->symbols[symbol].name);
        if (node)
            TRY(node->kind == NODE_LIST ? read_places(loader, node, symbol, sensors)
                                        : read_grid(loader, node, symbol, sensors));
    }
    return sensors->count > 0 ? STATUS_OK : REFUSE(loader, map, "a group needs at least one sensor");
}

static Status check_truth(const Loader *loader, const Node *map, const Group *group) {
    const Problem *problem = loader->problem;
    for (int s = problem->domain.dimension; s < problem->symbol_count; s++) {
        const bool needed = system_uses(problem, &group->system, s) || sensors_of(&group->synthetic, s).count > 0;
        if (needed && s != problem->unknown && (!problem->truth || problem->truth[s].value == NO_EXPR))
            return REFUSE(loader, map, "synthetic snapshots need the key truth.%s", problem->symbols[s].name);
    }
    return STATUS_OK;
}

static Status read_synthetic(const Loader *loader, Node *map, int index) {
    Group *group = &loader->problem->groups[index];
    Node *synthetic = node_find(map, "synthetic");
    TRY(refuse_keys(loader, map, (const char *[]){"sensors", "datasets", "rows", "decimal", "fill_value", NULL},
                    "'synthetic'"));
    group->snapshots = 1;
    TRY(read_section(loader, synthetic, "groups.N.synthetic", group));
    Arena *scratch = arena_child(loader->arena);
    Sensors found = {0, NEW(scratch, int, MAX_SENSORS), NEW(scratch, Point, MAX_SENSORS)};
    TRY(gather_sensors(loader, node_find(synthetic, "sensors"), &found));
    group->synthetic = (Sensors){found.count, COPY(loader->arena, int, found.symbol, found.count),
                                 COPY(loader->arena, Point, found.point, found.count)};
    arena_destroy(scratch);
    TRY(check_truth(loader, synthetic, group));
    return problem_check_pairing(loader->problem, index, &group->synthetic, loader->error);
}

static Status read_group(const Loader *loader, Node *map, Group *group) {
    const Problem *problem = loader->problem;
    GroupKeys *keys = NEW(loader->arena, GroupKeys, 1);
    keys->group = (Group){.weight = 1,
                          .critic_width = problem->train.critic_width,
                          .independent = NEW(loader->arena, bool, problem->symbol_count),
                          .sensor_noise = NEW(loader->arena, double, problem->symbol_count),
                          .system = problem->system};
    keys->data.fill_value = NAN;
    TRY(read_section(loader, map, "groups.N", keys));
    *group = keys->group;
    TRY(read_system(loader, map, &group->system));
    TRY(read_given(loader, node_find(map, "given"), &group->system));
    TRY(read_independent(loader, node_find(map, "independent"), group->independent));
    TRY(read_noise(loader, node_find(map, "sensor_noise"), group->sensor_noise));
    if (!node_find(map, "data") == !node_find(map, "synthetic"))
        return REFUSE(loader, map, "a group needs either 'data' or 'synthetic', and not both");
    group->data = node_find(map, "data") ? &keys->data : NULL;
    return read_data(loader, map, &keys->data);
}

static unsigned sides_of(const Problem *problem, int symbol) {
    unsigned sides = 0;
    for (int g = -1; g < problem->group_count; g++) {
        const System *system = g < 0 ? &problem->system : &problem->groups[g].system;
        if (system->equation == NO_EXPR || expr_uses(problem->graph, system->equation, symbol))
            return 0;
        for (int side = 0; side < MAX_SIDES; side++)
            if (system->boundary[side] != NO_EXPR && expr_uses(problem->graph, system->boundary[side], symbol))
                sides |= 1U << side;
    }
    return sides;
}

Status read_groups(const Loader *loader, Node *groups) {
    Problem *problem = loader->problem;
    TRY(expect_kind(loader, groups, NODE_LIST, "a list, such as '- data: sensors.h5'"));
    if (groups->count < 1 || groups->count > MAX_GROUPS)
        return REFUSE(loader, groups, "expected from 1 to %d groups, but found %d", MAX_GROUPS, groups->count);
    problem->groups = NEW(loader->arena, Group, groups->count);
    FOR_CHILDREN (map, groups)
        TRY(read_group(loader, map, &problem->groups[problem->group_count++]));
    /* Synthetic sensors follow a field's sides, which every group's conditions decide. */
    for (int s = 0; s < problem->symbol_count; s++)
        problem->sides[s] = problem->symbols[s].kind == SYMBOL_FIELD ? sides_of(problem, s) : 0;
    int index = 0;
    FOR_CHILDREN (map, groups) {
        if (node_find(map, "synthetic"))
            TRY(read_synthetic(loader, map, index));
        index++;
    }
    return STATUS_OK;
}
