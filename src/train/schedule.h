/* What each step trains, and how fast. */
#pragma once

#include "model/model.h"

enum { MOST_STAGES = 3 };

typedef struct {
    int first, end;   /* steps */
    Physics physics;  /* under which fakes are made */
    bool adversarial; /* whether the critics and the moments take part */
    bool residual;    /* whether the equation's residual does */
    size_t first_weight, weight_count;
    double rate; /* a factor on train.rate */
} Stage;

typedef struct {
    int count;
    Stage stages[MOST_STAGES];
} Schedule;

/* The stages of a run that was first planned for `planned` steps; the last one goes on to train.steps. `solvable` says
 * whether the solver accepts the problem. */
Schedule schedule_of(const Model *model, bool solvable, int planned);

/* The stage of step `step`, counted from 0. */
const Stage *schedule_stage(const Schedule *schedule, int step);

/* The factor on both learning rates at that step. */
double stage_decay(const Stage *stage, Decay decay, int step);
