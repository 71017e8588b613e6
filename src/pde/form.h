/* What kind of boundary-value problem a system is, whatever the mesh. */
#pragma once

#include "problem/problem.h"

typedef enum { SIDE_OPEN, SIDE_VALUE, SIDE_SLOPE } SideKind;

typedef struct {
    const Problem *problem;
    int order;     /* of the equation in the unknown: 0, 1 or 2 */
    Expr equation; /* as written if of second order, so that fluxes stay whole; otherwise expanded */
    SideKind kind[MAX_SIDES];
    Expr condition[MAX_SIDES]; /* expanded: a value side's residual, or the unknown's derivative across a slope side */
} Form;

/* Bad input, with the reason, unless `system` determines the problem's unknown in a way that can be discretised. */
Status form_of(const Problem *problem, const System *system, Form *form, Error *error);

/* The derivatives of `symbol` that an expanded expression reads. */
Jets form_jets(const Graph *graph, Expr expanded, int symbol);
