/* Setting up a trainer: physics, layout, data, design, and then the players. */
#include <math.h>
#include <string.h>

#include "base/numeric.h"
#include "calibrate/calibrate.h"
#include "kernels/isa.h"
#include "kernels/packed.h"
#include "kernels/vector.h"
#include "model/closure.h"
#include "model/induced.h"
#include "model/solved.h"
#include "pde/solver.h"
#include "problem/limits.h"
#include "train/state.h"

/* The groups' data on this rank, while the trainer is being built. */
typedef struct {
    Problem *problem;
    const Dataset *datasets;
    Columns *columns;
    Context **teams;
    Shard **shards;
} Setup;

static Status resolve_physics(Arena *arena, Context *context, Problem *problem) {
    Physics *physics = &problem->train.physics;
    TRY(problem_require_one_system(problem, &context->error));
    if (problem->unknown == NO_SYMBOL)
        *physics = PHYSICS_NONE;
    if (*physics == PHYSICS_SOLVER && solver_accepts(problem, &problem->system, &context->error) != STATUS_OK)
        return BAD_INPUT(&context->error, "%s: train.physics is solver, but %s", problem->path, context->error.text);
    if (*physics == PHYSICS_AUTO) {
        Error reason;
        *physics = solver_accepts(problem, &problem->system, &reason) == STATUS_OK ? PHYSICS_SOLVER : PHYSICS_INDUCED;
        if (*physics == PHYSICS_INDUCED)
            context_notice(context, "the solver cannot take this problem, so the physics is induced: %s", reason.text);
    }
    problem_close(arena, problem);
    return STATUS_OK;
}

/* All ranks must hold the same settings, whatever their processors. */
static void resolve_precision(const Context *context, Precision *precision) {
    if (*precision != PRECISION_AUTO)
        return;
    int faster = packed_kind(PRECISION_BF16) == PACKED_BF16 && isa_has_fast_bf16();
    MPI_Allreduce(MPI_IN_PLACE, &faster, 1, MPI_INT, MPI_MIN, context->comm);
    *precision = faster ? PRECISION_BF16 : PRECISION_FP32;
}

static double critic_flops(const Problem *problem, int group, int inputs) {
    const int width = problem->groups[group].critic_width;
    return shape_flops(&(Shape){inputs, width, problem->train.critic_depth, .outputs = 1});
}

/* The arithmetic of one sample in one step, given that of its fake's forward pass and of its critic's. */
static double sample_flops(const TrainSettings *train, double fake, double critic) {
    return fake * (train->critic_steps - train->share_fakes + 3) + critic * (11 * train->critic_steps + 2);
}

/* From the sensors alone, since the layout must be known before any reading is. */
static double estimate_cost(const Problem *problem, int group, const Sensors *sensors) {
    const TrainSettings *train = &problem->train;
    const int width = train->width ? train->width : default_width(train->generator),
              nodes = problem->domain.dimension == 1 ? 129 : 33;
    const double network = 2.0 * train->depth * square(width);
    double fake = train->generator == GENERATOR_POINTWISE ? 0 : 2 * network;
    for (int c = 0; c < sensors->count; c++) {
        const bool induced = train->physics == PHYSICS_INDUCED && sensors->symbol[c] == induced_forcing(problem);
        fake += (induced ? 5 : 1) * (train->generator == GENERATOR_POINTWISE ? network : 200);
    }
    if (train->physics == PHYSICS_SOLVER && sensors_of(sensors, problem->unknown).count > 0) {
        const Mesh mesh = mesh_of(&problem->domain, (const int[]){nodes, nodes});
        fake += solved_flops(&mesh);
    }
    return sample_flops(train, fake, critic_flops(problem, group, sensors->count));
}

