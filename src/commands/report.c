#include "report/report.h"

#include "commands/commands.h"
#include "io/files.h"

static bool holds_run(Arena *arena, const char *folder) {
    return file_exists(arena_format(arena, "%s/run.yaml", folder));
}

/* A run that is named twice would count as two seeds. */
static bool named_before(const char *const *folders, int index) {
    for (int i = 0; i < index; i++)
        if (file_same(folders[i], folders[index]))
            return true;
    return false;
}

static Status report(Arena *arena, Context *context, const char *const *folders, int folder_count, const char *folder,
                     FILE *out) {
    Error *error = &context->error;
    for (int i = 0; i < folder_count; i++)
        if (!holds_run(arena, folders[i]))
            return BAD_INPUT(error,
                             "%s: not the folder of a run, since it has no run.yaml; name the --out folders of "
                             "'pigan train' or 'pigan fit'",
                             folders[i]);
    Result *runs = NEW(arena, Result, folder_count);
    int count = 0;
    for (int i = 0; i < folder_count; i++) {
        if (!result_is_finished(arena, folders[i]))
            context_notice(context, "%s: left out, because the run has not finished", folders[i]);
        else if (!named_before(folders, i))
            TRY(result_read(arena, folders[i], &runs[count++], error));
    }
    if (count == 0)
        return BAD_INPUT(error, "no run has finished; give the training command again to finish one");
    if (holds_run(arena, folder) && (count > 1 || runs->is_fit || !file_same(folder, runs->folder)))
        return BAD_INPUT(error, "%s: holds a run, whose own report would be lost; choose another --out", folder);
    return report_write(arena, runs, count, folder, out, error);
}

Status command_report(Arena *arena, Context *context, const char *const *runs, int run_count, const char *folder,
                      FILE *out) {
    return context_agree(context,
                         context->rank == 0 ? report(arena, context, runs, run_count, folder, out) : STATUS_OK);
}
