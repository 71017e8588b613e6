/* The training curves: about 200 rows for a run, each with the losses' means since the row before and, in some rows,
 * a reading of the gauge. Which steps get a row depends on the settings alone, never on the clock. */
#pragma once

#include "stats/gauge.h"
#include "train/trainer.h"

typedef struct History History;

/* A history with room for `steps` steps in all, which goes on from `checkpoint` if that is not NULL. */
Status history_create(Arena *arena, Trainer *trainer, Gauge *gauge, int steps, const Archive *checkpoint,
                      History **history, Error *error);

/* Counts the step just taken. Collective. */
Status history_record(History *history, const StepResult *result);

void history_save(const History *history, Archive *archive);

/* Writes the rows as CSV, with empty cells where nothing was measured. */
Status history_write(const History *history, const char *path, Error *error);
