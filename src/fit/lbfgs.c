/* Limited-memory BFGS with a line search for the strong Wolfe conditions, and the two problems that it is put to. */
#include <math.h>
#include <string.h>

#include "base/numeric.h"
#include "fit/optimise.h"
#include "kernels/vector.h"

enum { MEMORY = 20, MOST_TRIALS = 40, PATIENCE = 10 };

static const double SUFFICIENT_DECREASE = 1e-4, CURVATURE = 0.9;

/* Where the noise is not known, the prior is weighed as if it were this share of the readings' spread. */
static const double ASSUMED_NOISE = 1e-3;

typedef struct Descent Descent;
struct Descent {
    Objective *objective;
    size_t size;
    double (*evaluate)(Descent *descent, const double *x, double *gradient); /* infinity where it cannot be solved */
    double *x, *gradient, *trial, *trial_gradient, *direction;               /* [size] */
    double *steps, *changes;                                                 /* [MEMORY][size], a ring */
    double curvatures[MEMORY];
    int pairs; /* ever stored */
    bool blocked;
    double *state, *result; /* of crew_penalise() */
    double u_unit;
};

double lbfgs_bytes(double size) {
    return sizeof(double) * (2 * MEMORY + 8) * size;
}

static void choose_direction(Descent *descent, double value) {
    const size_t n = descent->size;
    const int oldest = max_int(0, descent->pairs - MEMORY);
    double *direction = descent->direction, shares[MEMORY];
    vector_affine(n, -1, 0, descent->gradient, direction);
    for (int i = descent->pairs - 1; i >= oldest; i--) {
        const int at = i % MEMORY;
        shares[at] = vector_dot(n, descent->steps + at * n, direction) / descent->curvatures[at];
        vector_add(n, -shares[at], descent->changes + at * n, direction);
    }
    const int newest = (descent->pairs + MEMORY - 1) % MEMORY;
    const double *change = descent->pairs ? descent->changes + newest * n : descent->gradient;
    vector_affine(n, (descent->pairs ? descent->curvatures[newest] : value) / vector_dot(n, change, change), 0,
                  direction, direction);
    for (int i = oldest; i < descent->pairs; i++) {
        const int at = i % MEMORY;
        const double share = vector_dot(n, descent->changes + at * n, direction) / descent->curvatures[at];
        vector_add(n, shares[at] - share, descent->steps + at * n, direction);
    }
}

typedef struct {
    double length, value, slope;
} Trial;

static Trial try_length(Descent *descent, double length) {
    memcpy(descent->trial, descent->x, descent->size * sizeof(double));
    vector_add(descent->size, length, descent->direction, descent->trial);
    const double value = descent->evaluate(descent, descent->trial, descent->trial_gradient);
    descent->blocked = isinf(value);
    return (Trial){length, value, vector_dot(descent->size, descent->trial_gradient, descent->direction)};
}

/* The minimum of the parabola through the best trial, its slope and the other one, kept well between the two. */
static double interpolate(Trial best, Trial other) {
    const double width = other.length - best.length, fall = -best.slope * width;
    const double share = fall / (2 * (other.value - best.value + fall));
    return best.length + width * fmin(fmax(share, 0.1), 0.7);
}

/* Leaves the trial point at a lower value and returns that, or returns `value` if there is none. */
static double search_line(Descent *descent, double value) {
    const double slope = vector_dot(descent->size, descent->gradient, descent->direction);
    Trial best = {0, value, slope}, other = {INFINITY, INFINITY, 0};
    for (int i = 0; i < MOST_TRIALS && -slope * other.length > 1e-15 * value && slope < 0; i++) {
        const Trial trial =
            try_length(descent, isinf(other.length) ? fmax(1, 4 * best.length) : interpolate(best, other));
        if (!(trial.value < best.value && trial.value <= value + SUFFICIENT_DECREASE * trial.length * slope)) {
            other = trial;
            continue;
        }
        if (fabs(trial.slope) <= -CURVATURE * slope)
            return trial.value;
        other = trial.slope * (other.length - trial.length) >= 0 ? best : other;
        best = trial;
    }
    return best.length > 0 ? try_length(descent, best.length).value : value;
}

static void take_step(Descent *descent) {
    const size_t n = descent->size;
    const int at = descent->pairs % MEMORY;
    vector_add(n, -1, descent->trial, descent->x);
    vector_add(n, -1, descent->trial_gradient, descent->gradient);
    const double curvature = vector_dot(n, descent->x, descent->gradient);
    if (curvature > 0) {
        memcpy(descent->steps + at * n, descent->x, n * sizeof(double));
        memcpy(descent->changes + at * n, descent->gradient, n * sizeof(double));
        descent->curvatures[at] = curvature;
        descent->pairs++;
    }
    memcpy(descent->x, descent->trial, n * sizeof(double));
    memcpy(descent->gradient, descent->trial_gradient, n * sizeof(double));
    memcpy(descent->objective->z, descent->x, descent->objective->columns * sizeof(double));
}

