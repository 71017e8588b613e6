#include "pde/assembly.h"

#include <string.h>

#include "base/numeric.h"
#include "kernels/vector.h"
#include "pde/lanes.h"

/* A node, or its face towards the next node along axis 0 or 1. */
enum { SITE_NODE, SITE_COUNT = 1 + MAX_AXES };

/* One symbol's arrays; NULL where nothing reads them. */
typedef struct {
    double *value[SITE_COUNT][JET_COUNT], *adjoint[SITE_COUNT][JET_COUNT];
} Arrays;

/* Where a tap of a region lies when the region's node is node 0. */
typedef struct {
    const double *value;
    double *adjoint;
    ptrdiff_t shift;
} Binding;

struct Assembly {
    const Scheme *scheme;
    const Problem *problem;
    Function *const *laws;
    int width;
    size_t size; /* nodes * width */
    Arrays *arrays;
    Binding *bindings[NEIGHBOURS]; /* [region][tap] */
    int input_count;
    SolverInput *inputs;
    int **input_nodes; /* [input]: the nodes of its points, or NULL for all */
    int law_count;
    LawSites *law_sites;
    bool laws_current; /* they have been evaluated since the last load */
    const double **reads;
    double **writes;
};

void tile_gather(Tile tile, int width, int count, const int *nodes, const double *values, double *lanes) {
    for (int i = 0; i < count; i++) {
        const double *from = values + (size_t)i * tile.samples + tile.first;
        double *to = lanes + (size_t)(nodes ? nodes[i] : i) * width;
        if (tile.count == LANES)
            memcpy(to, from, LANES * sizeof *to);
        else
            for (int l = 0; l < width; l++)
                to[l] = from[min_int(l, tile.count - 1)];
    }
}

void tile_scatter(Tile tile, int width, int count, const int *nodes, const double *lanes, double *values) {
    for (int i = 0; i < count; i++) {
        const double *from = lanes + (size_t)(nodes ? nodes[i] : i) * width;
        double *to = values + (size_t)i * tile.samples + tile.first;
        if (tile.count == LANES)
            memcpy(to, from, LANES * sizeof *to);
        else
            for (int l = 0; l < tile.count; l++)
                to[l] = from[l];
    }
}

static int site_of(Tap tap) {
    return tap.half[0] % 2 ? 1 : 2 * (tap.half[1] % 2 != 0);
}

/* A face is stored with the node below it. */
static int node_shift(const Mesh *mesh, Tap tap) {
    return (tap.half[0] - (tap.half[0] % 2 != 0)) / 2 * mesh->nodes[1] + (tap.half[1] - (tap.half[1] % 2 != 0)) / 2;
}

static double *require_values(Arena *arena, Assembly *assembly, int symbol, int site, int jet) {
    double **values = &assembly->arrays[symbol].value[site][jet];
    if (*values)
        return *values;
    *values = NEW(arena, double, assembly->size);
    const Mesh *mesh = &assembly->scheme->mesh;
    for (int n = 0; n < mesh->count && assembly->problem->symbols[symbol].kind == SYMBOL_AXIS; n++) {
        const double x = domain_grid_point(&mesh->domain, mesh->nodes, n).x[symbol];
        vector_fill(assembly->width, x + (site == 1 + symbol) * mesh_spacing(mesh, symbol) / 2,
                    *values + (size_t)n * assembly->width);
    }
    return *values;
}

static Binding bind(Arena *arena, Assembly *assembly, Tap tap, bool in_residual) {
    const Symbol *symbol = &assembly->problem->symbols[tap.symbol];
    const int site = site_of(tap);
    for (int i = 0; i < symbol->arity && problem_is_law(assembly->problem, tap.symbol); i++)
        require_values(arena, assembly, symbol->arguments[i], site, JET_VALUE);
    double **adjoint = &assembly->arrays[tap.symbol].adjoint[site][tap.jet];
    if (in_residual && !*adjoint && symbol->kind != SYMBOL_AXIS && tap.symbol != assembly->problem->unknown)
        *adjoint = NEW(arena, double, assembly->size);
    return (Binding){require_values(arena, assembly, tap.symbol, site, tap.jet), *adjoint,
                     (ptrdiff_t)node_shift(&assembly->scheme->mesh, tap) * assembly->width};
}

