/* Statistics of sample paths on panels, gathered batch by batch in memory that does not grow with their number. */
#pragma once

#include "stats/panel.h"

typedef struct {
    double *mean, *std; /* [points]; the variance divides by the number of paths less one */
    /* The Monte Carlo yardstick: the root mean square of the errors below from n independent paths, times sqrt(n). */
    double mean_noise, std_noise;
    /* The largest eigenvalues of the covariance matrix over its number of points, so that their size does not depend
     * on the grid. The matrix takes every other node on an axis of more than SPECTRUM_NODES. */
    int modes;
    double *spectrum;
} Profile;

enum { SPECTRUM_NODES = 24, SPECTRUM_MODES = 64 };

typedef struct {
    Profile *profiles;   /* [panel] */
    double *correlation; /* [a][b], a < b: equation 20 of the paper, or NaN where it has no meaning */
    int paths, failed;
} Survey;

typedef struct PathSums PathSums;

/* Rows are the points of each panel in turn. `origin[rows]` is any typical path, the same on every rank, which keeps
 * the sums accurate. Spectra and correlations are found only if `second_order`. */
PathSums *path_sums_create(Arena *arena, Panels panels, const double *origin, int capacity, bool second_order);

/* Adds values[rows][samples], which it overwrites. A path that starts with NaN counts as failed. */
void path_sums_add(PathSums *sums, int samples, double *values);

/* The statistics of all ranks' paths. Call it once. Collective. */
Survey path_sums_finish(PathSums *sums, Arena *arena, const Context *context);

/* The root mean square of values[count]. */
double root_mean_square(int count, const double *values);

/* Relative L2 errors. A mean that is nearly zero is compared with the standard deviation instead of itself, and the
 * error of a standard deviation that is zero is NaN. */
double mean_error(int points, const Profile *profile, const Profile *truth);
double std_error(int points, const Profile *profile, const Profile *truth);
double spectrum_error(const Profile *profile, const Profile *truth);
