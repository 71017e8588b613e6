/* Products with a matrix of floats that is packed once and used many times, as a layer's weights are. */
#pragma once

#include <stdbool.h>

#include "base/arena.h"

/* Both sides of a packed matrix lie in this range: smaller ones gain nothing, and larger ones leave the cache. */
enum { PACKED_SMALLEST = 48, PACKED_LARGEST = 512 };

static inline bool packed_fits(int side) {
    return side >= PACKED_SMALLEST && side <= PACKED_LARGEST;
}

typedef struct Packed Packed;
struct Packed {
    /* Takes a copy of matrix[inputs][outputs]. */
    void (*set)(Packed *packed, const float *matrix);

    /* out[rows][outputs] = in[rows][inputs] * matrix; the first `biased` rows get bias[outputs] too. */
    void (*apply)(const Packed *packed, int rows, const float *in, int biased, const float *bias, float *out);

    /* sum[inputs][outputs] += in[rows][inputs]' * adjoint[rows][outputs]. */
    void (*gather)(const Packed *packed, int rows, const float *in, const float *adjoint, float *sum);

    int inputs, outputs;
};

/* The fastest kind for this processor, in bf16 if that is asked for and available; NULL if product_float() is. */
Packed *packed_create(Arena *arena, bool bf16, int inputs, int outputs);

typedef enum { BF16_NONE, BF16_EMULATED, BF16_NATIVE } Bf16Support;

/* Emulation rounds as the processors do, slowly. Setting PIGAN_EMULATE_BF16 asks for it. */
Bf16Support packed_bf16_support(void);

/* The kind that packed_create() gives, for the log; NULL if none. */
const char *packed_name(bool bf16);

/* The kinds. Each returns NULL if this processor or build cannot run it. */
Packed *winograd_create(Arena *arena, int inputs, int outputs);
Packed *bf16_create(Arena *arena, bool native, int inputs, int outputs);
