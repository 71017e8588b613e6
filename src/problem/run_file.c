/* From a run file to a problem, and back. */
#include <math.h>
#include <string.h>

#include "io/files.h"
#include "problem/limits.h"
#include "problem/loader.h"

static Status read_domain(const Loader *loader, Node *map) {
    static const char *const names[MAX_AXES] = {"x", "y"};
    Problem *problem = loader->problem;
    Domain *domain = &problem->domain;
    TRY(read_section(loader, map, "domain", domain));
    for (int a = 0; a < MAX_AXES && node_find(map, names[a]); a++) {
        const Node *ends = node_find(map, names[a]);
        if (ends->kind != NODE_LIST || ends->count != 2)
            return REFUSE(loader, ends, "expected two numbers with decimal points, as in [0, 2.5]");
        TRY(read_number(loader, ends->first, &domain->low[a]));
        TRY(read_number(loader, ends->last, &domain->high[a]));
        if (domain->low[a] >= domain->high[a] || !isfinite(domain->high[a] - domain->low[a]))
            return REFUSE(loader, ends, "the first end must be below the second, by a finite length");
        problem->symbols[problem->symbol_count++] = (Symbol){.name = names[a], .kind = SYMBOL_AXIS, .start = NAN};
        domain->dimension++;
    }
    return STATUS_OK;
}

static Status check_name(const Loader *loader, const Node *node) {
    if (problem_check_name(loader->problem, node->key, loader->error) != STATUS_OK)
        return REFUSE(loader, node, "%s", loader->error->text);
    if (loader->problem->symbol_count == MAX_SYMBOLS)
        return REFUSE(loader, node, "there may be at most %d axes, fields, parameters and functions", MAX_SYMBOLS);
    return STATUS_OK;
}

static Status read_field(const Loader *loader, Node *node, Symbol *symbol) {
    if (node->overridden && node->kind == NODE_EMPTY && node->text)
        return REFUSE(loader, node, "there is no such field to remove; to add it, give it the value {}");
    for (; symbol->arity < loader->problem->domain.dimension; symbol->arity++)
        symbol->arguments[symbol->arity] = symbol->arity;
    return read_section(loader, node, "fields.NAME", symbol);
}

static Status read_function(const Loader *loader, Node *node, Symbol *symbol) {
    const Problem *problem = loader->problem;
    TRY(read_section(loader, node, "functions.NAME", symbol));
    if (symbol->positive && symbol->start <= 0)
        return REFUSE(loader, node_find(node, "start"), "a positive function must start above 0");
    const Node *list = node_find(node, "of");
    TRY(expect_kind(loader, list, NODE_LIST, "a list such as [x, y] or [u]"));
    for (int s = 0; s < problem->symbol_count; s++) {
        bool listed = false;
        FOR_CHILDREN (item, list)
            listed |= item->kind == NODE_TEXT && strcmp(item->text, problem->symbols[s].name) == 0;
        if (listed && (s < problem->domain.dimension || s == problem->unknown))
            symbol->arguments[symbol->arity++] = s;
    }
    if (symbol->arity == 0 || symbol->arity != list->count)
        return REFUSE(loader, list, "list one or more of the coordinates and the unknown, each once");
    return STATUS_OK;
}

static Status read_symbols(const Loader *loader, const Node *map, SymbolKind kind, const char *example) {
    Problem *problem = loader->problem;
    TRY(expect_kind(loader, map, NODE_MAP, example));
    FOR_CHILDREN (node, map) {
        TRY(check_name(loader, node));
        Symbol *symbol = &problem->symbols[problem->symbol_count++];
        *symbol = (Symbol){.name = node->key, .kind = kind, .start = NAN};
        TRY(kind == SYMBOL_FIELD       ? read_field(loader, node, symbol)
            : kind == SYMBOL_PARAMETER ? read_number(loader, node, &symbol->start)
                                       : read_function(loader, node, symbol));
    }
    return STATUS_OK;
}

