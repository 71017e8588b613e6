#include "kernels/product.h"

#include <cblas.h>
#include <string.h>

#include "kernels/real.h"

#ifdef REAL_IS_DOUBLE
#define BLAS_GEMM cblas_dgemm
#define XSMM(name) libxsmm_d##name
#else
#define BLAS_GEMM cblas_sgemm
#define XSMM(name) libxsmm_s##name
#endif

#ifdef PIGAN_XSMM
#include <libxsmm.h>

/* LIBXSMM does not pack or block its operands, so it wins only while they stay in the cache. */
static int small_product(unsigned flags, int m, int n, int k, const real *a, const real *b, real *c) {
    if (flags & TRANSPOSE_B || (flags & TRANSPOSE_A && (size_t)m * n * sizeof(real) > 160 << 10) ||
        (size_t)n * k * sizeof(real) > 160 << 10 || (size_t)m * k * sizeof(real) > 1 << 20 ||
        (size_t)m * n * sizeof(real) > 1 << 20)
        return 0;
    /* Column-major, so the operands change places. */
    const libxsmm_blasint lda = flags & TRANSPOSE_A ? m : k;
    const real one = 1, beta = flags & ACCUMULATE ? 1 : 0;
    const int options = flags & TRANSPOSE_A ? LIBXSMM_GEMM_FLAG_TRANS_B : LIBXSMM_GEMM_FLAG_NONE;
    const int prefetch = LIBXSMM_GEMM_PREFETCH_NONE;
    const XSMM(mmfunction) kernel = XSMM(mmdispatch)(n, m, k, &n, &lda, &n, &one, &beta, &options, &prefetch);
    if (kernel)
        kernel(b, a, c);
    return kernel != NULL;
}
#endif

void REAL_NAME(product)(unsigned flags, int m, int n, int k, const real *a, const real *b, real *c) {
    if (m == 0 || n == 0 || k == 0) {
        if (m && n && !(flags & ACCUMULATE))
            memset(c, 0, (size_t)m * n * sizeof *c);
        return;
    }
#ifdef PIGAN_XSMM
    /* It walks down the rows of both operands of A' B, and long strides leave room in the first cache for only a few.
     */
    enum { DEPTH = 48 };
    for (; flags & TRANSPOSE_A && k > DEPTH && m >= 64 && small_product(flags, m, n, DEPTH, a, b, c); k -= DEPTH) {
        flags |= ACCUMULATE;
        a += (size_t)DEPTH * m, b += (size_t)DEPTH * n;
    }
    if (small_product(flags, m, n, k, a, b, c))
        return;
#endif
    BLAS_GEMM(CblasRowMajor, flags & TRANSPOSE_A ? CblasTrans : CblasNoTrans,
              flags & TRANSPOSE_B ? CblasTrans : CblasNoTrans, m, n, k, 1, a, flags & TRANSPOSE_A ? m : k, b,
              flags & TRANSPOSE_B ? k : n, flags & ACCUMULATE ? 1 : 0, c, n);
}
