/* Reports on runs, built from the files in their folders. */
#pragma once

#include "base/arena.h"
#include "parallel/context.h"

/* Writes folder/report.html and folder/figures/ from that folder's run.yaml, measures.h5, history.csv and summary.json,
 * which must all have been written. Collective. */
Status report_run(Arena *arena, Context *context, const char *folder);
