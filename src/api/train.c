#include "api/call.h"
#include "commands/commands.h"

const char *pigan_version(void) {
    return PIGAN_VERSION;
}

static Status train(Call *call, MPI_Comm comm, const char *run_file, const char *folder, PiganTrainOptions options) {
    TRY(call_join(call, comm, options.log));
    Context *context = &call->context;
    TRY(context_agree(context, run_file && folder
                                   ? STATUS_OK
                                   : BAD_INPUT(&context->error, "pigan_train needs a run file and a folder")));
    const RunFile run = {run_file, options.overrides, options.override_count};
    return command_train(call->arena, context, run, folder, (Stop){options.stop, NULL}, context->log);
}

PiganStatus pigan_train(MPI_Comm comm, const char *run_file, const char *folder, const PiganTrainOptions *options,
                        PiganError *error) {
    Call call = call_begin();
    return call_end(&call, train(&call, comm, run_file, folder, options ? *options : (PiganTrainOptions){0}), error);
}
