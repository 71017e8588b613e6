/* Gauss-Newton on the whitened mismatch of the means. Adam moves a weight by a few units at most in a whole run, so
 * levels that no sensor reads directly must be found first. */
#include <math.h>
#include <string.h>

#include "base/numeric.h"
#include "calibrate/features.h"
#include "kernels/dense.h"
#include "kernels/noise.h"
#include "kernels/product.h"
#include "kernels/vector.h"

enum { MOST_ITERATIONS = 40, SLOPE_SAMPLES = 32 };

/* A weight that is fitted. A level is a symbol's constant part, which has no prior. */
typedef struct {
    int symbol;
    size_t weight;
    bool level;
} Unknown;

typedef struct {
    Study *study;
    Arena *arena;
    Model *model;
    int count, rows;
    int samples; /* for the slopes */
    Unknown *unknowns;
    double *mismatch, *jacobian; /* [rows], [rows][count]; in standard errors */
} Fit;

static void list_unknowns(Fit *fit) {
    const Model *model = fit->model;
    fit->unknowns = NEW(fit->arena, Unknown, model->weights->count);
    for (int s = 0; s < model->problem->symbol_count; s++) {
        for (int i = 0; model->laws[s] && i <= model->problem->fit.width; i++)
            fit->unknowns[fit->count++] = (Unknown){s, model->first_weight[s + 1] - 1 - i, i == 0};
        for (int i = 0; model->sources[s] && i < fit->study->drafts[s].blueprint.shifts.count; i++)
            fit->unknowns[fit->count++] = (Unknown){s, model->first_weight[s] + i, i == 0};
    }
}

static double precision(const Fit *fit, int group) {
    return sqrt(fmin(fit->study->evidence[group].summary->rows, 1e4));
}

static Status find_cost(const Fit *fit, double *cost) {
    double *next = fit->mismatch;
    for (int g = 0; g < fit->model->problem->group_count; g++) {
        const int size = fit->study->observations[g].features;
        TRY(simulate_features(fit->study, fit->model, g, next, NULL));
        vector_add(size, -1, fit->study->observations[g].target_mean, next);
        vector_affine(size, precision(fit, g), 0, next, next);
        next += size;
    }
    *cost = vector_dot(fit->rows, fit->mismatch, fit->mismatch);
    for (const Unknown *unknown = fit->unknowns; unknown < fit->unknowns + fit->count; unknown++)
        *cost += unknown->level ? 0 : square(fit->model->weights->value[unknown->weight]);
    return STATUS_OK;
}

/* One adjoint pass over a few samples for each feature. */
static Status differentiate_group(const Fit *fit, Arena *arena, int group, double *jacobian) {
    const Observation *observation = &fit->study->observations[group];
    const size_t n = fit->samples, size = observation->size, features = observation->features;
    Weights *weights = fit->model->weights;
    Readout *readouts = NULL;
    const int count = readouts_of_sensors(arena, fit->model->problem, &observation->columns->sensors, &readouts);
    Plan *plan = NULL;
    TRY(plan_create(arena, fit->model, readouts, count, fit->samples, &plan, fit->study->error));
    Observer *observer = observer_create(arena, observation, PRECISION_FP64, fit->samples);
    double *noise = NEW(arena, double, n * fit->model->noise_dim), *values = NEW(arena, double, n *size);
    double *seed = NEW(arena, double, n *features), *adjoint = NEW(arena, double, n *size);
    const double *gaps = gaps_of(fit->study, arena, group, fit->samples);
    noise_antithetic((Stream){.purpose = PURPOSE_CALIBRATION}, 0, fit->samples, fit->model->noise_dim, noise);
    const int solved = fit->samples - plan_forward(plan, fit->samples, noise, true, values, fit->study->error);
    for (size_t feature = 0; feature < features; feature++) {
        vector_fill(n * features, 0, seed);
        for (size_t s = 0; s < n; s++)
            seed[s * features + feature] = isnan(values[s]) ? 0 : precision(fit, group) / solved;
        observe_backward(observer, fit->samples, values, gaps, seed, adjoint);
        weights_clear_gradient(weights);
        plan_backward(plan, adjoint);
        for (int i = 0; i < fit->count; i++)
            jacobian[feature * fit->count + i] = weights->gradient[fit->unknowns[i].weight];
    }
    return STATUS_OK;
}

