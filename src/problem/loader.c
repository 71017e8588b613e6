#include "problem/loader.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/nearest.h"
#include "expr/formula.h"

void loader_locate(const Loader *loader, const Node *node) {
    int line = 0;
    bool overridden = false;
    for (const Node *outer = node; outer->parent; outer = outer->parent) {
        line = line ? line : outer->line;
        overridden |= outer->overridden;
    }
    const char *place = overridden ? ": --set" : line ? arena_format(loader->arena, ":%d:", line) : ":";
    error_set(loader->error, "%s%s %.200s%s%s", loader->problem->path, place, node_path(loader->arena, node),
              node->parent ? ": " : "", loader->error->text);
}

static const char *describe(Arena *arena, const Node *node) {
    static const char *const kinds[] = {[NODE_EMPTY] = "nothing", [NODE_LIST] = "a list", [NODE_MAP] = "a mapping"};
    return node->kind == NODE_TEXT ? arena_format(arena, "'%.80s'", node->text) : kinds[node->kind];
}

static Status expected(const Loader *loader, const Node *node, const char *wanted) {
    return REFUSE(loader, node, "expected %s, but found %s", wanted, describe(loader->arena, node));
}

Status expect_kind(const Loader *loader, const Node *node, NodeKind kind, const char *example) {
    return !node || node->kind == kind ? STATUS_OK : expected(loader, node, example);
}

/* NaN unless `node` is a number or a constant expression. */
static double evaluate(const Node *node) {
    if (node->kind != NODE_TEXT)
        return NAN;
    char *end = NULL;
    double value = strtod(node->text, &end);
    if (end > node->text && !*end)
        return value;
    Arena *arena = arena_create();
    const Symbol none = {0};
    Graph *graph = graph_create(arena, &none, 0);
    Expr expr = NO_EXPR;
    Formula *formula = NULL;
    Error ignored;
    value = NAN;
    if (expr_parse(graph, node->text, &expr, &ignored) == STATUS_OK &&
        formula_create(arena, graph, expr, &formula, &ignored) == STATUS_OK)
        formula_forward(formula, 1, NULL, &value);
    arena_destroy(arena);
    return value;
}

const char *key_values(Arena *arena, const Key *key) {
    const char *or_auto = key->flags & KEY_AUTO ? ", or auto" : "";
    if (key->kind == KEY_FLAG)
        return "true or false";
    if (key->kind == KEY_COUNT)
        return arena_format(arena, "a whole number from %.0f to %.0f%s", key->low, key->high, or_auto);
    if (key->kind == KEY_NUMBER) {
        const char *text = "a number";
        if (isfinite(key->low))
            text = arena_format(arena, "%s %s %g", text, key->flags & KEY_ABOVE ? "above" : "of at least", key->low);
        if (isfinite(key->high))
            text = arena_format(arena, "%s and %s %g", text, key->flags & KEY_BELOW ? "below" : "at most", key->high);
        return arena_format(arena, "%s%s", text, or_auto);
    }
    char *rest = arena_format(arena, "%s", key->words);
    const char *text = strsep(&rest, "|");
    while (rest) {
        const char *word = strsep(&rest, "|");
        text = arena_format(arena, "%s%s%s", text, rest ? ", " : " or ", word);
    }
    return text;
}

/* Word `index` of "a|b|c", or NULL. */
static const char *word_at(Arena *arena, const char *words, int index) {
    char *rest = arena_format(arena, "%s", words);
    while (index-- > 0)
        strsep(&rest, "|");
    return strsep(&rest, "|");
}

const char *key_text(Arena *arena, const Key *key, const void *structure) {
    const void *member = (const char *)structure + key->offset;
    if (key->kind == KEY_FLAG)
        return *(const bool *)member ? "true" : "false";
    if (key->kind == KEY_WORD)
        return word_at(arena, key->words, *(const int *)member);
    const double value = key->kind == KEY_COUNT ? *(const int *)member : *(const double *)member;
    return key->flags & KEY_AUTO && value == 0 ? "auto" : decimal_text(arena, value);
}

