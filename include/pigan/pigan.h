/* pigan's C interface: train from a run file, and draw sample paths from a trained model.
 *
 * MPI must be initialised. Calls print nothing unless asked to, install no signal handler, and leave the caller's
 * locale and number of BLAS threads as they were. Make them from one thread at a time. */
#ifndef PIGAN_PIGAN_H
#define PIGAN_PIGAN_H

#include <mpi.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* The program's exit statuses. */
typedef enum { PIGAN_OK = 0, PIGAN_FAILED = 1, PIGAN_BAD_INPUT = 2, PIGAN_STOPPED = 75 } PiganStatus;

/* Why a call did not give PIGAN_OK, in one line. Any `error` argument may be NULL. */
typedef struct {
    char text[1024];
} PiganError;

const char *pigan_version(void);

/* Every member may be zero. */
typedef struct {
    const char *const *overrides; /* "key=value", as for --set */
    int override_count;
    FILE *log;                         /* rank 0 writes progress and the verdict here */
    const volatile sig_atomic_t *stop; /* once not zero on some rank: a checkpoint, and PIGAN_STOPPED */
} PiganTrainOptions;

/* Does what `pigan train run_file --out folder` does. `options` may be NULL. Collective over `comm`, whose ranks all
 * get the same status and message. */
PiganStatus pigan_train(MPI_Comm comm, const char *run_file, const char *folder, const PiganTrainOptions *options,
                        PiganError *error);

typedef struct PiganModel PiganModel;

/* Gives each rank of `comm` its own copy of the model in a run's folder, or NULL on failure. Collective; the calls
 * below are not. */
PiganStatus pigan_model_load(MPI_Comm comm, const char *folder, PiganModel **model, PiganError *error);

/* Null-safe. */
void pigan_model_destroy(PiganModel *model);

/* 1 or 2. */
int pigan_model_dimension(const PiganModel *model);

/* The name of field `index`, owned by the model, or NULL past the last. */
const char *pigan_model_field(const PiganModel *model, int index);

/* Chooses what pigan_model_draw() gives, in place of any earlier choice: each of `expressions` (a field such as "u",
 * or one derived such as "-k * dx(u)") at each of points[point_count][dimension]. On failure the earlier choice
 * stands. */
PiganStatus pigan_model_select(PiganModel *model, const char *const *expressions, int expression_count,
                               const double *points, int point_count, PiganError *error);

/* Writes values[count][expression_count][point_count] for paths first .. first + count - 1 of `seed`. They are the
 * paths that `pigan sample --seed` gives, so ranks or calls that take different ranges get independent paths. */
PiganStatus pigan_model_draw(PiganModel *model, int seed, int64_t first, int64_t count, double *values,
                             PiganError *error);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
