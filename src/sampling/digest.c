#include "sampling/digest.h"

#include <math.h>
#include <string.h>

#include "base/numeric.h"
#include "sampling/quantiles.h"

/* A rank keeps its paths between passes if they take no more than KEPT_NUMBERS; otherwise it draws them again. */
enum { MAX_LEVELS = 1000, KEPT_NUMBERS = 1 << 22 };

static bool parse_finite(const char *text, double *value) {
    text += strspn(text, " ");
    return decimal_parse(text, strlen(text), '.', value) && isfinite(*value);
}

static Status read_levels(Arena *arena, const char *text, Digest *digest, Error *error) {
    digest->levels = NEW(arena, double, MAX_LEVELS);
    for (char *rest = strcmp(text, "none") == 0 ? NULL : arena_format(arena, "%s", text); rest;) {
        double level = 0;
        if (digest->level_count == MAX_LEVELS || !parse_finite(strsep(&rest, ","), &level) || level < 0 || level > 1)
            return BAD_INPUT(error,
                             "--quantiles %.80s: give up to %d levels from 0 to 1, such as 0.05,0.5,0.95, or none",
                             text, MAX_LEVELS);
        digest->levels[digest->level_count++] = level;
    }
    return STATUS_OK;
}

static Status read_exceedance(Arena *arena, const Sampler *sampler, const char *text, Exceedance *event, Error *error) {
    const char *level = NULL, *name = split_assignment(arena, text, &level);
    if (!name || !parse_finite(level, &event->level))
        return BAD_INPUT(error, "--exceed '%.80s': write it as FIELD=LEVEL, such as u=2.5", text);
    event->field = sampler_field(sampler, name);
    if (event->field < 0)
        return BAD_INPUT(error, "--exceed '%.80s': there is no field '%.80s' at these points; --derive can define one",
                         text, name);
    event->at = NEW(arena, double, sampler->fields[event->field].count);
    return STATUS_OK;
}

Status digest_create(Arena *arena, const Sampler *sampler, const char *levels, const char *const *exceeds,
                     int exceed_count, Digest **made, Error *error) {
    Digest *digest = *made = NEW(arena, Digest, 1);
    *digest = (Digest){.sampler = sampler,
                       .exceedance_count = exceed_count,
                       .exceedances = NEW(arena, Exceedance, exceed_count),
                       .mean = NEW(arena, double, sampler->rows),
                       .std = NEW(arena, double, sampler->rows)};
    TRY(read_levels(arena, levels ? levels : "0.05,0.5,0.95", digest, error));
    for (int e = 0; e < exceed_count; e++)
        TRY(read_exceedance(arena, sampler, exceeds[e], &digest->exceedances[e], error));
    return STATUS_OK;
}

int digest_row(const Digest *digest, int field) {
    int row = 0;
    for (int f = 0; f < field; f++)
        row += digest->sampler->fields[f].count;
    return row;
}

typedef struct {
    Sampler *sampler;
    Digest *digest;
    Quantiles *quantiles;
    Range share;
    double *shift; /* [rows]: a typical value, from which the sums are taken so that they keep their digits */
    bool *above;   /* [batch] */
    double *kept;  /* the share's batches one after another, or NULL */
} Survey;

static Status refuse_row(const Sampler *sampler, int row, Error *error) {
    const OutputField *field = sampler->fields;
    for (; row >= field->count; field++)
        row -= field->count;
    return BAD_INPUT(
        error, "%s is not finite in some paths at its point %d (x = %g), so it has no summary; check its expression",
        field->name, row, field->points[row].x[0]);
}

static Status add_moments(const Survey *survey, int count, const double *values, Error *error) {
    for (int row = 0; row < survey->sampler->rows; row++, values += count) {
        const double shift = survey->shift[row];
        double sum = 0, squares = 0;
#pragma omp simd reduction(+ : sum, squares)
        for (int j = 0; j < count; j++) {
            sum += values[j] - shift;
            squares += square(values[j] - shift);
        }
        if (!isfinite(squares))
            return refuse_row(survey->sampler, row, error);
        survey->digest->mean[row] += sum;
        survey->digest->std[row] += squares;
    }
    return STATUS_OK;
}

