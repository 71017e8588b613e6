/* A source gives one field, parameter or function of the coordinates: noise in, values and derivatives out, gradients
 * back. Nothing that uses a source knows its kind. */
#pragma once

#include "base/arena.h"
#include "base/geometry.h"

/* Points at which the same derivatives by the axes are wanted. `jets` equals its jets_closure(). */
typedef struct {
    int count;
    const Point *points;
    Jets jets;
} Sites;

static inline size_t sites_rows(const Sites *sites, int site_count) {
    size_t rows = 0;
    for (int i = 0; i < site_count; i++)
        rows += (size_t)jets_count(sites[i].jets) * sites[i].count;
    return rows;
}

/* A source bound to lists of sites. Its values are, for each list in turn, [jets_count(jets)][count][samples]. */
typedef struct Probe Probe;
struct Probe {
    /* `noise` is [noise_dim][samples]. If `keep`, backward() may follow. */
    void (*forward)(Probe *probe, int samples, const double *noise, bool keep, double *values);
    /* Adds to the weights' gradient, given the last values and their adjoint, which it may overwrite. */
    void (*backward)(Probe *probe, int samples, const double *values, double *adjoint);
    double flops;   /* of one sample's forward pass */
    double bytes;   /* that one sample keeps for the backward pass, beside its values */
    int noise_rows; /* it reads no row of noise past these */
};

typedef struct Source Source;
struct Source {
    /* A probe for batches of up to `capacity` samples. It keeps `sites`. */
    Probe *(*bind)(const Source *source, Arena *arena, const Sites *sites, int site_count, int capacity);
    double row_bytes; /* that a probe takes for each row of its values, whatever the batch */
};
