#include "train/run.h"

#include <string.h>

#include "base/numeric.h"
#include "io/files.h"
#include "train/lock.h"

enum { TIMING_NUMBERS = sizeof(Timing) / sizeof(double) };

const char *run_path(const Run *run, Arena *arena, const char *name) {
    return arena_format(arena, "%s/%s", run->folder, name);
}

static bool holds(const Run *run, const char *name) {
    return file_exists(run_path(run, run->arena, name));
}

static bool holds_summary_of_run(const Run *run) {
    char *text = NULL;
    size_t size = 0;
    Error ignored;
    return file_read(run->arena, run_path(run, run->arena, "summary.json"), 1 << 24, &text, &size, &ignored) ==
               STATUS_OK &&
           strstr(text, "\"flops_per_step\"");
}

/* Starting afresh may replace what an unfinished run left, which is all of the first three files and none of the
 * others. Anything else is a result, or the user's own. */
static Status require_unused(const Run *run) {
    static const char *const names[] = {"run.yaml",    "history.csv", "summary.json",
                                        "measures.h5", "report.html", "model.h5"};
    const char *name = NULL;
    unsigned held = 0;
    for (int i = 0; i < COUNT_OF(names); i++)
        if (holds(run, names[i]))
            held |= 1U << i, name = names[i];
    if (held == 0 || (held == 0x7 && holds_summary_of_run(run)))
        return STATUS_OK;
    return BAD_INPUT(&run->context->error,
                     "%s holds %s but no checkpoint to go on from, and training would overwrite it; "
                     "choose another --out, or empty the folder",
                     run->folder, name);
}

static Status stored_problem(const Run *run, const char *name, Problem **problem) {
    const char *path = run_path(run, run->arena, "checkpoint.h5"), *text = archive_text(run->checkpoint, name);
    if (!text)
        return BAD_INPUT(&run->context->error, "%s is damaged: it lacks %s", path, name);
    return problem_parse(run->arena, text, path, NULL, 0, problem, &run->context->error);
}

/* The run file may be the one first given, or the folder's run.yaml, in which each `auto` has its value. */
static Status adopt_checkpoint(Run *run) {
    Error *error = &run->context->error;
    Problem *given = NULL, *resolved = NULL;
    TRY(stored_problem(run, "run/given", &given));
    TRY(stored_problem(run, "run/resolved", &resolved));
    const char *difference = problem_difference(run->arena, given, run->problem);
    if (difference && problem_difference(run->arena, resolved, run->problem))
        return BAD_INPUT(error,
                         "%s holds a checkpoint of a different run (%s); undo the change, or choose another --out",
                         run->folder, difference);
    run->given = arena_format(run->arena, "%s", archive_text(run->checkpoint, "run/given"));

    problem_adopt_resolved(run->arena, resolved, run->problem);
    const int steps = run->problem->train.steps, done = (int)archive_number(run->checkpoint, "run/steps_done", 0);
    if (steps < done)
        return BAD_INPUT(
            error, "%s holds a checkpoint after %d steps, but train.steps is %d; raise it, or choose another --out",
            run->folder, done, steps);
    double numbers[TIMING_NUMBERS];
    TRY(archive_fetch(run->checkpoint, "run/timing", TIMING_NUMBERS, numbers, error));
    memcpy(&run->timing, numbers, sizeof numbers);
    return STATUS_OK;
}

/* Leaves run->checkpoint NULL if the folder has none. */
static Status read_checkpoint(Run *run) {
    Context *context = run->context;
    const char *path = run_path(run, run->arena, "checkpoint.h5");
    bool found = context->rank == 0 && file_exists(path);
    context_broadcast(context, &found, sizeof found);
    if (!found)
        return context_agree(context, context->rank == 0 ? require_unused(run) : STATUS_OK);
    TRY(archive_read(run->arena, context, path, "checkpoint", &run->checkpoint));
    return context_agree(context, adopt_checkpoint(run));
}

static Status create_gauge(Run *run, const Dataset *datasets) {
    int64_t *rows = NEW(run->arena, int64_t, run->problem->group_count);
    for (int group = 0; group < run->problem->group_count; group++)
        rows[group] = trainer_rows(run->trainer, group);
    return gauge_create(run->arena, run->context, run->problem, datasets, rows, &run->gauge);
}

Status run_open(Arena *arena, Context *context, Problem *problem, const char *folder, Run *run) {
    *run = (Run){arena, context, folder, MPI_Wtime(), problem, .given = problem_to_yaml(arena, problem)};
    Dataset *datasets = NULL;
    TRY(datasets_open(arena, context, problem, &datasets));
    TRY(folder_lock(arena, context, folder));
    TRY(read_checkpoint(run));
    TRY(trainer_create(arena, context, problem, datasets, run->checkpoint, &run->trainer));
    TRY(create_gauge(run, datasets));
    return context_agree(context, history_create(arena, run->trainer, run->gauge, problem->train.steps, run->checkpoint,
                                                 &run->history, &context->error));
}

static Status write_texts(const Run *run, Arena *scratch, const char *resolved) {
    TRY(file_write(run_path(run, scratch, "run.yaml"), resolved, strlen(resolved), &run->context->error));
    return history_write(run->history, run_path(run, scratch, "history.csv"), &run->context->error);
}

static Status save(Run *run, Arena *scratch) {
    const char *resolved = problem_to_yaml(scratch, run->problem);
    Archive *archive = archive_create(scratch);
    trainer_save(run->trainer, archive);
    history_save(run->history, archive);
    archive_put_text(archive, "run/given", run->given);
    archive_put_text(archive, "run/resolved", resolved);
    archive_put_number(archive, "run/steps_done", trainer_steps_done(run->trainer));
    memcpy(archive_put(archive, "run/timing", 1, TIMING_NUMBERS, NULL).values, &run->timing, sizeof run->timing);
    TRY(archive_write(archive, run->context, run_path(run, scratch, "checkpoint.h5"), "checkpoint"));
    TRY(context_agree(run->context, run->context->rank == 0 ? write_texts(run, scratch, resolved) : STATUS_OK));
    return run_write_summary(run, NULL);
}

Status run_save(Run *run) {
    Arena *scratch = arena_create();
    const Status status = save(run, scratch);
    arena_destroy(scratch);
    return status;
}