static void add_exceedance(const Survey *survey, Exceedance *event, int count, const double *values) {
    values += (size_t)digest_row(survey->digest, event->field) * count;
    memset(survey->above, 0, count * sizeof *survey->above);
    for (int i = 0; i < survey->sampler->fields[event->field].count; i++, values += count) {
        int above = 0;
        for (int j = 0; j < count; j++) {
            above += values[j] > event->level;
            survey->above[j] |= values[j] > event->level;
        }
        event->at[i] += above;
    }
    for (int j = 0; j < count; j++)
        event->anywhere += survey->above[j];
}

static Status run_pass(const Survey *survey, bool first, Error *error) {
    Sampler *sampler = survey->sampler;
    for (int64_t done = 0; done < survey->share.count; done += sampler->batch) {
        const int count = (int)fmin(sampler->batch, (double)(survey->share.count - done));
        double *values = survey->kept ? survey->kept + done * sampler->rows : sampler->values;
        if (first || !survey->kept)
            TRY(sampler_draw(sampler, (Range){survey->share.first + done, count}, error));
        if (first && survey->kept)
            memcpy(values, sampler->values, (size_t)sampler->rows * count * sizeof *values);
        if (first)
            TRY(add_moments(survey, count, values, error));
        for (int e = 0; first && e < survey->digest->exceedance_count; e++)
            add_exceedance(survey, &survey->digest->exceedances[e], count, values);
        quantiles_add(survey->quantiles, count, values);
    }
    return STATUS_OK;
}

/* The first batch gives each row its shift, and a guess at its range. */
static Status start_survey(Arena *arena, Context *context, Survey *survey) {
    Sampler *sampler = survey->sampler;
    const Digest *digest = survey->digest;
    const int count = (int)fmin(sampler->batch, (double)digest->paths);
    TRY(context_agree(context, sampler_draw(sampler, (Range){0, count}, &context->error)));
    double *range = NEW(arena, double, 2 * (size_t)sampler->rows);
    for (size_t row = 0; row < (size_t)sampler->rows; row++) {
        const double *values = sampler->values + row * count;
        survey->shift[row] = range[2 * row] = range[2 * row + 1] = values[0];
        for (int j = 1; j < count; j++) {
            range[2 * row] = fmin(range[2 * row], values[j]);
            range[2 * row + 1] = fmax(range[2 * row + 1], values[j]);
        }
    }
    /* Processors of different kinds round differently. */
    context_broadcast(context, survey->shift, sampler->rows * sizeof *survey->shift);
    context_broadcast(context, range, 2 * sizeof *range * sampler->rows);
    sampler->redrawn = 0;
    return context_agree(context, quantiles_create(arena, sampler->rows, digest->paths, digest->levels,
                                                   digest->level_count, range, &survey->quantiles, &context->error));
}

static void finish_sums(const Context *context, const Survey *survey) {
    Digest *digest = survey->digest;
    const double paths = (double)digest->paths;
    context_sum(context, digest->mean, survey->sampler->rows);
    context_sum(context, digest->std, survey->sampler->rows);
    for (int row = 0; row < survey->sampler->rows; row++) {
        const double offset = digest->mean[row] / paths;
        digest->mean[row] = survey->shift[row] + offset;
        digest->std[row] = sqrt(fmax(0, digest->std[row] / paths - square(offset)));
    }
    for (Exceedance *event = digest->exceedances; event < digest->exceedances + digest->exceedance_count; event++) {
        const int count = survey->sampler->fields[event->field].count;
        context_sum(context, event->at, count);
        context_sum(context, &event->anywhere, 1);
        for (int i = 0; i < count; i++)
            event->at[i] /= paths;
        event->anywhere /= paths;
    }
}

Status digest_compute(Arena *arena, Context *context, Sampler *sampler, int64_t paths, Digest *digest) {
    digest->paths = paths;
    Survey survey = {.sampler = sampler,
                     .digest = digest,
                     .share = range_share(paths, context->rank, context->ranks),
                     .shift = NEW(arena, double, sampler->rows),
                     .above = NEW(arena, bool, sampler->batch)};
    if (digest->level_count > 0 && survey.share.count <= KEPT_NUMBERS / sampler->rows)
        survey.kept = NEW(arena, double, survey.share.count * sampler->rows);
    TRY(start_survey(arena, context, &survey));
    TRY(context_agree(context, run_pass(&survey, true, &context->error)));
    finish_sums(context, &survey);
    const int64_t redrawn = sampler->redrawn;
    while (quantiles_refine(survey.quantiles, context))
        TRY(context_agree(context, run_pass(&survey, false, &context->error)));
    sampler->redrawn = redrawn;
    digest->quantiles = quantiles_values(survey.quantiles);
    return STATUS_OK;
}
