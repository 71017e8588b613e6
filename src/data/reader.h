/* What each form of data provides. Private to the dataset module. */
#pragma once

#include "data/dataset.h"

struct Reader {
    const Problem *problem;
    int group;
    void *state;
    /* As dataset_read(), without its validation. The ranks need not agree on the status. */
    Status (*read)(const Dataset *dataset, Context *context, Range rows, double *values);
    /* Where a reading lies, for the start of a message. */
    const char *(*locate)(Arena *arena, const Dataset *dataset, int64_t row, int column);
};

/* These complete a dataset whose reader has its problem and group. Collective; the ranks need not agree either. */
Status hdf_dataset_open(Arena *arena, Context *context, Dataset *dataset);
Status table_dataset_open(Arena *arena, Context *context, Dataset *dataset);
