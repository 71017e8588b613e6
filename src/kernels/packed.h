/* Products with a matrix of floats that is packed once and used many times, as a layer's weights are. */
#pragma once

#include <stdbool.h>

#include "base/arena.h"
#include "kernels/precision.h"

/* Of a matrix's sides. Smaller ones gain nothing from packing, and larger ones leave the cache in Winograd's product.
 */
enum { PACKED_SMALLEST = 48, WINOGRAD_LARGEST = 512 };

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

typedef enum { PACKED_NONE, PACKED_WINOGRAD, PACKED_BF16, PACKED_EMULATED_BF16 } PackedKind;

/* The fastest kind that this processor has for the precision. The variable PIGAN_PRODUCT may ask for `libraries` or
 * `emulated-bf16` instead. */
PackedKind packed_kind(Precision precision);

/* Of that kind; NULL if there is none or the size is out of range, and then product_float() serves. */
Packed *packed_create(Arena *arena, Precision precision, int inputs, int outputs);

/* The kinds. Each returns NULL if this processor or build cannot run it. */
Packed *winograd_create(Arena *arena, int inputs, int outputs);
Packed *bf16_create(Arena *arena, bool native, int inputs, int outputs);
