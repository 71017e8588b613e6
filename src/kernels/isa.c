#include "kernels/isa.h"

#ifdef ISA_X86
#define SUPPORTS(feature) __builtin_cpu_supports(feature)
#define MADE_BY(vendor) __builtin_cpu_is(vendor)
#else
#define SUPPORTS(feature) false
#define MADE_BY(vendor) false
#endif

bool isa_has_avx2(void) {
    return SUPPORTS("avx2") && SUPPORTS("fma");
}

bool isa_has_bf16(void) {
#ifdef ISA_BF16
    return SUPPORTS("avx512f") && SUPPORTS("avx512bf16");
#else
    return false;
#endif
}

bool isa_has_fast_bf16(void) {
    return isa_has_bf16() && MADE_BY("amd");
}

bool isa_has_spare_adders(void) {
    /* Zen 3 brought VPCLMULQDQ, and Zen 4 AVX-512. */
    return isa_has_avx2() && MADE_BY("amd") && SUPPORTS("vpclmulqdq") && !SUPPORTS("avx512f");
}
