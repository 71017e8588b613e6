/* Times a batch of Darcy solves, assembly included, against LAPACK's banded Cholesky called once for each sample. */
#include <lapacke.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/numeric.h"
#include "kernels/noise.h"
#include "kernels/product.h"
#include "kernels/vector.h"
#include "pde/solver.h"

enum { REPEATS = 5 };

static const char *const RUN_FILES[] = {
    "{domain: {x: [0, 1]}, equation: -dx(k * dx(u)) = 1, ",
    "{domain: {x: [0, 1], y: [0, 1]}, equation: -dx(k * dx(u)) - dy(k * dy(u)) = 1, "};

typedef struct {
    Mesh mesh;
    int samples;
    Solver *solver;
    double *k, *u, *k_adjoint; /* [nodes][samples] */
    bool *failed;
    double *k_rows, *u_rows; /* [samples][nodes] and [samples][interior nodes], as suits LAPACK */
    double *band;
} Batch;

static void solve(Batch *batch) {
    Error error;
    if (solver_solve(batch->solver, batch->samples, (const double *[]){batch->k}, batch->u, batch->failed, &error))
        fprintf(stderr, "%s\n", error.text);
}

static void solve_with_adjoint(Batch *batch) {
    solve(batch);
    solver_adjoint(batch->solver, batch->u, &batch->k_adjoint);
}

static int interior_columns(const Mesh *mesh) {
    return max_int(1, mesh->nodes[1] - 2);
}

static int interior_node(const Mesh *mesh, int row, int column) {
    return (row + 1) * mesh->nodes[1] + column + (mesh->nodes[1] > 1);
}

static void solve_by_lapack(Batch *batch) {
    const Mesh *mesh = &batch->mesh;
    const int rows = mesh->nodes[0] - 2, columns = interior_columns(mesh), n = rows * columns, apart = mesh->nodes[1];
    for (int s = 0; s < batch->samples; s++) {
        double *u = batch->u_rows + (size_t)s * n, *column = batch->band;
        memset(batch->band, 0, (size_t)n * (columns + 1) * sizeof(double));
        for (int i = 0; i < rows; i++)
            for (int j = 0; j < columns; j++, column += columns + 1) {
                const double *k = batch->k_rows + (size_t)s * mesh->count + interior_node(mesh, i, j);
                column[0] = 2 * k[0] + k[-apart] + k[apart] + (apart > 1 ? 2 * k[0] + k[-1] + k[1] : 0);
                column[1] = j + 1 < columns ? -k[0] - k[1] : 0;
                column[columns] = -k[0] - k[apart];
            }
        vector_fill(n, 2 * square(mesh_spacing(mesh, 0)), u);
        LAPACKE_dpbsv_work(LAPACK_COL_MAJOR, 'L', n, columns, 1, batch->band, columns + 1, u, n);
    }
}

static double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static double microseconds_per_sample(void (*run)(Batch *), Batch *batch) {
    double best = INFINITY;
    for (int r = 0; r < REPEATS; r++) {
        const double start = seconds();
        run(batch);
        best = fmin(best, seconds() - start);
    }
    return 1e6 * best / batch->samples;
}

static double largest_difference(const Batch *batch) {
    const int columns = interior_columns(&batch->mesh), n = (batch->mesh.nodes[0] - 2) * columns;
    double largest = 0;
    for (int s = 0; s < batch->samples; s++)
        for (int i = 0; i < n; i++) {
            const double own =
                batch->u[(size_t)interior_node(&batch->mesh, i / columns, i % columns) * batch->samples + s];
            largest = fmax(largest, fabs(own / batch->u_rows[(size_t)s * n + i] - 1));
        }
    return largest;
}

static Status print_row(Arena *arena, int dimension, int nodes, int samples, Error *error) {
    const char *text = arena_format(
        arena, "%s fields: {k: {}, u: {}}, unknown: u, boundary: {all: u = 0}, groups: [{data: unread.h5}]}",
        RUN_FILES[dimension - 1]);
    Problem *problem;
    TRY(problem_parse(arena, text, "darcy.yaml", NULL, 0, &problem, error));
    Batch batch = {.mesh = mesh_of(&problem->domain, (const int[]){nodes, nodes}), .samples = samples};
    TRY(solver_create(arena, problem, &problem->system, &batch.mesh, NULL, samples, &batch.solver, error));
    const size_t size = (size_t)batch.mesh.count * samples;
    double **arrays[] = {&batch.k, &batch.u, &batch.k_adjoint, &batch.k_rows, &batch.u_rows};
    for (int a = 0; a < COUNT_OF(arrays); a++)
        *arrays[a] = NEW(arena, double, size);
    batch.failed = NEW(arena, bool, samples);
    batch.band = NEW(arena, double, (size_t)batch.mesh.count *(batch.mesh.nodes[1] + 1));
    noise_normal((Stream){0}, 0, samples, batch.mesh.count, batch.k);
    vector_exp(size, batch.k, batch.k);
    vector_transpose(batch.mesh.count, samples, batch.k, batch.k_rows);

    const double both = microseconds_per_sample(solve_with_adjoint, &batch);
    solver_keep(batch.solver, false);
    const double own = microseconds_per_sample(solve, &batch), peer = microseconds_per_sample(solve_by_lapack, &batch);
    printf("| %d x %d | %d | %.1f | %.1f | %.1fx | %.1f | %.0e |\n", nodes, batch.mesh.nodes[1], samples, own, peer,
           peer / own, both, largest_difference(&batch));
    return STATUS_OK;
}

int main(void) {
    static const int cases[][3] = {{1, 129, 256}, {2, 17, 256}, {2, 33, 256}, {2, 65, 32}, {2, 129, 8}};
    product_use_one_thread();
    puts("| mesh | batch | solve, us | LAPACK, us | speed-up | solve and adjoint, us | largest relative difference |\n"
         "| --- | --- | --- | --- | --- | --- | --- |");
    for (int c = 0; c < COUNT_OF(cases); c++) {
        Arena *arena = arena_create();
        Error error;
        const Status status = print_row(arena, cases[c][0], cases[c][1], cases[c][2], &error);
        arena_destroy(arena);
        if (status != STATUS_OK) {
            fprintf(stderr, "%s\n", error.text);
            return EXIT_FAILURE;
        }
    }
    return EXIT_SUCCESS;
}
