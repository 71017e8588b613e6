/* Which of a group's sensors training uses, and on what scale it reads them. */
#pragma once

#include "problem/problem.h"

typedef struct {
    Sensors sensors; /* without those that the model meets by construction, which hold only rounding or noise */
    int *origin;     /* [count]: the column in the dataset */
    int all;         /* the dataset's number of columns */
    bool *logged;    /* [count]: read as its logarithm */
    double *noise;   /* [count]: the standard deviation of the sensor's own error */
} Columns;

/* The problem's physics must be resolved. */
Columns columns_of(Arena *arena, const Problem *problem, int group, const Sensors *sensors);

/* Turns rows[count][all] into rows[count][sensors.count], in place. */
void columns_select(const Columns *columns, int64_t count, double *rows);