static Status lay_out(Trainer *trainer, Setup *setup) {
    const Problem *problem = trainer->problem;
    for (int g = 0; g < problem->group_count; g++) {
        const Dataset *dataset = &setup->datasets[g];
        setup->columns[g] = columns_of(trainer->arena, problem, g, &dataset->sensors);
        trainer->rows[g] = dataset->rows - (int64_t)(problem->train.validation * (double)dataset->rows);
        trainer->costs[g] = estimate_cost(problem, g, &setup->columns[g].sensors);
        if (setup->columns[g].sensors.count == 0)
            return BAD_INPUT(&trainer->context->error,
                             "%s: every sensor lies where a boundary condition fixes the value, "
                             "so there is nothing to learn from it; add sensors, or remove the group",
                             dataset->name);
        if (dataset->sensors.count > MAX_TRAINED_SENSORS)
            return BAD_INPUT(&trainer->context->error,
                             "%s: training takes at most %d sensors in a group, and this has %d; "
                             "thin them, or split them into groups",
                             dataset->name, MAX_TRAINED_SENSORS, dataset->sensors.count);
        if (trainer->rows[g] < 2)
            return BAD_INPUT(&trainer->context->error,
                             "%s: training needs at least 2 snapshots and has %lld; for a "
                             "single one, use `pigan fit`",
                             dataset->name, (long long)trainer->rows[g]);
    }
    layout_assign(problem->group_count, trainer->costs, trainer->context->ranks, trainer->hosts);
    setup->teams = layout_split(trainer->arena, trainer->context, problem->group_count, trainer->hosts);
    return STATUS_OK;
}

/* Before any reading is touched, so that the refusal is quick. */
static Status check_memory(const Trainer *trainer, const Setup *setup) {
    const Problem *problem = trainer->problem;
    const TrainSettings *train = &problem->train;
    double bytes = 0;
    for (int s = problem->domain.dimension; s < problem->symbol_count; s++)
        if (problem_is_law(problem, s))
            bytes += 200 * square(problem->fit.width) * (problem->fit.depth - 1);
        else if (problem->symbols[s].kind == SYMBOL_FIELD)
            bytes += 200.0 * train->width * (train->noise_dim + train->width * (train->depth - 1.0));
    for (int g = 0; g < problem->group_count; g++)
        if (setup->teams[g])
            bytes += 24 * critic_flops(problem, g, setup->columns[g].sensors.count) +
                     48.0 * train->batch / setup->teams[g]->ranks * setup->columns[g].all;
    return context_require_memory(trainer->context, bytes, "training at this width, depth and batch");
}

/* Reads the groups that this rank hosts, and gives each a fingerprint in two halves, which doubles hold exactly. */
static Status read_shards(Trainer *trainer, Setup *setup, double *fingerprints) {
    const Problem *problem = trainer->problem;
    for (int g = 0; g < problem->group_count; g++) {
        Context *team = setup->teams[g];
        if (!team)
            continue;
        const Status status = shard_read(trainer->arena, team, &setup->datasets[g], trainer->rows[g],
                                         problem->train.batch, &setup->shards[g]);
        trainer->context->error = team->error;
        TRY(status);
        Shard *shard = setup->shards[g];
        /* Synthetic readings follow from the run file, but their last bits depend on the processor. */
        const uint64_t print = problem->groups[g].data ? shard_fingerprint(shard, &setup->datasets[g].sensors) : 0;
        if (team->rank == 0)
            fingerprints[2 * g] = (double)(print >> 32), fingerprints[2 * g + 1] = (uint32_t)print;
        trainer->workload.data_bytes += 8.0 * (double)shard->rows.count * shard->columns;
        columns_select(&setup->columns[g], shard->rows.count, shard->values);
        shard->columns = setup->columns[g].sensors.count;
        const size_t paired =
            shard_pair(shard, trainer->arena, &setup->columns[g].sensors, problem->groups[g].independent);
        trainer->workload.paired_numbers = (size_t)fmax((double)trainer->workload.paired_numbers, (double)paired);
    }
    return STATUS_OK;
}

