/* The deterministic inverse problem, from a run file to its results. */
#pragma once

#include "fit/optimise.h"
#include "fit/uncertainty.h"

/* A function on a grid over its arguments' ranges, the last running fastest. */
typedef struct {
    int symbol, count;
    int nodes[JET_ARGUMENTS];
    double *arguments[JET_ARGUMENTS], *values; /* [count] */
    double *truth;                             /* [count], or NULL if the run file has none */
    double error; /* beside the truth: for a law the largest over the central 90% of the unknown's readings, and
                     otherwise the root mean square; relative at each point if the function is positive */
} Curve;

enum { HISTORY_ITERATION, HISTORY_SECONDS, HISTORY_LOSS, HISTORY_MISFIT, HISTORY_PARAMETERS };

typedef enum { TRUST_GOOD, TRUST_CAUTION, TRUST_POOR } Trust;

typedef struct {
    const Problem *problem;
    Readings readings;
    Unknowns unknowns;
    Mesh mesh;
    Crew *crew;
    int ranks;
    bool takes_jacobian; /* it is small enough to compute */

    /* The results, on rank 0: */
    Objective objective;
    Uncertainty uncertainty;
    Ending ending;
    int iterations;
    double seconds;
    int history_rows, history_columns;
    double *history;   /* [rows][columns]: each of the first 1,000 iterations, then ever fewer, then the last */
    double *u;         /* [groups][nodes] */
    double mesh_error; /* of u at its sensors: an estimate of its root mean square, as a share of their spread */
    int curve_count;
    Curve *curves;
    Trust trust;
    const char *verdict; /* a headline, then a line for each finding */
} Fit;

/* Whether `problem` is one for `fit` alone: it has unknowns, and no field but the one that is solved for is random. */
bool fit_suits(const Problem *problem);

/* Validates the problem, resolves its `auto`s and reads its data. Collective. */
Status fit_create(Arena *arena, Context *context, Problem *problem, Fit *fit);

/* Optimises, and works out all the results. Collective. */
Status fit_run(Arena *arena, Context *context, Fit *fit);

/* The rest is for rank 0. */
double fit_parameter(const Fit *fit, int symbol);

/* "Gauss-Newton", "L-BFGS" or "the penalty method". */
const char *fit_method_name(const Problem *problem);

/* Set the curves, and then the trust and the verdict. */
Status fit_tabulate(Arena *arena, Fit *fit, Error *error);
void fit_judge(Arena *arena, Fit *fit);

Status fit_write_summary(Arena *arena, const Fit *fit, const char *path, Error *error);
