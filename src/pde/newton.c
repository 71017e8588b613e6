/* Progress is judged by the size of the next correction under the same Jacobian (Deuflhard's natural monotonicity),
 * never by the residual, so it does not depend on the units of the equation or of its conditions. Each lane takes its
 * own steps and stops by itself. */
#include "pde/newton.h"

#include <math.h>
#include <string.h>

#include "base/numeric.h"
#include "kernels/vector.h"

enum { MAX_ITERATIONS = 60, MAX_HALVINGS = 20 };

/* Of the unknown's range. The second is accepted once corrections stop shrinking, as with a law in single precision. */
static const double TOLERANCE = 1e-11, STALLED_TOLERANCE = 1e-5;

/* Added to the start in turn until one works. The boundary data alone fail if, say, a coefficient vanishes there. */
static const double LIFTS[] = {0, 1, 1e3, 1e-3, -1};

struct Newton {
    const Scheme *scheme;
    Assembly *assembly;
    int width;
    size_t size;
    double *u, *base, *step, *next; /* [nodes][width] */
    bool level_side[MAX_SIDES];     /* its condition gives the unknown's value explicitly */
    bool active[LANES];
};

Newton *newton_create(Arena *arena, const Scheme *scheme, Assembly *assembly, int width) {
    const size_t size = (size_t)scheme->mesh.count * width;
    Newton *newton = NEW(arena, Newton, 1);
    *newton = (Newton){.scheme = scheme,
                       .assembly = assembly,
                       .width = width,
                       .size = size,
                       .u = assembly_unknown(assembly),
                       .base = NEW(arena, double, size),
                       .step = NEW(arena, double, size),
                       .next = NEW(arena, double, size)};
    for (const Region *region = scheme->regions; region < scheme->regions + scheme->region_count; region++) {
        int sides = 0, side = 0;
        for (int a = 0; a < scheme->mesh.domain.dimension; a++)
            if (region->first[a] == 0 || region->first[a] == scheme->mesh.nodes[a] - 1) {
                side = 2 * a + (region->first[a] > 0);
                sides++;
            }
        if (sides == 1)
            newton->level_side[side] = region->outputs >> OUTPUT_LEVEL & 1;
    }
    return newton;
}

/* Blends the given boundary values, each weighted by its nearness, and lifts all other nodes. */
static void start(Newton *newton, double lift) {
    const Mesh *mesh = &newton->scheme->mesh;
    const int width = newton->width;
    double *levels = newton->base;
    vector_fill(newton->size, 0, levels);
    assembly_evaluate(newton->assembly, (double *[OUTPUT_COUNT]){[OUTPUT_LEVEL] = levels});
    for (int node = 0; node < mesh->count; node++) {
        const int index[MAX_AXES] = {node / mesh->nodes[1], node % mesh->nodes[1]};
        double sum[LANES] = {0}, total = 0;
        bool given = false;
        for (int side = 0; side < MAX_SIDES; side++) {
            if (!newton->level_side[side])
                continue;
            const int axis = side / 2, away = (side % 2 ? mesh->nodes[axis] - 1 : 0) - index[axis];
            const double *level = levels + (node + away * (axis == 0 ? mesh->nodes[1] : 1)) * width;
            const double weight = 1 / fmax(fabs((double)away), 1);
            for (int l = 0; l < width; l++)
                sum[l] += weight * level[l];
            total += weight;
            given |= away == 0;
        }
        for (int l = 0; l < width; l++)
            if (newton->active[l])
                newton->u[node * width + l] =
                    given ? levels[node * width + l] : lift + (total > 0 ? sum[l] / total : 0);
    }
}

static double lane_norm(const Newton *newton, const double *values, int lane) {
    double sum = 0;
    for (size_t i = lane; i < newton->size; i += newton->width)
        sum += square(values[i]);
    return sqrt(sum / newton->scheme->mesh.count);
}