static Status differentiate(const Fit *fit) {
    Arena *scratch = arena_child(fit->arena);
    double *next = fit->jacobian;
    for (int g = 0; g < fit->model->problem->group_count; g++) {
        TRY(differentiate_group(fit, scratch, g, next));
        next += (size_t)fit->study->observations[g].features * fit->count;
    }
    arena_destroy(scratch);
    return STATUS_OK;
}

/* Writes the step, shortened so that no positive symbol's level changes by more than a few times. Returns the fall in
 * cost that the whole step promises. */
static double find_step(const Fit *fit, double *normal, double *step) {
    const int n = fit->count;
    product_double(TRANSPOSE_A, n, n, fit->rows, fit->jacobian, fit->jacobian, normal);
    product_double(0, 1, n, fit->rows, fit->mismatch, fit->jacobian, step);
    for (int i = 0; i < n; i++) {
        double *diagonal = &normal[(size_t)i * n + i];
        *diagonal += fit->unknowns[i].level ? 1e-7 * *diagonal + 1e-200 : 1 + 1e-11 * *diagonal;
        step[i] += fit->unknowns[i].level ? 0 : fit->model->weights->value[fit->unknowns[i].weight];
    }
    const double *slope = COPY(fit->arena, double, step, n);
    if (!dense_solve(n, normal, 1, step))
        return 0;
    const double promise = vector_dot(n, slope, step);
    double longest = 1;
    for (int i = 0; i < n; i++)
        if (fit->model->problem->symbols[fit->unknowns[i].symbol].positive)
            longest = fmax(longest, fabs(step[i]) * fit->study->drafts[fit->unknowns[i].symbol].blueprint.scale / 2);
    vector_affine(n, -1 / longest, 0, step, step);
    return promise;
}

static void move(const Fit *fit, double length, const double *step) {
    for (int i = 0; i < fit->count; i++)
        fit->model->weights->value[fit->unknowns[i].weight] += length * step[i];
    fit->model->weights->version++;
}

/* The unknown has a pole where a coefficient such as a conductivity is zero. Beyond it the cost may well be lower, but
 * no way leads back. Returns the share of `step` that stops short of any such pole. */
static double length_before_poles(const Fit *fit, double cost, const double *step) {
    double length = 1;
    for (int i = 0; i < fit->count; i++) {
        const Unknown *unknown = &fit->unknowns[i];
        const Draft *draft = &fit->study->drafts[unknown->symbol];
        if (!unknown->level || draft->random || draft->sensed.count > 0 ||
            fit->model->problem->symbols[unknown->symbol].positive)
            continue;
        const double level =
            draft->blueprint.offset / draft->blueprint.scale + fit->model->weights->value[unknown->weight];
        const double crossing = -level / step[i];
        if (!(crossing > 0 && crossing < length))
            continue;
        double there = INFINITY;
        move(fit, crossing, step);
        if (find_cost(fit, &there) != STATUS_OK || !(there < cost))
            length = 0.8 * crossing;
        move(fit, -crossing, step);
    }
    return length;
}

/* Moves along `step` to a lower cost. Returns the share of the step that it took, or 0. */
static double search_line(const Fit *fit, const double *step, double *cost) {
    double length = 1, tried = INFINITY;
    move(fit, length, step);
    while (find_cost(fit, &tried) != STATUS_OK || !(tried < *cost)) {
        move(fit, length < 0.01 ? -length : -0.75 * length, step);
        if (length < 0.01)
            return 0;
        length /= 4;
    }
    *cost = tried;
    return length;
}

