/* The experiments, spread over the ranks. Rank 0 alone optimises, and calls on all ranks to evaluate, so that no two
 * ranks can come to different decisions. Misfits are in the order of the readings. */
#pragma once

#include "fit/unknowns.h"
#include "pde/mesh.h"

typedef struct Crew Crew;

/* crew_jacobian() may be called only if `takes_jacobian`. Collective. */
Status crew_create(Arena *arena, Context *context, const Unknowns *unknowns, const Readings *readings, const Mesh *mesh,
                   bool takes_jacobian, Crew **crew);

/* On the other ranks: answers rank 0's calls until it calls crew_dismiss(). */
void crew_serve(Crew *crew);

/* All that follows is for rank 0. A failure leaves its message in the context. */
void crew_dismiss(Crew *crew);

/* Solves every experiment at `weights`, which become the unknowns' values. */
Status crew_solve(Crew *crew, const double *weights, double *misfits);

/* At the last solve: gradient[weights] of sum(adjoint * misfits); jacobian[readings][weights]; u[groups][nodes]; and
 * the misfits on a mesh of about half as many nodes per axis. */
void crew_gradient(Crew *crew, const double *adjoint, double *gradient);
void crew_jacobian(Crew *crew, double *jacobian);
void crew_fields(Crew *crew, double *u);
Status crew_solve_coarsely(Crew *crew, double *misfits);

/* The penalty method, scaled by the last solve before the first call. `state` is the weights, then u[groups][nodes],
 * then each reading's precision, then the residual's weight. `result` is the gradient by the first two, then the
 * misfits, then the loss. */
Status crew_penalise(Crew *crew, const double *state, double *result);
