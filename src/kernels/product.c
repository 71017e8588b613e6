#include "kernels/product.h"

#include <cblas.h>
#include <stdio.h>
#ifdef PIGAN_XSMM
#include <libxsmm.h>
#endif

#include "kernels/packed.h"

int product_use_one_thread(void) {
    const int threads = openblas_get_num_threads();
    openblas_set_num_threads(1);
    return threads;
}

void product_restore_threads(int threads) {
    openblas_set_num_threads(threads);
}

void product_describe(bool bf16, char *text, int size) {
    const char *packed = packed_name(bf16);
#ifdef PIGAN_XSMM
    snprintf(text, size, "%s%sLIBXSMM (%s) and OpenBLAS (%s)", packed ? packed : "", packed ? ", " : "",
             libxsmm_get_target_arch(), openblas_get_corename());
#else
    snprintf(text, size, "%s%sOpenBLAS (%s)", packed ? packed : "", packed ? " and " : "", openblas_get_corename());
#endif
}
