#include <inttypes.h>

#include "base/numeric.h"
#include "commands/commands.h"
#include "data/dataset.h"
#include "io/files.h"
#include "sampling/digest.h"

enum { LINE_GRID = 121, PLANE_GRID = 33 };

static Status check_output(Arena *arena, const SampleRequest *request, const Problem *problem, Error *error) {
    static const char *const own[] = {"model.h5",    "checkpoint.h5", "measures.h5", "run.yaml",
                                      "history.csv", "summary.json",  "report.html"};
    for (int i = 0; i < COUNT_OF(own); i++)
        TRY(output_spares(arena, request->path, arena_format(arena, "%s/%s", request->folder, own[i]), error));
    TRY(output_spares(arena, request->path, request->at, error));
    return output_spares_problem(arena, request->path, problem, error);
}

static Status open_sampler(Arena *arena, Context *context, const SampleRequest *request, Sampler **sampler) {
    const char *path = arena_format(arena, "%s/model.h5", request->folder);
    const char *fitted = arena_format(arena, "%s/fit.h5", request->folder);
    if (context_agree(context, context->rank == 0 && file_exists(fitted) ? STATUS_BAD_INPUT : STATUS_OK) != STATUS_OK)
        return BAD_INPUT(&context->error, "%s holds a fit, in which nothing is random; its one solution is in %s",
                         request->folder, fitted);
    TRY(context_agree(context, context->rank > 0 || file_exists(path)
                                   ? STATUS_OK
                                   : BAD_INPUT(&context->error,
                                               "%s: there is no model.h5 here; name the folder of a "
                                               "finished `pigan train`",
                                               request->folder)));
    Model *model = NULL;
    TRY(model_read(arena, context, path, &model));
    const Problem *problem = model->problem;
    TRY(context_agree(context, check_output(arena, request, problem, &context->error)));
    SamplerSpec spec = {.grid = request->grid,
                        .derived = request->derived,
                        .derived_count = request->derived_count,
                        .seed = request->seed};
    if (spec.grid == 0)
        spec.grid = problem->domain.dimension == 1 ? LINE_GRID : PLANE_GRID;
    Point *points = NULL;
    if (request->at)
        TRY(points_read(arena, context, problem, request->at, &points, &spec.point_count));
    spec.points = points;
    return context_agree(context, sampler_create(arena, model, &spec, sampler, &context->error));
}

static Status summarise(Arena *arena, Context *context, const SampleRequest *request, Sampler *sampler, FILE *out) {
    Digest *digest = NULL;
    TRY(digest_create(arena, sampler, request->quantiles, request->exceeds, request->exceed_count, &digest,
                      &context->error));
    TRY(digest_write(arena, context, sampler, request->paths, digest, request->path));
    if (out)
        digest_print(digest, out);
    return STATUS_OK;
}

Status command_sample(Arena *arena, Context *context, const SampleRequest *request, FILE *out) {
    Sampler *sampler = NULL;
    TRY(open_sampler(arena, context, request, &sampler));
    const bool summary = request->summary || request->quantiles || request->exceed_count > 0;
    TRY(summary ? summarise(arena, context, request, sampler, out)
                : sampler_write(sampler, context, request->paths, request->path));
    double redrawn = (double)sampler->redrawn;
    context_sum(context, &redrawn, 1);
    if (redrawn > 0)
        context_notice(context, "%.0f paths were drawn again because the equation could not be solved for them",
                       redrawn);
    if (!out)
        return STATUS_OK;
    fprintf(out, "%s: %s%" PRId64 " paths of", request->path, summary ? "a summary of " : "", request->paths);
    for (const OutputField *field = sampler->fields; field < sampler->fields + sampler->field_count; field++)
        fprintf(out, "%s %s (%d point%s)", field > sampler->fields ? "," : "", field->name, field->count,
                field->count > 1 ? "s" : "");
    fputc('\n', out);
    return STATUS_OK;
}
