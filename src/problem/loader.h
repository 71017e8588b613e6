/* Reading values from a run file's document, with messages that give the place. Private to problem/.
 *
 * Each reader leaves its value in the document in one standard spelling, so that documents can be compared. */
#pragma once

#include "problem/document.h"
#include "problem/keys.h"

typedef struct {
    Arena *arena;
    Problem *problem;
    Error *error;
} Loader;

/* Puts the file, line and key of `node` before the message. */
void loader_locate(const Loader *loader, const Node *node);

/* As BAD_INPUT(), with that place. */
#define REFUSE(loader, node, ...)                                                                                      \
    (error_set((loader)->error, __VA_ARGS__), loader_locate(loader, node), STATUS_BAD_INPUT)

/* Checks that `map` has only the keys of `section`, and reads those that are not KEY_OTHER over the defaults in
 * `structure`. Then stores them all. */
Status read_section(const Loader *loader, Node *map, const char *section, void *structure);

/* Puts the values in `structure` into `map`. */
void store_section(Arena *arena, Node *map, const char *section, const void *structure);

/* Bad input unless `node` is NULL or of that kind. `example` shows what is wanted. */
Status expect_kind(const Loader *loader, const Node *node, NodeKind kind, const char *example);

/* A finite number, which may be written as a constant expression such as `2 * pi`. */
Status read_number(const Loader *loader, Node *node, double *value);
Status read_count(const Loader *loader, Node *node, int low, int high, int *value);

/* The nodes that give each axis its value: the items of a list, or else `node` itself each time. */
Status read_per_axis(const Loader *loader, Node *node, Node *items[MAX_AXES]);

/* The symbol called `name`, whose kind must have its bit (1 << kind) in `kinds`. */
Status read_symbol(const Loader *loader, const Node *node, const char *name, unsigned kinds, int *symbol);

/* An expression that may use the coordinates (if `coordinates`) and the symbol `also` (unless NO_SYMBOL). */
Status read_expression(const Loader *loader, const Node *node, bool coordinates, int also, Expr *expr);

/* Puts the `equation` and `boundary` of `map`, where it has them, into `system`. */
Status read_system(const Loader *loader, const Node *map, System *system);

/* Nodes per axis. Reading leaves `mesh` alone if `node` is NULL or `auto`. */
Status read_mesh(const Loader *loader, Node *node, int mesh[MAX_AXES]);
void store_mesh(Arena *arena, Node *node, int dimension, const int mesh[MAX_AXES]);

/* The top-level keys of these names, once the symbols and the system are known. */
Status read_truth(const Loader *loader, Node *truth);
Status read_groups(const Loader *loader, Node *groups);
