/* "Did you mean": the known name that is nearest to a misspelt one. */
#pragma once

/* Start from {.wanted = name}, then offer each known name. */
typedef struct {
    const char *wanted;
    const char *best; /* NULL until a name is offered */
    int distance;     /* from `wanted` to `best`, in letters added, dropped, changed or swapped; case is ignored */
} Nearest;

void nearest_offer(Nearest *nearest, const char *name);
