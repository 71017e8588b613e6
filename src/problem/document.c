#include "problem/document.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <yaml.h>

#include "problem/limits.h"

enum { MAX_NESTING = 16, MAX_MAP_KEYS = 1024, MAX_ANCHORS = 1024, NODE_COST = 16 };

static Node *child_named(const Node *map, const char *key) {
    FOR_CHILDREN (child, map)
        if (child->key && strcmp(child->key, key) == 0)
            return child;
    return NULL;
}

Node *node_find(const Node *map, const char *key) {
    Node *child = child_named(map, key);
    return child && child->kind != NODE_EMPTY ? child : NULL;
}

Node *node_append(Arena *arena, Node *parent, const char *key) {
    Node *child = NEW(arena, Node, 1);
    *child = (Node){.key = key, .parent = parent};
    *(parent->last ? &parent->last->next : &parent->first) = child;
    parent->last = child;
    parent->count++;
    return child;
}

Node *node_ensure(Arena *arena, Node *map, const char *key) {
    map->kind = NODE_MAP;
    Node *child = child_named(map, key);
    return child ? child : node_append(arena, map, key);
}

void node_set_text(Node *node, const char *text) {
    node->kind = NODE_TEXT;
    node->text = text;
    node->first = node->last = NULL;
    node->count = 0;
}

void node_assign(Arena *arena, Node *node, const Node *from) {
    node_set_text(node, from->text);
    node->kind = from->kind;
    node->line = from->line;
    node->may_change = from->may_change;
    FOR_CHILDREN (child, from)
        node_assign(arena, node_append(arena, node, child->key), child);
}

const char *node_path(Arena *arena, const Node *node) {
    if (!node->parent)
        return "";
    int index = 0;
    for (const Node *sibling = node->parent->first; sibling != node; sibling = sibling->next)
        index++;
    return arena_format(arena, "%s%s%s", node_path(arena, node->parent), node->parent->parent ? "." : "",
                        node->key ? node->key : arena_format(arena, "%d", index));
}

typedef struct {
    const char *name;
    const Node *node;
    long cost;
    int depth;
} Anchor;

typedef struct {
    Arena *arena;
    const char *name;
    Error *error;
    yaml_parser_t yaml;
    yaml_event_t event;
    long cost; /* of the tree so far, with its aliases written out */
    int anchor_count;
    Anchor anchors[MAX_ANCHORS];
} Parser;

static int line_of(const Parser *parser) {
    return (int)parser->event.start_mark.line + 1;
}

static Status refuse(const Parser *parser, const char *cause) {
    return BAD_INPUT(parser->error, "%s:%d: %s", parser->name, line_of(parser), cause);
}

static Status advance(Parser *parser) {
    const yaml_parser_t *yaml = &parser->yaml;
    yaml_event_delete(&parser->event);
    if (yaml_parser_parse(&parser->yaml, &parser->event))
        return STATUS_OK;
    if (yaml->error == YAML_READER_ERROR)
        return BAD_INPUT(parser->error, "%s: byte %zu: %s; a run file is YAML text, saved as UTF-8", parser->name,
                         yaml->problem_offset + 1, yaml->problem);
    return BAD_INPUT(parser->error,
                     "%s:%zu: column %zu: not valid YAML: %s%s%s; indent with spaces, not tabs, close every bracket, "
                     "and put quotes round a value that has special characters",
                     parser->name, yaml->problem_mark.line + 1, yaml->problem_mark.column + 1, yaml->problem,
                     yaml->context ? " " : "", yaml->context ? yaml->context : "");
}

static bool means_empty(const char *text) {
    return !*text || strcmp(text, "~") == 0 || strcasecmp(text, "null") == 0;
}

static Status charge(Parser *parser, long cost) {
    parser->cost += cost;
    if (parser->cost > 2L * MAX_RUN_FILE_BYTES)
        return refuse(parser, "with its aliases written out, this is too large for a run file");
    return STATUS_OK;
}

static Status take_text(Parser *parser, const char **text) {
    const char *value = (const char *)parser->event.data.scalar.value;
    if (strlen(value) != parser->event.data.scalar.length)
        return refuse(parser, "a text holds a zero byte; remove it");
    *text = arena_format(parser->arena, "%s", value);
    return charge(parser, (long)strlen(value));
}

