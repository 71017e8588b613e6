/* Users' numeric HDF5 datasets, of any width, byte order and compression, with netCDF's packing and fill values. */
#pragma once

#include "io/hdf.h"
#include "parallel/context.h"

enum { MAX_FILLS = 8 };

typedef struct {
    const char *name; /* "file:/path", for messages */
    hid_t id;
    int rank;         /* 0, 1 or 2 */
    int64_t shape[2]; /* 1 past the rank */
    bool single;      /* stored in single precision */
    double scale, offset;
    double valid[2]; /* stored numbers outside this range, and the fills, are missing */
    int fill_count;
    double fills[MAX_FILLS];
} HdfArray;

/* Opens a file for reading: with MPI-IO and collectively over `comm`, or by this rank alone if that is MPI_COMM_SELF.
 * The message for a file of another format says what it seems to be. */
Status hdf_open(Arena *arena, const char *path, MPI_Comm comm, hid_t *file, Error *error);

bool hdf_exists(hid_t file, const char *inside);

/* The names in the group `inside`, and their number. */
int hdf_list(Arena *arena, hid_t file, const char *inside, const char ***names);

/* `fill` is one more number that stands for a missing one, or NaN. `path` is the file's, for messages. */
Status hdf_array_open(Arena *arena, hid_t file, const char *path, const char *inside, double fill, HdfArray *array,
                      Error *error);

/* Reads the items `along` one `axis` into values[along.count][stride], where the other axis, whole, starts each row.
 * Missing numbers become NaN. Not collective. */
Status hdf_array_read(const HdfArray *array, int axis, Range along, size_t stride, double *values, Error *error);
