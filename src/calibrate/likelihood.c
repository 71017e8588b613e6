#include "calibrate/likelihood.h"

#include <math.h>
#include <string.h>

#include "base/numeric.h"
#include "kernels/dense.h"
#include "kernels/vector.h"

/* Below this share of the variance, differences between kernels are rounding. */
static const double JITTER = 1e-7;

double gaussian_cost(int n, double *covariance, int vectors, double *values) {
    if (!dense_cholesky(n, covariance))
        return INFINITY;
    dense_substitute(n, covariance, false, vectors, values);
    double cost = vector_dot((size_t)n * vectors, values, values);
    for (int i = 0; i < n; i++)
        cost += 2 * log(covariance[(size_t)i * n + i]);
    return cost;
}

static double rows_cost(Arena *arena, const Readings *readings, const double *covariance) {
    const int n = readings->places.count;
    double *part = NEW(arena, double, (size_t)n *n), *values = NEW(arena, double, n), cost = 0;
    int *present = NEW(arena, int, n);
    for (const double *row = readings->values; row < readings->values + (size_t)readings->vectors * n; row += n) {
        int m = 0;
        for (int i = 0; i < n; i++)
            if (!isnan(row[i]))
                values[m] = row[i], present[m++] = i;
        for (int i = 0; i < m; i++)
            for (int j = 0; j < m; j++)
                part[i * m + j] = covariance[present[i] * n + present[j]];
        cost += gaussian_cost(m, part, 1, values);
    }
    return cost;
}

double likelihood_cost(const Likelihood *likelihood, const Kernel *kernel, double amplitude) {
    Arena *scratch = arena_create();
    double cost = 0;
    for (const Readings *readings = likelihood->first; readings; readings = readings->next) {
        const int n = readings->places.count;
        double *covariance = COPY(scratch, double, readings->error, (size_t)n *n);
        double *correlation = NEW(scratch, double, n);
        for (int i = 0; i < n; i++) {
            kernel_values(kernel, readings->places.points[i], i + 1, readings->places.points, correlation);
            for (int j = 0; j <= i; j++) {
                covariance[i * n + j] += square(amplitude) * (correlation[j] + likelihood->level + (i == j) * JITTER);
                covariance[j * n + i] = covariance[i * n + j];
            }
        }
        cost += readings->weight == 0
                    ? rows_cost(scratch, readings, covariance)
                    : readings->weight *
                          gaussian_cost(n, covariance, readings->vectors,
                                        COPY(scratch, double, readings->values, (size_t)n * readings->vectors));
    }
    arena_destroy(scratch);
    return isnan(cost) ? INFINITY : cost;
}

Kernel kernel_across(const Problem *problem, int symbol, KernelKind kind, double share) {
    const Symbol *own = &problem->symbols[symbol];
    Kernel kernel = {.kind = kind};
    for (int i = 0; i < own->arity; i++) {
        const int axis = own->arguments[i];
        kernel.length[axis] = share * (problem->domain.high[axis] - problem->domain.low[axis]);
    }
    return kernel;
}

/* The search moves on a grid of base-2 logarithms, so that rounding in the data does not change its result. The last
 * coordinate is the nugget's share for fluctuations, and the amplitude for a mean. */
enum { COORDINATES = MAX_AXES + 1, NO_NUGGET = -24 };

typedef struct {
    KernelKind kind;
    double at[COORDINATES], cost;
    bool flat; /* the second term is a random constant, not a nugget */
} Guess;

typedef struct {
    const Likelihood *likelihood;
    Kernel domain; /* with the domain's lengths */
    double amplitude;
    double low[COORDINATES], high[COORDINATES];
} Search;

static Kernel kernel_of(const Search *search, const Guess *guess, double *amplitude) {
    const Likelihood *likelihood = search->likelihood;
    const double last = guess->at[MAX_AXES];
    Kernel kernel = {guess->kind, .nugget = likelihood->level || last <= NO_NUGGET ? 0 : exp2(last)};
    for (int a = 0; a < MAX_AXES; a++) {
        kernel.length[a] = search->domain.length[a] * exp2(guess->at[a]);
        kernel.nugget_length[a] =
            guess->flat ? 0 : search->domain.length[a] * 0.4 * fmax(likelihood->closest, likelihood->spacing / 4);
    }
    *amplitude = search->amplitude * (likelihood->level ? exp2(last) : 1);
    return kernel;
}

static bool improve(const Search *search, Guess *best, Guess guess) {
    for (int i = 0; i < COORDINATES; i++)
        guess.at[i] = fmin(fmax(guess.at[i], search->low[i]), search->high[i]);
    double amplitude = 0;
    const Kernel kernel = kernel_of(search, &guess, &amplitude);
    /* More parameters must earn their place. */
    guess.cost = likelihood_cost(search->likelihood, &kernel, amplitude) + 12 * (kernel.nugget > 0) +
                 4 * (guess.at[0] != guess.at[1]);
    if (!(guess.cost < best->cost - 0.05))
        return false;
    *best = guess;
    return true;
}

static Guess descend(const Search *search, KernelKind kind, double last, bool flat) {
    static const double moves[][COORDINATES] = {{1, 1, 0}, {0, 0, 4}, {1, 1, 4}, {1, 0, 0}, {0, 1, 0}};
    const bool plane = search->domain.length[0] > 0 && search->domain.length[1] > 0;
    Guess best = {kind, .cost = INFINITY};
    for (int length = (int)search->high[0]; length >= search->low[0]; length--)
        improve(search, &best, (Guess){kind, .at = {length, length, last}, .flat = flat});
    for (int level = 1; level <= 6;) {
        bool moved = false;
        for (int m = 0; m < 2 * (plane ? COUNT_OF(moves) : 3); m++) {
            if (last == NO_NUGGET && moves[m / 2][MAX_AXES] != 0)
                continue;
            Guess guess = best;
            for (int i = 0; i < COORDINATES; i++)
                guess.at[i] += (m % 2 ? -1 : 1) * ldexp(moves[m / 2][i], -level);
            moved |= improve(search, &best, guess);
        }
        level += !moved;
    }
    return best;
}

Kernel likelihood_maximise(const Likelihood *likelihood, const Problem *problem, int symbol, double *amplitude) {
    static const KernelKind smoothest_first[] = {KERNEL_SE, KERNEL_MATERN72, KERNEL_MATERN52, KERNEL_MATERN32,
                                                 KERNEL_MATERN12};
    const double shortest = ceil(log2(likelihood->spacing) - (likelihood->level ? 0.1 : 2.1));
    const Search search = {likelihood,
                           kernel_across(problem, symbol, KERNEL_SE, 1),
                           *amplitude,
                           {shortest, shortest, NO_NUGGET},
                           {5, 5, likelihood->level ? 8 : -0.03125}};
    Guess best = {.cost = INFINITY};
    for (int k = 0; k < COUNT_OF(smoothest_first); k++)
        for (int second = 0; second < (likelihood->level ? 1 : 3); second++) {
            const double starts[] = {likelihood->level ? 0 : NO_NUGGET, -1, -8};
            const Guess found = descend(&search, smoothest_first[k], starts[second], second == 1);
            if (found.cost < best.cost - 2)
                best = found;
        }
    return kernel_of(&search, &best, amplitude);
}