static Status summarise(Trainer *trainer, const Setup *setup, Arena *scratch, Summary *summaries) {
    for (int g = 0; g < trainer->problem->group_count; g++) {
        if (!setup->shards[g])
            continue;
        const Status status = summary_create(scratch, setup->shards[g], &setup->columns[g], trainer->problem->unknown,
                                             trainer->problem->groups[g].independent, &summaries[g]);
        trainer->context->error = setup->teams[g]->error;
        TRY(status);
        if (vector_sum(summaries[g].size, summaries[g].count) == 0)
            return BAD_INPUT(&trainer->context->error,
                             "%s: every reading that training could use is missing; check the file and the "
                             "'fill_value', or remove the group",
                             setup->datasets[g].name);
    }
    return STATUS_OK;
}

static Status derive(Trainer *trainer, const Setup *setup) {
    Context *context = trainer->context;
    const int groups = trainer->problem->group_count;
    double gathered = 0;
    for (int g = 0; g < groups && context->rank == 0; g++)
        gathered += 24 * square(setup->columns[g].sensors.count);
    TRY(context_require_memory(context, gathered, "the covariances of all groups' sensors"));
    Arena *scratch = arena_child(trainer->arena);
    Summary *summaries = NEW(scratch, Summary, groups);
    Sensors *sensors = NEW(scratch, Sensors, groups);
    TRY(context_agree(context, summarise(trainer, setup, scratch, summaries)));
    for (int g = 0; g < groups; g++) {
        const int host = (int)trainer->hosts[g].first;
        if (host != 0 && (context->rank == 0 || context->rank == host))
            summary_send(scratch, context, host, &summaries[g]);
        sensors[g] = setup->datasets[g].sensors;
    }
    TRY(context_agree(context, context->rank != 0 ? STATUS_OK
                                                  : calibrate(trainer->problem, sensors, setup->columns, summaries,
                                                              trainer->derived, &context->error)));
    archive_broadcast(trainer->derived, context);
    arena_destroy(scratch);
    return STATUS_OK;
}

static Status load_data(Trainer *trainer, Setup *setup, const Archive *checkpoint) {
    Context *context = trainer->context;
    const int groups = trainer->problem->group_count;
    double *fingerprints = NEW(trainer->arena, double, 2 * (size_t)groups);
    TRY(context_agree(context, read_shards(trainer, setup, fingerprints)));
    context_sum(context, fingerprints, 2 * (size_t)groups);
    if (!checkpoint) {
        archive_put(trainer->derived, "derived/fingerprints", groups, 2, fingerprints);
        return derive(trainer, setup);
    }
    archive_merge(trainer->derived, checkpoint, "design/");
    archive_merge(trainer->derived, checkpoint, "derived/");
    const Array before = archive_get(checkpoint, "derived/fingerprints");
    for (int i = 0; i < 2 * groups; i++)
        if (before.rows != groups || before.values[i] != fingerprints[i])
            return BAD_INPUT(&context->error,
                             "%s: these are different data from those of the checkpoint; put the "
                             "earlier ones back, or choose another --out",
                             setup->datasets[i / 2].name);
    return STATUS_OK;
}

