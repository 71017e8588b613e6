/* How a caller stops a training run. */
#pragma once

#include <signal.h>

typedef struct {
    const volatile sig_atomic_t *wanted; /* once not zero on some rank, the run writes a checkpoint; may be NULL */
    volatile sig_atomic_t *heeded;       /* set when the steps begin, and there is work to lose; may be NULL */
} Stop;
