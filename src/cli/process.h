/* What only a program may do to its process: its environment, its signals and its threads. */
#pragma once

#include <stdbool.h>

#include "base/stop.h"

/* Call first in main(). Leaves BLAS with one thread, and spares MPI_Init() work that one node does not need. */
void process_prepare(void);

/* Whether the launcher, if there is one, started this process as rank 0. Needs no MPI. */
bool process_is_first(void);

/* From now on USR1, TERM and INT ask the run to stop. If it has not begun its steps 5 s after TERM or INT, the process
 * ends with STATUS_STOPPED. A second INT ends it at once. */
Stop process_catch_stop(void);
