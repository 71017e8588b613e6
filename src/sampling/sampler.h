/* A trained model's fields, and fields derived from them, drawn at a grid or at listed points. */
#pragma once

#include "data/snapshots.h"
#include "model/plan.h"

typedef struct {
    int grid; /* points per axis, unless there are `points` */
    int point_count;
    const Point *points;
    const char *const *derived; /* "name=expression" */
    int derived_count;
    int seed;
} SamplerSpec;

typedef struct {
    int dimension, field_count;
    OutputField *fields;
    int rows, batch; /* the points of all fields together, and the most paths in one draw */
    Plan *plan;
    Stream stream;
    double *values;  /* [rows][paths] of the last draw */
    int64_t redrawn; /* by this rank, because their solves failed */
} Sampler;

/* Every field and every function of the coordinates, then the derived fields. What depends on a boundary field is
 * given only where that lives. Draws a few paths, to choose each field's precision. Not collective. */
Status sampler_create(Arena *arena, const Model *model, const SamplerSpec *spec, Sampler **made, Error *error);

/* Draws at most a batch of paths into sampler->values. */
Status sampler_draw(Sampler *sampler, Range paths, Error *error);

/* The field of that name, or -1. */
int sampler_field(const Sampler *sampler, const char *name);

/* Splits "name=rest" into a copy of the name, without spaces round it, and the rest. Returns NULL without an `=`. */
const char *split_assignment(Arena *arena, const char *text, const char **rest);

/* Writes paths 0 .. count - 1. Collective. */
Status sampler_write(Sampler *sampler, Context *context, int64_t count, const char *path);