static Status parse_node(Parser *parser, Node *node, int depth);

/* Gives `map` the keys of `from` that it lacks. */
static Status merge(Parser *parser, Node *map, const Node *from) {
    if (from->kind == NODE_LIST) {
        FOR_CHILDREN (item, from)
            TRY(merge(parser, map, item));
        return STATUS_OK;
    }
    if (from->kind != NODE_MAP || map->count + from->count > MAX_MAP_KEYS)
        return refuse(parser, "'<<' takes a mapping of moderate size, such as *name");
    FOR_CHILDREN (child, from)
        if (!child_named(map, child->key))
            node_assign(parser->arena, node_append(parser->arena, map, child->key), child);
    return STATUS_OK;
}

static Status parse_map(Parser *parser, Node *map, int depth) {
    Node *merged = NULL;
    for (;;) {
        TRY(advance(parser));
        if (parser->event.type == YAML_MAPPING_END_EVENT)
            return merged ? merge(parser, map, merged) : STATUS_OK;
        if (parser->event.type != YAML_SCALAR_EVENT)
            return refuse(parser, "a key must be a plain name");
        if (map->count >= MAX_MAP_KEYS)
            return refuse(parser, "this mapping has too many keys");
        const char *key = NULL;
        TRY(take_text(parser, &key));
        const bool merges = strcmp(key, "<<") == 0;
        const Node *earlier = merges ? merged : child_named(map, key);
        if (earlier)
            return refuse(parser,
                          arena_format(parser->arena, "the key '%.80s' is given twice, first on line %d; keep one", key,
                                       earlier->line));
        Node *child = merges ? (merged = NEW(parser->arena, Node, 1)) : node_append(parser->arena, map, key);
        const int line = line_of(parser);
        TRY(advance(parser));
        TRY(parse_node(parser, child, depth + 1));
        child->line = line;
    }
}

static Status parse_list(Parser *parser, Node *list, int depth) {
    for (;;) {
        TRY(advance(parser));
        if (parser->event.type == YAML_SEQUENCE_END_EVENT)
            return STATUS_OK;
        TRY(parse_node(parser, node_append(parser->arena, list, NULL), depth + 1));
    }
}

static int height(const Node *node) {
    int most = 0;
    FOR_CHILDREN (child, node) {
        const int own = 1 + height(child);
        most = own > most ? own : most;
    }
    return most;
}

static Status parse_alias(Parser *parser, Node *node, int depth) {
    for (int i = parser->anchor_count - 1; i >= 0; i--) {
        const Anchor *anchor = &parser->anchors[i];
        if (strcmp(anchor->name, (const char *)parser->event.data.alias.anchor) != 0)
            continue;
        if (depth + anchor->depth > MAX_NESTING)
            return refuse(parser, "this is nested too deeply for a run file");
        TRY(charge(parser, anchor->cost));
        node_assign(parser->arena, node, anchor->node);
        return STATUS_OK;
    }
    return refuse(parser, "this alias names no finished anchor above it");
}

static Status parse_node(Parser *parser, Node *node, int depth) {
    const yaml_event_t *event = &parser->event;
    if (event->type == YAML_ALIAS_EVENT)
        return parse_alias(parser, node, depth);
    if (depth > MAX_NESTING)
        return refuse(parser, "this is nested too deeply for a run file");
    node->line = line_of(parser);
    node->kind = event->type == YAML_SCALAR_EVENT          ? NODE_TEXT
                 : event->type == YAML_MAPPING_START_EVENT ? NODE_MAP
                                                           : NODE_LIST;
    const yaml_char_t *label = node->kind == NODE_TEXT  ? event->data.scalar.anchor
                               : node->kind == NODE_MAP ? event->data.mapping_start.anchor
                                                        : event->data.sequence_start.anchor;
    const char *anchor = label ? arena_format(parser->arena, "%s", (const char *)label) : NULL;
    const long before = parser->cost;
    TRY(charge(parser, NODE_COST));
    if (node->kind == NODE_TEXT) {
        TRY(take_text(parser, &node->text));
        if (event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE && means_empty(node->text))
            node->kind = NODE_EMPTY;
    } else {
        TRY(node->kind == NODE_MAP ? parse_map(parser, node, depth) : parse_list(parser, node, depth));
    }
    if (anchor && parser->anchor_count == MAX_ANCHORS)
        return refuse(parser, "there are too many anchors for a run file");
    if (anchor)
        parser->anchors[parser->anchor_count++] = (Anchor){anchor, node, parser->cost - before, height(node)};
    return STATUS_OK;
}

