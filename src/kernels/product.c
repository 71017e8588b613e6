#include "kernels/product.h"

#include <cblas.h>
#include <stdio.h>
#ifdef PIGAN_XSMM
#include <libxsmm.h>
#endif

int product_use_one_thread(void) {
    const int threads = openblas_get_num_threads();
    openblas_set_num_threads(1);
    return threads;
}

void product_restore_threads(int threads) {
    openblas_set_num_threads(threads);
}

void product_describe(char *text, int size) {
#ifdef PIGAN_XSMM
    snprintf(text, size, "LIBXSMM (%s) and OpenBLAS (%s)", libxsmm_get_target_arch(), openblas_get_corename());
#else
    snprintf(text, size, "OpenBLAS (%s)", openblas_get_corename());
#endif
}