static Status read_unknown(const Loader *loader, const Node *root) {
    const Node *unknown = node_find(root, "unknown"), *equation = node_find(root, "equation");
    if (!unknown && equation)
        return REFUSE(loader, equation, "add the key 'unknown', which names the field that this determines");
    if (!unknown)
        return STATUS_OK;
    if (!equation)
        return REFUSE(loader, unknown, "there is no 'equation' to determine it; add one, or remove this key");
    TRY(expect_kind(loader, unknown, NODE_TEXT, "one field's name"));
    return read_symbol(loader, unknown, unknown->text, 1U << SYMBOL_FIELD, &loader->problem->unknown);
}

static Status read_physics(const Loader *loader, const Node *root) {
    Problem *problem = loader->problem;
    problem->graph = graph_create(loader->arena, problem->symbols, problem->symbol_count);
    problem->system = (System){NO_EXPR, {NO_EXPR, NO_EXPR, NO_EXPR, NO_EXPR}};
    TRY(read_system(loader, root, &problem->system));
    for (int side = 0; side < MAX_SIDES; side++) {
        const Expr condition = problem->system.boundary[side];
        problem->dirichlet[side] =
            condition == NO_EXPR ? NO_EXPR : expr_isolate(problem->graph, condition, problem->unknown);
    }
    return STATUS_OK;
}

Status read_mesh(const Loader *loader, Node *node, int mesh[MAX_AXES]) {
    const Problem *problem = loader->problem;
    if (!node || (node->kind == NODE_TEXT && strcasecmp(node->text, "auto") == 0))
        return STATUS_OK;
    Node *counts[MAX_AXES];
    TRY(read_per_axis(loader, node, counts));
    for (int a = 0; a < MAX_AXES; a++) {
        mesh[a] = 1;
        if (a < problem->domain.dimension)
            TRY(read_count(loader, counts[a], 3, MAX_MESH_NODES, &mesh[a]));
    }
    if ((double)mesh[0] * mesh[1] > MAX_MESH_NODES)
        return REFUSE(loader, node, "a mesh may have at most %d nodes in all", MAX_MESH_NODES);
    return STATUS_OK;
}

void store_mesh(Arena *arena, Node *node, int dimension, const int mesh[MAX_AXES]) {
    node_set_text(node, mesh[0] ? decimal_text(arena, mesh[0]) : "auto");
    if (dimension > 1 && mesh[0] != mesh[1]) {
        node->kind = NODE_LIST;
        for (int a = 0; a < MAX_AXES; a++)
            node_set_text(node_append(arena, node, NULL), decimal_text(arena, mesh[a]));
    }
}

static Status read_settings(const Loader *loader, Node *root) {
    Problem *problem = loader->problem;
    Node *train = node_ensure(loader->arena, root, "train");
    const Node *recipe = node_find(train, "recipe");
    const bool paper = recipe && recipe->kind == NODE_TEXT && strcasecmp(recipe->text, "paper") == 0;
    problem->train = train_defaults(paper ? RECIPE_PAPER : RECIPE_FAST);
    TRY(read_section(loader, train, "train", &problem->train));
    problem->fit = fit_defaults();
    TRY(read_section(loader, node_ensure(loader->arena, root, "fit"), "fit", &problem->fit));
    return read_mesh(loader, node_find(root, "mesh"), problem->mesh);
}

static Status read_format(const Loader *loader, Node *node) {
    double format = 0;
    if (node && (read_number(loader, node, &format) != STATUS_OK || format != RUN_FILE_FORMAT))
        return REFUSE(loader, node, "this pigan reads format %d only; use a newer one", RUN_FILE_FORMAT);
    return STATUS_OK;
}

static Status read_problem(const Loader *loader, Node *root) {
    TRY(read_format(loader, node_find(root, "format")));
    TRY(read_section(loader, root, "", loader->problem));
    TRY(read_domain(loader, node_find(root, "domain")));
    const Node *fields = node_find(root, "fields");
    TRY(read_symbols(loader, fields, SYMBOL_FIELD, "a mapping such as {k: {positive: true}, u: {}}"));
    if (fields->count == 0)
        return REFUSE(loader, fields, "name at least one field");
    TRY(read_unknown(loader, root));
    TRY(read_symbols(loader, node_find(root, "parameters"), SYMBOL_PARAMETER, "a mapping such as {a: 0, b: 1}"));
    TRY(read_symbols(loader, node_find(root, "functions"), SYMBOL_FUNCTION, "a mapping such as {d: {of: [u]}}"));
    TRY(read_physics(loader, root));
    TRY(read_settings(loader, root));
    TRY(read_truth(loader, node_find(root, "truth")));
    return read_groups(loader, node_find(root, "groups"));
}

