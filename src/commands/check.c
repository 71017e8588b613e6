#include "commands/commands.h"

#include <math.h>

#include "fit/fit.h"
#include "train/cost.h"
#include "train/progress.h"

enum { MOST_PREDICTED_RANKS = 1024, MOST_TIMED_STEPS = 200 };
static const double TIMING_SECONDS = 0.2, USEFUL_EFFICIENCY = 0.7;

/* The libraries' own memory in each rank. */
static const double PROGRAM_BYTES = 40e6;

typedef struct {
    const Problem *problem;
    const Dataset *datasets;
    Trainer *trainer;
    CostModel cost;
    double bytes[2]; /* data, over all ranks; the rest, on the rank that has most */
} Survey;

/* The arithmetic of the quickest of a few steps, on the rank that has most. */
static Status time_steps(const Context *context, Trainer *trainer, int steps, double *seconds) {
    const double start = MPI_Wtime(), *waited = &trainer_seconds(trainer)[PHASE_COMMUNICATION];
    StepResult result = {0};
    *seconds = INFINITY;
    for (int step = 0; step < steps && step < MOST_TIMED_STEPS && !result.stop; step++) {
        const double now = MPI_Wtime(), before = now - *waited;
        TRY(trainer_step(trainer, now - start > TIMING_SECONDS, &result));
        *seconds = fmin(*seconds, MPI_Wtime() - *waited - before);
    }
    MPI_Allreduce(MPI_IN_PLACE, seconds, 1, MPI_DOUBLE, MPI_MAX, context->comm);
    return STATUS_OK;
}

static void print_layout(Arena *arena, const Survey *survey, int ranks, FILE *out) {
    const int groups = survey->problem->group_count;
    Range *hosts = NEW(arena, Range, groups);
    layout_assign(groups, survey->cost.costs, ranks, hosts);
    fprintf(out, "\nLayout on %d rank%s\n", ranks, ranks == 1 ? "" : "s");
    for (int group = 0; group < groups; group++) {
        const Dataset *dataset = &survey->datasets[group];
        const int first = (int)hosts[group].first, count = (int)hosts[group].count;
        fprintf(out, "  group %d: %s; %lld snapshots of %d sensor%s; %s\n", group,
                count == 1 ? arena_format(arena, "rank %d", first)
                           : arena_format(arena, "ranks %d-%d", first, first + count - 1),
                (long long)dataset->rows, dataset->sensors.count, dataset->sensors.count == 1 ? "" : "s",
                dataset->name);
    }
}

static void print_prediction(const Survey *survey, int ranks, const char *remark, FILE *out) {
    const CostModel *cost = &survey->cost;
    const Prediction prediction = cost_predict(cost, NETWORK_FAST, ranks);
    const double step = prediction.compute + prediction.communication;
    fprintf(out, "  %5d  %12.3g  %12s  %12.0f%%  %9.0f%%  %7.0f%%  %8.0f MB%s\n", ranks, step,
            duration_of(step * survey->problem->train.steps).text, 100 * prediction.communication / step,
            100 * cost_efficiency(cost, NETWORK_FAST, ranks), 100 * cost_efficiency(cost, NETWORK_TCP, ranks),
            (PROGRAM_BYTES + survey->bytes[0] / ranks + survey->bytes[1]) / 1e6, remark);
}

static void print_predictions(const Survey *survey, int present, int planned, FILE *out) {
    fprintf(out, "\nPredicted time and memory on a fast network, from the first steps timed here on %d rank%s\n",
            present, present == 1 ? "" : "s");
    fputs("  ranks  seconds/step     all steps  communication  efficiency  over TCP  memory/rank\n", out);
    for (int ranks = 1; ranks <= MOST_PREDICTED_RANKS || ranks <= planned; ranks++)
        if (ranks == planned || (ranks <= MOST_PREDICTED_RANKS && (ranks & (ranks - 1)) == 0))
            print_prediction(survey, ranks, ranks == planned ? "  <-" : "", out);
    fprintf(out, "Predicted: the most ranks that keep %.0f%% efficiency are %d, or %d over TCP.\n",
            100 * USEFUL_EFFICIENCY,
            cost_useful_ranks(&survey->cost, NETWORK_FAST, USEFUL_EFFICIENCY, MOST_PREDICTED_RANKS),
            cost_useful_ranks(&survey->cost, NETWORK_TCP, USEFUL_EFFICIENCY, MOST_PREDICTED_RANKS));
}

static void print_findings(const Survey *survey, FILE *out) {
    const Findings findings = trainer_findings(survey->trainer);
    fprintf(out, "\nFindings\n  The run file and its data are valid.\n");
    for (int i = 0; i < findings.count; i++)
        fprintf(out, "  warning: %s\n", findings.warnings[i]);
}

static Status survey_training(Arena *arena, Context *context, Problem *problem, Survey *survey) {
    double seconds = 0;
    TRY(trainer_create(arena, context, problem, survey->datasets, NULL, &survey->trainer));
    TRY(time_steps(context, survey->trainer, problem->train.steps, &seconds));
    const Workload work = trainer_workload(survey->trainer);
    survey->cost = cost_model_fit(problem, work, trainer_costs(survey->trainer), context->ranks, seconds);
    MPI_Allreduce(&work.data_bytes, &survey->bytes[0], 1, MPI_DOUBLE, MPI_SUM, context->comm);
    MPI_Allreduce(&work.other_bytes, &survey->bytes[1], 1, MPI_DOUBLE, MPI_MAX, context->comm);
    return STATUS_OK;
}

static Status check_fit(Arena *arena, Context *context, Problem *problem, FILE *out) {
    Fit fit;
    TRY(fit_create(arena, context, problem, &fit));
    if (out)
        fprintf(out,
                "%s\nFindings\n  The run file and its data are valid. No field is random, so this is a run for `pigan "
                "fit`.\n  It seeks %zu numbers from %d readings in %d experiment(s), by %s.\n",
                problem_to_yaml(arena, problem), fit.unknowns.weights->count, fit.readings.count, problem->group_count,
                fit_method_name(problem));
    return STATUS_OK;
}

Status command_check(Arena *arena, Context *context, RunFile run, int ranks, FILE *out) {
    Problem *problem = NULL;
    Dataset *datasets = NULL;
    TRY(problem_load(arena, context, run.path, run.overrides, run.override_count, &problem));
    if (fit_suits(problem))
        return check_fit(arena, context, problem, out);
    TRY(datasets_open(arena, context, problem, &datasets));
    Survey survey = {.problem = problem, .datasets = datasets};
    TRY(survey_training(arena, context, problem, &survey));
    if (!out)
        return STATUS_OK;
    const int planned = ranks > 0 ? ranks : context->ranks;
    fputs(problem_to_yaml(arena, problem), out);
    print_findings(&survey, out);
    print_layout(arena, &survey, planned, out);
    print_predictions(&survey, context->ranks, planned, out);
    return STATUS_OK;
}