/* Lists the nodes at which some region reads `symbol`, and returns their number. */
static int find_read_nodes(const Scheme *scheme, int symbol, int *nodes) {
    const Mesh *mesh = &scheme->mesh;
    for (const Region *region = scheme->regions; region < scheme->regions + scheme->region_count; region++)
        for (int t = 0; t < region->tap_count; t++)
            for (int i = region->first[0]; i <= region->last[0] && region->taps[t].symbol == symbol; i++)
                for (int j = region->first[1]; j <= region->last[1]; j++)
                    nodes[i * mesh->nodes[1] + j + node_shift(mesh, region->taps[t])] = 1;
    int count = 0;
    for (int n = 0; n < mesh->count; n++)
        if (nodes[n])
            nodes[count++] = n;
    return count;
}

static void add_input(Arena *arena, Assembly *assembly, int symbol) {
    const Mesh *mesh = &assembly->scheme->mesh;
    int count = mesh->count, *nodes = NULL;
    if (assembly->problem->symbols[symbol].kind == SYMBOL_PARAMETER) {
        count = 1;
    } else if (!expr_uses(assembly->problem->graph, assembly->scheme->form.equation, symbol)) {
        nodes = NEW(arena, int, mesh->count);
        count = find_read_nodes(assembly->scheme, symbol, nodes);
    }
    Point *points = NEW(arena, Point, count);
    for (int i = 0; i < count; i++)
        points[i] = domain_grid_point(&mesh->domain, mesh->nodes, nodes ? nodes[i] : i);
    assembly->input_nodes[assembly->input_count] = nodes;
    assembly->inputs[assembly->input_count++] = (SolverInput){symbol, count, points};
}

static void add_law_sites(Assembly *assembly, int symbol, int site) {
    const Symbol *own = &assembly->problem->symbols[symbol];
    LawSites sites = {.symbol = symbol, .count = (int)assembly->size};
    bool read = false;
    for (int i = 0; i < own->arity; i++)
        sites.arguments[i] = assembly->arrays[own->arguments[i]].value[site][JET_VALUE];
    for (int jet = 0; jet < JET_COUNT; jet++) {
        sites.values[jet] = assembly->arrays[symbol].value[site][jet];
        sites.adjoints[jet] = assembly->arrays[symbol].adjoint[site][jet];
        read |= sites.values[jet] != NULL;
    }
    if (read)
        assembly->law_sites[assembly->law_count++] = sites;
}

Assembly *assembly_create(Arena *arena, const Scheme *scheme, Function *const *laws, int width) {
    const Problem *problem = scheme->form.problem;
    Assembly *assembly = NEW(arena, Assembly, 1);
    *assembly = (Assembly){.scheme = scheme,
                           .problem = problem,
                           .laws = laws,
                           .width = width,
                           .size = (size_t)scheme->mesh.count * width,
                           .arrays = NEW(arena, Arrays, problem->symbol_count),
                           .law_sites = NEW(arena, LawSites, problem->symbol_count * SITE_COUNT),
                           .inputs = NEW(arena, SolverInput, problem->symbol_count),
                           .input_nodes = NEW(arena, int *, problem->symbol_count)};
    require_values(arena, assembly, problem->unknown, SITE_NODE, JET_VALUE);
    int most_taps = OUTPUT_COUNT;
    for (int r = 0; r < scheme->region_count; r++) {
        const Region *region = &scheme->regions[r];
        most_taps = max_int(most_taps, region->tap_count);
        assembly->bindings[r] = NEW(arena, Binding, region->tap_count);
        for (int t = 0; t < region->tap_count; t++)
            assembly->bindings[r][t] = bind(arena, assembly, region->taps[t], t < region->residual_taps);
    }
    assembly->reads = NEW(arena, const double *, most_taps);
    assembly->writes = NEW(arena, double *, most_taps);
    for (int s = 0; s < problem->symbol_count; s++)
        if (problem_is_law(problem, s))
            for (int site = 0; site < SITE_COUNT; site++)
                add_law_sites(assembly, s, site);
        else if (assembly->arrays[s].adjoint[SITE_NODE][JET_VALUE])
            add_input(arena, assembly, s);
    return assembly;
}

