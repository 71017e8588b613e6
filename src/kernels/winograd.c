/* Winograd's inner product (1968): a0 b0 + a1 b1 = (a0 + b1) (a1 + b0) - a0 a1 - b0 b1, where the last two terms belong
 * to a row and to a column and so cost next to nothing. It trades a multiplication for two additions. Taking half of
 * the terms this way keeps a processor's adders busy beside its multipliers, and passes the multipliers' peak.
 *
 * The sums lose accuracy unless a and b are alike in size, so each row of a and each column of b is scaled by a power
 * of two. */
#include <math.h>

#include "base/numeric.h"
#include "kernels/isa.h"
#include "kernels/packed.h"

#ifdef ISA_X86
#include "kernels/avx2.h"

/* Of each CHUNK of terms, 0 pairs with 1 and 2 with 3; the rest are plain. */
enum { CHUNK = 8 };

/* The rows of a panel that come before the scaled matrix: the columns' own terms, negated, and their units. */
enum { OWN, UNIT, HEAD };

typedef struct {
    Packed base;
    int chunks;
    float *panels; /* of [HEAD + chunks * CHUNK][COLUMNS] */
} Winograd;

/* Up to BLOCK scaled rows of the left operand. */
typedef struct {
    _Alignas(64) float terms[BLOCK * WINOGRAD_LARGEST]; /* [tiles][chunks][ROWS][CHUNK] */
    float own[BLOCK], unit[BLOCK];
} Block;

static size_t panel_size(const Winograd *matrix) {
    return (size_t)(HEAD + matrix->chunks * CHUNK) * COLUMNS;
}

/* The powers of two at or below the magnitudes, and 0 for subnormal numbers. */
AVX2 INLINE __m256 exponents(__m256 x) {
    return _mm256_and_ps(x, _mm256_set1_ps(INFINITY));
}

/* The largest of the exponents() of each of four rows. */
AVX2 INLINE __m128 units_of(int count, const float *const row[ROWS]) {
    const int whole = count / LANES * LANES;
    __m256 largest[ROWS];
    __m128 half[ROWS];
    UNROLLED
    for (int r = 0; r < ROWS; r++)
        largest[r] = whole < count ? exponents(load_some(row[r] + whole, count - whole)) : _mm256_setzero_ps();
    for (int i = 0; i < whole; i += LANES) {
        UNROLLED
        for (int r = 0; r < ROWS; r++)
            largest[r] = _mm256_max_ps(largest[r], exponents(_mm256_loadu_ps(row[r] + i)));
    }
    UNROLLED
    for (int r = 0; r < ROWS; r++)
        half[r] = _mm_max_ps(_mm256_castps256_ps128(largest[r]), _mm256_extractf128_ps(largest[r], 1));
    _MM_TRANSPOSE4_PS(half[0], half[1], half[2], half[3]);
    return _mm_max_ps(_mm_max_ps(half[0], half[1]), _mm_max_ps(half[2], half[3]));
}

AVX2 INLINE __m256 scales_for(__m256 units) {
    return _mm256_and_ps(_mm256_set1_ps(1) / units, _mm256_cmp_ps(units, _mm256_setzero_ps(), _CMP_GT_OQ));
}

AVX2 static void set(Packed *packed, const float *from) {
    const Winograd *matrix = (const Winograd *)packed;
    const size_t inputs = packed->inputs;
    for (int column = 0; column < packed->outputs; column += LANES) {
        float *head = matrix->panels + column / COLUMNS * panel_size(matrix) + column % COLUMNS;
        float *to = head + (size_t)HEAD * COLUMNS;
        __m256 units = _mm256_setzero_ps(), own = _mm256_setzero_ps();
        for (size_t k = 0; k < inputs; k++) {
            const __m256 terms = load_some(from + k * packed->outputs + column, packed->outputs - column);
            units = _mm256_max_ps(units, exponents(terms));
            _mm256_store_ps(to + k * COLUMNS, terms);
        }
        const __m256 scales = scales_for(units);
        for (size_t k = 0; k < inputs; k++)
            _mm256_store_ps(to + k * COLUMNS, scales * _mm256_load_ps(to + k * COLUMNS));
        for (size_t first = 0; first < inputs; first += CHUNK)
            for (size_t k = first; k < first + CHUNK / 2; k += 2)
                own -= _mm256_load_ps(to + k * COLUMNS) * _mm256_load_ps(to + (k + 1) * COLUMNS);
        _mm256_store_ps(head + (size_t)OWN * COLUMNS, own);
        _mm256_store_ps(head + (size_t)UNIT * COLUMNS, units);
    }
}

/* Rows that fill up the last tile repeat the last row. */
AVX2 static void pack_rows(const Winograd *matrix, int rows, const float *in, Block *block) {
    const int inputs = matrix->base.inputs;
    const float *row[BLOCK];
    float scales[BLOCK], *to = block->terms;
    for (int first = 0; first < rows; first += ROWS) {
        for (int r = first; r < first + ROWS; r++)
            row[r] = in + (size_t)min_int(r, rows - 1) * inputs;
        const __m128 units = units_of(inputs, row + first);
        _mm_storeu_ps(scales + first, _mm256_castps256_ps128(scales_for(_mm256_set_m128(units, units))));
        _mm_storeu_ps(block->unit + first, units);
    }
    for (int first = 0; first < rows; first += ROWS) {
        __m128 own[ROWS] = {0};
        for (int k = 0; k < inputs; k += CHUNK) {
            UNROLLED
            for (int r = 0; r < ROWS; r++, to += CHUNK) {
                const __m256 terms = scales[first + r] * load_some(row[first + r] + k, inputs - k);
                _mm256_store_ps(to, terms);
                own[r] += _mm256_castps256_ps128(terms) * _mm_movehdup_ps(_mm256_castps256_ps128(terms));
            }
        }
        _MM_TRANSPOSE4_PS(own[0], own[1], own[2], own[3]);
        _mm_storeu_ps(block->own + first, own[0] + own[2]);
    }
}

