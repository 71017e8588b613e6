/* The Gaussian likelihood of a kernel, given readings, and its maximisation. Private to calibrate/. */
#pragma once

#include "model/modes.h"

/* Readings at some places: either complete ones, through a root of their covariance, or single rows with gaps. */
typedef struct Readings {
    Places places;
    const double *error; /* [count][count]: the covariance of their own errors */
    double weight;       /* the number of snapshots that the root stands for; 0 for rows */
    int vectors;
    const double *values; /* the root, [count][vectors], or the rows, [vectors][count] */
    struct Readings *next;
} Readings;

typedef struct {
    Readings *first;
    bool level;     /* the process has an unknown constant besides, of about its own size */
    double spacing; /* between neighbouring places, as a share of the domain */
    double closest; /* likewise, the least */
} Likelihood;

/* log det C + |inverse(L) values[n][vectors]|^2, where C = L L' is `covariance`. Overwrites both arrays. */
double gaussian_cost(int n, double *covariance, int vectors, double *values);

/* Minus twice the log-likelihood, less a constant. */
double likelihood_cost(const Likelihood *likelihood, const Kernel *kernel, double amplitude);

/* The kernel of `kind` whose lengths are `share` of the domain on the axes along which `symbol` varies. */
Kernel kernel_across(const Problem *problem, int symbol, KernelKind kind, double share);

/* The likeliest kernel for fluctuations of known `amplitude`, or, if likelihood->level, for a mean, whose amplitude is
 * then fitted too, and which is not taken to vary faster than the places can show. */
Kernel likelihood_maximise(const Likelihood *likelihood, const Problem *problem, int symbol, double *amplitude);
