/* Algorithm 2 of the paper. With one group and no equation it is Algorithm 1. */
#include <math.h>
#include <string.h>

#include "base/numeric.h"
#include "kernels/vector.h"
#include "train/state.h"

#define FOR_HOSTED(contest, trainer)                                                                                   \
    for (int hosted = 0; hosted < (trainer)->problem->group_count; hosted++)                                           \
        for (Contest * (contest) = (trainer)->contests[hosted]; (contest); (contest) = NULL)

enum { TALLY_NUMBERS = sizeof(Tally) / sizeof(double) };
_Static_assert((int)TALLY_NUMBERS <= (int)WEIGHTS_SPARE, "the tally travels with the generators' gradient");

static void reduce(Trainer *trainer, const Context *ranks, double *values, size_t count) {
    const double start = MPI_Wtime();
    context_sum(ranks, values, count);
    trainer->seconds[PHASE_COMMUNICATION] += MPI_Wtime() - start;
}

static void update_critic(Trainer *trainer, const Contest *contest, const Stage *stage, int iteration) {
    const TrainSettings *train = &trainer->problem->train;
    const Weights *weights = contest->critic->weights;
    reduce(trainer, contest->shard->team, weights->gradient, weights->count);
    const double start = MPI_Wtime();
    adam_update(contest->critic->adam, train->critic_rate * stage_decay(stage, train->decay, trainer->step),
                (double)trainer->step * train->critic_steps + iteration + 1, 0, weights->count);
    trainer->seconds[PHASE_CRITIC] += MPI_Wtime() - start;
}

/* Keeps the average, or else the generators of the paper's protocol: 11, over the last tenth of the run. */
static void remember(Trainer *trainer, const Stage *stage) {
    const TrainSettings *train = &trainer->problem->train;
    const Weights *weights = trainer->model->weights;
    const size_t count = weights->count;
    if (trainer->average) {
        const double horizon = fmin(train->average * (stage->end - stage->first), trainer->step - stage->first + 1);
        vector_blend(count, 1 / fmax(horizon, 1), weights->value, trainer->average);
        return;
    }
    const int left = train->steps - trainer->step - 1, stride = max_int(1, min_int(1000, train->steps / 100));
    if (left % stride != 0 || left / stride >= LATE_GENERATORS)
        return;
    Array *late = &trainer->late;
    if (late->rows == LATE_GENERATORS)
        memmove(late->values, late->values + count, --late->rows * count * sizeof(double));
    memcpy(late->values + late->rows++ * count, weights->value, count * sizeof(double));
}

static Status check_tally(Trainer *trainer, const Tally *tally) {
    Context *context = trainer->context;
    const Weights *weights = trainer->model->weights;
    if (tally->failed_solves > tally->solves / 2) {
        context->error = trainer->solve_error;
        context_agree(context, trainer->solve_error.text[0] ? STATUS_FAILED : STATUS_OK);
        return FAILURE(&context->error, "step %d: the equation could not be solved for %.0f of %.0f samples: %s",
                       trainer->step + 1, tally->failed_solves, tally->solves, context->error.text);
    }
    if (!isfinite(tally->generator_loss + tally->critic_loss + tally->moment_loss + tally->residual_loss +
                  vector_sum(weights->count, weights->gradient)))
        return FAILURE(&context->error,
                       "step %d: a loss or its gradient is NaN or infinite; lower train.rate, or check that the "
                       "equation is defined for all values of its fields",
                       trainer->step + 1);
    return STATUS_OK;
}