/* sums += a[ROWS][CHUNK] b[CHUNK][COLUMNS] over the pair of terms at `k`, and the rows' and columns' own terms. */
AVX2 INLINE void add_pair(const float *a, const float *b, size_t k, __m256 sums[ROWS][VECTORS]) {
    __m256 b0[VECTORS], b1[VECTORS];
    UNROLLED
    for (size_t v = 0; v < VECTORS; v++) {
        b0[v] = _mm256_load_ps(b + k * COLUMNS + v * LANES), b1[v] = _mm256_load_ps(b + (k + 1) * COLUMNS + v * LANES);
        __asm__("" : "+x"(b0[v]), "+x"(b1[v])); /* or the compiler loads them again for each row */
    }
    UNROLLED
    for (size_t r = 0; r < ROWS; r++) {
        const __m256 a0 = _mm256_broadcast_ss(a + r * CHUNK + k), a1 = _mm256_broadcast_ss(a + r * CHUNK + k + 1);
        UNROLLED
        for (int v = 0; v < VECTORS; v++)
            multiply_add(a0 + b1[v], a1 + b0[v], &sums[r][v]);
    }
}

/* The tile at row `first` of the block, into out[ROWS][stride]. */
AVX2 INLINE void tile(const Block *block, int first, int chunks, const float *panel, int biased, const float *bias,
                      size_t stride, float *out) {
    __m256 sums[ROWS][VECTORS];
    UNROLLED
    for (int r = 0; r < ROWS; r++) {
        UNROLLED
        for (size_t v = 0; v < VECTORS; v++)
            sums[r][v] =
                _mm256_load_ps(panel + (size_t)OWN * COLUMNS + v * LANES) - _mm256_set1_ps(block->own[first + r]);
    }
    const float *a = block->terms + (size_t)first * chunks * CHUNK, *b = panel + (size_t)HEAD * COLUMNS;
    for (int chunk = 0; chunk < chunks; chunk++, a += (size_t)ROWS * CHUNK, b += (size_t)CHUNK * COLUMNS) {
        UNROLLED
        for (size_t k = 0; k < CHUNK / 2; k += 2) {
            add_pair(a, b, k, sums);
            add_term(a + CHUNK / 2 + k, CHUNK, b + (CHUNK / 2 + k) * COLUMNS, sums);
            add_term(a + CHUNK / 2 + k + 1, CHUNK, b + (CHUNK / 2 + k + 1) * COLUMNS, sums);
        }
    }
    UNROLLED
    for (int r = 0; r < ROWS; r++) {
        const float *addend = bias + (first + r < biased ? 0 : COLUMNS);
        UNROLLED
        for (size_t v = 0; v < VECTORS; v++) {
            const __m256 unit = block->unit[first + r] * _mm256_load_ps(panel + (size_t)UNIT * COLUMNS + v * LANES);
            _mm256_storeu_ps(out + r * stride + v * LANES, sums[r][v] * unit + _mm256_loadu_ps(addend + v * LANES));
        }
    }
}

AVX2 static void apply(const Packed *packed, int rows, const float *in, int biased, const float *bias, float *out) {
    const Winograd *matrix = (const Winograd *)packed;
    const size_t outputs = packed->outputs;
    Block block;
    float addends[2 * COLUMNS] = {0}, edge[ROWS][COLUMNS]; /* the panel's bias, and zeros */
    for (int top = 0; top < rows; top += BLOCK) {
        const int height = min_int(BLOCK, rows - top);
        pack_rows(matrix, height, in + (size_t)top * packed->inputs, &block);
        for (int left = 0; left < packed->outputs; left += COLUMNS) {
            const int columns = min_int(COLUMNS, packed->outputs - left);
            const float *panel = matrix->panels + left / COLUMNS * panel_size(matrix);
            for (int i = 0; i < columns && biased > top; i += LANES)
                _mm256_storeu_ps(addends + i, load_some(bias + left + i, columns - i));
            for (int first = 0; first < height; first += ROWS) {
                float *to = out + (top + first) * outputs + left;
                const bool whole = columns == COLUMNS && first + ROWS <= height;
                tile(&block, first, matrix->chunks, panel, biased - top, addends, whole ? outputs : COLUMNS,
                     whole ? to : edge[0]);
                if (!whole)
                    store_edge(height - first, columns, edge[0], outputs, to);
            }
        }
    }
}

Packed *winograd_create(Arena *arena, int inputs, int outputs) {
    if (!isa_has_avx2())
        return NULL;
    Winograd *matrix = NEW(arena, Winograd, 1);
    *matrix = (Winograd){{set, apply, avx2_gather, inputs, outputs}, .chunks = (inputs + CHUNK - 1) / CHUNK};
    matrix->panels = NEW(arena, float, (outputs + COLUMNS - 1) / COLUMNS * panel_size(matrix));
    return &matrix->base;
}
#else
Packed *winograd_create(Arena *arena, int inputs, int outputs) {
    (void)arena, (void)inputs, (void)outputs;
    return NULL;
}
#endif
