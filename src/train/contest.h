/* One group's contest between the generators and its critic, as one of the group's ranks sees it. */
#pragma once

#include "data/observer.h"
#include "model/plan.h"
#include "train/critic.h"
#include "train/moments.h"
#include "train/trainer.h"

/* This rank's part of the sums of one step. */
typedef struct {
    double generator_loss, critic_loss, moment_loss, residual_loss;
    double solves, failed_solves, stop;
} Tally;

typedef struct {
    const Model *model;
    int group;
    Shard *shard;
    Observation observation;
    Observer *observer;
    Plan *plans[PHYSICS_NONE + 1]; /* by the physics under which fakes are made */
    Critic *critic;
    Moments *moments; /* NULL without that term */
    double *seconds;  /* [PHASE_COUNT], the trainer's */
    Error *error;     /* gets the cause of a failed solve */
    double say;       /* the critic's weight beside the moment term */
    int capacity;
    Range slots; /* of the batch in hand, whose arrays have one slot in each row: */
    double *rows, *fakes, *reals, *blend, *weight;
    double *noise, *values, *adjoint, *feature_adjoint; /* of one piece of it */
} Contest;

/* `physics` has a bit for each kind under which fakes will be wanted. The shard's columns must be selected. */
Status contest_create(Arena *arena, const Model *model, unsigned physics, int group, Shard *shard,
                      const Observation *observation, double *seconds, Contest **created, Error *error);

/* Takes the real rows of a new batch. Collective over the group's ranks if fields are re-paired. */
void contest_draw_rows(Contest *contest, Stream stream);

/* Makes the fakes of the batch in hand from `stream`'s noise. If `learn`, it also adds this group's part to the
 * generators' loss and gradient. A fake whose solve failed gets no weight, and nor does its real row. */
void contest_generate(Contest *contest, Physics physics, Stream stream, bool learn, Tally *tally);

/* Sets the critic's local gradient on the batch in hand, and returns the local loss. */
double contest_criticise(Contest *contest, Stream stream);

/* This rank's part of the critic's loss between fresh fakes and the dataset's rows[count][sensors]. */
double contest_evaluate(Contest *contest, Physics physics, Stream stream, int count, const double *rows);
