#include "model/solved.h"

#include <math.h>

#include "base/numeric.h"
#include "kernels/vector.h"
#include "pde/solver.h"

struct Solved {
    const Model *model;
    Solver *solver;
    Supply *supplies;
    const SolverInput *inputs;
    int input_count;
    Want **wants;
    const double **values;
    double **adjoints;
    double *u, *u_adjoint; /* [nodes][samples] */
    Stencil *stencils;     /* one for each row of the unknown's supply */
};

Status solved_create(Arena *arena, const Model *model, Supply *supplies, int capacity, Solved **created, Error *error) {
    Solved *solved = *created = NEW(arena, Solved, 1);
    *solved = (Solved){model, .supplies = supplies};
    if (solver_create(arena, model->problem, &model->system, &model->mesh, model->laws, capacity, &solved->solver,
                      error) != STATUS_OK)
        return BAD_INPUT(error, "%s: %s", model->problem->path, error->text);
    const int count = solved->input_count = solver_inputs(solved->solver, &solved->inputs);
    solved->wants = NEW(arena, Want *, count);
    solved->values = NEW(arena, const double *, count);
    solved->adjoints = NEW(arena, double *, count);
    for (int i = 0; i < count; i++) {
        const SolverInput *input = &solved->inputs[i];
        solved->wants[i] = supply_want(arena, &supplies[input->symbol], input->count, input->points, JET_VALUE);
        solved->adjoints[i] = NEW(arena, double, (size_t)input->count *capacity);
    }
    solved->u = NEW(arena, double, (size_t)model->mesh.count *capacity);
    solved->u_adjoint = NEW(arena, double, (size_t)model->mesh.count *capacity);
    return STATUS_OK;
}

void solved_bind(Solved *solved, Arena *arena) {
    const Supply *supply = &solved->supplies[solved->model->problem->unknown];
    Stencil *next = solved->stencils = NEW(arena, Stencil, supply->rows);
    for (const Sites *sites = supply->sites; sites < supply->sites + supply->site_count; sites++)
        for (int jet = 0; jet < JET_COUNT; jet++)
            for (int p = 0; sites->jets >> jet & 1 && p < sites->count; p++)
                *next++ = mesh_stencil(&solved->model->mesh, sites->points[p], jet);
}

int solved_forward(Solved *solved, int samples, bool keep, bool *failed, Error *error) {
    const Supply *supply = &solved->supplies[solved->model->problem->unknown];
    const size_t n = samples;
    for (int i = 0; i < solved->input_count; i++)
        solved->values[i] = supply_read(&solved->supplies[solved->inputs[i].symbol], solved->wants[i], samples);
    solver_keep(solved->solver, keep);
    const int failures = solver_solve(solved->solver, samples, solved->values, solved->u, failed, error);
    vector_fill(supply->rows * n, 0, supply->values);
    for (size_t row = 0; row < supply->rows; row++) {
        const Stencil *stencil = &solved->stencils[row];
        for (int i = 0; i < stencil->count; i++)
            vector_add(n, stencil->weight[i], solved->u + stencil->node[i] * n, supply->values + row * n);
    }
    return failures;
}

int solved_unresolved(const Solved *solved) {
    return solver_unresolved(solved->solver);
}

void solved_backward(Solved *solved, int samples) {
    const Supply *supply = &solved->supplies[solved->model->problem->unknown];
    const size_t n = samples;
    vector_fill(solved->model->mesh.count * n, 0, solved->u_adjoint);
    for (size_t row = 0; row < supply->rows; row++) {
        const Stencil *stencil = &solved->stencils[row];
        for (int i = 0; i < stencil->count; i++)
            vector_add(n, stencil->weight[i], supply->adjoint + row * n, solved->u_adjoint + stencil->node[i] * n);
    }
    solver_adjoint(solved->solver, solved->u_adjoint, solved->adjoints);
    for (int i = 0; i < solved->input_count; i++) {
        const Want *want = solved->wants[i];
        double *adjoint = solved->supplies[solved->inputs[i].symbol].adjoint;
        for (int p = 0; p < want->count; p++)
            vector_add(n, 1, solved->adjoints[i] + p * n, adjoint + want->rows[p] * n);
    }
}

static double bandwidth(const Mesh *mesh) {
    return min_int(mesh->nodes[0], mesh->nodes[1]);
}

/* In the networks' single-precision operations, of which about three take as long as one here. */
double solved_flops(const Mesh *mesh) {
    return 3.0 * mesh->count * (200 + square(bandwidth(mesh)));
}

double solved_bytes(const Mesh *mesh) {
    return 8.0 * mesh->count * (8 + bandwidth(mesh));
}
