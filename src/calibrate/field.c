/* What a symbol's own sensors say of it: its kernel, its size and its mean. */
#include <math.h>
#include <stdlib.h>

#include "base/numeric.h"
#include "calibrate/study.h"
#include "kernels/dense.h"
#include "kernels/vector.h"

/* The most columns that go into a kernel's likelihood, without and with gaps, and into the interpolated mean. */
enum { MOST_FITTED = 96, MOST_FITTED_WITH_GAPS = 32, MOST_INTERPOLATED = 1024 };

typedef struct {
    const Evidence *evidence;
    int column;
    Point point;
    double distance;
} Pick;

typedef struct {
    int count;
    Pick *picks;
} Picks;

static double distance(const Domain *domain, Point a, Point b) {
    double sum = 0;
    for (int axis = 0; axis < domain->dimension; axis++)
        sum += square((a.x[axis] - b.x[axis]) / (domain->high[axis] - domain->low[axis]));
    return sqrt(sum);
}

/* The columns of `symbol` in groups first .. end - 1 that have at least `least` readings. */
static Picks pick_columns(const Study *study, int symbol, int first, int end, int least) {
    int total = 0;
    for (int g = first; g < end; g++)
        total += (int)sensors_of(study->evidence[g].sensors, symbol).count;
    Picks picks = {0, NEW(study->arena, Pick, total)};
    for (const Evidence *evidence = study->evidence + first; evidence < study->evidence + end; evidence++)
        for (int c = 0; c < evidence->sensors->count; c++)
            if (evidence->sensors->symbol[c] == symbol && evidence->summary->count[c] >= least)
                picks.picks[picks.count++] = (Pick){evidence, c, .point = evidence->sensors->point[c]};
    return picks;
}

static int by_distance(const void *left, const void *right) {
    const Pick *a = left, *b = right;
    if (a->distance != b->distance)
        return a->distance < b->distance ? -1 : 1;
    return a->evidence != b->evidence ? (a->evidence < b->evidence ? -1 : 1) : a->column - b->column;
}

/* Keeps `clustered` neighbours, which show how smooth the field is, and spreads the others, which show how far it is
 * correlated. */
static Picks thin(const Study *study, Picks all, int most, int clustered) {
    if (all.count <= most)
        return all;
    const Domain *domain = &study->problem.domain;
    Pick *picks = COPY(study->arena, Pick, all.picks, all.count);
    for (int i = 0; i < all.count; i++)
        picks[i].distance = distance(domain, picks[i].point, all.picks[all.count / 3].point);
    qsort(picks, all.count, sizeof *picks, by_distance);
    for (int kept = clustered; kept < most; kept++) {
        int farthest = kept;
        for (int i = kept; i < all.count; i++) {
            picks[i].distance = fmin(picks[i].distance, distance(domain, picks[i].point, picks[kept - 1].point));
            farthest = picks[i].distance > picks[farthest].distance ? i : farthest;
        }
        const Pick chosen = picks[farthest];
        picks[farthest] = picks[kept];
        picks[kept] = chosen;
    }
    return (Picks){most, picks};
}

/* Looks outwards from points[i] in order of x, as far as a nearer one may lie. At most 1. */
static double nearest_distance(const Domain *domain, int count, const Point *points, int i) {
    double nearest = 1;
    for (int way = -1; way <= 1; way += 2)
        for (int j = i + way; j >= 0 && j < count; j += way) {
            if (fabs(points[j].x[0] - points[i].x[0]) > nearest * (domain->high[0] - domain->low[0]))
                break;
            nearest = fmin(nearest, distance(domain, points[i], points[j]));
        }
    return nearest;
}

static Likelihood empty_likelihood(const Study *study, Places places) {
    Point *points = COPY(study->arena, Point, places.points, places.count);
    qsort(points, places.count, sizeof *points, ascending); /* a point starts with its x */
    double *nearest = NEW(study->arena, double, places.count + 1);
    nearest[places.count] = 1;
    for (int i = 0; i < places.count; i++)
        nearest[i] = nearest_distance(&study->problem.domain, places.count, points, i);
    qsort(nearest, places.count, sizeof *nearest, ascending);
    return (Likelihood){.spacing = fmax(nearest[places.count / 2], 1e-6), .closest = nearest[0]};
}

static Readings *add_readings(Arena *arena, Likelihood *likelihood, Picks picks, const double *error) {
    Readings *readings = NEW(arena, Readings, 1);
    *readings = (Readings){{picks.count, NEW(arena, Point, picks.count)}, error, .next = likelihood->first};
    for (int i = 0; i < picks.count; i++)
        readings->places.points[i] = picks.picks[i].point;
    return likelihood->first = readings;
}

