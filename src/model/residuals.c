#include "model/residuals.h"

#include <math.h>
#include <string.h>

#include "kernels/vector.h"

Readout residual_readout(Arena *arena, const Problem *problem, int nodes, int part) {
    const int shape[MAX_AXES] = {nodes, nodes}, total = problem->domain.dimension == 1 ? nodes : nodes * nodes;
    Point *points = NEW(arena, Point, total);
    Readout readout = {part == 0 ? problem->system.equation : problem->system.boundary[part - 1], 0, points};
    for (int i = 0; i < total && readout.expr != NO_EXPR; i++) {
        points[readout.count] = domain_grid_point(&problem->domain, shape, i);
        const unsigned sides = domain_sides_at(&problem->domain, points[readout.count]);
        /* At a corner the equation often contradicts the two conditions. */
        readout.count += part == 0 ? __builtin_popcount(sides) < 2 : sides >> (part - 1) & 1;
    }
    return readout;
}

Status residuals_create(Arena *arena, const Model *model, const Collocation *collocation, Residuals *residuals,
                        Error *error) {
    Readout readouts[RESIDUAL_PARTS];
    double scales[RESIDUAL_PARTS];
    int count = 0;
    for (int part = 0; part < RESIDUAL_PARTS; part++)
        if (collocation->scales[part] > 0) {
            scales[count] = collocation->scales[part];
            readouts[count++] = residual_readout(arena, model->problem, collocation->nodes, part);
        }
    TRY(plan_create(arena, model_view(arena, model, PHYSICS_NONE), readouts, count, 0, &residuals->plan, error));
    double *next = residuals->factors = NEW(arena, double, plan_rows(residuals->plan));
    for (int i = 0; i < count; next += readouts[i++].count)
        vector_fill(readouts[i].count, 1 / (scales[i] * sqrt(readouts[i].count)), next);
    return STATUS_OK;
}

void collocation_put(Archive *design, const Collocation *collocation) {
    archive_put_number(design, "derived/collocation/nodes", collocation->nodes);
    archive_put(design, "derived/collocation/scales", 1, RESIDUAL_PARTS, collocation->scales);
}

Collocation collocation_get(const Archive *design) {
    Collocation collocation = {0};
    const Array scales = archive_get(design, "derived/collocation/scales");
    if (scales.columns == RESIDUAL_PARTS && vector_sum(RESIDUAL_PARTS, scales.values) > 0) {
        collocation.nodes = (int)archive_number(design, "derived/collocation/nodes", 0);
        memcpy(collocation.scales, scales.values, sizeof collocation.scales);
    }
    return collocation;
}
