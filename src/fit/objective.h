/* What the optimisers minimise, on rank 0: half of
 *
 *     sum(precision * misfit^2) + stiffness * sum(z^2 over the weights that shape a function),
 *
 * where the weights are start + unit * z. The second sum is a Gaussian prior that keeps functions as plain as the
 * readings allow. */
#pragma once

#include "fit/crew.h"

typedef struct {
    const Unknowns *unknowns;
    const Readings *readings;
    Crew *crew;
    int rows, columns;    /* readings; weights */
    double *start, *unit; /* [columns] */
    bool *shapes;         /* [columns]: the prior holds this weight */
    bool *guarded;        /* [columns], or NULL: Gauss-Newton keeps this weight's sign */
    double stiffness;
    double noise;        /* of the readings whose own is not known, as a share of their spread */
    double *precision;   /* [rows]; set by objective_set_noise() */
    double *z;           /* [columns]: the best point so far */
    double *misfits;     /* [rows], at the last point evaluated */
    double *weights;     /* [columns], likewise */
    double *row_scratch; /* [rows] */
} Objective;

/* Chooses the start and the units, and leaves the crew solved there. Bad input if it cannot be. */
Status objective_create(Arena *arena, Crew *crew, const Unknowns *unknowns, const Readings *readings,
                        Objective *objective, Error *error);

void objective_set_noise(Objective *objective, double noise);

double objective_weight(const Objective *objective, const double *z, int column);

/* Sets the weights for `z` without solving. */
void objective_move(Objective *objective, const double *z);

/* Infinity if a solve fails. */
double objective_value(Objective *objective, const double *z);

/* The value from the misfits as they stand. */
double objective_present_value(const Objective *objective, const double *z);

/* The prior's part of the value. */
double objective_prior(const Objective *objective, const double *z);

/* Turns a gradient by the weights into one by z, and adds the prior's. */
void objective_finish_gradient(const Objective *objective, const double *z, double *gradient);

/* Writes the gradient at `z`, which must be the last point evaluated. */
void objective_gradient(Objective *objective, const double *z, double *gradient);

/* Writes the derivatives of sqrt(precision) * misfit by z at the last point, and each column's sum of squares. That is
 * zero for a parameter on which the readings depend by no more than rounding. */
void objective_jacobian(const Objective *objective, double *jacobian, double *squares);

/* sum(precision * spread^2): the size beside which misfits count as rounding. */
double objective_signal(const Objective *objective);

/* The root mean square of the misfits, each as a share of its reading's spread. */
double objective_relative_misfit(const Objective *objective);

/* The sum of squared misfits in units of their noise, over the readings whose noise is `known` or not, and their
 * number. */
double objective_chi_square(const Objective *objective, bool known, int *count);
