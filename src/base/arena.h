/* Ownership. An object lives in the arena that its `create` function was given, and goes when that arena does.
 *
 * Allocation does not return NULL. Sizes that depend on input are checked beforehand with memory_require(), and a
 * refusal by the system after that aborts the job, since one rank cannot leave a collective step alone. */
#pragma once

#include <stddef.h>

#include "base/status.h"

typedef struct Arena Arena;

Arena *arena_create(void);

/* An arena for temporaries: it goes with `parent` unless it is destroyed first. */
Arena *arena_child(Arena *parent);

/* Runs the deferred calls and frees the memory, newest first. Null-safe. */
void arena_destroy(Arena *arena);

/* Zeroed and aligned to 64 bytes. */
void *arena_alloc(Arena *arena, size_t count, size_t size) __attribute__((returns_nonnull, malloc));
#define NEW(arena, type, count) ((type *)arena_alloc(arena, count, sizeof(type)))

/* A block of `count` items that starts with the `kept` items at `old`. The old block stays until the arena goes. */
void *arena_copy(Arena *arena, const void *old, size_t kept, size_t count, size_t size)
    __attribute__((returns_nonnull));
#define COPY(arena, type, old, count) ((type *)arena_copy(arena, old, count, count, sizeof(type)))

char *arena_format(Arena *arena, const char *format, ...) __attribute__((format(printf, 2, 3), returns_nonnull));

/* Calls release(resource) when the arena goes. */
void arena_defer(Arena *arena, void (*release)(void *), void *resource);
