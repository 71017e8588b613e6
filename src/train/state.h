/* The inside of a trainer. Private to train/. */
#pragma once

#include "nn/adam.h"
#include "train/contest.h"
#include "train/residual.h"
#include "train/schedule.h"

enum { LATE_GENERATORS = 11 };

struct Trainer {
    Arena *arena;
    Context *context;
    const Problem *problem;
    int64_t *rows;      /* [group] */
    double *costs;      /* [group] */
    Range *hosts;       /* [group] */
    Contest **contests; /* [group]; NULL where this rank is no host */
    Residual *residual; /* NULL if the induced fields impose all the physics */
    Archive *derived;   /* what came from the data: the model's design, the observation stages, the findings */
    Model *model;
    Model *result; /* a second model of the same design, for trainer_model() */
    Schedule schedule;
    Adam *adam;
    const double *start; /* [weights]: as the model was created */
    double *average;     /* [weights], or NULL */
    Array late;          /* with room for LATE_GENERATORS rows, if there is no average */
    double critic_say;   /* the critics' weight beside the moment term, before it fades */
    int step;
    int64_t failed_solves;
    Findings findings;
    Workload workload;
    Error solve_error;
    double seconds[PHASE_COUNT];
};

/* Takes the weights, moments and counts from what trainer_save() wrote. Not collective. */
Status trainer_restore(Trainer *trainer, const Archive *checkpoint, Error *error);
