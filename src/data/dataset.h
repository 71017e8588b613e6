/* A group's snapshots where they lie: in an HDF5 file, in a text table or, for a synthetic group, in the truth. */
#pragma once

#include "problem/problem.h"

typedef struct Reader Reader;

typedef struct {
    const char *name; /* for messages */
    int64_t rows;
    Sensors sensors;
    Reader *reader;
} Dataset;

/* Finds and validates the sensors and the number of rows of every group, and keeps no reading. Collective. */
Status datasets_open(Arena *arena, Context *context, const Problem *problem, Dataset **datasets);

/* Reads and validates this rank's `rows` (perhaps none) into values[rows.count][sensors.count]; NaN is a gap.
 * Collective over `context`, which may be any subset of the ranks that opened the dataset. */
Status dataset_read(const Dataset *dataset, Context *context, Range rows, double *values);

/* Likewise, for some of the rows that it has passed. Among fewer, a real reading might look like a mark for a gap. */
Status dataset_read_again(const Dataset *dataset, Context *context, Range rows, double *values);

/* Reads the columns x and, in 2-D, y of a text table. Collective. */
Status points_read(Arena *arena, Context *context, const Problem *problem, const char *path, Point **points,
                   int *count);
