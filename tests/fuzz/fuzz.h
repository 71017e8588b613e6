/* libFuzzer's entry point. A target aborts where a property fails; the sanitizers catch the rest. */
#pragma once

#include <stdint.h>
#include <stdlib.h>

#include "base/arena.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static inline char *text_of(Arena *arena, const uint8_t *bytes, size_t size) {
    return arena_copy(arena, bytes, size, size + 1, 1);
}