/* Slopes from few samples can mislead in directions that the sensors barely see. If a step that promised much has to
 * be cut short, the next slopes come from more samples. */
static Status descend(Fit *fit) {
    double *normal = NEW(fit->arena, double, (size_t)fit->count * fit->count),
           *step = NEW(fit->arena, double, fit->count);
    double cost = 0;
    TRY(find_cost(fit, &cost));
    for (int iteration = 0; iteration < MOST_ITERATIONS; iteration++) {
        TRY(differentiate(fit));
        const double promise = find_step(fit, normal, step);
        if (!(promise > 1 + 0.01 * cost))
            break;
        vector_affine(fit->count, length_before_poles(fit, cost, step), 0, step, step);
        const double length = search_line(fit, step, &cost);
        if (length < 0.1 && promise > 50 && fit->samples == SLOPE_SAMPLES) {
            fit->samples = trial_samples(fit->study) / 4;
            TRY(find_cost(fit, &cost)); /* the mismatch is that of the last point tried */
        } else if (length == 0) {
            break;
        }
    }
    return STATUS_OK;
}

static double column_norm(const Fit *fit, int i) {
    double sum = 0;
    for (int row = 0; row < fit->rows; row++)
        sum += square(fit->jacobian[(size_t)row * fit->count + i]);
    return sqrt(sum);
}

/* A symbol without sensors or a link has no size of its own. It takes the change of level that moves the readings by
 * their own spread, which is in its own units. */
static void adopt_scale(const Fit *fit, int i, double *start) {
    Draft *draft = &fit->study->drafts[fit->unknowns[i].symbol];
    Blueprint *blueprint = &draft->blueprint;
    double weight = 0;
    for (int g = 0; g < fit->model->problem->group_count; g++)
        weight += square(precision(fit, g));
    const double response = blueprint->scale * sqrt(weight) / column_norm(fit, i);
    const double scale = draft->random ? response : fmax(response, 0.3 * fabs(blueprint->offset));
    if (!isfinite(scale) || (!draft->random && response > 100 * fmax(blueprint->scale, fabs(blueprint->offset))))
        return;
    const Basis *shifts = &blueprint->shifts;
    vector_affine((shifts->centre_count + 1UL) * shifts->count, scale / blueprint->scale, 0, shifts->matrix,
                  shifts->matrix);
    vector_affine(shifts->count, blueprint->scale / scale, 0, start, start);
    blueprint->scale = draft->amplitude = scale;
}

/* The level goes into the law's starting value, which then sets its scale. */
static void adopt_law(const Fit *fit, const Unknown *level) {
    const int width = fit->model->problem->fit.width;
    Blueprint *blueprint = &fit->study->drafts[level->symbol].blueprint;
    double *start = COPY(fit->study->arena, double, fit->model->weights->value + level->weight - width, width + 1);
    if (fit->model->problem->symbols[level->symbol].positive) {
        blueprint->offset *= exp(start[width]);
    } else {
        blueprint->offset += blueprint->scale * start[width];
        const double scale = fmax(fabs(blueprint->offset), blueprint->scale * sqrt(vector_dot(width, start, start)));
        if (scale > 0) {
            vector_affine(width, blueprint->scale / scale, 0, start, start);
            blueprint->scale = scale;
        }
    }
    start[width] = 0;
    blueprint->start = (Array){1, width + 1, start};
}

static void adopt_shifts(const Fit *fit, int i, bool first) {
    const Unknown *level = &fit->unknowns[i];
    Draft *draft = &fit->study->drafts[level->symbol];
    Blueprint *blueprint = &draft->blueprint;
    const Basis *shifts = &blueprint->shifts;
    double *start = COPY(fit->study->arena, double, fit->model->weights->value + level->weight, shifts->count);
    const double change = start[0] * shifts->matrix[(size_t)shifts->centre_count * shifts->count];
    blueprint->offset += change;
    blueprint->centre.matrix[blueprint->centre.centre_count] += change;
    start[0] = 0;
    blueprint->start = (Array){1, shifts->count, start};
    if (first && !fit->model->problem->symbols[level->symbol].positive && draft->sensed.count == 0)
        adopt_scale(fit, i, start);
}

