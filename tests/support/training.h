/* Trainers for tests. */
#pragma once

#include "train/state.h"

/* Last, because its globals would be shadowed by the parameters of inline functions above. */
#include "support/harness.h"

/* A trainer for a run file, with one "key=value" override or NULL. Collective. */
Trainer *trainer_of_file(const char *path, const char *override);
Trainer *trainer_of_text(const char *text, const char *override);

/* Takes all the steps that are left, and returns the model. Collective. */
const Model *train_through(Trainer *trainer);

/* values[count][paths] of an expression at points[count]. */
double *draw_paths(const Model *model, const char *expression, int count, const Point *points, int paths);
