#include "fit/fit.h"

#include <math.h>
#include <string.h>

#include "base/numeric.h"
#include "commands/commands.h"
#include "data/snapshots.h"
#include "io/files.h"
#include "report/fit_files.h"
#include "train/lock.h"

/* A fit may replace an earlier fit, but no other result and none of its own data. */
static Status require_replaceable(Arena *arena, const Problem *problem, const char *folder, Error *error) {
    static const char *const names[] = {"checkpoint.h5", "model.h5",     "run.yaml",
                                        "report.html",   "summary.json", "history.csv"};
    const char *fitted = arena_format(arena, "%s/fit.h5", folder);
    for (int i = 0; i < COUNT_OF(names) && !file_exists(fitted); i++)
        if (file_exists(arena_format(arena, "%s/%s", folder, names[i])))
            return BAD_INPUT(error, "%s holds a %s that is not a fit's; choose another --out, or empty the folder",
                             folder, names[i]);
    return output_spares_problem(arena, fitted, problem, error);
}

/* One experiment's solution, then each function of the coordinates, all at the mesh's nodes. */
typedef struct {
    int nodes, function_count;
    const double *u;
    const Trace *functions;
} Solution;

static Status make_row(void *state, Range rows, double *values, Error *error) {
    (void)error;
    const Solution *solution = state;
    for (int f = 0; f <= solution->function_count && rows.count > 0; f++)
        memcpy(values + (size_t)f * solution->nodes, f ? solution->functions[f - 1].values : solution->u,
               solution->nodes * sizeof *values);
    return STATUS_OK;
}

static Status write_fields(Arena *arena, const Fit *fit, const char *path, Error *error) {
    const Problem *problem = fit->problem;
    Point *points = NULL;
    const int nodes = problem_grid(arena, problem, problem->unknown, fit->mesh.nodes, &points);
    OutputField *fields = NEW(arena, OutputField, problem->symbol_count);
    Trace *functions = NEW(arena, Trace, problem->symbol_count);
    int count = 0;
    fields[0] = (OutputField){.name = problem->symbols[problem->unknown].name, .count = nodes, .points = points};
    for (int s = 0; s < problem->symbol_count; s++)
        if (fit->unknowns.functions[s] && problem_is_spatial(problem, s)) {
            functions[count] = trace_create(arena, &fit->unknowns, s, nodes, points);
            trace_forward(&functions[count++]);
            fields[count] = (OutputField){.name = problem->symbols[s].name, .count = nodes, .points = points};
        }
    Snapshots *sets = NEW(arena, Snapshots, problem->group_count);
    Solution *solutions = NEW(arena, Solution, problem->group_count);
    for (int g = 0; g < problem->group_count; g++) {
        solutions[g] = (Solution){nodes, count, fit->u + (size_t)g * nodes, functions};
        sets[g] = (Snapshots){.inside = problem->group_count > 1 ? arena_format(arena, "/group%d", g) : "",
                              .field_count = count + 1,
                              .fields = fields,
                              .rows = 1,
                              .batch = 1,
                              .make = make_row,
                              .state = &solutions[g]};
    }
    Context alone = context_of(MPI_COMM_SELF, NULL);
    const Status status = snapshots_write(&alone, path, problem->domain.dimension, sets, problem->group_count);
    *error = alone.error;
    return status;
}

static Status write_results(Arena *arena, const Fit *fit, const char *folder, Error *error) {
    const char *resolved = problem_to_yaml(arena, fit->problem);
    TRY(write_fields(arena, fit, arena_format(arena, "%s/fit.h5", folder), error));
    TRY(file_write(arena_format(arena, "%s/run.yaml", folder), resolved, strlen(resolved), error));
    TRY(fit_write_tables(arena, fit, folder, error));
    TRY(fit_write_page(arena, fit, folder, error));
    return fit_write_summary(arena, fit, arena_format(arena, "%s/summary.json", folder), error);
}

static void print_results(const Fit *fit, const char *folder, FILE *out) {
    const Problem *problem = fit->problem;
    fprintf(out, "Took %d iterations of %s in %.3g s.\n", fit->iterations, fit_method_name(problem), fit->seconds);
    for (int s = 0; s < problem->symbol_count; s++) {
        if (problem->symbols[s].kind != SYMBOL_PARAMETER)
            continue;
        fprintf(out, "  %s = %.9g", problem->symbols[s].name, fit_parameter(fit, s));
        if (!isnan(fit->uncertainty.error[s]))
            fprintf(out, " +- %.2g", fit->uncertainty.error[s]);
        fputs(fit->uncertainty.undetermined[s] ? " (undetermined)\n" : "\n", out);
    }
    for (const Curve *curve = fit->curves; curve < fit->curves + fit->curve_count; curve++) {
        const char *name = problem->symbols[curve->symbol].name;
        fprintf(out, "  %s: %s/functions/%s.csv", name, folder, name);
        if (curve->truth)
            fprintf(out, ", %.2g%% from the truth", 100 * curve->error);
        fputc('\n', out);
    }
    fprintf(out, "%sFields: %s/fit.h5\nReport: %s/report.html\n", fit->verdict, folder, folder);
}

Status command_fit(Arena *arena, Context *context, RunFile run, const char *folder, FILE *out) {
    Problem *problem = NULL;
    Fit fit;
    Error *error = &context->error;
    TRY(problem_load(arena, context, run.path, run.overrides, run.override_count, &problem));
    TRY(fit_create(arena, context, problem, &fit));
    TRY(folder_lock(arena, context, folder));
    TRY(context_agree(context, context->rank == 0 ? require_replaceable(arena, problem, folder, error) : STATUS_OK));
    TRY(fit_run(arena, context, &fit));
    TRY(context_agree(context, context->rank == 0 ? write_results(arena, &fit, folder, error) : STATUS_OK));
    if (out)
        print_results(&fit, folder, out);
    return STATUS_OK;
}
