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

double kernel_value(const Kernel *kernel, Point a, Point b);

/* Writes the jets of the correlation between `point` and `centre`, by `point`, to jets[0], jets[stride], ... */
void kernel_jets(const Kernel *kernel, Point point, Point centre, const JetTable *table, size_t stride, double *jets);
