/* The penalty method's loss for one experiment, in which u is free and the equation's residual is penalised. */
#pragma once

#include "fit/experiment.h"

typedef struct Penalty Penalty;

/* Takes the residual's scale from the experiment's last solve: each node's is divided by its row of the Jacobian, so
 * that for -div(k grad u) = f it becomes (half the domain's width)^2 (f + div(k grad u)) / k, in the units of u. */
Status penalty_create(Arena *arena, const Experiment *experiment, Penalty **penalty, Error *error);

/* Returns (sum(precision * misfit^2) + weight * sum(residual^2)) / 2 at u[nodes]. Writes misfits[readings] and the
 * gradient by u, and adds to the weights' gradient. */
double penalty_evaluate(Penalty *penalty, const double *u, const double *precision, double weight, double *misfits,
                        double *u_gradient);
