#include "train/schedule.h"

#include <math.h>

Schedule schedule_of(const Model *model, bool solvable, int planned) {
    const Problem *problem = model->problem;
    const size_t all = model->weights->count;
    const bool induced = model->physics == PHYSICS_INDUCED;
    const Stage whole = {0, problem->train.steps, model->physics, true, induced, 0, all, 1};
    if (!induced || problem->train.generator == GENERATOR_POINTWISE)
        return (Schedule){1, {whole}};

    /* A separable unknown is far from meeting the equation at first, and a critic is a slow way to teach it. So the
     * inputs are learnt first, then the unknown from the residual, and only then all through the induced network. */
    const size_t first = model->first_weight[problem->unknown],
                 count = model->first_weight[problem->unknown + 1] - first;
    const int inputs = (int)(0.25 * planned), unknown = (int)(0.85 * planned);
    const Stage last = {unknown, problem->train.steps, PHYSICS_INDUCED, true, true, 0, all, 0.02};
    return (Schedule){3,
                      {{0, inputs, solvable ? PHYSICS_SOLVER : PHYSICS_NONE, true, false, 0, all, 1},
                       {inputs, unknown, PHYSICS_INDUCED, false, true, first, count, 2.5},
                       last}};
}

const Stage *schedule_stage(const Schedule *schedule, int step) {
    const Stage *stage = schedule->stages;
    while (step >= stage->end && stage < schedule->stages + schedule->count - 1)
        stage++;
    return stage;
}

double stage_decay(const Stage *stage, Decay decay, int step) {
    if (decay == DECAY_NONE)
        return 1;
    /* Adam's first steps have full size whatever the gradient, and would scatter a start that is already good. */
    const double done = step - stage->first, length = stage->end - stage->first;
    return fmin(1, (done + 1) / 50) * (1 + cos(M_PI * done / length)) / 2;
}
