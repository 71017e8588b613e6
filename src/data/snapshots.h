/* Writing snapshots or sample paths, in forms that are valid input. Rows are made in batches as they are written, so
 * memory does not grow with their number. */
#pragma once

#include "io/netcdf.h"
#include "problem/problem.h"

enum { SNAPSHOTS_FORMAT = 1 };

/* The columns that one field takes. */
typedef struct {
    const char *name;
    int count;
    const Point *points;
    bool single; /* written in single precision */
} OutputField;

typedef struct {
    const char *inside; /* the HDF5 group; empty for the root */
    int field_count;
    const OutputField *fields;
    int64_t rows;
    int batch;
    /* Writes values[rows.count][all fields' columns], for at most `batch` rows. Not collective. */
    Status (*make)(void *state, Range rows, double *values, Error *error);
    void *state;
} Snapshots;

/* Bad input if writing snapshots to `path` would replace `input`, which may be NULL. */
Status output_spares(Arena *arena, const char *path, const char *input, Error *error);

/* The same for the run file and every data file of `problem`. */
Status output_spares_problem(Arena *arena, const char *path, const Problem *problem, Error *error);

/* Whether `path` asks for a text table in place of HDF5. */
bool output_is_table(const char *path);

/* The sensors table that goes with the text table at `path`. */
const char *output_sensors_path(Arena *arena, const char *path);

/* Writes the sets (only one, to a text table) atomically, each rank making its share of the rows. Collective. */
Status snapshots_write(Context *context, const char *path, int dimension, const Snapshots *sets, int count);

/* Commits the draft of `path` if every rank's `status` is good. Collective. */
Status output_finish(Arena *arena, Context *context, const char *path, Status status);

/* A field's HDF5 group with its coordinates, and the dimension of its points. */
typedef struct {
    hid_t group, points;
    bool plane;
} FieldGroup;

FieldGroup field_group_create(Netcdf *netcdf, const char *inside, int dimension, const OutputField *field);

/* Adds a variable over the points, or over [first][points] unless `first` is negative; see netcdf_variable(). */
hid_t field_group_add(Netcdf *netcdf, FieldGroup field, const char *name, hid_t first, hid_t type,
                      const double *values);

/* The HDF5 half of snapshots_write(), which leaves a draft. The ranks need not agree on the status. */
Status snapshots_draft_hdf(Arena *arena, Context *context, const char *path, int dimension, const Snapshots *sets,
                           int count);

/* The number of columns. */
int snapshots_width(const Snapshots *set);