static bool parse_word(Arena *arena, const Key *key, const char *text, void *member) {
    const char *words = key->kind == KEY_FLAG ? "false|true|no|yes|off|on" : key->words, *word = NULL;
    int index = 0;
    while ((word = word_at(arena, words, index)) && strcasecmp(word, text) != 0)
        index++;
    if (word && key->kind == KEY_FLAG)
        *(bool *)member = index % 2;
    else if (word)
        *(int *)member = index;
    return word != NULL;
}

static bool parse_number(const Key *key, const Node *node, void *member) {
    const bool automatic = key->flags & KEY_AUTO && strcasecmp(node->text, "auto") == 0;
    const double value = automatic ? 0 : evaluate(node);
    const bool within = isfinite(value) && (key->flags & KEY_ABOVE ? value > key->low : value >= key->low) &&
                        (key->flags & KEY_BELOW ? value < key->high : value <= key->high);
    if (!automatic && (!within || (key->kind == KEY_COUNT && value != floor(value))))
        return false;
    if (key->kind == KEY_COUNT)
        *(int *)member = (int)value;
    else
        *(double *)member = value;
    return true;
}

static Status read_key(const Loader *loader, Node *node, const Key *key, void *structure) {
    void *member = (char *)structure + key->offset;
    const bool worded = key->kind == KEY_WORD || key->kind == KEY_FLAG;
    if (node->kind != NODE_TEXT ||
        !(worded ? parse_word(loader->arena, key, node->text, member) : parse_number(key, node, member)))
        return expected(loader, node, key_values(loader->arena, key));
    node_set_text(node, key_text(loader->arena, key, structure));
    return STATUS_OK;
}

Status read_number(const Loader *loader, Node *node, double *value) {
    return read_key(loader, node, &(Key){.kind = KEY_NUMBER, .low = -INFINITY, .high = INFINITY}, value);
}

Status read_count(const Loader *loader, Node *node, int low, int high, int *value) {
    return read_key(loader, node, &(Key){.kind = KEY_COUNT, .low = low, .high = high}, value);
}

static Status check_known(const Loader *loader, Node *child, const char *section) {
    const Key *elsewhere = NULL;
    Nearest nearest = {.wanted = child->key};
    for (const Key *key = KEYS; key->section; key++) {
        const bool here = strcmp(key->section, section) == 0, same = strcmp(key->name, child->key) == 0;
        if (here && same) {
            child->may_change = key->flags & KEY_MAY_CHANGE;
            return STATUS_OK;
        }
        if (same && !elsewhere)
            elsewhere = key;
        if (here)
            nearest_offer(&nearest, key->name);
    }
    const char *hint = "";
    if (strchr(child->key, ':'))
        hint = "; put a space after the colon";
    else if (isdigit((unsigned char)child->key[0]))
        hint = "; write numbers with a decimal point and no commas";
    else if (elsewhere)
        hint = arena_format(loader->arena, ", and '%s' belongs %s%s", child->key,
                            *elsewhere->section ? "under " : "at the top level", elsewhere->section);
    return REFUSE(loader, child, "unknown key; the nearest known one is '%s'%s", nearest.best, hint);
}

Status read_section(const Loader *loader, Node *map, const char *section, void *structure) {
    if (map->kind == NODE_EMPTY)
        map->kind = NODE_MAP;
    TRY(expect_kind(loader, map, NODE_MAP, "a mapping of the form 'key: value'"));
    FOR_CHILDREN (child, map)
        TRY(check_known(loader, child, section));
    for (const Key *key = KEYS; key->section; key++) {
        if (strcmp(key->section, section) != 0)
            continue;
        Node *node = node_find(map, key->name);
        if (!node && key->flags & KEY_REQUIRED)
            return REFUSE(loader, map, "the key '%s' is missing (%s). %s", key->name, key->words, key->help);
        if (node && key->kind != KEY_OTHER)
            TRY(read_key(loader, node, key, structure));
    }
    store_section(loader->arena, map, section, structure);
    return STATUS_OK;
}

