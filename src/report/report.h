/* Reports on runs, built from the files in their folders. */
#pragma once

#include "report/result.h"

/* Writes folder/report.html and folder/figures/ on one run, or pooled and compared over several, and prints the main
 * tables to `out` unless that is NULL. Not collective. */
Status report_write(Arena *arena, const Result *runs, int count, const char *folder, FILE *out, Error *error);

/* Writes folder/report.html and folder/figures/ from that folder's run.yaml, measures.h5, history.csv and summary.json,
 * which must all have been written. Collective. */
Status report_run(Arena *arena, Context *context, const char *folder);
