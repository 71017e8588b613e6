/* The outer loop: steps, and between them the history, progress, checkpoints and the decision to stop. */
#include <math.h>
#include <stdlib.h>
#include <time.h>

#include "train/progress.h"
#include "train/run.h"

/* Why a rank wants the loop to pause. The ranks settle on the highest. */
typedef enum { PAUSE_NONE, PAUSE_TIMER, PAUSE_TIME_LIMIT, PAUSE_SIGNAL } Pause;

/* Times are MPI_Wtime()s and seconds on this rank. */
typedef struct {
    Run *run;
    Stop stop;
    Progress progress;
    double deadline, next_checkpoint;
    double longest_step, longest_save;
} Loop;

/* SLURM 23.02 and later give the end of the job in the environment. One that had passed before the run began belongs
 * to a job that was extended since. */
static double seconds_given_by_job(const Run *run) {
    const char *end = getenv("SLURM_JOB_END_TIME");
    const double left = end ? strtod(end, NULL) - (double)time(NULL) + MPI_Wtime() - run->start : 0;
    return left > 0 ? left : INFINITY;
}

/* The margin is for what is not timed here: starting the ranks, a first checkpoint, and ending. */
static double deadline_of(const Run *run) {
    const double limit = run->problem->train.time_limit;
    const double seconds = fmin(limit > 0 ? limit : INFINITY, seconds_given_by_job(run));
    return run->start + seconds - fmin(0.1 * seconds, 30);
}

/* A wish takes effect after the coming step, so the next chance to stop is two steps away. */
static Pause wish(const Loop *loop, double now) {
    if (loop->stop.wanted && *loop->stop.wanted)
        return PAUSE_SIGNAL;
    if (now + 2 * loop->longest_step + 2 * loop->longest_save >= loop->deadline)
        return PAUSE_TIME_LIMIT;
    return now >= loop->next_checkpoint ? PAUSE_TIMER : PAUSE_NONE;
}

/* Steps until the last one or until some rank wishes to pause. */
static Status take_steps(Loop *loop, Pause *pause) {
    Run *run = loop->run;
    StepResult result = {0};
    int reason = PAUSE_NONE;
    for (double now = MPI_Wtime(); !result.stop && trainer_steps_done(run->trainer) < run->problem->train.steps;) {
        const double before = now;
        reason = wish(loop, now);
        TRY(trainer_step(run->trainer, reason != PAUSE_NONE, &result));
        const double stepped = MPI_Wtime();
        TRY(history_record(run->history, &result));
        now = MPI_Wtime();
        run->timing.steps++;
        run->timing.stepping += stepped - before;
        run->timing.measuring += now - stepped;
        loop->longest_step = fmax(loop->longest_step, now - before);
        progress_update(&loop->progress, trainer_steps_done(run->trainer), &result, now);
    }
    MPI_Allreduce(MPI_IN_PLACE, &reason, 1, MPI_INT, MPI_MAX, run->context->comm);
    *pause = (Pause)reason;
    return STATUS_OK;
}

static Status checkpoint(Loop *loop) {
    Run *run = loop->run;
    const double before = MPI_Wtime();
    for (int phase = 0; phase < PHASE_COUNT; phase++)
        run->timing.phase[phase] = trainer_seconds(run->trainer)[phase] / run->context->ranks;
    context_sum(run->context, run->timing.phase, PHASE_COUNT);
    TRY(run_save(run));
    const double now = MPI_Wtime();
    run->timing.io += now - before;
    loop->longest_save = fmax(loop->longest_save, now - before);
    loop->next_checkpoint = now + run->problem->train.checkpoint_every;
    return STATUS_OK;
}

static Status train_until_stopped(Loop *loop) {
    const Run *run = loop->run;
    for (;;) {
        Pause pause = PAUSE_NONE;
        TRY(take_steps(loop, &pause));
        TRY(checkpoint(loop));
        const int done = trainer_steps_done(run->trainer), steps = run->problem->train.steps;
        if (done == steps)
            return STATUS_OK;
        if (pause > PAUSE_TIMER) {
            error_set(&run->context->error,
                      "stopped %s after step %d of %d; %s holds a checkpoint, and the same command goes on from it",
                      pause == PAUSE_SIGNAL ? "by a signal" : "before the time limit", done, steps, run->folder);
            return STATUS_STOPPED;
        }
    }
}

Status run_train(Run *run, Stop stop) {
    const TrainSettings *train = &run->problem->train;
    const int done = trainer_steps_done(run->trainer);
    if (stop.heeded)
        *stop.heeded = 1;
    if (done == train->steps)
        return run_save(run);
    const double now = MPI_Wtime();
    run->timing = (Timing){.ranks = run->context->ranks,
                           .setup = now - run->start,
                           .earlier_stepping = run->timing.earlier_stepping + run->timing.stepping};
    Loop loop = {run, stop, progress_start(run->context->log, done, train->steps), deadline_of(run),
                 .next_checkpoint = now + train->checkpoint_every};
    const Status status = train_until_stopped(&loop);
    progress_end(&loop.progress);
    return status;
}