void store_section(Arena *arena, Node *map, const char *section, const void *structure) {
    for (const Key *key = KEYS; key->section; key++) {
        if (strcmp(key->section, section) != 0 || key->kind == KEY_OTHER || key->flags & KEY_OPTIONAL)
            continue;
        Node *node = node_ensure(arena, map, key->name);
        node_set_text(node, key_text(arena, key, structure));
        node->may_change = key->flags & KEY_MAY_CHANGE;
    }
}

Status read_per_axis(const Loader *loader, Node *node, Node *items[MAX_AXES]) {
    const int dimension = loader->problem->domain.dimension;
    const bool list = node->kind == NODE_LIST;
    if (list && node->count != dimension)
        return REFUSE(loader, node, "expected one value for each axis (%d), but found %d", dimension, node->count);
    items[0] = list ? node->first : node;
    items[1] = list ? node->last : node;
    return STATUS_OK;
}

Status read_symbol(const Loader *loader, const Node *node, const char *name, unsigned kinds, int *symbol) {
    const Problem *problem = loader->problem;
    *symbol = problem_symbol(problem, name);
    if (*symbol != NO_SYMBOL && kinds >> problem->symbols[*symbol].kind & 1)
        return STATUS_OK;
    return REFUSE(loader, node, "'%.80s' is not one of the names that can stand here: %s", name,
                  problem_names(loader->arena, problem, kinds));
}

Status read_expression(const Loader *loader, const Node *node, bool coordinates, int also, Expr *expr) {
    const Problem *problem = loader->problem;
    TRY(expect_kind(loader, node, NODE_TEXT, "a number or an expression"));
    Expr expanded = NO_EXPR;
    if (expr_parse(problem->graph, node->text, expr, loader->error) != STATUS_OK ||
        expr_expand(problem->graph, *expr, &expanded, loader->error) != STATUS_OK)
        return REFUSE(loader, node, "%s", loader->error->text);
    for (int s = coordinates ? problem->domain.dimension : 0; s < problem->symbol_count; s++)
        if (s != also && expr_uses(problem->graph, *expr, s))
            return REFUSE(loader, node, "this cannot depend on '%s'; use only numbers%s%s%s", problem->symbols[s].name,
                          coordinates ? ", the coordinates" : "", also == NO_SYMBOL ? "" : ", ",
                          also == NO_SYMBOL ? "" : problem->symbols[also].name);
    return STATUS_OK;
}

static Status read_condition(const Loader *loader, const Node *node, Expr *residual) {
    const Problem *problem = loader->problem;
    if (!node)
        return STATUS_OK;
    if (problem->unknown == NO_SYMBOL)
        return REFUSE(loader, node, "this needs the top-level keys 'equation' and 'unknown'");
    TRY(expect_kind(loader, node, NODE_TEXT, "an equation of the form 'left = right'"));
    Expr expanded = NO_EXPR;
    if (expr_parse_equation(problem->graph, node->text, residual, loader->error) != STATUS_OK ||
        expr_expand(problem->graph, *residual, &expanded, loader->error) != STATUS_OK)
        return REFUSE(loader, node, "%s", loader->error->text);
    if (!expr_uses(problem->graph, *residual, problem->unknown))
        return REFUSE(loader, node, "the unknown, %s, does not appear in this",
                      problem->symbols[problem->unknown].name);
    return STATUS_OK;
}

Status read_system(const Loader *loader, const Node *map, System *system) {
    TRY(read_condition(loader, node_find(map, "equation"), &system->equation));
    Node *boundary = node_find(map, "boundary");
    if (!boundary)
        return STATUS_OK;
    TRY(expect_kind(loader, boundary, NODE_MAP, "a mapping such as {all: u = 0}"));
    TRY(read_section(loader, boundary, "boundary", system));
    for (int side = 0; side < MAX_SIDES; side++) {
        const Node *own = node_find(boundary, side_name(side));
        if (side < 2 * loader->problem->domain.dimension)
            TRY(read_condition(loader, own ? own : node_find(boundary, "all"), &system->boundary[side]));
        else if (own)
            return REFUSE(loader, own, "the domain has no y axis");
    }
    return STATUS_OK;
}
