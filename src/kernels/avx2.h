/* What the hand-written AVX2 products share: a tile of the result that stays in registers. Include it only where
 * ISA_X86 is defined. */
#pragma once

#include <immintrin.h>
#include <string.h>

#include "kernels/isa.h"
#include "kernels/packed.h"

#define AVX2 __attribute__((target("avx2,fma")))

/* A tile is ROWS by COLUMNS, and the operands are packed BLOCK rows at a time. */
enum { LANES = 8, ROWS = 4, VECTORS = 2, COLUMNS = VECTORS * LANES, BLOCK = 48 };

/* The first `count` numbers, and zeros after them. */
AVX2 INLINE __m256 load_some(const float *from, int count) {
    if (count >= LANES)
        return _mm256_loadu_ps(from);
    const __m256i lanes = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
    return _mm256_maskload_ps(from, _mm256_cmpgt_epi32(_mm256_set1_epi32(count), lanes));
}

/* Stores the first `count` numbers. A masked store takes far longer on the processors that run this. */
AVX2 INLINE void store_some(float *to, int count, __m256 value) {
    if (count >= LANES) {
        _mm256_storeu_ps(to, value);
        return;
    }
    float lanes[LANES];
    _mm256_storeu_ps(lanes, value);
    UNROLLED
    for (int piece = LANES / 2; piece > 0; piece /= 2) {
        const int at = count & -2 * piece;
        if (count & piece)
            memcpy(to + at, lanes + at, piece * sizeof *to);
    }
}

/* The corner of edge[ROWS][COLUMNS] that lies within `rows` and `columns`, into out[rows][stride]. */
AVX2 INLINE void store_edge(int rows, int columns, const float *edge, size_t stride, float *out) {
    for (size_t r = 0; r < ROWS && r < (size_t)rows; r++)
        for (int i = 0; i < COLUMNS && i < columns; i += LANES)
            store_some(out + r * stride + i, columns - i, _mm256_loadu_ps(edge + r * COLUMNS + i));
}

/* Left to itself, the compiler reorders these until the registers run out, and moves the sums between registers. */
AVX2 INLINE void multiply_add(__m256 a, __m256 b, __m256 *sum) {
    __asm__ volatile("vfmadd231ps %2, %1, %0" : "+x"(*sum) : "x"(a), "x"(b));
}

/* sums[r] += a[r * step] * b[COLUMNS] */
AVX2 INLINE void add_term(const float *a, size_t step, const float *b, __m256 sums[ROWS][VECTORS]) {
    const __m256 b0 = _mm256_load_ps(b), b1 = _mm256_load_ps(b + LANES);
    UNROLLED
    for (size_t r = 0; r < ROWS; r++) {
        const __m256 factor = _mm256_broadcast_ss(a + r * step);
        multiply_add(factor, b0, &sums[r][0]), multiply_add(factor, b1, &sums[r][1]);
    }
}

/* Packed.gather */
void avx2_gather(const Packed *packed, int rows, const float *in, const float *adjoint, float *sum);
