#include "commands/commands.h"

#include "kernels/packed.h"
#include "kernels/product.h"
#include "report/report.h"
#include "train/progress.h"
#include "train/run.h"

static void announce(const Run *run) {
    static const char *const physics[] = {
        [PHYSICS_INDUCED] = "induced", [PHYSICS_SOLVER] = "solver", [PHYSICS_NONE] = "none"};
    const Context *context = run->context;
    const TrainSettings *train = &run->problem->train;
    char kernels[128];
    product_describe(train->precision, kernels, sizeof kernels);
    context_notice(context, "recipe %s, physics %s, batch %d, noise dimension %d; %d rank%s with %s",
                   train->recipe == RECIPE_PAPER ? "paper" : "fast", physics[train->physics], train->batch,
                   train->noise_dim, context->ranks, context->ranks == 1 ? "" : "s", kernels);
    if (train->precision == PRECISION_BF16 && packed_kind(PRECISION_BF16) == packed_kind(PRECISION_FP32))
        context_notice(context, "bf16 matrix products are not available here; using fp32");
    const Findings findings = trainer_findings(run->trainer);
    for (int i = 0; i < findings.count; i++)
        context_notice(context, "warning: %s", findings.warnings[i]);
    const int done = trainer_steps_done(run->trainer);
    if (done == train->steps)
        context_notice(context, "%s has taken all its %d steps; a larger train.steps extends it", run->folder, done);
    else if (run->checkpoint)
        context_notice(context, "going on from the checkpoint after step %d", done);
}

static Status finish(const Run *run, FILE *out) {
    const Model *model = trainer_model(run->trainer);
    const Findings findings = trainer_final_findings(run->trainer);
    Outcome outcome;
    TRY(model_write(model, run->context, run_path(run, run->arena, "model.h5")));
    TRY(measure_run(run->arena, run->gauge, model, findings.warnings, findings.count, run->folder, &outcome));
    TRY(run_write_summary(run, &outcome));
    TRY(report_run(run->arena, run->context, run->folder));
    if (!out)
        return STATUS_OK;
    const long long failed = trainer_failed_solves(run->trainer);
    fprintf(out, "Trained %d steps in %s.\n", trainer_steps_done(run->trainer),
            duration_of(run->timing.earlier_stepping + run->timing.stepping).text);
    if (failed > 0)
        fprintf(out, "%lld solves failed, and their samples were left out.\n", failed);
    fprintf(out, "%sReport: %s\n", outcome.text, run_path(run, run->arena, "report.html"));
    return STATUS_OK;
}

Status command_train(Arena *arena, Context *context, RunFile run, const char *folder, Stop stop, FILE *out) {
    Problem *problem = NULL;
    Run training;
    TRY(problem_load(arena, context, run.path, run.overrides, run.override_count, &problem));
    TRY(run_open(arena, context, problem, folder, &training));
    announce(&training);
    TRY(run_train(&training, stop));
    return finish(&training, out);
}
