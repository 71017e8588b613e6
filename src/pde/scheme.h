/* The discretisation: a system lowered to one residual for each kind of node, as an expression in nearby values. */
#pragma once

#include "expr/program.h"
#include "pde/form.h"
#include "pde/mesh.h"

/* A node and those around it. Neighbour 8 - n lies opposite to neighbour n. */
enum { NEIGHBOURS = 9, CENTRE = 4 };

static inline int neighbour_step(int neighbour, int axis) {
    return (axis == 0 ? neighbour / 3 : neighbour % 3) - 1;
}

/* A value that a residual reads, half[a] half-steps from its node. Only axes and laws are read between nodes, and only
 * laws have derivatives, by their own arguments. */
typedef struct {
    int symbol, jet;
    int half[MAX_AXES];
} Tap;

enum {
    OUTPUT_JACOBIAN = 0, /* one for each neighbour: the residual's derivative by the unknown there */
    OUTPUT_RESIDUAL = NEIGHBOURS,
    OUTPUT_RESIDUAL_AT_ZERO, /* of a linear scheme */
    OUTPUT_LEVEL,            /* the unknown's value, where a condition is linear in it */
    OUTPUT_COUNT
};

/* A rectangle of nodes that share a residual: the interior, a side or a corner. */
typedef struct {
    int first[MAX_AXES], last[MAX_AXES];
    bool fixed;                   /* the residual is a condition on the node's own value */
    unsigned outputs;             /* a bit for each output that exists and, in the Jacobian, is not always zero */
    int tap_count, residual_taps; /* the residual's taps come first, then those that only the Jacobian reads */
    Tap *taps;
    Program *forward;  /* from the taps to the outputs */
    Program *gradient; /* from the taps to the residual's derivative by each of its own */
} Region;

typedef struct {
    Form form;
    Mesh mesh;
    bool linear;
    int region_count;
    Region regions[NEIGHBOURS];
} Scheme;

Status scheme_create(Arena *arena, const Problem *problem, const System *system, const Mesh *mesh, Scheme **scheme,
                     Error *error);
