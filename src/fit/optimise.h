/* The optimisers. Each moves objective->z, on rank 0, for at most `iterations`. */
#pragma once

#include "fit/objective.h"

typedef enum { ENDED_CONVERGED, ENDED_OUT_OF_ITERATIONS, ENDED_BLOCKED } Ending;

/* Told of each iteration, while the objective holds its weights and misfits. */
typedef struct {
    void (*iterated)(void *state, double value);
    void *state;
} Watcher;

/* Gauss-Newton with Levenberg-Marquardt damping. It also chooses the prior's stiffness and the unknown noise, as those
 * under which the readings are most probable (MacKay's evidence). */
Ending optimise_gauss_newton(Arena *arena, Objective *objective, int iterations, Watcher watcher);
double gauss_newton_bytes(double rows, double columns);

/* L-BFGS, with a fixed prior. Under the penalty method each experiment's u is sought too, from its solution at the
 * start. */
Ending optimise_lbfgs(Arena *arena, Objective *objective, int iterations, Watcher watcher);
Ending optimise_penalty(Arena *arena, Objective *objective, int iterations, Watcher watcher);
double lbfgs_bytes(double size);

/* The least damping, as a share of the squared derivatives, that rounding does not swamp. */
#define LEAST_DAMPING 1e-13

/* Writes the damping of each column, given their sums of squares: `share` of its own for a level, and for the others
 * the prior's stiffness plus `share` of their total. */
void damping_of(const Objective *objective, const double *squares, double share, double *damping);
