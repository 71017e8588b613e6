/* The table of run-file keys, which drives parsing, defaults, validation, writing and the reference page. */
#pragma once

#include <stddef.h>

#include "problem/problem.h"

/* KEY_OTHER is a structure, an expression or a path, which the section's own reader takes from the document. */
typedef enum { KEY_OTHER, KEY_COUNT, KEY_NUMBER, KEY_FLAG, KEY_WORD } KeyKind;

enum {
    KEY_REQUIRED = 1,
    KEY_AUTO = 2,       /* the word `auto` is allowed, and stored as 0 */
    KEY_OPTIONAL = 4,   /* has no default to write out */
    KEY_MAY_CHANGE = 8, /* when a run goes on from a checkpoint */
    KEY_ABOVE = 16,     /* `low` itself is excluded */
    KEY_BELOW = 32,     /* `high` itself is excluded */
};

typedef struct {
    const char *section, *name;
    KeyKind kind;
    unsigned flags;
    size_t offset; /* of an int, a double, a bool or an enum in the section's structure */
    double low, high;
    const char *words; /* "a|b", in the order of the enum; for KEY_OTHER, the form of the value */
    const char *help;
} Key;

/* Ends with a row whose section is NULL. */
extern const Key KEYS[];

/* The structure of the section "groups.N". */
typedef struct {
    Group group;
    DataSpec data;
} GroupKeys;

enum { RUN_FILE_FORMAT = 1 };

/* The value of a key that is not KEY_OTHER, as a run file would give it. */
const char *key_text(Arena *arena, const Key *key, const void *structure);

/* What a key accepts, in words. */
const char *key_values(Arena *arena, const Key *key);
