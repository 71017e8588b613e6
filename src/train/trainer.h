/* Adversarial training: the state of a run, and one step of it. All functions are collective. */
#pragma once

#include "data/dataset.h"
#include "model/model.h"
#include "parallel/layout.h"

typedef struct Trainer Trainer;

typedef enum { PHASE_GENERATOR, PHASE_PHYSICS, PHASE_CRITIC, PHASE_COMMUNICATION, PHASE_COUNT } Phase;

/* The same on every rank. Losses are summed over the groups. */
typedef struct {
    double generator_loss, critic_loss, moment_loss, residual_loss;
    int failed_solves;
    bool stop; /* some rank asked to */
} StepResult;

/* What the data say about how far a result can be trusted, known before training. */
typedef struct {
    int count;
    const char **warnings; /* whole sentences */
} Findings;

/* The size of a step's work, for predictions of time and memory. */
typedef struct {
    double flops;                   /* of one step, over all ranks */
    size_t generator_numbers;       /* reduced over all ranks, once in a step */
    size_t critic_numbers;          /* the most that one subgroup reduces for a critic update */
    size_t paired_numbers;          /* the most that one subgroup exchanges to re-pair a batch */
    double data_bytes, other_bytes; /* held by this rank */
} Workload;

/* Reads this rank's shards, derives the design from the data, and resolves every `auto` setting in `problem`.
 * Given a `checkpoint` (or NULL) it takes the design and the state from there; different data are bad input. A larger
 * train.steps than the checkpoint's extends the run. */
Status trainer_create(Arena *arena, Context *context, Problem *problem, const Dataset *datasets,
                      const Archive *checkpoint, Trainer **created);

/* One generator update with its critic updates. `stop` is this rank's wish, agreed on at no extra cost. A loss that
 * is not finite is a failure. */
Status trainer_step(Trainer *trainer, bool stop, StepResult *result);

/* Puts the whole state into rank 0's `archive`, which borrows it: write the archive before the next step. */
void trainer_save(Trainer *trainer, Archive *archive);

/* The model as users get it: with the averaged weights, where the recipe averages. Valid until the next step. */
const Model *trainer_model(Trainer *trainer);

/* Group `group`'s critic loss between fresh fakes and rows[count][sensors], which every rank passes whole. */
double trainer_critic_loss(Trainer *trainer, int group, int count, const double *rows);

/* The rest are not collective. */
int trainer_steps_done(const Trainer *trainer);
int64_t trainer_failed_solves(const Trainer *trainer);

/* How many of a group's first rows training sees; the others are for validation. */
int64_t trainer_rows(const Trainer *trainer, int group);

/* [PHASE_COUNT]: the seconds that this rank has spent in each phase since trainer_create(). */
const double *trainer_seconds(const Trainer *trainer);

Findings trainer_findings(const Trainer *trainer);

/* Those findings, and what the model shows after training. */
Findings trainer_final_findings(Trainer *trainer);

Workload trainer_workload(const Trainer *trainer);

/* [groups]: the relative cost of a step for each group, from which the layout follows. */
const double *trainer_costs(const Trainer *trainer);
