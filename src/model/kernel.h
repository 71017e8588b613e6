/* Stationary correlation functions. */
#pragma once

#include "problem/problem.h"

/* (1 - nugget) K(r / length) + nugget exp(-r^2 / (2 nugget_length^2)). The second term stands for variation on scales
 * below the sensors' spacing. Nothing varies along an axis whose length is 0, so that term can also be a random
 * constant. */
typedef struct {
    KernelKind kind;
    double length[MAX_AXES];
    double nugget, nugget_length[MAX_AXES];
} Kernel;

/* values[count]: the correlations between `point` and each of the centres. */
void kernel_values(const Kernel *kernel, Point point, int count, const Point *centres, double *values);

/* Their jets by `point`, into jets[table->count][stride]. */
void kernel_jets(const Kernel *kernel, Point point, int count, const Point *centres, const JetTable *table,
                 size_t stride, double *jets);
