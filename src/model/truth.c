#include "model/model.h"

#include <math.h>

#include "base/memory.h"
#include "expr/formula.h"
#include "kernels/product.h"
#include "kernels/vector.h"
#include "model/modes.h"

/* A truth is its formula of the coordinates and of a unit Gaussian process. It gives values only. */
typedef struct {
    Source base;
    int dimension, noise_first;
    Basis modes;
    Formula *formula;
} TruthSource;

typedef struct {
    Probe base;
    const TruthSource *source;
    Sites sites;
    double *modes, *process; /* [points][modes], [points][samples] */
    double *coordinates;     /* [axes][samples] */
} TruthProbe;

static void forward(Probe *base, int samples, const double *noise, bool keep, double *values) {
    (void)keep;
    const TruthProbe *probe = (TruthProbe *)base;
    const TruthSource *source = probe->source;
    const size_t n = samples;
    product_double(0, probe->sites.count, samples, source->modes.count, probe->modes, noise + source->noise_first * n,
                   probe->process);
    const Leaf *leaves = NULL;
    const int leaf_count = formula_leaves(source->formula, &leaves);
    for (int p = 0; p < probe->sites.count; p++) {
        const double *inputs[MAX_AXES + 1] = {NULL};
        for (int l = 0; l < leaf_count; l++) {
            const int symbol = leaves[l].symbol;
            if (symbol < source->dimension)
                vector_fill(n, probe->sites.points[p].x[symbol], probe->coordinates + symbol * n);
            inputs[l] = symbol < source->dimension ? probe->coordinates + symbol * n : probe->process + p * n;
        }
        formula_forward(source->formula, n, inputs, values + p * n);
    }
}

static Probe *bind(const Source *base, Arena *arena, const Sites *sites, int site_count, int capacity) {
    (void)site_count;
    const TruthSource *source = (const TruthSource *)base;
    const size_t points = sites->count, modes = source->modes.count;
    TruthProbe *probe = NEW(arena, TruthProbe, 1);
    *probe = (TruthProbe){
        {forward, NULL, 2.0 * (double)(points * modes), 8.0 * (double)points, source->noise_first + (int)modes},
        source,
        *sites,
        basis_values(arena, &source->modes, sites->count, sites->points),
        NEW(arena, double, points *capacity),
        NEW(arena, double, (size_t)MAX_AXES *capacity)};
    /* A rough process has variance beyond any finite basis; this puts it back. */
    for (size_t p = 0; p < points && modes > 0; p++) {
        double *row = probe->modes + p * modes;
        vector_affine(modes, 1 / sqrt(fmax(vector_dot(modes, row, row), 1e-200)), 0, row, row);
    }
    return &probe->base;
}

static Status process_modes(Arena *arena, const Problem *problem, int symbol, Basis *modes, Error *error) {
    enum { GRID = 1025, PLANE = 65 * 65, MOST = 1100 };
    const Truth *truth = &problem->truth[symbol];
    Kernel kernel = {.kind = truth->kernel};
    for (int a = 0; a < problem->domain.dimension; a++)
        kernel.length[a] = truth->length[a];
    Arena *scratch = arena_child(arena);
    Sensors *sensors = NEW(scratch, Sensors, problem->group_count);
    for (int g = 0; g < problem->group_count; g++)
        sensors[g] = problem->groups[g].synthetic;
    const Places sensed = places_of_sensors(scratch, sensors, problem->group_count, symbol);
    const Places grid = places_of_symbol(scratch, problem, symbol, problem->domain.dimension == 1 ? GRID : PLANE);
    const double most = sensed.count + MOST;
    TRY(memory_require(8 * most * (sensed.count + grid.count), "a truth at so many places", error));
    *modes = modes_create(scratch, &kernel, sensed, 1e-9, grid, 1e-5, (int)most).basis;
    modes->centres = COPY(arena, Point, modes->centres, modes->centre_count);
    modes->matrix = COPY(arena, double, modes->matrix, (modes->centre_count + 1UL) * modes->count);
    arena_destroy(scratch);
    return STATUS_OK;
}

static void substitute(Graph *graph, Expr *residual, int symbol, Expr value) {
    if (*residual != NO_EXPR)
        *residual = expr_substitute(graph, *residual, symbol, value);
}

Status model_create_truth(Arena *arena, const Problem *problem, Model **created, Error *error) {
    if (!problem->truth)
        return BAD_INPUT(error, "%s has no `truth`; add one to make synthetic snapshots", problem->path);
    Model *model = *created =
        model_empty(arena, problem, problem->unknown == NO_SYMBOL ? PHYSICS_NONE : PHYSICS_SOLVER, problem->truth_mesh);
    for (int s = problem->domain.dimension; s < problem->symbol_count; s++) {
        const Truth *truth = &problem->truth[s];
        if (truth->value == NO_EXPR || s == problem->unknown || problem_is_law(problem, s))
            continue;
        TruthSource *source = NEW(arena, TruthSource, 1);
        *source = (TruthSource){{.bind = bind}, problem->domain.dimension, .noise_first = model->noise_dim};
        if (truth->random)
            TRY(process_modes(arena, problem, s, &source->modes, error));
        source->base.row_bytes = 8.0 * source->modes.count;
        TRY(formula_create(arena, problem->graph, truth->value, &source->formula, error));
        model->noise_dim += source->modes.count;
        model->sources[s] = &source->base;
    }
    model_truth_system(model, &problem->system);
    return STATUS_OK;
}

void model_truth_system(Model *model, const System *system) {
    const Problem *problem = model->problem;
    model->system = *system;
    for (int s = problem->domain.dimension; s < problem->symbol_count; s++) {
        const Truth *truth = &problem->truth[s];
        if (truth->value == NO_EXPR || truth->random || s == problem->unknown)
            continue;
        substitute(problem->graph, &model->system.equation, s, truth->value);
        for (int side = 0; side < MAX_SIDES; side++)
            substitute(problem->graph, &model->system.boundary[side], s, truth->value);
    }
}
