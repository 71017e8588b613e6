#include "pde/solver.h"

#include <math.h>

#include "base/memory.h"
#include "base/numeric.h"
#include "kernels/vector.h"
#include "pde/newton.h"

/* Past this band LAPACK's blocked factor of one matrix is as fast as lanes, in a quarter of the memory. */
enum { WIDEST_BAND_IN_LANES = 132, NO_TILE = -1 };

/* Factors past this many bytes are not kept, and the adjoint makes them again. */
static const double KEPT_BYTES = 4e8;

/* The first tiles of a batch have a slot each, and the rest share the last one. */
typedef struct {
    Matrix *own;
    Matrix *factored; /* `own`, or the first slot's if that is equal */
    int tile;         /* whose Jacobian that is, at the solution */
} Slot;

struct Solver {
    Scheme *scheme;
    Pattern pattern;
    Assembly *assembly;
    Newton *newton; /* NULL if the scheme is linear */
    int width, slot_count;
    bool keep, laws_handed_over;
    Slot *slots;
    double *work; /* [nodes][width] */
    /* The last solve: */
    int samples, revisited; /* the tile that the assembly has held since */
    const double **inputs, *u;
    Fault *faults; /* [tiles][width] */
};

Status solver_accepts(const Problem *problem, const System *system, Error *error) {
    Form form;
    return form_of(problem, system, &form, error);
}

Status solver_create(Arena *arena, const Problem *problem, const System *system, const Mesh *mesh,
                     Function *const *laws, int capacity, Solver **solver, Error *error) {
    Solver *made = *solver = NEW(arena, Solver, 1);
    TRY(scheme_create(arena, problem, system, mesh, &made->scheme, error));
    made->pattern = pattern_of(arena, made->scheme);
    const int width = capacity > 1 && made->pattern.band <= WIDEST_BAND_IN_LANES ? LANES : 1;
    const int tiles = max_int(1, (capacity + width - 1) / width);
    const double bytes = matrix_bytes(&made->pattern, width);
    made->width = width;
    made->keep = true;
    made->slot_count = (int)fmin(tiles, fmax(2, KEPT_BYTES / bytes));
    TRY(memory_require(bytes * made->slot_count, "the solver's mesh", error));
    made->slots = NEW(arena, Slot, made->slot_count);
    for (int s = 0; s < made->slot_count; s++)
        made->slots[s].own = matrix_create(arena, &made->pattern, width);
    made->assembly = assembly_create(arena, made->scheme, laws, width);
    made->newton = made->scheme->linear ? NULL : newton_create(arena, made->scheme, made->assembly, width);
    made->work = NEW(arena, double, (size_t)mesh->count *width);
    made->inputs = NEW(arena, const double *, problem->symbol_count);
    made->faults = NEW(arena, Fault, (size_t)tiles * width);
    return STATUS_OK;
}

int solver_inputs(const Solver *solver, const SolverInput **inputs) {
    return assembly_inputs(solver->assembly, inputs);
}

void solver_keep(Solver *solver, bool keep) {
    solver->keep = keep;
}

int solver_hand_over_laws(Solver *solver, const LawSites **sites) {
    solver->laws_handed_over = true;
    return assembly_laws(solver->assembly, sites);
}

static Tile tile_at(const Solver *solver, int tile) {
    return (Tile){solver->samples, tile * solver->width,
                  min_int(solver->width, solver->samples - tile * solver->width)};
}

static Slot *slot_of(const Solver *solver, int tile) {
    return &solver->slots[min_int(tile, solver->keep ? solver->slot_count - 1 : 1)];
}

/* Assembles and factors the loaded tile's Jacobian and, if asked, writes the residual at u = 0. */
static Matrix *factor_tile(Solver *solver, int tile, double *residual_at_zero) {
    Slot *slot = slot_of(solver, tile);
    const Slot *first = solver->slots;
    double *outputs[OUTPUT_COUNT] = {NULL};
    outputs[OUTPUT_RESIDUAL_AT_ZERO] = residual_at_zero;
    matrix_outputs(slot->own, outputs);
    assembly_evaluate(solver->assembly, outputs);
    const bool shared = slot != first && first->tile == 0 && matrix_equals(slot->own, first->own);
    if (!shared)
        matrix_factor(slot->own);
    slot->factored = shared ? first->own : slot->own;
    slot->tile = tile;
    return slot->factored;
}

static void solve_tile(Solver *solver, int tile, double *u) {
    const int width = solver->width, nodes = solver->scheme->mesh.count;
    Fault *faults = solver->faults + tile * width;
    double *unknown = assembly_unknown(solver->assembly);
    Matrix *matrix = solver->slots[0].own;
    for (int l = 0; l < width; l++)
        faults[l] = FAULT_NONE;
    assembly_load(solver->assembly, tile_at(solver, tile), solver->inputs);
    if (solver->newton) {
        newton_solve(solver->newton, matrix, faults);
    } else {
        matrix = factor_tile(solver, tile, solver->work);
        vector_affine((size_t)nodes * width, -1, 0, solver->work, unknown);
        matrix_solve(matrix, false, unknown, faults);
    }
    for (int l = 0; l < width; l++) {
        if (!faults[l] && matrix_zigzags(matrix, unknown, l))
            faults[l] = FAULT_ADVECTION;
        for (int n = 0; faults[l] && n < nodes; n++)
            unknown[n * width + l] = 0;
    }
    tile_scatter(tile_at(solver, tile), width, nodes, NULL, unknown, u);
}