static Status update_generators(Trainer *trainer, const Stage *stage, Tally *tally) {
    const TrainSettings *train = &trainer->problem->train;
    const Weights *weights = trainer->model->weights;
    memcpy(weights->gradient + weights->count, tally, sizeof *tally);
    reduce(trainer, trainer->context, weights->gradient, weights->count + TALLY_NUMBERS);
    memcpy(tally, weights->gradient + weights->count, sizeof *tally);
    TRY(check_tally(trainer, tally));

    const double start = MPI_Wtime();
    weights_restrain(weights, trainer->start, fmax(train->moment_weight, 1));
    if (trainer->step == stage->first)
        vector_fill(2 * weights->count, 0, trainer->adam->moments);
    adam_update(trainer->adam, train->rate * stage->rate * stage_decay(stage, train->decay, trainer->step),
                trainer->step - stage->first + 1, stage->first_weight, stage->weight_count);
    remember(trainer, stage);
    trainer->seconds[PHASE_GENERATOR] += MPI_Wtime() - start;
    return STATUS_OK;
}

/* The groups' parts of the generators' gradient, from noise that they share, and what follows from the same fakes. */
static void play_generators(Trainer *trainer, const Stage *stage, Stream stream, Tally *tally) {
    const TrainSettings *train = &trainer->problem->train;
    FOR_HOSTED (contest, trainer) {
        /* Generators and critics circle each other. Fading the critic lets the moments settle before the rate is gone.
         */
        if (contest->moments)
            contest->say = trainer->critic_say * fmin(1, 0.1 + 2.5 * stage_decay(stage, train->decay, trainer->step));
        contest_draw_rows(contest, stream);
        contest_generate(contest, stage->physics, stream, true, tally);
        if (train->share_fakes) {
            tally->critic_loss += contest_criticise(contest, stream);
            update_critic(trainer, contest, stage, stream.iteration);
        }
        if (contest->moments) {
            reduce(trainer, contest->shard->team, contest->moments->sums, contest->moments->count + 1);
            moments_update(contest->moments);
            tally->moment_loss += moments_loss(contest->moments) / contest->shard->team->ranks;
        }
    }
}

Status trainer_step(Trainer *trainer, bool stop, StepResult *result) {
    const TrainSettings *train = &trainer->problem->train;
    const Stage *stage = schedule_stage(&trainer->schedule, trainer->step);
    const int own_batches = train->critic_steps - train->share_fakes;
    Tally tally = {.stop = stop};

    for (int iteration = 0; iteration < own_batches && stage->adversarial; iteration++)
        FOR_HOSTED (contest, trainer) {
            const Stream stream = {train->seed, trainer->step, iteration, .group = contest->group};
            contest_draw_rows(contest, stream);
            contest_generate(contest, stage->physics, stream, false, &tally);
            const double loss = contest_criticise(contest, stream);
            tally.critic_loss += iteration == train->critic_steps - 1 ? loss : 0;
            update_critic(trainer, contest, stage, iteration);
        }

    const Stream stream = {train->seed, trainer->step, .iteration = own_batches};
    weights_clear_gradient(trainer->model->weights);
    if (stage->adversarial)
        play_generators(trainer, stage, stream, &tally);
    if (stage->residual && trainer->residual)
        tally.residual_loss = residual_learn(trainer->residual, stream, trainer->seconds);
    TRY(update_generators(trainer, stage, &tally));

    trainer->step++;
    trainer->failed_solves += (int64_t)tally.failed_solves;
    *result = (StepResult){tally.generator_loss, tally.critic_loss,        tally.moment_loss,
                           tally.residual_loss,  (int)tally.failed_solves, tally.stop > 0};
    return STATUS_OK;
}

double trainer_critic_loss(Trainer *trainer, int group, int count, const double *rows) {
    const TrainSettings *train = &trainer->problem->train;
    const Stream stream = {train->seed, trainer->step, train->critic_steps + 1, .group = group};
    const Physics physics = schedule_stage(&trainer->schedule, max_int(trainer->step - 1, 0))->physics;
    double loss =
        trainer->contests[group] ? contest_evaluate(trainer->contests[group], physics, stream, count, rows) : 0;
    context_sum(trainer->context, &loss, 1);
    return loss;
}