static Status parse_stream(Parser *parser, Node *root) {
    do {
        TRY(advance(parser));
        if (parser->event.type != YAML_DOCUMENT_START_EVENT)
            continue;
        TRY(advance(parser));
        Node *node = root->kind == NODE_EMPTY ? root : NEW(parser->arena, Node, 1);
        TRY(parse_node(parser, node, 0));
        if (node != root && node->kind != NODE_EMPTY)
            return BAD_INPUT(parser->error, "%s:%d: a second YAML document starts here; remove the '---' above it",
                             parser->name, node->line);
    } while (parser->event.type != YAML_STREAM_END_EVENT);
    return STATUS_OK;
}

Status document_parse(Arena *arena, const char *bytes, size_t size, const char *name, Node **root, Error *error) {
    Parser parser = {.arena = arena, .name = name, .error = error};
    if (!yaml_parser_initialize(&parser.yaml))
        return FAILURE(error, "%s: no memory for the YAML parser", name);
    yaml_parser_set_input_string(&parser.yaml, (const unsigned char *)bytes, size);
    *root = NEW(arena, Node, 1);
    const Status status = parse_stream(&parser, *root);
    yaml_event_delete(&parser.event);
    yaml_parser_delete(&parser.yaml);
    return status;
}

/* The child that one part of a dotted key names, or NULL. The index just past a list's end adds an item. */
static Node *descend(Arena *arena, Node *node, const char *part) {
    if (node->kind == NODE_TEXT || !*part)
        return NULL;
    if (node->kind != NODE_LIST)
        return node_ensure(arena, node, part);
    char *end = NULL;
    long index = strtol(part, &end, 10);
    if (*end || index < 0 || index > node->count)
        return NULL;
    FOR_CHILDREN (child, node)
        if (index-- == 0)
            return child;
    return node_append(arena, node, NULL);
}

static void detach(const Node *node) {
    Node *parent = node->parent, **link = &parent->first;
    for (parent->last = NULL; *link;)
        if (*link == node)
            *link = node->next;
        else
            parent->last = *link, link = &(*link)->next;
    parent->count--;
}

Status document_override(Arena *arena, Node *root, const char *assignment, Error *error) {
    const char *equals = strchr(assignment, '=');
    const char *name = arena_format(arena, "--set %.200s", assignment);
    if (!equals)
        return BAD_INPUT(error, "%s: write it as key=value, such as train.seed=2", name);
    Node *value = NULL, *node = root;
    TRY(document_parse(arena, equals + 1, strlen(equals + 1), name, &value, error));
    char *rest = arena_format(arena, "%.*s", (int)(equals - assignment), assignment);
    bool existed = true;
    for (int depth = 0; rest; depth++) {
        const char *part = strsep(&rest, ".");
        const int count = node->count;
        Node *child = depth < MAX_NESTING ? descend(arena, node, part) : NULL;
        if (!child && node->kind == NODE_LIST)
            return BAD_INPUT(error, "%s: %s is a list of %d, numbered from 0, and has no item '%s'", name,
                             node_path(arena, node), node->count, part);
        if (!child)
            return BAD_INPUT(error, "%s: there can be no key '%s' in '%s'", name, part, node_path(arena, node));
        existed = node->count == count;
        child->overridden |= child->kind == NODE_EMPTY;
        node = child;
    }
    node_assign(arena, node, value);
    node->overridden = true;
    /* A key that was not there stays, empty, so that a misspelt one is refused. */
    if (value->kind == NODE_EMPTY && equals[1] && existed)
        detach(node);
    return STATUS_OK;
}

