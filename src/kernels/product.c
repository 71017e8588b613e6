#include "kernels/product.h"

#include <cblas.h>
#include <stdio.h>
#ifdef PIGAN_XSMM
#include <libxsmm.h>
#endif

#include "base/numeric.h"
#include "kernels/convert.h"
#include "kernels/packed.h"

void product_narrowed(float *room, unsigned flags, int m, int n, int k, const double *a, const double *b, double *c) {
    enum { WORTH_CONVERTING = 48 };
    if (!room || min_int(m, min_int(n, k)) < WORTH_CONVERTING) {
        product_double(flags, m, n, k, a, b, c);
        return;
    }
    float *left = room, *right = left + (size_t)m * k, *result = right + (size_t)k * n;
    narrow_float((size_t)m * k, a, left);
    narrow_float((size_t)k * n, b, right);
    if (flags & ACCUMULATE)
        narrow_float((size_t)m * n, c, result);
    product_float(flags, m, n, k, left, right, result);
    widen_float((size_t)m * n, result, c);
}

int product_use_one_thread(void) {
    const int threads = openblas_get_num_threads();
    openblas_set_num_threads(1);
    return threads;
}

void product_restore_threads(int threads) {
    openblas_set_num_threads(threads);
}

void product_describe(Precision precision, char *text, int size) {
    const PackedKind kind = packed_kind(precision);
    char own[64] = "";
    if (kind == PACKED_WINOGRAD)
        snprintf(own, sizeof own, "Winograd's product for widths of %d to %d, else ", PACKED_SMALLEST,
                 WINOGRAD_LARGEST);
    else if (kind != PACKED_NONE)
        snprintf(own, sizeof own, "%sbf16 for widths from %d, else ", kind == PACKED_BF16 ? "" : "emulated ",
                 PACKED_SMALLEST);
#ifdef PIGAN_XSMM
    snprintf(text, size, "%sLIBXSMM (%s) and OpenBLAS (%s)", own, libxsmm_get_target_arch(), openblas_get_corename());
#else
    snprintf(text, size, "%sOpenBLAS (%s)", own, openblas_get_corename());
#endif
}