static const char *cause_of(Fault fault) {
    switch (fault) {
    case FAULT_NOT_FINITE:
        return "a term of the equation or of a boundary condition is not finite; look for a division by zero, an "
               "overflow, or the logarithm or root of a negative number";
    case FAULT_SINGULAR:
        return "the discretised system is singular; look for a coefficient that vanishes, a resonance, or boundary "
               "conditions that leave the unknown's level free";
    case FAULT_ADVECTION:
        return "the solution zigzags because advection outweighs diffusion within a cell (a cell Peclet number above "
               "2); raise 'mesh'";
    default:
        return "Newton's method did not converge; the equation may have no solution for these inputs";
    }
}

int solver_solve(Solver *solver, int samples, const double *const *inputs, double *u, bool *failed, Error *error) {
    const SolverInput *unused;
    for (int i = solver_inputs(solver, &unused) - 1; i >= 0; i--)
        solver->inputs[i] = inputs[i];
    solver->samples = samples;
    solver->u = u;
    solver->revisited = NO_TILE;
    for (int s = 0; s < solver->slot_count; s++)
        solver->slots[s].tile = NO_TILE;
    for (int tile = 0; tile * solver->width < samples; tile++)
        solve_tile(solver, tile, u);
    int failures = 0;
    for (int s = 0; s < samples; s++) {
        failed[s] = solver->faults[s] != FAULT_NONE;
        if (failed[s] && failures++ == 0)
            error_set(error, "%s", cause_of(solver->faults[s]));
    }
    return failures;
}

int solver_unresolved(const Solver *solver) {
    int count = 0;
    for (int s = 0; s < solver->samples; s++)
        count += solver->faults[s] == FAULT_ADVECTION;
    return count;
}

/* Loads a tile of the last solve, and gives its Jacobian at the solution. */
static Matrix *revisit(Solver *solver, int tile) {
    if (solver->revisited != tile) {
        assembly_load(solver->assembly, tile_at(solver, tile), solver->inputs);
        tile_gather(tile_at(solver, tile), solver->width, solver->scheme->mesh.count, NULL, solver->u,
                    assembly_unknown(solver->assembly));
        solver->revisited = tile;
    }
    const Slot *slot = slot_of(solver, tile);
    return slot->tile == tile ? slot->factored : factor_tile(solver, tile, NULL);
}

/* Replaces the work array by -inverse(Jacobian) times it, and marks the lanes that do not count. */
static void solve_sensitivity(Solver *solver, int tile, Matrix *matrix, bool transposed, bool dropped[LANES]) {
    const int width = solver->width, count = tile_at(solver, tile).count;
    Fault faults[LANES];
    for (int l = 0; l < width; l++)
        faults[l] = l < count ? solver->faults[tile * width + l] : FAULT_NOT_FINITE;
    vector_affine((size_t)solver->scheme->mesh.count * width, -1, 0, solver->work, solver->work);
    matrix_solve(matrix, transposed, solver->work, faults);
    for (int l = 0; l < width; l++) {
        dropped[l] = l >= count || solver->faults[tile * width + l] || faults[l] == FAULT_SINGULAR;
        for (int n = 0; dropped[l] && n < solver->scheme->mesh.count; n++)
            solver->work[n * width + l] = 0;
    }
}

void solver_adjoint(Solver *solver, const double *u_adjoint, double *const *input_adjoints) {
    for (int tile = 0; tile * solver->width < solver->samples; tile++) {
        Matrix *matrix = revisit(solver, tile);
        bool dropped[LANES];
        tile_gather(tile_at(solver, tile), solver->width, solver->scheme->mesh.count, NULL, u_adjoint, solver->work);
        solve_sensitivity(solver, tile, matrix, true, dropped);
        assembly_pull_back(solver->assembly, solver->work, dropped, tile_at(solver, tile), input_adjoints);
        if (!solver->laws_handed_over)
            assembly_add_law_gradients(solver->assembly);
    }
}

void solver_tangent(Solver *solver, int input, double *rate) {
    const SolverInput *inputs;
    solver_inputs(solver, &inputs);
    for (int tile = 0; tile * solver->width < solver->samples; tile++) {
        Matrix *matrix = revisit(solver, tile);
        bool dropped[LANES];
        assembly_by_parameter(solver->assembly, inputs[input].symbol, solver->work);
        solve_sensitivity(solver, tile, matrix, false, dropped);
        tile_scatter(tile_at(solver, tile), solver->width, solver->scheme->mesh.count, NULL, solver->work, rate);
    }
}
