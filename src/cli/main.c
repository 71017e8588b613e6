#include <errno.h>
#include <string.h>

#include "cli/arguments.h"
#include "cli/process.h"

static SampleRequest sample_request(const Arguments *arguments) {
    return (SampleRequest){
        .folder = arguments->operands.items[0],
        .path = arguments->out,
        .paths = arguments->paths,
        .grid = (int)arguments->grid,
        .at = arguments->at,
        .seed = (int)arguments->seed,
        .derived = arguments->derived.items,
        .derived_count = arguments->derived.count,
        .summary = arguments->summary,
        .quantiles = arguments->quantiles,
        .exceeds = arguments->exceeds.items,
        .exceed_count = arguments->exceeds.count,
    };
}

static Status run_command(Arena *arena, Context *context, const Arguments *arguments, Stop stop) {
    FILE *out = context->rank == 0 ? stdout : NULL;
    const RunFile run = {arguments->operands.items[0], arguments->overrides.items, arguments->overrides.count};
    const SampleRequest request = sample_request(arguments);
    switch (arguments->verb) {
    case VERB_TRAIN:
        return command_train(arena, context, run, arguments->out, stop, out);
    case VERB_SAMPLE:
        return command_sample(arena, context, &request, out);
    case VERB_REPORT:
        return command_report(arena, context, arguments->operands.items, arguments->operands.count, arguments->out,
                              out);
    case VERB_FIT:
        return command_fit(arena, context, run, arguments->out, out);
    case VERB_SYNTH:
        return command_synth(arena, context, run, arguments->out, out);
    default:
        return command_check(arena, context, run, (int)arguments->ranks, out);
    }
}

static Status flush_results(Error *error) {
    if (fflush(stdout) != 0 || ferror(stdout))
        return FAILURE(error, "cannot write to standard output: %s", strerror(errno));
    return STATUS_OK;
}

/* A bad command line comes here too, so that one rank reports it and no rank ends before the message is out. */
static Status run_on_ranks(Arena *arena, const Arguments *arguments, Status status, const Error *error) {
    Stop stop = arguments->verb == VERB_TRAIN ? process_catch_stop() : (Stop){0};
    MPI_Init(NULL, NULL);
    Context context = context_of(MPI_COMM_WORLD, stderr);
    context.error = *error;
    if (status == STATUS_OK) {
        Arena *work = arena_child(arena);
        status = run_command(work, &context, arguments, stop);
        arena_destroy(work);
    }
    status = context_agree(&context, status == STATUS_OK ? flush_results(&context.error) : status);
    if (status != STATUS_OK)
        context_notice(&context, "pigan: %s", context.error.text);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    return status;
}

int main(int argc, char **argv) {
    process_prepare();
    Arena *arena = arena_create();
    Arguments arguments;
    Error error = {""};
    Status status = arguments_parse(arena, argc, argv, &arguments, &error);
    if (!arguments.help && !arguments.version) {
        status = run_on_ranks(arena, &arguments, status, &error);
    } else {
        status = STATUS_OK;
        if (process_is_first() && arguments.help)
            arguments_print_help(arguments.verb, stdout);
        else if (process_is_first())
            puts("pigan " PIGAN_VERSION);
    }
    arena_destroy(arena);
    return (int)status;
}
