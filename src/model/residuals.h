/* The equation and the boundary conditions at collocation points, for what the induced fields leave unimposed. */
#pragma once

#include "model/plan.h"

enum { RESIDUAL_PARTS = 1 + MAX_SIDES }; /* the equation, then each side */

typedef struct {
    int nodes;                     /* per axis */
    double scales[RESIDUAL_PARTS]; /* the size against which each part counts; 0 leaves it out */
} Collocation;

typedef struct {
    Plan *plan;
    double *factors; /* [rows]: the loss of a sample is the sum of (factor * row)^2 */
} Residuals;

/* The residual of one part, or NO_EXPR, and its points. */
Readout residual_readout(Arena *arena, const Problem *problem, int nodes, int part);

/* Each field that has a source is that source here, also one that is otherwise induced. */
Status residuals_create(Arena *arena, const Model *model, const Collocation *collocation, Residuals *residuals,
                        Error *error);

void collocation_put(Archive *design, const Collocation *collocation);

/* Without an entry, it has no nodes. */
Collocation collocation_get(const Archive *design);
