/* A summary of sample paths in place of the paths: moments, quantiles and probabilities of exceeding levels. */
#pragma once

#include "sampling/sampler.h"

/* The event that a field is above a level. */
typedef struct {
    int field;
    double level;
    double *at;      /* [the field's points]: its probability at each */
    double anywhere; /* its probability at one or more of them */
} Exceedance;

typedef struct {
    const Sampler *sampler;
    int64_t paths;
    int level_count, exceedance_count;
    double *levels;
    Exceedance *exceedances;
    double *mean, *std;      /* [rows]; the variance divides by the number of paths */
    const double *quantiles; /* [levels][rows] */
} Digest;

/* Reads what is asked for: comma-separated quantile `levels` ("none"; NULL for the default) and each "field=level". */
Status digest_create(Arena *arena, const Sampler *sampler, const char *levels, const char *const *exceeds,
                     int exceed_count, Digest **made, Error *error);

/* Summarises paths 0 .. paths - 1, in memory that does not grow with their number. Collective. */
Status digest_compute(Arena *arena, Context *context, Sampler *sampler, int64_t paths, Digest *digest);

/* Computes that summary, once `path` is known to be writable, and writes HDF5 or, by the name's ending, a text table.
 * Collective. */
Status digest_write(Arena *arena, Context *context, Sampler *sampler, int64_t paths, Digest *digest, const char *path);

/* One line for each probability of exceeding a level anywhere, with its 95% interval. */
void digest_print(const Digest *digest, FILE *out);

/* The first of a field's rows. */
int digest_row(const Digest *digest, int field);