static Status parse(Arena *arena, const char *bytes, size_t size, const char *path, const char *const *overrides,
                    int override_count, Problem **problem, Error *error) {
    Node *root = NULL;
    TRY(document_parse(arena, bytes, size, path, &root, error));
    if (root->kind != NODE_MAP)
        return BAD_INPUT(error, "%s: this is not a run file, which is YAML with the keys domain, fields and groups",
                         path);
    for (int i = 0; i < override_count; i++)
        TRY(document_override(arena, root, overrides[i], error));
    *problem = NEW(arena, Problem, 1);
    **problem = (Problem){.path = arena_format(arena, "%s", path),
                          .symbols = NEW(arena, Symbol, MAX_SYMBOLS),
                          .sides = NEW(arena, unsigned, MAX_SYMBOLS),
                          .unknown = NO_SYMBOL,
                          .document = root};
    return read_problem(&(Loader){arena, *problem, error}, root);
}

Status problem_parse(Arena *arena, const char *text, const char *path, const char *const *overrides, int override_count,
                     Problem **problem, Error *error) {
    return parse(arena, text, strlen(text), path, overrides, override_count, problem, error);
}

Status problem_load(Arena *arena, Context *context, const char *path, const char *const *overrides, int override_count,
                    Problem **problem) {
    char *bytes = NULL;
    size_t size = 0;
    Error *error = &context->error;
    TRY(context_agree(context, context->rank == 0 ? file_read(arena, path, MAX_RUN_FILE_BYTES, &bytes, &size, error)
                                                  : STATUS_OK));
    context_broadcast(context, &size, sizeof size);
    if (context->rank != 0)
        bytes = NEW(arena, char, size + 1);
    context_broadcast(context, bytes, size);
    return context_agree(context, parse(arena, bytes, size, path, overrides, override_count, problem, error));
}

/* A copy of the document, in the table's order and with the settings as they are now. */
static Node *resolve(Arena *arena, const Problem *problem) {
    Node *root = NEW(arena, Node, 1);
    for (const Key *key = KEYS; !*key->section; key++) {
        Node *node = node_ensure(arena, root, key->name);
        const Node *given = node_find(problem->document, key->name);
        if (given)
            node_assign(arena, node, given);
    }
    node_set_text(node_ensure(arena, root, "format"), decimal_text(arena, RUN_FILE_FORMAT));
    store_section(arena, node_ensure(arena, root, "train"), "train", &problem->train);
    store_section(arena, node_ensure(arena, root, "fit"), "fit", &problem->fit);
    store_mesh(arena, node_ensure(arena, root, "mesh"), problem->domain.dimension, problem->mesh);
    return root;
}

const char *problem_to_yaml(Arena *arena, const Problem *problem) {
    return document_to_yaml(arena, resolve(arena, problem));
}

const char *problem_difference(Arena *arena, const Problem *before, const Problem *now) {
    const char *found = document_difference(arena, resolve(arena, before), resolve(arena, now));
    const char *old_names = problem_names(arena, before, ~0U), *names = problem_names(arena, now, ~0U);
    if (!found && strcmp(old_names, names) != 0)
        return arena_format(arena, "the order of the names was %s and is now %s", old_names, names);
    return found;
}

void problem_adopt_resolved(Arena *arena, const Problem *resolved, Problem *problem) {
    for (const Key *key = KEYS; key->section; key++)
        if (strcmp(key->section, "train") == 0 && strcmp(key_text(arena, key, &problem->train), "auto") == 0)
            memcpy((char *)&problem->train + key->offset, (const char *)&resolved->train + key->offset,
                   key->kind == KEY_NUMBER ? sizeof(double) : sizeof(int));
    if (problem->mesh[0] == 0)
        memcpy(problem->mesh, resolved->mesh, sizeof problem->mesh);
}
