#include "sampling/sampler.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/numeric.h"
#include "kernels/vector.h"
#include "problem/limits.h"

enum { PILOT_PATHS = 32, MAX_ROWS = 1 << 25 };

const char *split_assignment(Arena *arena, const char *text, const char **rest) {
    text += strspn(text, " ");
    const char *end = strchr(text, '=');
    if (!end)
        return NULL;
    *rest = end + 1;
    while (end > text && end[-1] == ' ')
        end--;
    return arena_format(arena, "%.*s", (int)(end - text), text);
}

int sampler_field(const Sampler *sampler, const char *name) {
    for (int f = 0; f < sampler->field_count; f++)
        if (strcmp(sampler->fields[f].name, name) == 0)
            return f;
    return -1;
}

/* The asked-for points at which every symbol in `expr` lives. */
static Readout readout_of(Arena *arena, const Problem *problem, const SamplerSpec *spec, Expr expr) {
    int *confined = NEW(arena, int, problem->symbol_count), confined_count = 0;
    for (int s = 0; s < problem->symbol_count; s++)
        if (problem->sides[s] && expr_uses(problem->graph, expr, s))
            confined[confined_count++] = s;
    Point *points = NULL;
    int count = spec->point_count, kept = 0;
    if (spec->points)
        points = COPY(arena, Point, spec->points, count);
    else
        count = problem_grid(arena, problem, confined[0], (int[MAX_AXES]){spec->grid, spec->grid}, &points);
    for (int i = 0; i < count; i++) {
        bool lives = true;
        for (int c = 0; c < confined_count; c++)
            lives &= problem_lives_at(problem, confined[c], points[i]);
        if (lives)
            points[kept++] = points[i];
    }
    return (Readout){expr, kept, points};
}

static Status add_field(Sampler *sampler, Readout *readouts, const char *name, Readout readout, Error *error) {
    if (readout.count > MAX_ROWS - sampler->rows)
        return BAD_INPUT(error, "the fields may have at most %d points in all; ask for fewer", MAX_ROWS);
    readouts[sampler->field_count] = readout;
    sampler->fields[sampler->field_count] = (OutputField){name, readout.count, readout.points, false};
    sampler->field_count += readout.count > 0;
    sampler->rows += readout.count;
    return STATUS_OK;
}

static Status derive(Arena *arena, const Problem *problem, const SamplerSpec *spec, const char *text, Sampler *sampler,
                     Readout *readouts, Error *error) {
    const char *formula = NULL, *name = split_assignment(arena, text, &formula);
    if (!name)
        return BAD_INPUT(error, "write it as NAME=EXPRESSION, such as 'flux=-k * dx(u)'");
    TRY(problem_check_name(problem, name, error));
    if (sampler_field(sampler, name) >= 0)
        return BAD_INPUT(error, "the name '%s' is given twice", name);
    Expr expr = NO_EXPR, expanded = NO_EXPR;
    TRY(expr_parse(problem->graph, formula, &expr, error));
    TRY(expr_expand(problem->graph, expr, &expanded, error));
    const Readout readout = readout_of(arena, problem, spec, expr);
    if (readout.count == 0)
        return BAD_INPUT(error, "none of the points is on the sides where its boundary fields live");
    return add_field(sampler, readouts, name, readout, error);
}

/* Whether single precision's rounding stays near 1e-5 of the spread at each point that has one. */
static bool suits_single(const double *values, int points, int paths) {
    bool varies = false;
    for (int i = 0; i < points; i++, values += paths) {
        const double mean = vector_sum(paths, values) / paths;
        double variance = 0;
        for (int j = 0; j < paths; j++)
            variance += square(values[j] - mean) / paths;
        const double spread = sqrt(variance), size = fabs(mean) + spread;
        const bool fixed = spread <= 1e-12 * size;
        if (!(size < 1e25) || (size > 0 && size < 1e-30) || (!fixed && spread < 5e-3 * size))
            return false;
        varies |= !fixed;
    }
    return varies;
}

