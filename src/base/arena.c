#include "base/arena.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { ALIGNMENT = 64, HUGE_PAGE = 2 << 20 };

typedef struct Entry {
    struct Entry *older;
    void (*release)(void *);
    void *resource;
} Entry;

struct Arena {
    Entry *newest;
    Entry *in_parent;
};

static void *allocate(size_t bytes) {
    void *block = calloc(1, bytes);
    if (!block) {
        fprintf(stderr, "pigan: out of memory (%zu more bytes were needed)\n", bytes);
        abort();
    }
    return block;
}

static Entry *push(Arena *arena, size_t payload) {
    Entry *entry = allocate(sizeof(Entry) + payload);
    entry->older = arena->newest;
    arena->newest = entry;
    return entry;
}

static void release_child(void *child) {
    arena_destroy(child);
}

Arena *arena_create(void) {
    return allocate(sizeof(Arena));
}

Arena *arena_child(Arena *parent) {
    Arena *child = arena_create();
    arena_defer(parent, release_child, child);
    child->in_parent = parent->newest;
    return child;
}

void arena_destroy(Arena *arena) {
    if (!arena)
        return;
    if (arena->in_parent)
        arena->in_parent->release = NULL;
    while (arena->newest) {
        Entry *entry = arena->newest;
        arena->newest = entry->older;
        if (entry->release)
            entry->release(entry->resource);
        free(entry);
    }
    free(arena);
}

void *arena_alloc(Arena *arena, size_t count, size_t size) {
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX / 2)
        bytes = PTRDIFF_MAX / 2;
    char *start = (char *)(push(arena, bytes + ALIGNMENT) + 1);
    /* Faulting in small pages costs several times as much as filling them. This is advice, and may be ignored. */
    if (bytes >= 2 * (size_t)HUGE_PAGE)
        madvise(start + (HUGE_PAGE - (uintptr_t)start % HUGE_PAGE), (bytes / HUGE_PAGE - 1) * HUGE_PAGE, MADV_HUGEPAGE);
    return start + (ALIGNMENT - (uintptr_t)start % ALIGNMENT);
}

void *arena_copy(Arena *arena, const void *old, size_t kept, size_t count, size_t size) {
    void *block = arena_alloc(arena, count, size);
    return kept ? memcpy(block, old, kept * size) : block;
}

char *arena_format(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = NEW(arena, char, size);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

void arena_defer(Arena *arena, void (*release)(void *), void *resource) {
    Entry *entry = push(arena, 0);
    entry->release = release;
    entry->resource = resource;
}
