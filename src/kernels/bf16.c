/* Products whose operands are rounded to bf16 and whose sums are floats. A word holds two terms of a sum, which one
 * instruction multiplies and adds. The emulation differs from the native code in that instruction alone, which also
 * takes subnormal numbers as zero. */
#include <stdint.h>
#include <string.h>

#include "base/numeric.h"
#include "kernels/isa.h"
#include "kernels/packed.h"

/* A tile of the result is ROWS by up to PANEL. Rows are packed BLOCK at a time, which the first cache holds; a matrix
 * that is wider than NARROW takes WIDE_BLOCK, to spread the cost of fetching it. */
enum { LANES = 16, ROWS = 6, VECTORS = 4, PANEL = VECTORS * LANES, BLOCK = 48, NARROW = 256, WIDE_BLOCK = 192 };
typedef float Floats __attribute__((vector_size(4 * LANES), aligned(4)));
typedef uint32_t Words __attribute__((vector_size(4 * LANES)));

/* out[rows][columns] = a b, plus row r of the addend for each r < added. */
typedef struct {
    int rows, columns, depth; /* the depth counts words */
    const uint32_t *a;        /* word k of row r is at r / PANEL * PANEL * depth + r % PANEL * a_row + k * a_word */
    size_t a_row, a_word;
    const uint32_t *b; /* [panels][depth][PANEL] */
    int added;
    const float *addend;
    size_t addend_row;
    float *out;
} Product;

typedef struct {
    Packed base;
    void (*multiply)(const Product *product);
    uint32_t *words; /* [panels][half of the inputs][PANEL] */
    int block;
    uint32_t *room; /* for a wide matrix's blocks; narrow ones share the stack, which stays in the cache */
} Bf16;

static size_t padded(int columns) {
    return (size_t)(columns + PANEL - 1) / PANEL * PANEL;
}

/* To the nearest, ties away from zero, in the upper half of the word. A NaN made by arithmetic stays one. */
INLINE uint32_t rounded(float x) {
    uint32_t bits;
    memcpy(&bits, &x, sizeof bits);
    return (bits + 0x8000) & 0xffff0000;
}

/* Pairs x[i] with x[i + offset] for i < paired, and with zero from there to `count`. */
INLINE void pair_up(int count, int paired, const float *x, size_t offset, uint32_t *words) {
#pragma omp simd
    for (int i = 0; i < paired; i++)
        words[i] = rounded(x[i]) | rounded(x[i + offset]) >> 16;
    for (int i = paired; i < count; i++)
        words[i] = rounded(x[i]);
}

/* Pairs the upper half of x[rows][columns] with the lower, into words[panels][half][PANEL]. */
VECTORISED static void pair_down(int rows, int columns, const float *x, uint32_t *words) {
    const size_t half = (rows + 1) / 2;
    for (size_t r = 0; r < half; r++)
        for (int left = 0; left < columns; left += PANEL) {
            const float *from = x + r * columns + left;
            uint32_t *to = words + left * half + r * PANEL;
            const int count = min_int(PANEL, columns - left), paired = r + half < (size_t)rows ? count : 0;
            if (paired == PANEL) /* a constant count unrolls */
                pair_up(PANEL, PANEL, from, half * columns, to);
            else
                pair_up(count, paired, from, half * columns, memset(to, 0, PANEL * sizeof *to));
        }
}

/* Pairs the left half of x[rows][columns] with the right, into words[rows][half]. */
VECTORISED static void pair_across(int rows, int columns, const float *x, uint32_t *words) {
    const int half = (columns + 1) / 2;
    for (size_t r = 0; r < (size_t)rows; r++)
        pair_up(half, columns - half, x + r * columns, half, words + r * half);
}

typedef void AddPairs(Floats *sum, uint32_t a, const uint32_t *b);

/* Where a tile's rows go, and what is added to them. */
typedef struct {
    float *out[ROWS];
    const float *addend[ROWS];
} Target;

INLINE void tile(AddPairs *add_pairs, const Product *product, int top, int left, int vectors, const Target *target) {
    const size_t depth = product->depth;
    const uint32_t *a[ROWS], *b = product->b + (left - left % PANEL) * depth + left % PANEL;
    Floats sums[ROWS][VECTORS];
    UNROLLED
    for (int r = 0; r < ROWS; r++) {
        const size_t row = min_int(top + r, product->rows - 1);
        a[r] = product->a + (row - row % PANEL) * depth + row % PANEL * product->a_row;
        UNROLLED
        for (size_t v = 0; v < (size_t)vectors; v++)
            sums[r][v] = *(const Floats *)(target->addend[r] + v * LANES);
    }
    size_t k = 0;
    do {
        UNROLLED
        for (int r = 0; r < ROWS; r++) {
            UNROLLED
            for (size_t v = 0; v < (size_t)vectors; v++)
                add_pairs(&sums[r][v], a[r][k * product->a_word], b + k * PANEL + v * LANES);
        }
    } while (++k < depth);
    UNROLLED
    for (int r = 0; r < ROWS; r++) {
        UNROLLED
        for (size_t v = 0; v < (size_t)vectors; v++)
            *(Floats *)(target->out[r] + v * LANES) = sums[r][v];
    }
}

