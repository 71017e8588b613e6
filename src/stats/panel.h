/* The places at which each field, parameter and function of the coordinates is measured and drawn. */
#pragma once

#include "problem/problem.h"

typedef struct {
    int symbol;
    const char *name;
    int dimension;      /* 0 for a parameter, and one less than the domain's for a field on a side */
    int axes[MAX_AXES]; /* the symbols along which it runs; these four arrays have `dimension` entries */
    int nodes[MAX_AXES];
    double low[MAX_AXES], high[MAX_AXES];
    int count;
    Point *points; /* the last axis runs fastest */
    bool *fixed;   /* [count]: a boundary condition sets the value there */
    bool joint;    /* a random field on the whole domain, which can be correlated with the others */
} Panel;

typedef struct {
    int count;
    Panel *panel;
} Panels;

/* One panel for each symbol but the axes and the laws, or one for each side of a field that lives on sides. */
Panels panels_create(Arena *arena, const Problem *problem, int nodes);
