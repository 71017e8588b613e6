/* A YAML document as a tree that can be edited, compared and written again. */
#pragma once

#include <stdbool.h>

#include "base/arena.h"

typedef enum { NODE_EMPTY, NODE_TEXT, NODE_LIST, NODE_MAP } NodeKind;

typedef struct Node Node;
struct Node {
    NodeKind kind;
    const char *key;  /* in a map */
    const char *text; /* of NODE_TEXT */
    int line;         /* 0 for what the file itself does not hold */
    bool overridden;  /* it came from --set */
    bool may_change;  /* document_difference() passes over it */
    int count;
    Node *parent, *first, *last, *next;
};

#define FOR_CHILDREN(child, node) for (Node * (child) = (node) ? (node)->first : NULL; (child); (child) = (child)->next)

/* Aliases become copies, and `<<` merges. Duplicate keys and excessive size are bad input; `name` starts messages. */
Status document_parse(Arena *arena, const char *bytes, size_t size, const char *name, Node **root, Error *error);

/* Applies "a.0.b=value", in which the value is YAML. */
Status document_override(Arena *arena, Node *root, const char *assignment, Error *error);

const char *document_to_yaml(Arena *arena, const Node *root);

/* The first place where two documents differ, with both values, or NULL. An `auto` in `now` matches anything. */
const char *document_difference(Arena *arena, const Node *before, const Node *now);

/* The value of `key`, or NULL if that is absent or empty, or if `map` is NULL or no map. */
Node *node_find(const Node *map, const char *key);

/* The value of `key`, added as an empty one if need be. An empty `map` becomes a map. */
Node *node_ensure(Arena *arena, Node *map, const char *key);

/* Adds an empty child. `key` is NULL in a list. */
Node *node_append(Arena *arena, Node *parent, const char *key);

void node_set_text(Node *node, const char *text);

/* Gives `node` a copy of the contents of `from`, in place of its own. */
void node_assign(Arena *arena, Node *node, const Node *from);

/* Such as "groups.0.weight"; empty for the root. */
const char *node_path(Arena *arena, const Node *node);