static void add_fluctuations(const Study *study, int symbol, int group, Likelihood *likelihood) {
    const Evidence *evidence = &study->evidence[group];
    const Summary *summary = evidence->summary;
    Picks picks = pick_columns(study, symbol, group, group + 1, 2);
    bool gaps = false;
    for (int i = 0; i < picks.count; i++)
        gaps |= summary->count[picks.picks[i].column] < summary->rows;
    const int most = gaps ? MOST_FITTED_WITH_GAPS : MOST_FITTED;
    picks = thin(study, picks, most, most / 2);
    const int n = picks.count, vectors = gaps ? min_int(summary->pilot_rows, 3000 / max_int(n, 1)) : n;
    if (n < 2)
        return;
    double *error = NEW(study->arena, double, (size_t)n *n), *values = NEW(study->arena, double, (size_t)n *vectors);
    for (int i = 0; i < n; i++) {
        const int c = picks.picks[i].column;
        error[i * n + i] = evidence->noise[c] + evidence_mean_doubt(evidence, c);
        for (int v = 0; v < vectors; v++)
            values[v * n + i] =
                gaps ? (summary->pilot[(size_t)v * summary->size + c] - summary->mean[c]) * evidence->unit[c]
                     : evidence_covariance(evidence, c, picks.picks[v].column);
    }
    if (!gaps)
        dense_power(n, values, 0, 0.5);
    Readings *readings = add_readings(study->arena, likelihood, picks, error);
    readings->weight = gaps ? 0 : summary->rows;
    readings->vectors = vectors;
    readings->values = values;
}

/* The covariance of the sampling errors of the picked columns' means. */
static double *mean_errors(Arena *arena, Picks picks) {
    const size_t n = picks.count;
    double *error = NEW(arena, double, n *n);
    for (size_t i = 0; i < n * n; i++) {
        const Pick *a = &picks.picks[i / n], *b = &picks.picks[i % n];
        const Summary *summary = a->evidence->summary;
        if (a->evidence == b->evidence)
            error[i] = summary->products[(size_t)a->column * summary->size + b->column] * a->evidence->unit[a->column] *
                       a->evidence->unit[b->column] *
                       (summary->estimated ? 1 / summary->rows
                                           : summary->rows / (summary->count[a->column] * summary->count[b->column]));
        if (a == b)
            error[i] += summary->count[a->column] < 2 ? a->evidence->noise[a->column]
                                                      : evidence_mean_doubt(a->evidence, a->column);
    }
    return error;
}

static double *mean_deviations(Arena *arena, Picks picks, double offset) {
    double *deviations = NEW(arena, double, picks.count);
    for (int i = 0; i < picks.count; i++)
        deviations[i] = picks.picks[i].evidence->mean[picks.picks[i].column] - offset;
    return deviations;
}

/* offset + the posterior mean of a process with a level of its own, given values[count] with `error`, which it spoils.
 */
static Basis krige(Arena *arena, Picks picks, const Kernel *kernel, double amplitude, double *error,
                   const double *values, double offset) {
    const size_t n = picks.count;
    Point *centres = NEW(arena, Point, n);
    double *weights = arena_copy(arena, values, n, n + 1, sizeof(double));
    double *correlation = NEW(arena, double, n);
    for (size_t i = 0; i < n; i++)
        centres[i] = picks.picks[i].point;
    for (size_t i = 0; i < n; i++) {
        kernel_values(kernel, centres[i], (int)n, centres, correlation);
        for (size_t j = 0; j < n; j++)
            error[i * n + j] = error[i * n + j] / square(amplitude) + 1 + (i == j) * 1e-8 + correlation[j];
    }
    if (!dense_solve((int)n, error, 1, weights))
        return basis_constant(arena, offset);
    weights[n] = offset + vector_sum(n, weights);
    return (Basis){*kernel, (int)n, 1, centres, weights};
}

static Basis interpolate_mean(const Study *study, int symbol, Picks all, double spread) {
    Arena *arena = study->arena;
    const Draft *draft = &study->drafts[symbol];
    const double offset = draft->blueprint.offset;
    Likelihood likelihood = {.level = true, .spacing = draft->spacing};
    const Picks some = thin(study, all, MOST_FITTED, MOST_FITTED / 2), many = thin(study, all, MOST_INTERPOLATED, 1);
    Readings *readings = add_readings(arena, &likelihood, some, mean_errors(arena, some));
    readings->weight = readings->vectors = 1;
    readings->values = mean_deviations(arena, some, offset);
    const Kernel kernel = likelihood_maximise(&likelihood, &study->problem, symbol, &spread);
    return krige(arena, many, &kernel, spread, mean_errors(arena, many), mean_deviations(arena, many, offset), offset);
}

/* The logarithm of the local spread over the overall one, lightly smoothed. */
static Basis interpolate_envelope(const Study *study, int symbol, Picks all) {
    const Draft *draft = &study->drafts[symbol];
    const Picks picks = thin(study, all, MOST_FITTED, 1);
    const size_t n = picks.count;
    double *error = NEW(study->arena, double, n *n), *values = NEW(study->arena, double, n);
    for (size_t i = 0; i < n; i++) {
        const Pick *pick = &picks.picks[i];
        values[i] = log(fmax(pick->evidence->variance[pick->column] / square(draft->amplitude), 0.01)) / 2;
        error[i * n + i] = 0.003 + 1 / pick->evidence->summary->count[pick->column];
    }
    const Kernel kernel = kernel_across(&study->problem, symbol, KERNEL_MATERN52, fmax(2 * draft->spacing, 0.2));
    return krige(study->arena, picks, &kernel, 0.3, error, values, 0);
}

