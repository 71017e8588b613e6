#include "cli/process.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/numeric.h"
#include "base/status.h"
#include "kernels/product.h"

static volatile sig_atomic_t stop_signal, stop_heeded;
static cpu_set_t own_cores;

/* OpenBLAS starts one spinning thread per visible core while it is loaded, before main() and before the environment
 * can be changed. So the process sees one core until the libraries are up. */
static void hide_cores(void) {
    const int core = sched_getcpu();
    if (core < 0 || sched_getaffinity(0, sizeof own_cores, &own_cores) != 0)
        return;
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(core, &one);
    sched_setaffinity(0, sizeof one, &one);
}

__attribute__((section(".preinit_array"), used)) static void (*const BEFORE_LIBRARIES)(void) = hide_cores;

/* The rank that a launcher gave this process, or NULL if it was started alone. */
static const char *launcher_rank(void) {
    static const char *const names[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK"};
    const char *rank = NULL;
    for (int i = 0; i < COUNT_OF(names) && !rank; i++)
        rank = getenv(names[i]);
    return rank;
}

/* Open MPI otherwise probes for network hardware, and starts a daemon for a lone process: 0.3 s in all. The user's own
 * choices in the environment stand, and other MPI libraries ignore these names. */
static void shorten_mpi_start(void) {
    const char *ranks = getenv("OMPI_COMM_WORLD_SIZE"), *local = getenv("OMPI_COMM_WORLD_LOCAL_SIZE");
    const bool alone = !launcher_rank() && !getenv("SLURM_STEP_ID");
    if (alone) {
        setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
        /* All such processes would share one scratch folder, which each removes under the others as it ends. */
        setenv("OMPI_MCA_orte_create_session_dirs", "0", 0);
    }
    if (alone || (ranks && local && strcmp(ranks, local) == 0))
        setenv("OMPI_MCA_pml", "ob1", 0);
}

void process_prepare(void) {
    if (CPU_COUNT(&own_cores) > 0)
        sched_setaffinity(0, sizeof own_cores, &own_cores);
    product_use_one_thread();
    shorten_mpi_start();
    /* A file-size limit is then a failed write with a message, like a full disk. */
    signal(SIGXFSZ, SIG_IGN);
}

bool process_is_first(void) {
    const char *rank = launcher_rank();
    return !rank || strcmp(rank, "0") == 0;
}

static void note_signal(int number) {
    enum { GRACE_SECONDS = 5 };
    if (number != SIGUSR1 && (stop_signal == 0 || stop_signal == SIGUSR1))
        alarm(GRACE_SECONDS);
    stop_signal = number;
}

static void end_unless_heeded(int number) {
    static const char message[] = "pigan: stopped by a signal before its first step; the same command starts again\n";
    (void)number;
    if (stop_heeded)
        return;
    const ssize_t written = write(STDERR_FILENO, message, sizeof message - 1);
    (void)written;
    _exit(STATUS_STOPPED);
}

Stop process_catch_stop(void) {
    struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
    sigemptyset(&action.sa_mask);
    sigaction(SIGUSR1, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    action.sa_flags |= SA_RESETHAND;
    sigaction(SIGINT, &action, NULL);
    action.sa_handler = end_unless_heeded, action.sa_flags = SA_RESTART;
    sigaction(SIGALRM, &action, NULL);
    return (Stop){&stop_signal, &stop_heeded};
}