INLINE void multiply_with(AddPairs *add_pairs, const Product *product) {
    static const float zeros[PANEL];
    float edge[ROWS][PANEL] = {0}; /* for rows that pass the result's last row or column */
    for (int left = 0, vectors; left < product->columns; left += vectors * LANES) {
        const int rest = product->columns - left;
        vectors = rest > (VECTORS - 1) * LANES ? VECTORS : rest > LANES ? 2 : 1;
        const bool cut = rest < vectors * LANES;
        for (int top = 0; top < product->rows; top += ROWS) {
            const int height = min_int(ROWS, product->rows - top);
            float *corner = product->out + (size_t)top * product->columns + left;
            Target target;
            for (int r = 0; r < ROWS; r++) {
                const bool added = r < height && top + r < product->added;
                target.out[r] = cut || r >= height ? edge[r] : corner + (size_t)r * product->columns;
                target.addend[r] = added ? product->addend + (top + r) * product->addend_row + left : zeros;
                if (cut)
                    target.addend[r] = memcpy(edge[r], target.addend[r], rest * sizeof(float));
            }
            if (vectors == VECTORS)
                tile(add_pairs, product, top, left, VECTORS, &target);
            else if (vectors == 2)
                tile(add_pairs, product, top, left, 2, &target);
            else
                tile(add_pairs, product, top, left, 1, &target);
            for (int r = 0; cut && r < height; r++)
                memcpy(corner + (size_t)r * product->columns, edge[r], rest * sizeof(float));
        }
    }
}

INLINE void add_pairs_emulated(Floats *sum, uint32_t a, const uint32_t *b) {
    const uint32_t halves[2] = {a & 0xffff0000, a << 16};
    float factors[2];
    memcpy(factors, halves, sizeof factors);
    Words words;
    memcpy(&words, b, sizeof words);
    *sum += factors[0] * (Floats)(words & 0xffff0000);
    *sum += factors[1] * (Floats)(words << 16);
}

VECTORISED static void multiply_emulated(const Product *product) {
    multiply_with(add_pairs_emulated, product);
}

#ifdef ISA_BF16
#include <immintrin.h>
#define NATIVE __attribute__((target("avx512f,avx512bf16")))

NATIVE INLINE void add_pairs_native(Floats *sum, uint32_t a, const uint32_t *b) {
    *sum = _mm512_dpbf16_ps(*sum, (__m512bh)_mm512_set1_epi32((int)a), (__m512bh)_mm512_loadu_si512(b));
}

NATIVE static void multiply_native(const Product *product) {
    multiply_with(add_pairs_native, product);
}
#else
#define multiply_native NULL
#endif

static void set(Packed *packed, const float *matrix) {
    pair_down(packed->inputs, packed->outputs, matrix, ((Bf16 *)packed)->words);
}

static void apply(const Packed *packed, int rows, const float *in, int biased, const float *bias, float *out) {
    const Bf16 *matrix = (const Bf16 *)packed;
    const int half = (packed->inputs + 1) / 2;
    _Alignas(64) uint32_t stack[BLOCK * NARROW / 2];
    uint32_t *a = matrix->room ? matrix->room : stack;
    for (int top = 0; top < rows; top += matrix->block) {
        const int height = min_int(matrix->block, rows - top);
        pair_across(height, packed->inputs, in + (size_t)top * packed->inputs, a);
        matrix->multiply(&(Product){height, packed->outputs, half, a, .a_row = half, .a_word = 1, matrix->words,
                                    biased - top, bias, .addend_row = 0, out + (size_t)top * packed->outputs});
    }
}

static void gather(const Packed *packed, int rows, const float *in, const float *adjoint, float *sum) {
    const Bf16 *matrix = (const Bf16 *)packed;
    _Alignas(64) uint32_t stack[BLOCK * NARROW];
    uint32_t *a = matrix->room ? matrix->room : stack, *b = a + matrix->block / 2 * padded(packed->inputs);
    for (int top = 0; top < rows; top += matrix->block) {
        const int height = min_int(matrix->block, rows - top);
        pair_down(height, packed->inputs, in + (size_t)top * packed->inputs, a);
        pair_down(height, packed->outputs, adjoint + (size_t)top * packed->outputs, b);
        matrix->multiply(&(Product){packed->inputs, packed->outputs, (height + 1) / 2, a, .a_row = 1, .a_word = PANEL,
                                    b, packed->inputs, sum, .addend_row = packed->outputs, sum});
    }
}

Packed *bf16_create(Arena *arena, bool native, int inputs, int outputs) {
    if (native && !isa_has_bf16())
        return NULL;
    const bool wide = max_int(inputs, outputs) > NARROW;
    Bf16 *matrix = NEW(arena, Bf16, 1);
    *matrix = (Bf16){{set, apply, gather, inputs, outputs},
                     native ? multiply_native : multiply_emulated,
                     NEW(arena, uint32_t, (inputs + 1) / 2 * padded(outputs)),
                     wide ? WIDE_BLOCK : BLOCK,
                     wide ? NEW(arena, uint32_t, WIDE_BLOCK / 2 * (padded(inputs) + padded(outputs))) : NULL};
    return &matrix->base;
}
