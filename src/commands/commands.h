/* One function for each command, shared by the program and the C API. All are collective, return the same status and
 * message on every rank, and write results to `out`, which is NULL on all ranks but one. */
#pragma once

#include <stdbool.h>

#include "base/arena.h"
#include "base/stop.h"
#include "parallel/context.h"

typedef struct {
    const char *path;
    const char *const *overrides; /* "key=value" */
    int override_count;
} RunFile;

/* Training writes a checkpoint and returns STATUS_STOPPED once `stop` is wanted on some rank. */
Status command_train(Arena *arena, Context *context, RunFile run, const char *folder, Stop stop, FILE *out);

/* `ranks` is the number of ranks to plan for; 0 means those present. */
Status command_check(Arena *arena, Context *context, RunFile run, int ranks, FILE *out);

Status command_fit(Arena *arena, Context *context, RunFile run, const char *folder, FILE *out);
Status command_synth(Arena *arena, Context *context, RunFile run, const char *path, FILE *out);
Status command_report(Arena *arena, Context *context, const char *const *runs, int run_count, const char *folder,
                      FILE *out);

typedef struct {
    const char *folder, *path; /* the run, and the file to write */
    int64_t paths;
    int grid;       /* points per axis; 0 for the default */
    const char *at; /* a table of points, or NULL */
    int seed;
    const char *const *derived; /* "name=expression" */
    int derived_count;
    bool summary;
    const char *quantiles;      /* comma-separated levels, or NULL for the default */
    const char *const *exceeds; /* "field=level" */
    int exceed_count;
} SampleRequest;

Status command_sample(Arena *arena, Context *context, const SampleRequest *request, FILE *out);