static void adopt(const Fit *fit, bool first) {
    for (int i = 0; i < fit->count; i++)
        if (fit->unknowns[i].level && fit->model->laws[fit->unknowns[i].symbol])
            adopt_law(fit, &fit->unknowns[i]);
        else if (fit->unknowns[i].level)
            adopt_shifts(fit, i, first);
}

/* A random field of the equation that no sensor reads can make up for any change in another of its symbols. */
static bool has_stand_in(const Study *study, int symbol) {
    const Problem *problem = &study->problem;
    for (int s = problem->domain.dimension; s < problem->symbol_count; s++)
        if (s != symbol && s != problem->unknown && study->drafts[s].sensed.count == 0 &&
            (study->drafts[s].random || study->drafts[symbol].random) &&
            expr_uses(problem->graph, problem->system.equation, s) &&
            expr_uses(problem->graph, problem->system.equation, symbol))
            return true;
    return false;
}

/* Warns of levels that can change together, or alone, without moving any mean. */
static void report_ties(const Fit *fit) {
    const Problem *problem = &fit->study->problem;
    int *which = NEW(fit->arena, int, fit->count), n = 0;
    for (int i = 0; i < fit->count; i++)
        if (fit->unknowns[i].level && fit->study->drafts[fit->unknowns[i].symbol].sensed.count == 0 &&
            column_norm(fit, i) > 0)
            which[n++] = i;
    double *gram = NEW(fit->arena, double, (size_t)n *n), *values = NEW(fit->arena, double, n);
    for (int i = 0; i < n * n; i++) {
        const int a = which[i / n], b = which[i % n];
        for (int row = 0; row < fit->rows; row++)
            gram[i] += fit->jacobian[(size_t)row * fit->count + a] * fit->jacobian[(size_t)row * fit->count + b];
        gram[i] /= column_norm(fit, a) * column_norm(fit, b);
    }
    dense_eigen(n, gram, values);
    const char *names = "";
    for (int i = 0; i < n; i++) {
        double part = 0;
        for (int k = 0; k < n; k++)
            part += values[k] < 0.02 ? square(gram[k * n + i]) : 0;
        if (part > 0.01 || has_stand_in(fit->study, fit->unknowns[which[i]].symbol))
            names = arena_format(fit->arena, "%s%s%s", names, *names ? " and " : "",
                                 problem->symbols[fit->unknowns[which[i]].symbol].name);
    }
    if (*names)
        study_warn(fit->study,
                   "The data leave %s undetermined: the sensors of %s fix only a combination of them, such as "
                   "their ratio. Add a sensor for one, or state it in the equation.",
                   names, problem->symbols[problem->unknown].name);
}

Status fit_means(Study *study, bool first) {
    Fit fit = {study, .arena = arena_child(study->arena), .samples = SLOPE_SAMPLES};
    TRY(trial_model(study, fit.arena, study->solvable ? PHYSICS_SOLVER : PHYSICS_NONE, &fit.model));
    list_unknowns(&fit);
    for (int g = 0; g < study->problem.group_count; g++)
        fit.rows += study->observations[g].features;
    fit.mismatch = NEW(fit.arena, double, fit.rows);
    fit.jacobian = NEW(fit.arena, double, (size_t)fit.rows *fit.count);
    if (fit.count > 0) {
        TRY(descend(&fit));
        if (first)
            report_ties(&fit);
        adopt(&fit, first);
    }
    arena_destroy(fit.arena);
    return STATUS_OK;
}
