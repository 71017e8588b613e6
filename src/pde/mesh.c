#include "pde/mesh.h"

#include <math.h>

#include "base/numeric.h"

enum { CUBIC = 4 };

Mesh mesh_of(const Domain *domain, const int nodes[MAX_AXES]) {
    Mesh mesh = {.domain = *domain, .count = 1};
    for (int a = 0; a < MAX_AXES; a++) {
        mesh.nodes[a] = a < domain->dimension ? nodes[a] : 1;
        mesh.count *= mesh.nodes[a];
    }
    return mesh;
}

double mesh_spacing(const Mesh *mesh, int axis) {
    return mesh->nodes[axis] > 1 ? (mesh->domain.high[axis] - mesh->domain.low[axis]) / (mesh->nodes[axis] - 1) : 1;
}

/* Derivative `order`, at t, of the polynomial that is 1 at `own` and 0 at the other whole numbers below `count`. */
static double lagrange(int count, int own, int order, double t) {
    double jet[3] = {1, 0, 0};
    for (int other = 0; other < count; other++) {
        if (other == own)
            continue;
        for (int n = 2; n >= 0; n--)
            jet[n] = (jet[n] * (t - other) + (n ? n * jet[n - 1] : 0)) / (own - other);
    }
    return jet[order];
}

static Stencil axis_stencil(const Mesh *mesh, int axis, double x, int order) {
    const int nodes = mesh->nodes[axis], count = min_int(nodes, CUBIC);
    const double spacing = mesh_spacing(mesh, axis);
    double t = (x - mesh->domain.low[axis]) / spacing;
    t = fabs(t - round(t)) < 1e-9 ? round(t) : t;
    const int first = (int)fmax(0, fmin(floor(t) - 1, nodes - count));
    Stencil stencil = {0};
    for (int i = 0; i < count; i++) {
        const double weight = lagrange(count, i, order, t - first) / pow(spacing, order);
        stencil.node[stencil.count] = first + i;
        stencil.weight[stencil.count] = weight;
        stencil.count += weight != 0;
    }
    return stencil;
}

Stencil mesh_stencil(const Mesh *mesh, Point point, int jet) {
    int by[2], orders[JET_ARGUMENTS] = {0};
    for (int i = jet_arguments(jet, by) - 1; i >= 0; i--)
        orders[by[i]]++;
    const Stencil slow = axis_stencil(mesh, 0, point.x[0], orders[0]);
    const Stencil fast = axis_stencil(mesh, 1, point.x[1], orders[1]);
    Stencil stencil = {0};
    for (int i = 0; i < slow.count; i++)
        for (int j = 0; j < fast.count; j++) {
            stencil.node[stencil.count] = slow.node[i] * mesh->nodes[1] + fast.node[j];
            stencil.weight[stencil.count++] = slow.weight[i] * fast.weight[j];
        }
    return stencil;
}