/* A constant, then smooth functions with unit prior coefficients: about twice as many as the sensors can pin down. */
static Basis make_shifts(const Study *study, int symbol, double size) {
    Arena *arena = study->arena;
    const Problem *problem = &study->problem;
    const int sensors = study->drafts[symbol].sensed.count + study->witnesses;
    const int most = problem->symbols[symbol].arity == 0 ? 0 : min_int(2 * sensors + 4, 160);
    const Kernel kernel = kernel_across(problem, symbol, KERNEL_MATERN52, 0.5);
    const Places grid = places_of_symbol(arena, problem, symbol, problem->domain.dimension == 1 ? 385 : 33 * 33);
    const Modes modes = modes_create(arena, &kernel, (Places){0}, 0, grid, 1e-10, most);
    const size_t count = modes.basis.count;
    double *mix = NEW(arena, double, count *(count + 1));
    for (size_t i = 0; i < count; i++)
        mix[i * (count + 1) + i + 1] = size;
    const Basis shifts = basis_mix(arena, &modes.basis, (int)count + 1, mix);
    shifts.matrix[shifts.centre_count * (count + 1)] = size;
    return shifts;
}

static double starting_level(const Problem *problem, int symbol) {
    const double start = problem->symbols[symbol].kind == SYMBOL_FIELD ? NAN : problem->symbols[symbol].start;
    return isnan(start) ? 0 : model_links_exp(problem, symbol) ? log(start) : start;
}

static void draft_fluctuations(Study *study, int symbol) {
    const Problem *problem = &study->problem;
    Draft *draft = &study->drafts[symbol];
    const Picks varied = pick_columns(study, symbol, 0, problem->group_count, 2);
    draft->kernel = kernel_across(problem, symbol, KERNEL_SE, 0.25);
    draft->varied = varied.count > 0;
    if (!draft->varied) {
        draft->amplitude = 0.3 * (model_links_exp(problem, symbol) ? 1 : draft->blueprint.scale);
        return;
    }
    for (int i = 0; i < varied.count; i++)
        draft->amplitude += varied.picks[i].evidence->variance[varied.picks[i].column] / varied.count;
    /* Rounded, so that the order of a sum over ranks cannot reach the choices that follow. */
    draft->amplitude = (float)sqrt(draft->amplitude);
    if (draft->amplitude == 0)
        return;
    draft->blueprint.scale = draft->amplitude;
    for (int g = 0; g < problem->group_count; g++)
        add_fluctuations(study, symbol, g, draft->likelihood);
    if (draft->likelihood->first && draft->sensed.count > 1)
        draft->kernel = likelihood_maximise(draft->likelihood, problem, symbol, &draft->amplitude);
    draft->blueprint.envelope = interpolate_envelope(study, symbol, varied);
}

void draft_symbol(Study *study, int symbol) {
    Arena *arena = study->arena;
    const Problem *problem = &study->problem;
    Draft *draft = &study->drafts[symbol];
    const Picks read = pick_columns(study, symbol, 0, problem->group_count, 1);
    Sensors sensors = {read.count, NEW(arena, int, read.count), NEW(arena, Point, read.count)};
    for (int i = 0; i < read.count; i++)
        sensors.symbol[i] = symbol, sensors.point[i] = read.picks[i].point;
    draft->sensed = places_of_sensors(arena, &sensors, 1, symbol);
    draft->likelihood = NEW(arena, Likelihood, 1);
    *draft->likelihood = empty_likelihood(study, draft->sensed);
    draft->spacing = draft->likelihood->spacing;

    const double offset = read.count > 0 ? vector_sum(read.count, mean_deviations(arena, read, 0)) / read.count
                                         : starting_level(problem, symbol);
    const double *deviations = mean_deviations(arena, read, offset);
    const double spread = sqrt(vector_dot(read.count, deviations, deviations) / max_int(read.count, 1));
    draft->blueprint =
        blueprint_constant(arena, offset, model_links_exp(problem, symbol) || offset == 0 ? 1 : fabs(offset));
    if (draft->random)
        draft_fluctuations(study, symbol);

    /* Where the unknown's sensors help, a few readings are better left to the smooth shifts than to a guessed kernel.
     */
    const bool helped = study->witnesses > 0 && system_uses(problem, &problem->system, symbol);
    if (spread > 0 && draft->sensed.count > (helped ? 7 * problem->domain.dimension : 1))
        draft->blueprint.centre = interpolate_mean(study, symbol, read, spread);
    if ((helped || !draft->random) && symbol != problem->unknown)
        draft->blueprint.shifts = make_shifts(study, symbol, fmax(draft->blueprint.scale, spread));
}
