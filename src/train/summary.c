/* summary.json. */
#include <math.h>
#include <sys/resource.h>

#include "io/json.h"
#include "kernels/product.h"
#include "train/run.h"

enum { SUMMARY_FORMAT = 1 };

static double parameter_value(Arena *arena, const Model *model, int symbol) {
    const Point anywhere = {{model->problem->domain.low[0], model->problem->domain.low[1]}};
    const Sites sites = {1, &anywhere, 1U << JET_VALUE};
    const Source *source = model->sources[symbol];
    Probe *probe = source->bind(source, arena, &sites, 1, 1);
    double value = NAN;
    probe->forward(probe, 1, NEW(arena, double, model->noise_dim), false, &value);
    return value;
}

static json_t *parameters(Arena *arena, const Model *model) {
    json_t *object = json_object();
    for (int symbol = 0; symbol < model->problem->symbol_count; symbol++)
        if (model->problem->symbols[symbol].kind == SYMBOL_PARAMETER)
            json_object_set_new(object, model->problem->symbols[symbol].name,
                                json_number_or_null(parameter_value(arena, model, symbol)));
    return object;
}

static json_t *phases(const Timing *timing) {
    return json_pack("{sfsfsfsfsfsfsf}", "generator", timing->phase[PHASE_GENERATOR], "physics",
                     timing->phase[PHASE_PHYSICS], "critic", timing->phase[PHASE_CRITIC], "communication",
                     timing->phase[PHASE_COMMUNICATION], "io", timing->io, "setup", timing->setup, "measuring",
                     timing->measuring);
}

static void add_outcome(json_t *summary, const Outcome *outcome) {
    json_t *errors = json_object();
    for (const FieldError *field = outcome->errors; field < outcome->errors + outcome->error_count; field++)
        json_object_set_new(
            errors, field->name,
            json_pack("{soso}", "mean", json_number_or_null(field->mean), "std", json_number_or_null(field->std)));
    json_object_set_new(summary, "verdict", json_string(outcome->word));
    json_object_set_new(summary, "verdict_text", json_string(outcome->text));
    json_object_set_new(summary, "errors", errors);
}

/* The most that any rank has had resident, and the most that any holds of the data. Collective. */
static json_t *memory(const Run *run) {
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    double bytes[] = {1024.0 * (double)usage.ru_maxrss, trainer_workload(run->trainer).data_bytes};
    MPI_Allreduce(MPI_IN_PLACE, bytes, 2, MPI_DOUBLE, MPI_MAX, run->context->comm);
    return json_pack("{sIsI}", "peak", (json_int_t)bytes[0], "data", (json_int_t)bytes[1]);
}

static json_t *describe(Arena *arena, const Run *run, const Outcome *outcome) {
    const Timing *timing = &run->timing;
    char kernels[128];
    product_describe(run->problem->train.precision, kernels, sizeof kernels);
    json_t *summary =
        json_pack("{sisssbsisi}", "format", SUMMARY_FORMAT, "version", PIGAN_VERSION, "finished", outcome != NULL,
                  "steps", trainer_steps_done(run->trainer), "ranks", (int)timing->ranks);
    json_object_set_new(summary, "seconds_per_step", json_number_or_null(timing->stepping / timing->steps));
    json_object_set_new(summary, "seconds", json_number_or_null(timing->earlier_stepping + timing->stepping));
    json_object_set_new(summary, "timed_steps", json_integer((json_int_t)timing->steps));
    json_object_set_new(summary, "phase_seconds", phases(timing));
    json_object_set_new(summary, "bytes_per_rank", memory(run));
    json_object_set_new(summary, "flops_per_step", json_number_or_null(trainer_workload(run->trainer).flops));
    json_object_set_new(summary, "kernels", json_string(kernels));
    json_object_set_new(summary, "failed_solves", json_integer(trainer_failed_solves(run->trainer)));
    json_object_set_new(summary, "parameters", parameters(arena, trainer_model(run->trainer)));
    if (outcome)
        add_outcome(summary, outcome);
    return summary;
}

Status run_write_summary(const Run *run, const Outcome *outcome) {
    Arena *scratch = arena_create();
    json_t *summary = describe(scratch, run, outcome);
    Status status = STATUS_OK;
    if (run->context->rank == 0)
        status = json_write(scratch, summary, run_path(run, scratch, "summary.json"), &run->context->error);
    json_decref(summary);
    arena_destroy(scratch);
    return context_agree(run->context, status);
}
