#include "model/link.h"

#include "expr/formula.h"
#include "expr/graph.h"
#include "kernels/jets.h"
#include "kernels/vector.h"

typedef struct {
    Source base;
    const Source *latent;
    bool pin;
    Formula *lift[JET_COUNT], *factor[JET_COUNT];
} Link;

typedef struct {
    Probe base;
    Probe *latent;
    const Sites *sites;
    int site_count;
    double *lift, *factor; /* [rows], or NULL for exp */
} LinkProbe;

static void forward(Probe *base, int samples, const double *noise, bool keep, double *values) {
    const LinkProbe *probe = (LinkProbe *)base;
    const size_t n = samples;
    probe->latent->forward(probe->latent, samples, noise, keep, values);
    for (int i = 0; i < probe->site_count; i++) {
        const JetTable table = jets_table(probe->sites[i].jets);
        const size_t row = sites_rows(probe->sites, i);
        if (probe->factor)
            jets_multiply(&table, probe->sites[i].count, n, probe->factor + row, values + row * n);
        else
            jets_exp(&table, probe->sites[i].count * n, values + row * n);
    }
    for (size_t row = 0; probe->lift && row < sites_rows(probe->sites, probe->site_count); row++)
        vector_affine(n, 1, probe->lift[row], values + row * n, values + row * n);
}

/* The latent values are gone by now, so the latent source must be one that does not need them. */
static void backward(Probe *base, int samples, const double *values, double *adjoint) {
    const LinkProbe *probe = (LinkProbe *)base;
    const size_t n = samples;
    for (int i = 0; i < probe->site_count; i++) {
        const JetTable table = jets_table(probe->sites[i].jets);
        const size_t row = sites_rows(probe->sites, i);
        if (probe->factor)
            jets_multiply_backward(&table, probe->sites[i].count, n, probe->factor + row, adjoint + row * n);
        else
            jets_exp_backward(&table, probe->sites[i].count * n, values + row * n, adjoint + row * n);
    }
    probe->latent->backward(probe->latent, samples, NULL, adjoint);
}

static double *tabulate(Arena *arena, Formula *const *formulas, const Sites *sites, int site_count) {
    double *values = NEW(arena, double, sites_rows(sites, site_count)), *next = values;
    for (int i = 0; i < site_count; i++)
        for (int jet = 0; jet < JET_COUNT; jet++)
            for (int p = 0; sites[i].jets >> jet & 1 && p < sites[i].count; p++) {
                const Leaf *leaves = NULL;
                const double *coordinates[MAX_AXES] = {NULL};
                for (int l = formula_leaves(formulas[jet], &leaves) - 1; l >= 0; l--)
                    coordinates[l] = &sites[i].points[p].x[leaves[l].symbol];
                formula_forward(formulas[jet], 1, coordinates, next++);
            }
    return values;
}

static Probe *bind(const Source *base, Arena *arena, const Sites *sites, int site_count, int capacity) {
    const Link *link = (const Link *)base;
    Probe *latent = link->latent->bind(link->latent, arena, sites, site_count, capacity);
    LinkProbe *probe = NEW(arena, LinkProbe, 1);
    *probe = (LinkProbe){
        {forward, backward, latent->flops, latent->bytes, latent->noise_rows}, latent, sites, .site_count = site_count};
    if (link->pin) {
        probe->lift = tabulate(arena, link->lift, sites, site_count);
        probe->factor = tabulate(arena, link->factor, sites, site_count);
    }
    return &probe->base;
}

Source *link_exp(Arena *arena, const Source *latent) {
    Link *link = NEW(arena, Link, 1);
    *link = (Link){{bind, latent->row_bytes}, .latent = latent};
    return &link->base;
}

static Expr fixed_value(const Problem *problem, int side) {
    const Expr value = problem->dirichlet[side];
    for (int s = problem->domain.dimension; value != NO_EXPR && s < problem->symbol_count; s++)
        if (expr_uses(problem->graph, value, s))
            return NO_EXPR;
    return value;
}

unsigned link_fixed_sides(const Problem *problem) {
    unsigned sides = 0;
    for (int side = 0; side < 2 * problem->domain.dimension; side++)
        sides |= (unsigned)(fixed_value(problem, side) != NO_EXPR) << side;
    return sides;
}

static Status compile_jets(Arena *arena, const Problem *problem, Expr expr, Formula **formulas, Error *error) {
    for (int jet = 0; jet < JET_COUNT; jet++) {
        int by[2];
        Expr derivative = expr;
        const int order = jet_arguments(jet, by);
        if (by[1] >= problem->domain.dimension)
            continue;
        for (int i = 0; i < order; i++)
            derivative = expr_apply(problem->graph, by[i] ? OP_DY : OP_DX, derivative, NO_EXPR);
        TRY(formula_create(arena, problem->graph, derivative, &formulas[jet], error));
    }
    return STATUS_OK;
}

/* Transfinite interpolation: axis by axis, what the lift still misses on a side is blended in linearly. */
Status link_pin(Arena *arena, const Problem *problem, const Source *latent, Source **source, Error *error) {
    Graph *graph = problem->graph;
    const Domain *domain = &problem->domain;
    const unsigned sides = link_fixed_sides(problem);
    const Expr one = expr_constant(graph, 1);
    Expr lift = expr_constant(graph, 0), factor = one;
    for (int side = 0; side < 2 * domain->dimension; side++) {
        if (!(sides >> side & 1))
            continue;
        const int a = side / 2;
        const bool both = sides >> (side ^ 1) & 1;
        const Expr edge = expr_constant(graph, side % 2 ? domain->high[a] : domain->low[a]);
        const Expr away = expr_scale(graph, (side % 2 ? -1 : 1) / (domain->high[a] - domain->low[a]),
                                     expr_subtract(graph, expr_symbol(graph, a), edge));
        Expr value = NO_EXPR;
        TRY(expr_expand(graph, fixed_value(problem, side), &value, error));
        const Expr missing = expr_substitute(graph, expr_subtract(graph, value, lift), a, edge);
        lift = expr_add(graph, lift, expr_multiply(graph, both ? expr_subtract(graph, one, away) : one, missing));
        factor = expr_multiply(graph, factor, expr_scale(graph, 2, away));
    }
    Link *link = NEW(arena, Link, 1);
    *link = (Link){{bind, latent->row_bytes}, latent, .pin = true};
    TRY(compile_jets(arena, problem, lift, link->lift, error));
    TRY(compile_jets(arena, problem, factor, link->factor, error));
    *source = &link->base;
    return STATUS_OK;
}
