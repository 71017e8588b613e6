/* The yardsticks of a run (some of its snapshots, and the truth if there is one), and a quick reading against them. */
#pragma once

#include "data/dataset.h"
#include "model/model.h"

typedef struct Gauge Gauge;

/* A group's critic loss between fresh fakes and rows[count][sensors], as trainer_critic_loss() gives it. Collective. */
typedef double (*CriticLoss)(void *trainer, int group, int count, const double *rows);

/* `trained_rows[group]` is how many of a group's first rows training sees. Its other rows, or fresh draws for a
 * synthetic group, serve for validation. The problem's settings must be resolved. Collective. */
Status gauge_create(Arena *arena, Context *context, const Problem *problem, const Dataset *datasets,
                    const int64_t *trained_rows, Gauge **gauge);

/* The names of a reading's values, for the header of history.csv, and their number: W1 and the critics' loss against
 * training and validation rows, then the errors against the truth. */
int gauge_columns(const Gauge *gauge, const char *const **names);

/* Writes values[columns], the same on every rank, with NaN for what cannot be measured. It takes some tens of
 * milliseconds, and depends on the model and the critics alone. Collective. */
Status gauge_read(Gauge *gauge, const Model *model, CriticLoss critic_loss, void *trainer, double *values);