int assembly_inputs(const Assembly *assembly, const SolverInput **inputs) {
    *inputs = assembly->inputs;
    return assembly->input_count;
}

int assembly_laws(const Assembly *assembly, const LawSites **sites) {
    *sites = assembly->law_sites;
    return assembly->law_count;
}

double *assembly_unknown(Assembly *assembly) {
    return assembly->arrays[assembly->problem->unknown].value[SITE_NODE][JET_VALUE];
}

static bool is_parameter(const Assembly *assembly, int symbol) {
    return assembly->problem->symbols[symbol].kind == SYMBOL_PARAMETER;
}

void assembly_load(Assembly *assembly, Tile tile, const double *const *inputs) {
    assembly->laws_current = false;
    for (int i = 0; i < assembly->input_count; i++) {
        const SolverInput *input = &assembly->inputs[i];
        double *values = assembly->arrays[input->symbol].value[SITE_NODE][JET_VALUE];
        tile_gather(tile, assembly->width, input->count, assembly->input_nodes[i], inputs[i], values);
        for (size_t done = assembly->width; done < assembly->size && is_parameter(assembly, input->symbol); done *= 2)
            memcpy(values + done, values, (2 * done < assembly->size ? done : assembly->size - done) * sizeof *values);
    }
}

/* The faces past an axis's end hold finite values that nothing reads. */
static void average_to_faces(Assembly *assembly) {
    const double *u = assembly_unknown(assembly);
    for (int axis = 0; axis < MAX_AXES; axis++) {
        double *faces = assembly->arrays[assembly->problem->unknown].value[1 + axis][JET_VALUE];
        const size_t step = (size_t)(axis == 0 ? assembly->scheme->mesh.nodes[1] : 1) * assembly->width;
        for (size_t i = 0; faces && i + step < assembly->size; i++)
            faces[i] = 0.5 * (u[i] + u[i + step]);
    }
}

static void evaluate_laws(Assembly *assembly, bool for_jacobian) {
    average_to_faces(assembly);
    for (const LawSites *sites = assembly->law_sites; sites < assembly->law_sites + assembly->law_count; sites++) {
        double *wanted[JET_COUNT];
        for (int jet = 0; jet < JET_COUNT; jet++)
            wanted[jet] = for_jacobian || sites->adjoints[jet] ? sites->values[jet] : NULL;
        function_forward(assembly->laws[sites->symbol], sites->count, sites->arguments, wanted);
    }
    assembly->laws_current = true;
}

void assembly_add_law_gradients(Assembly *assembly) {
    for (const LawSites *sites = assembly->law_sites; sites < assembly->law_sites + assembly->law_count; sites++)
        function_backward(assembly->laws[sites->symbol], sites->count, sites->arguments,
                          (const double *const *)sites->adjoints, NULL);
}

/* Runs a region's program over each stretch of consecutive nodes. Output o goes to targets[o] or, without targets, to
 * the adjoint of tap o. */
