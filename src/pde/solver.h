/* Solves a discretised equation for a batch of inputs, and differentiates the solutions by the adjoint. */
#pragma once

#include "nn/function.h"
#include "pde/mesh.h"
#include "problem/problem.h"

typedef struct Solver Solver;

/* A field, parameter or function of the coordinates that the equation reads, and the places where it does: the mesh's
 * nodes, only some sides' nodes, or one arbitrary point for a parameter. */
typedef struct {
    int symbol, count;
    const Point *points;
} SolverInput;

/* Bad input, with the reason, unless `system` determines the problem's unknown in a way that can be discretised. */
Status solver_accepts(const Problem *problem, const System *system, Error *error);

/* A solver for batches of up to `capacity` samples. laws[symbol] supplies each function of the unknown that `system`
 * uses; the table may be NULL if it uses none. */
Status solver_create(Arena *arena, const Problem *problem, const System *system, const Mesh *mesh,
                     Function *const *laws, int capacity, Solver **solver, Error *error);

int solver_inputs(const Solver *solver, const SolverInput **inputs);

/* Writes u[nodes][samples] from inputs[i][count][samples]. A sample's result depends on its own inputs alone. Returns
 * the number of samples that failed; those have failed[sample] set and u zero, and `error` names the first cause. */
int solver_solve(Solver *solver, int samples, const double *const *inputs, double *u, bool *failed, Error *error);

/* How many samples of the last solve failed only because the mesh is too coarse for their advection. */
int solver_unresolved(const Solver *solver);

/* Given the adjoint of the last solve's u, sets input_adjoints[i][count][samples] and adds to the laws' gradients.
 * The arrays of that solve must be unchanged. Failed samples contribute zero. May be called several times. */
void solver_adjoint(Solver *solver, const double *u_adjoint, double *const *input_adjoints);

/* Whether solves keep their factors for the adjoint, as they do at first. Not keeping them is faster if no adjoint
 * follows; one that does follow factors again. */
void solver_keep(Solver *solver, bool keep);

/* Writes rate[nodes][samples], the derivative of the last solve's u by an input that is a parameter. The arrays of
 * that solve must be unchanged. Failed samples give zero. */
void solver_tangent(Solver *solver, int input, double *rate);

/* A law at some places of the mesh. Arrays are [count], and NULL for a jet that is not needed. */
typedef struct {
    int symbol, count;
    const double *arguments[JET_ARGUMENTS];
    double *values[JET_COUNT], *adjoints[JET_COUNT];
} LawSites;

/* For a solver of capacity 1: from now on solver_adjoint() stops at these sites' adjoints, and leaves it to the caller
 * to add to the laws' gradients. Returns the number of sites. */
int solver_hand_over_laws(Solver *solver, const LawSites **sites);