/* The unknown's range, but no less than lets a correction be told from rounding. */
static double lane_scale(const Newton *newton, int lane) {
    double low = newton->u[lane], high = low;
    for (size_t i = lane; i < newton->size; i += newton->width) {
        low = newton->u[i] < low ? newton->u[i] : low;
        high = newton->u[i] > high ? newton->u[i] : high;
    }
    return high - low + 1e-4 * fabs(high);
}

static void move(Newton *newton, int lane, const double *from, double length, const double *step) {
    for (size_t i = lane; i < newton->size; i += newton->width)
        newton->u[i] = from[i] - length * step[i];
}

/* Solves with the lanes that are `wanted`; the others are spared the checks. */
static void solve_lanes(Matrix *matrix, int width, const bool *wanted, double *x, Fault *faults) {
    for (int l = 0; l < width; l++)
        faults[l] = wanted[l] ? FAULT_NONE : FAULT_NEWTON;
    matrix_solve(matrix, false, x, faults);
}

/* Whether the lane's trial point stands. The lane stops being active if it has converged too. */
static bool accept(Newton *newton, int lane, double length) {
    const double step = lane_norm(newton, newton->step, lane), next = lane_norm(newton, newton->next, lane);
    const double scale = lane_scale(newton, lane);
    const bool stalled = step <= STALLED_TOLERANCE * scale && next > step / 4 && next <= STALLED_TOLERANCE * scale;
    /* Applying the next correction too shrinks the error once more, by about twice the last ratio. */
    const double remaining = next * fmin(1, 2 * next / step);
    if (length == 1 && (remaining <= TOLERANCE * scale || stalled)) {
        move(newton, lane, newton->u, 1, newton->next);
        newton->active[lane] = false;
        return true;
    }
    return next <= (1 - length / 4) * step;
}

static bool any(const bool *lanes, int width) {
    return memchr(lanes, true, width) != NULL;
}

static void iterate(Newton *newton, Matrix *matrix, Fault *faults) {
    const int width = newton->width;
    double *outputs[OUTPUT_COUNT] = {[OUTPUT_RESIDUAL] = newton->step};
    Fault found[LANES];
    bool searching[LANES];
    matrix_outputs(matrix, outputs);
    assembly_evaluate(newton->assembly, outputs);
    matrix_factor(matrix);
    solve_lanes(matrix, width, newton->active, newton->step, found);
    for (int l = 0; l < width; l++) {
        faults[l] = newton->active[l] ? found[l] : faults[l];
        searching[l] = newton->active[l] = !found[l];
    }
    memcpy(newton->base, newton->u, newton->size * sizeof(double));
    for (int halvings = 0; halvings <= MAX_HALVINGS && any(searching, width); halvings++) {
        const double length = ldexp(1, -halvings);
        for (int l = 0; l < width; l++)
            if (searching[l])
                move(newton, l, newton->base, length, newton->step);
        assembly_evaluate(newton->assembly, (double *[OUTPUT_COUNT]){[OUTPUT_RESIDUAL] = newton->next});
        solve_lanes(matrix, width, searching, newton->next, found);
        for (int l = 0; l < width; l++)
            searching[l] = searching[l] && (found[l] || !accept(newton, l, length));
    }
    for (int l = 0; l < width; l++)
        if (searching[l]) {
            faults[l] = FAULT_NEWTON;
            newton->active[l] = false;
        }
}

void newton_solve(Newton *newton, Matrix *matrix, Fault *faults) {
    const int width = newton->width;
    bool iterated[LANES] = {false};
    for (int attempt = 0; attempt < COUNT_OF(LIFTS); attempt++) {
        for (int l = 0; l < width; l++)
            newton->active[l] = attempt == 0 || faults[l];
        if (!any(newton->active, width))
            break;
        start(newton, LIFTS[attempt]);
        for (int i = 0; i < MAX_ITERATIONS && any(newton->active, width); i++) {
            iterate(newton, matrix, faults);
            for (int l = 0; l < width; l++)
                iterated[l] |= newton->active[l] || faults[l] == FAULT_NEWTON;
        }
        for (int l = 0; l < width; l++)
            faults[l] = newton->active[l] || (faults[l] && iterated[l]) ? FAULT_NEWTON : faults[l];
    }
}