static Status choose_precisions(Arena *arena, Sampler *sampler, Error *error) {
    /* Two paths at least must show a spread; at millions of points no more are kept. */
    const int paths = max_int(2, min_int(PILOT_PATHS, MAX_ROWS / 4 / sampler->rows));
    double *pilot = NEW(arena, double, (size_t)sampler->rows *paths);
    for (int first = 0; first < paths; first += sampler->batch) {
        const int count = min_int(sampler->batch, paths - first);
        TRY(sampler_draw(sampler, (Range){first, count}, error));
        for (size_t row = 0; row < (size_t)sampler->rows; row++)
            memcpy(pilot + row * paths + first, sampler->values + row * count, count * sizeof *pilot);
    }
    for (OutputField *field = sampler->fields; field < sampler->fields + sampler->field_count; field++) {
        field->single = suits_single(pilot, field->count, paths);
        pilot += (size_t)field->count * paths;
    }
    sampler->redrawn = 0;
    return STATUS_OK;
}

Status sampler_create(Arena *arena, const Model *model, const SamplerSpec *spec, Sampler **made, Error *error) {
    const Problem *problem = model->problem;
    if (!spec->points && pow(spec->grid, problem->domain.dimension) > MAX_SAMPLE_POINTS)
        return BAD_INPUT(error, "--grid %d: a grid may have at most %d points in all", spec->grid, MAX_SAMPLE_POINTS);
    if (spec->derived_count > MAX_SYMBOLS)
        return BAD_INPUT(error, "--derive: there may be at most %d derived fields", MAX_SYMBOLS);
    const int most = problem->symbol_count + spec->derived_count;
    Readout *readouts = NEW(arena, Readout, most);
    Sampler *sampler = *made = NEW(arena, Sampler, 1);
    *sampler = (Sampler){.dimension = problem->domain.dimension,
                         .fields = NEW(arena, OutputField, most),
                         .stream = {.seed = spec->seed, .purpose = PURPOSE_SAMPLE}};
    for (int s = 0; s < problem->symbol_count; s++)
        if (problem_is_spatial(problem, s))
            TRY(add_field(sampler, readouts, problem->symbols[s].name,
                          readout_of(arena, problem, spec, expr_symbol(problem->graph, s)), error));
    for (int d = 0; d < spec->derived_count; d++)
        if (derive(arena, problem, spec, spec->derived[d], sampler, readouts, error) != STATUS_OK)
            return BAD_INPUT(error, "--derive '%.200s': %s", spec->derived[d], error->text);
    TRY(plan_create(arena, model, readouts, sampler->field_count, 0, &sampler->plan, error));
    sampler->batch = plan_capacity(sampler->plan);
    TRY(memory_require(3.0 * sizeof(double) * sampler->rows * sampler->batch, "a batch of paths at these points",
                       error));
    sampler->values = NEW(arena, double, (size_t)sampler->rows * sampler->batch);
    Arena *scratch = arena_create();
    const Status status = choose_precisions(scratch, sampler, error);
    arena_destroy(scratch);
    return status;
}

Status sampler_draw(Sampler *sampler, Range paths, Error *error) {
    return plan_draw(sampler->plan, sampler->stream, paths.first, (int)paths.count, sampler->values, &sampler->redrawn,
                     error);
}

static Status make_rows(void *state, Range paths, double *values, Error *error) {
    Sampler *sampler = state;
    TRY(sampler_draw(sampler, paths, error));
    vector_transpose(sampler->rows, (int)paths.count, sampler->values, values);
    return STATUS_OK;
}

Status sampler_write(Sampler *sampler, Context *context, int64_t count, const char *path) {
    const Snapshots set = {"", sampler->field_count, sampler->fields, count, sampler->batch, make_rows, sampler};
    return snapshots_write(context, path, sampler->dimension, &set, 1);
}
