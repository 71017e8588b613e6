/* What only a program may do to its process: its environment, its signals and its threads. */
#pragma once

#include <signal.h>
#include <stdbool.h>

/* Call first in main(). Leaves BLAS with one thread, and spares MPI_Init() work that one node does not need. */
void process_prepare(void);

/* Whether the launcher, if there is one, started this process as rank 0. Needs no MPI. */
bool process_is_first(void);

/* From now on USR1, TERM and INT set the flag that is returned. A second INT ends the process. */
const volatile sig_atomic_t *process_catch_stop(void);
