/* Instruction sets. A function marked VECTORISED is compiled once for each, and the loader picks the version that the
 * processor can run, so a binary built on one node runs on any other. What it calls in its loops must be INLINE. */
#pragma once

#include <stdbool.h>

#if !defined(PIGAN_PORTABLE) && defined(__x86_64__)
#define ISA_X86
#if __GNUC__ >= 10 || __clang_major__ >= 9
#define ISA_BF16
#endif
#endif

#if !defined(ISA_X86) || defined(__clang__)
#define VECTORISED
#elif __GNUC__ >= 12
#define VECTORISED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define VECTORISED __attribute__((target_clones("avx512f", "avx2", "default")))
#endif

#define INLINE static inline __attribute__((always_inline))

/* Before a loop of a few turns whose arrays should live in registers. */
#ifdef __clang__
#define UNROLLED _Pragma("clang loop unroll(full)")
#else
#define UNROLLED _Pragma("GCC unroll 8")
#endif

/* What the processor offers and this build can use. */
bool isa_has_avx2(void);
bool isa_has_bf16(void);

/* Whether bf16 products beat fp32 ones. Intel's vector units run them at half the rate of fp32, and AMD's at twice. */
bool isa_has_fast_bf16(void);

/* Whether its widest vectors are AVX2's, with adders that work beside the multipliers at full rate: AMD's Zen 3. */
bool isa_has_spare_adders(void);
