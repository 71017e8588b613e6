#include "train/contest.h"

#include <math.h>
#include <string.h>

#include "base/numeric.h"
#include "kernels/noise.h"
#include "kernels/vector.h"

/* The most samples that any plan takes by default. */
enum { PIECE = 128 };

Status contest_create(Arena *arena, const Model *model, unsigned physics, int group, Shard *shard,
                      const Observation *observation, double *seconds, Contest **created, Error *error) {
    const Problem *problem = model->problem;
    const TrainSettings *train = &problem->train;
    const size_t size = observation->size, features = observation->features;
    const int capacity = max_int((int)shard->slots.count, PIECE);
    Contest *contest = *created = NEW(arena, Contest, 1);
    *contest = (Contest){model, group, shard, *observation, .error = error, .say = 1, .capacity = capacity};
    contest->seconds = seconds;
    contest->observer = observer_create(arena, &contest->observation, train->precision, capacity);
    Readout *readouts = NULL;
    const int count = readouts_of_sensors(arena, problem, &observation->columns->sensors, &readouts);
    for (int p = 0; p < COUNT_OF(contest->plans); p++)
        if (physics >> p & 1)
            TRY(plan_create(arena, model_view(arena, model, (Physics)p), readouts, count, 0, &contest->plans[p],
                            error));
    const Stream stream = {.seed = train->seed, .group = group, .purpose = PURPOSE_CRITIC_WEIGHTS};
    contest->critic = critic_create(arena, train, (int)features, problem->groups[group].critic_width, stream);
    if (train->moment_weight > 0)
        contest->moments = moments_create(arena, &contest->observation, train->precision, PIECE);
    contest->rows = NEW(arena, double, (size_t)observation->columns->all *capacity);
    contest->fakes = NEW(arena, double, features *capacity);
    contest->reals = NEW(arena, double, features *capacity);
    contest->blend = NEW(arena, double, capacity);
    contest->weight = NEW(arena, double, capacity);
    contest->noise = NEW(arena, double, (size_t)model->noise_dim *PIECE);
    contest->values = NEW(arena, double, size *PIECE);
    contest->adjoint = NEW(arena, double, size *PIECE);
    contest->feature_adjoint = NEW(arena, double, features *PIECE);
    return STATUS_OK;
}

void contest_draw_rows(Contest *contest, Stream stream) {
    const double start = MPI_Wtime();
    stream.group = contest->group;
    contest->slots = contest->shard->slots;
    const double waited = shard_batch(contest->shard, stream, contest->rows);
    contest->seconds[PHASE_COMMUNICATION] += waited;
    contest->seconds[PHASE_CRITIC] += MPI_Wtime() - start - waited;
}

/* Leaves in contest->adjoint the gradient of this group's generator loss by the values of one piece. */
static void judge_piece(Contest *contest, int first, int count, Tally *tally) {
    const Problem *problem = contest->model->problem;
    const double share = problem->groups[contest->group].weight;
    const size_t features = contest->observation.features;
    const double *fakes = contest->fakes + first * features, *weight = contest->weight + first;
    tally->generator_loss += share * critic_judge(contest->critic, count, fakes, weight, contest->feature_adjoint);
    vector_affine(count * features, contest->say, 0, contest->feature_adjoint, contest->feature_adjoint);
    if (contest->moments)
        moments_apply(contest->moments, count, fakes, weight, problem->train.moment_weight, contest->feature_adjoint);
    vector_affine(count * features, share, 0, contest->feature_adjoint, contest->feature_adjoint);
    observe_backward(contest->observer, count, contest->values,
                     contest->rows + (size_t)first * contest->observation.size, contest->feature_adjoint,
                     contest->adjoint);
}

static void generate_piece(Contest *contest, Plan *plan, Stream stream, int first, int count, bool keep, Tally *tally) {
    const Model *model = contest->model;
    const size_t features = contest->observation.features;
    const int64_t slot = contest->slots.first + first;
    stream.purpose = PURPOSE_NOISE;
    (model->problem->train.antithetic ? noise_antithetic : noise_normal)(stream, slot, count, plan_noise_rows(plan),
                                                                         contest->noise);
    const int failures = plan_forward(plan, count, contest->noise, keep, contest->values, contest->error);
    stream.group = contest->group;
    observe_fakes(contest->observer, stream, slot, count, contest->values,
                  contest->rows + (size_t)first * contest->observation.size, contest->fakes + first * features);
    for (int s = 0; s < count; s++) {
        const bool failed = failures > 0 && isnan(contest->values[s]);
        contest->weight[first + s] = failed ? 0 : 1.0 / contest->shard->batch;
        if (failed)
            vector_fill(features, 0, contest->fakes + (first + s) * features);
    }
    tally->solves += count;
    tally->failed_solves += failures;
}

void contest_generate(Contest *contest, Physics physics, Stream stream, bool learn, Tally *tally) {
    Plan *plan = contest->plans[physics];
    const double start = MPI_Wtime(), physics_before = plan_physics_seconds(plan);
    double judging = 0;
    for (int first = 0; first < contest->slots.count; first += plan_capacity(plan)) {
        const int count = min_int(plan_capacity(plan), (int)contest->slots.count - first);
        generate_piece(contest, plan, stream, first, count, learn, tally);
        if (!learn)
            continue;
        judging -= MPI_Wtime();
        judge_piece(contest, first, count, tally);
        judging += MPI_Wtime();
        plan_backward(plan, contest->adjoint);
    }
    const double solving = plan_physics_seconds(plan) - physics_before;
    contest->seconds[PHASE_PHYSICS] += solving;
    contest->seconds[PHASE_CRITIC] += judging;
    contest->seconds[PHASE_GENERATOR] += MPI_Wtime() - start - solving - judging;
}

double contest_criticise(Contest *contest, Stream stream) {
    const double start = MPI_Wtime();
    const int count = (int)contest->slots.count;
    stream.group = contest->group;
    stream.purpose = PURPOSE_BLEND;
    for (int s = 0; s < count; s++)
        contest->blend[s] = random_uniform(stream, contest->slots.first + s, 0);
    observe_reals(contest->observer, count, contest->rows, contest->reals);
    weights_clear_gradient(contest->critic->weights);
    const double loss =
        critic_loss(contest->critic, count, contest->fakes, contest->reals, contest->blend, contest->weight);
    contest->seconds[PHASE_CRITIC] += MPI_Wtime() - start;
    return loss;
}

double contest_evaluate(Contest *contest, Physics physics, Stream stream, int count, const double *rows) {
    const Columns *columns = contest->observation.columns;
    const Range own = range_share(count, contest->shard->team->rank, contest->shard->team->ranks);
    double untimed[PHASE_COUNT] = {0}, loss = 0;
    Contest trial = *contest;
    trial.seconds = untimed;
    for (int done = 0; done < own.count; done += trial.capacity) {
        trial.slots = (Range){own.first + done, min_int(trial.capacity, (int)own.count - done)};
        memcpy(trial.rows, rows + trial.slots.first * columns->all, trial.slots.count * columns->all * sizeof *rows);
        columns_select(columns, trial.slots.count, trial.rows);
        contest_generate(&trial, physics, stream, false, &(Tally){0});
        loss += contest_criticise(&trial, stream);
    }
    return loss * contest->shard->batch / max_int(count, 1);
}
