/* A uniform mesh, whose nodes are numbered as by domain_grid_point(). */
#pragma once

#include "base/geometry.h"

typedef struct {
    Domain domain;
    int nodes[MAX_AXES]; /* 1 past the domain's dimension */
    int count;
} Mesh;

Mesh mesh_of(const Domain *domain, const int nodes[MAX_AXES]);

/* The distance between nodes; 1 past the domain's dimension. */
double mesh_spacing(const Mesh *mesh, int axis);

enum { STENCIL_SIZE = 16 };

typedef struct {
    int count;
    int node[STENCIL_SIZE];
    double weight[STENCIL_SIZE];
} Stencil;

/* The nodes and weights that give `jet` of a nodal field at `point`, by piecewise cubic interpolation. Zero weights are
 * left out, so the value at a node is that node's alone. */
Stencil mesh_stencil(const Mesh *mesh, Point point, int jet);
