/* Instruction sets. A function marked VECTORISED is compiled once for each, and the loader picks the version that the
 * processor can run, so a binary built on one node runs on any other. What it calls in its loops must be INLINE. */
#pragma once

#if defined(PIGAN_PORTABLE) || !defined(__x86_64__) || defined(__clang__)
#define VECTORISED
#elif __GNUC__ >= 12
#define VECTORISED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define VECTORISED __attribute__((target_clones("avx512f", "avx2", "default")))
#endif

#define INLINE static inline __attribute__((always_inline))