static void run_region(Assembly *assembly, int r, Program *program, const double *weight, double *const *targets,
                       int target_count) {
    const Region *region = &assembly->scheme->regions[r];
    const Binding *bindings = assembly->bindings[r];
    const int columns = assembly->scheme->mesh.nodes[1], rows = region->last[0] - region->first[0] + 1;
    const int stretches = columns == 1 ? 1 : rows,
              length = columns == 1 ? rows : region->last[1] - region->first[1] + 1;
    for (int i = 0; i < stretches; i++) {
        const ptrdiff_t at = ((ptrdiff_t)(region->first[0] + i) * columns + region->first[1]) * assembly->width;
        for (int t = 0; t < region->tap_count; t++)
            assembly->reads[t] = bindings[t].value + (at + bindings[t].shift);
        for (int o = 0; o < target_count; o++) {
            double *target = targets ? targets[o] : bindings[o].adjoint;
            assembly->writes[o] = target ? target + (at + (targets ? 0 : bindings[o].shift)) : NULL;
        }
        program_run(program, (size_t)length * assembly->width, assembly->reads, weight ? weight + at : NULL,
                    assembly->writes);
    }
}

void assembly_evaluate(Assembly *assembly, double *const outputs[OUTPUT_COUNT]) {
    if (!outputs[OUTPUT_LEVEL])
        evaluate_laws(assembly, outputs[OUTPUT_JACOBIAN + CENTRE] != NULL);
    for (int r = 0; r < assembly->scheme->region_count; r++) {
        const Region *region = &assembly->scheme->regions[r];
        double *targets[OUTPUT_COUNT];
        for (int o = 0; o < OUTPUT_COUNT; o++)
            targets[o] = region->outputs >> o & 1 ? outputs[o] : NULL;
        run_region(assembly, r, region->forward, NULL, targets, OUTPUT_COUNT);
    }
}

/* Zeroes the given lanes, or all, of every adjoint array. */
static void clear_adjoints(Assembly *assembly, const bool *lanes) {
    for (int s = 0; s < assembly->problem->symbol_count; s++)
        for (int a = 0; a < SITE_COUNT * JET_COUNT; a++) {
            double *adjoint = assembly->arrays[s].adjoint[a / JET_COUNT][a % JET_COUNT];
            if (adjoint && !lanes)
                memset(adjoint, 0, assembly->size * sizeof *adjoint);
            for (int l = 0; adjoint && lanes && l < assembly->width; l++)
                for (size_t i = l; lanes[l] && i < assembly->size; i += assembly->width)
                    adjoint[i] = 0;
        }
}

static void accumulate_adjoints(Assembly *assembly, const double *weight) {
    if (!assembly->laws_current)
        evaluate_laws(assembly, false);
    clear_adjoints(assembly, NULL);
    for (int r = 0; r < assembly->scheme->region_count; r++) {
        const Region *region = &assembly->scheme->regions[r];
        run_region(assembly, r, region->gradient, weight, NULL, region->residual_taps);
    }
}

void assembly_pull_back(Assembly *assembly, const double *weight, const bool *dropped, Tile tile,
                        double *const *input_adjoints) {
    accumulate_adjoints(assembly, weight);
    clear_adjoints(assembly, dropped);

    for (int i = 0; i < assembly->input_count; i++) {
        const SolverInput *input = &assembly->inputs[i];
        double *adjoint = assembly->arrays[input->symbol].adjoint[SITE_NODE][JET_VALUE];
        for (size_t left = assembly->scheme->mesh.count; left > 1 && is_parameter(assembly, input->symbol);) {
            const size_t folded = left / 2;
            left -= folded;
            vector_add(folded * assembly->width, 1, adjoint + left * assembly->width, adjoint);
        }
        tile_scatter(tile, assembly->width, input->count, assembly->input_nodes[i], adjoint, input_adjoints[i]);
    }
}

/* Each residual reads a parameter at its own node, so with unit weights the adjoint array is the derivative. */
void assembly_by_parameter(Assembly *assembly, int symbol, double *derivative) {
    vector_fill(assembly->size, 1, derivative);
    accumulate_adjoints(assembly, derivative);
    memcpy(derivative, assembly->arrays[symbol].adjoint[SITE_NODE][JET_VALUE], assembly->size * sizeof *derivative);
}
