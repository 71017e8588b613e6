/* One group's equation and sensors, at the present weights. A misfit is a prediction minus its reading. */
#pragma once

#include "fit/unknowns.h"
#include "pde/solver.h"

typedef struct {
    const Unknowns *unknowns;
    int group;
    Mesh mesh;
    Solver *solver;
    int input_count, trace_count;
    Trace *inputs; /* [trace]: the solver's inputs, then its laws, of which only the adjoints are of use */
    const double **input_values; /* [input]: the traces' own arrays, as the solver takes them */
    double **input_adjoints;
    int count;
    const Reading *readings;
    Stencil *stencils;                            /* [reading], for those of the unknown */
    Trace *sensed;                                /* [reading], for those of a function */
    double *u, *u_adjoint;                        /* [nodes] */
    double *row_adjoints, *derivatives, *product; /* blocks of the Jacobian's factors */
} Experiment;

Status experiment_create(Arena *arena, const Unknowns *unknowns, const Readings *readings, int group, const Mesh *mesh,
                         Experiment **experiment, Error *error);

/* Makes the room that experiment_jacobian() needs. */
Status experiment_reserve_jacobian(Arena *arena, Experiment *experiment, Error *error);

/* Solves for u. A failure names the group and the cause. */
Status experiment_solve(Experiment *experiment, Error *error);

/* Writes misfits[count] for the field u[nodes]. */
void experiment_misfits(const Experiment *experiment, const double *u, double *misfits);

/* The adjoint of experiment_misfits() for the readings `rows`, given adjoint[rows.count]: sets u_adjoint, and adds to
 * the gradient of sensed functions. */
void experiment_misfits_backward(const Experiment *experiment, Range rows, const double *adjoint);

/* The same, and then on through the last solve to the weights' gradient. */
void experiment_backward(const Experiment *experiment, Range rows, const double *adjoint);

/* Fills `rows`, which must be zero, of jacobian[count][weights]: the derivatives of the misfits at the last solve. */
void experiment_jacobian(const Experiment *experiment, Range rows, double *jacobian);