static void emit_text(Arena *arena, yaml_emitter_t *emitter, const char *text) {
    char *copy = arena_format(arena, "%s", text);
    yaml_event_t event;
    /* A folder's name need not be UTF-8, and YAML must be. */
    while (!yaml_scalar_event_initialize(&event, NULL, NULL, (yaml_char_t *)copy, -1, !means_empty(text), 1,
                                         YAML_ANY_SCALAR_STYLE))
        for (char *c = copy; *c; c++)
            *c = *c & 0x80 ? '?' : *c;
    yaml_emitter_emit(emitter, &event);
}

static void emit_node(Arena *arena, yaml_emitter_t *emitter, const Node *node) {
    yaml_event_t event;
    if (node->kind == NODE_TEXT) {
        emit_text(arena, emitter, node->text);
        return;
    }
    const bool list = node->kind == NODE_LIST, flat = height(node) <= 1;
    if (list)
        yaml_sequence_start_event_initialize(&event, NULL, NULL, 1,
                                             flat ? YAML_FLOW_SEQUENCE_STYLE : YAML_BLOCK_SEQUENCE_STYLE);
    else
        yaml_mapping_start_event_initialize(&event, NULL, NULL, 1, YAML_BLOCK_MAPPING_STYLE);
    yaml_emitter_emit(emitter, &event);
    FOR_CHILDREN (child, node) {
        if (child->kind == NODE_EMPTY)
            continue;
        if (!list)
            emit_text(arena, emitter, child->key);
        emit_node(arena, emitter, child);
    }
    if (list)
        yaml_sequence_end_event_initialize(&event);
    else
        yaml_mapping_end_event_initialize(&event);
    yaml_emitter_emit(emitter, &event);
}

const char *document_to_yaml(Arena *arena, const Node *root) {
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    yaml_emitter_t emitter;
    yaml_event_t event;
    yaml_emitter_initialize(&emitter);
    yaml_emitter_set_output_file(&emitter, stream);
    yaml_emitter_set_unicode(&emitter, 1);
    yaml_emitter_set_width(&emitter, -1);
    yaml_stream_start_event_initialize(&event, YAML_UTF8_ENCODING);
    yaml_emitter_emit(&emitter, &event);
    yaml_document_start_event_initialize(&event, NULL, NULL, NULL, 1);
    yaml_emitter_emit(&emitter, &event);
    emit_node(arena, &emitter, root);
    yaml_document_end_event_initialize(&event, 1);
    yaml_emitter_emit(&emitter, &event);
    yaml_emitter_delete(&emitter);
    fclose(stream);
    arena_defer(arena, free, text);
    return text;
}

static bool same_but_for_spaces(const char *a, const char *b) {
    for (;; a++, b++) {
        a += strspn(a, " \n");
        b += strspn(b, " \n");
        if (*a != *b || !*a)
            return *a == *b;
    }
}

static const char *describe(Arena *arena, const Node *node) {
    if (!node)
        return "absent";
    if (node->kind == NODE_TEXT)
        return arena_format(arena, "%.200s", node->text);
    return node->kind == NODE_LIST ? arena_format(arena, "a list of %d", node->count) : "given";
}

const char *document_difference(Arena *arena, const Node *before, const Node *now) {
    const Node *either = now ? now : before;
    if (!either || either->may_change || (now && now->kind == NODE_TEXT && strcmp(now->text, "auto") == 0))
        return NULL;
    if (!before || !now || before->kind != now->kind || (now->kind == NODE_LIST && before->count != now->count) ||
        (now->kind == NODE_TEXT && !same_but_for_spaces(before->text, now->text)))
        return arena_format(arena, "%s was %s and is now %s", node_path(arena, either), describe(arena, before),
                            describe(arena, now));
    const char *found = NULL;
    const Node *old = before->first;
    for (const Node *child = now->first; child && !found; child = child->next, old = old ? old->next : NULL)
        found = child->key ? document_difference(arena, node_find(before, child->key), node_find(now, child->key))
                           : document_difference(arena, old, child);
    for (old = before->first; old && old->key && !found; old = old->next)
        if (!child_named(now, old->key))
            found = document_difference(arena, node_find(before, old->key), NULL);
    return found;
}