static Ending descend(Arena *arena, Descent *descent, int iterations, Watcher watcher) {
    double **vectors[] = {&descent->x, &descent->gradient, &descent->trial, &descent->trial_gradient,
                          &descent->direction};
    for (int v = 0; v < COUNT_OF(vectors); v++)
        *vectors[v] = NEW(arena, double, descent->size);
    descent->steps = NEW(arena, double, MEMORY * descent->size);
    descent->changes = NEW(arena, double, MEMORY * descent->size);
    const double rounding = 1e-23 * objective_signal(descent->objective);
    const double tolerance = descent->objective->unknowns->has_networks ? 1e-7 : 1e-11;
    double value = descent->evaluate(descent, descent->x, descent->gradient);
    for (int iteration = 0, idle = 0; value > rounding && idle < PATIENCE;) {
        if (iteration == iterations)
            return ENDED_OUT_OF_ITERATIONS;
        choose_direction(descent, value);
        const double lower = search_line(descent, value);
        if (lower < value) {
            take_step(descent);
            idle = value - lower < tolerance * value ? idle + 1 : 0;
            value = lower;
            iteration++;
            watcher.iterated(watcher.state, value);
        } else if (descent->pairs > 0) {
            descent->pairs = 0;
        } else {
            break;
        }
    }
    return descent->blocked ? ENDED_BLOCKED : ENDED_CONVERGED;
}

static double evaluate_solved(Descent *descent, const double *x, double *gradient) {
    const double value = objective_value(descent->objective, x);
    if (isfinite(value))
        objective_gradient(descent->objective, x, gradient);
    return value;
}

Ending optimise_lbfgs(Arena *arena, Objective *objective, int iterations, Watcher watcher) {
    objective_set_noise(objective, ASSUMED_NOISE);
    Descent descent = {.objective = objective, .size = objective->columns, .evaluate = evaluate_solved};
    return descend(arena, &descent, iterations, watcher);
}

/* Past the weights, x is the change of u since the start. That start is kept after the state. */
static double evaluate_penalised(Descent *descent, const double *x, double *gradient) {
    Objective *objective = descent->objective;
    const size_t columns = objective->columns, fields = descent->size - columns, last = descent->size + objective->rows;
    objective_move(objective, x);
    memcpy(descent->state, objective->weights, columns * sizeof *x);
    memcpy(descent->state + columns, descent->state + last + 1, fields * sizeof *x);
    vector_add(fields, descent->u_unit, x + columns, descent->state + columns);
    if (crew_penalise(objective->crew, descent->state, descent->result) != STATUS_OK ||
        !isfinite(descent->result[last]))
        return INFINITY;
    memcpy(gradient, descent->result, columns * sizeof *x);
    objective_finish_gradient(objective, x, gradient);
    vector_affine(fields, descent->u_unit, 0, descent->result + columns, gradient + columns);
    memcpy(objective->misfits, descent->result + descent->size, objective->rows * sizeof *x);
    return descent->result[last] + objective_prior(objective, x);
}

Ending optimise_penalty(Arena *arena, Objective *objective, int iterations, Watcher watcher) {
    const Problem *problem = objective->unknowns->problem;
    const size_t fields = (size_t)problem->group_count * mesh_of(&problem->domain, problem->mesh).count;
    const size_t size = objective->columns + fields, last = size + objective->rows;
    Descent descent = {.objective = objective,
                       .size = size,
                       .evaluate = evaluate_penalised,
                       .state = NEW(arena, double, last + 1 + fields),
                       .result = NEW(arena, double, last + 1)};
    objective_set_noise(objective, ASSUMED_NOISE);
    memcpy(descent.state + size, objective->precision, objective->rows * sizeof(double));
    crew_fields(objective->crew, descent.state + last + 1);
    /* At weight 1, a node's residual counts as much as an average reading of the unknown. */
    const int seen = readings_tally(objective->readings, problem->unknown).count;
    for (int r = 0; r < objective->rows; r++)
        if (objective->readings->rows[r].symbol == problem->unknown) {
            descent.state[last] += problem->fit.penalty_weight * objective->precision[r] / seen;
            descent.u_unit = objective->readings->rows[r].spread;
        }
    return descend(arena, &descent, iterations, watcher);
}