static Status create_players(Trainer *trainer, const Setup *setup) {
    Arena *arena = trainer->arena;
    Error *error = &trainer->context->error;
    const Problem *problem = trainer->problem;
    TRY(model_create_trainee(arena, problem, trainer->derived, &trainer->model, error));
    TRY(model_create(arena, problem, trainer->derived, &trainer->result, error));
    const int planned = (int)archive_number(trainer->derived, "derived/planned_steps", problem->train.steps);
    archive_put_number(trainer->derived, "derived/planned_steps", planned);
    trainer->schedule =
        schedule_of(trainer->model, problem_is_solvable(problem), min_int(planned, problem->train.steps));
    unsigned physics = 0;
    for (int s = 0; s < trainer->schedule.count; s++)
        physics |= 1U << trainer->schedule.stages[s].physics;
    for (int g = 0; g < problem->group_count; g++) {
        if (!setup->shards[g])
            continue;
        Observation observation;
        TRY(observation_get(trainer->derived, g, &setup->columns[g], &observation, error));
        TRY(contest_create(arena, trainer->model, physics, g, setup->shards[g], &observation, trainer->seconds,
                           &trainer->contests[g], error));
        trainer->contests[g]->error = &trainer->solve_error;
    }
    TRY(residual_create(arena, trainer->context, trainer->model, &trainer->residual, error));
    Weights *weights = trainer->model->weights;
    trainer->critic_say = archive_number(trainer->derived, "derived/critic_say", 1);
    trainer->start = COPY(arena, double, weights->value, weights->count);
    trainer->adam = adam_create(arena, weights, problem->train.beta1, problem->train.beta2);
    if (problem->train.average > 0)
        trainer->average = NEW(arena, double, weights->count);
    else
        trainer->late = (Array){0, (int)weights->count, NEW(arena, double, LATE_GENERATORS * weights->count)};
    return STATUS_OK;
}

static void weigh(Trainer *trainer) {
    const Problem *problem = trainer->problem;
    Workload *work = &trainer->workload;
    work->generator_numbers = trainer->model->weights->count;
    work->other_bytes = 8.0 * (double)work->generator_numbers * (trainer->average ? 14 : 24);
    double largest[] = {0, (double)work->paired_numbers};
    for (int g = 0; g < problem->group_count; g++) {
        const Contest *contest = trainer->contests[g];
        if (!contest)
            continue;
        const Plan *plan = contest->plans[problem->train.physics];
        const double numbers =
            (double)contest->critic->weights->count + (contest->moments ? (double)contest->moments->count : 0);
        const double observing = observer_flops(&contest->observation);
        work->flops +=
            (double)contest->shard->slots.count *
            (sample_flops(&problem->train, plan_flops(plan), critic_flops(problem, g, contest->observation.features)) +
             observing * (2 * problem->train.critic_steps - problem->train.share_fakes + 2) +
             (contest->moments ? moments_flops(contest->moments) : 0));
        work->other_bytes += plan_bytes(plan) + 64 * numbers + 40.0 * contest->capacity * contest->observation.size;
        largest[0] = fmax(largest[0], numbers);
    }
    context_sum(trainer->context, &work->flops, 1);
    MPI_Allreduce(MPI_IN_PLACE, largest, COUNT_OF(largest), MPI_DOUBLE, MPI_MAX, trainer->context->comm);
    work->critic_numbers = (size_t)largest[0], work->paired_numbers = (size_t)largest[1];
}

Status trainer_create(Arena *arena, Context *context, Problem *problem, const Dataset *datasets,
                      const Archive *checkpoint, Trainer **created) {
    const int groups = problem->group_count;
    Trainer *trainer = *created = NEW(arena, Trainer, 1);
    *trainer = (Trainer){arena,
                         context,
                         problem,
                         NEW(arena, int64_t, groups),
                         NEW(arena, double, groups),
                         NEW(arena, Range, groups),
                         NEW(arena, Contest *, groups),
                         .derived = archive_create(arena)};
    Setup setup = {problem, datasets, NEW(arena, Columns, groups), .shards = NEW(arena, Shard *, groups)};
    if (problem->train.batch == 0)
        problem->train.batch = train_defaults(problem->train.recipe).batch;
    resolve_precision(context, &problem->train.precision);
    TRY(resolve_physics(arena, context, problem));
    TRY(lay_out(trainer, &setup));
    TRY(check_memory(trainer, &setup));
    TRY(load_data(trainer, &setup, checkpoint));
    calibration_resolve(trainer->derived, problem);
    TRY(context_agree(context, create_players(trainer, &setup)));
    if (checkpoint)
        TRY(context_agree(context, trainer_restore(trainer, checkpoint, &context->error)));
    trainer->findings.count = calibration_warnings(arena, trainer->derived, &trainer->findings.warnings);
    weigh(trainer);
    return STATUS_OK;
}
