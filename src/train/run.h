/* A training run and its folder. */
#pragma once

#include "base/stop.h"
#include "stats/measures.h"
#include "train/history.h"

/* Where a job's time went. Phases are means over the ranks. */
typedef struct {
    double ranks, steps; /* of the latest job that took a step */
    double stepping;     /* seconds inside trainer_step(), of which the phases are parts */
    double phase[PHASE_COUNT];
    double setup;            /* reading the data and the checkpoint, and deriving the design */
    double io, measuring;    /* writing checkpoints; readings of the gauge */
    double earlier_stepping; /* in all jobs before that one */
} Timing;

typedef struct {
    Arena *arena;
    Context *context;
    const char *folder;
    double start; /* MPI_Wtime() when this job began */
    Problem *problem;
    const char *given; /* the run file as first given, with its `auto`s */
    Archive *checkpoint;
    Trainer *trainer;
    Gauge *gauge;
    History *history;
    Timing timing;
} Run;

/* Locks `folder` and prepares to train `problem` there, from its checkpoint if it has one. Another run's checkpoint,
 * or results that no checkpoint accounts for, are bad input. Writes nothing. Collective. */
Status run_open(Arena *arena, Context *context, Problem *problem, const char *folder, Run *run);

/* The path of a file in the run's folder. */
const char *run_path(const Run *run, Arena *arena, const char *name);

/* Writes checkpoint.h5, then run.yaml, history.csv and summary.json. Collective. */
Status run_save(Run *run);

/* Takes the remaining steps, with checkpoints on the timer and at the end. Gives STATUS_STOPPED, after a checkpoint,
 * once `stop` is wanted on some rank or the time limit is near. Collective. */
Status run_train(Run *run, Stop stop);

/* Writes summary.json; `outcome` is NULL until the run has finished. Collective. */
Status run_write_summary(const Run *run, const Outcome *outcome);
