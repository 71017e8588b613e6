/* A weight gradient walks down the columns of both operands. Rows of a power-of-two length put a column in a few of the
 * cache's sets, so the columns are packed first. */
#include "base/numeric.h"
#include "kernels/isa.h"

#ifdef ISA_X86
#include "kernels/avx2.h"

/* From x[rows][columns] to panels of [rows][COLUMNS]. */
AVX2 static void pack_columns(int rows, int columns, const float *x, float *panels) {
    for (size_t r = 0; r < (size_t)rows; r++)
        for (int left = 0; left < columns; left += COLUMNS) {
            float *to = panels + (size_t)left * rows + r * COLUMNS;
            _mm256_store_ps(to, load_some(x + r * columns + left, columns - left));
            _mm256_store_ps(to + LANES, left + LANES < columns
                                            ? load_some(x + r * columns + left + LANES, columns - left - LANES)
                                            : _mm256_setzero_ps());
        }
}

/* sum[ROWS][stride] += a' b, for a[depth][COLUMNS] and b the same. */
AVX2 __attribute__((noinline)) static void tile(int depth, const float *a, const float *b, size_t stride, float *sum) {
    __m256 sums[ROWS][VECTORS];
    UNROLLED
    for (size_t r = 0; r < ROWS; r++)
        sums[r][0] = _mm256_loadu_ps(sum + r * stride), sums[r][1] = _mm256_loadu_ps(sum + r * stride + LANES);
    size_t k = 0;
    do
        add_term(a + k * COLUMNS, 1, b + k * COLUMNS, sums);
    while (++k < (size_t)depth);
    UNROLLED
    for (size_t r = 0; r < ROWS; r++)
        _mm256_storeu_ps(sum + r * stride, sums[r][0]), _mm256_storeu_ps(sum + r * stride + LANES, sums[r][1]);
}

AVX2 static void edge_tile(int depth, const float *a, const float *b, int rows, int columns, size_t stride,
                           float *sum) {
    float edge[ROWS][COLUMNS];
    for (int r = 0; r < ROWS; r++)
        for (int i = 0; i < COLUMNS; i += LANES)
            _mm256_storeu_ps(edge[r] + i, r < rows && i < columns ? load_some(sum + r * stride + i, columns - i)
                                                                  : _mm256_setzero_ps());
    tile(depth, a, b, COLUMNS, edge[0]);
    store_edge(rows, columns, edge[0], stride, sum);
}

AVX2 void avx2_gather(const Packed *packed, int rows, const float *in, const float *adjoint, float *sum) {
    enum { DEEPEST = 64 };
    const int inputs = packed->inputs, outputs = packed->outputs;
    _Alignas(64) float a[DEEPEST * WINOGRAD_LARGEST], b[DEEPEST * WINOGRAD_LARGEST];
    for (int top = 0; top < rows; top += DEEPEST) {
        const int depth = min_int(DEEPEST, rows - top);
        pack_columns(depth, inputs, in + (size_t)top * inputs, a);
        pack_columns(depth, outputs, adjoint + (size_t)top * outputs, b);
        for (int first = 0; first < inputs; first += ROWS) {
            const float *panel = a + (size_t)(first - first % COLUMNS) * depth + first % COLUMNS;
            for (int left = 0; left < outputs; left += COLUMNS) {
                float *corner = sum + (size_t)first * outputs + left;
                if (first + ROWS <= inputs && left + COLUMNS <= outputs)
                    tile(depth, panel, b + (size_t)left * depth, outputs, corner);
                else
                    edge_tile(depth, panel, b + (size_t)left * depth, inputs - first, outputs - left, outputs, corner);
            }
        }
    }
}
#endif
