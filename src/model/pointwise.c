#include "model/generators.h"

#include "kernels/vector.h"
#include "nn/jetnet.h"

typedef struct {
    Source base;
    Domain domain;
    const Layers *layers;
    double offset, scale;
} Pointwise;

typedef struct {
    Probe base;
    const Pointwise *source;
    const Sites *sites;
    int site_count;
    JetPass **passes;
    double **arguments;
} PointwiseProbe;

/* Takes the network's jets, or their adjoint, between its units and the user's. Returns the end of the array. */
static double *rescale(const Pointwise *source, Sites sites, int samples, double offset, double *values) {
    const JetTable table = jets_table(sites.jets);
    const size_t block = (size_t)sites.count * samples;
    for (int j = 0; j < table.count; j++, values += block) {
        int by[2];
        double factor = source->scale;
        for (int order = jet_arguments(table.jet[j], by); order > 0; order--)
            factor *= 2 / (source->domain.high[by[order - 1]] - source->domain.low[by[order - 1]]);
        vector_affine(block, factor, j == 0 ? offset : 0, values, values);
    }
    return values;
}

static void forward(Probe *base, int samples, const double *noise, bool keep, double *values) {
    const PointwiseProbe *probe = (PointwiseProbe *)base;
    for (int i = 0; i < probe->site_count; i++) {
        JetPass *pass = probe->passes[i];
        pass->forward(pass, probe->sites[i].count, probe->arguments[i], samples, noise, keep, values);
        values = rescale(probe->source, probe->sites[i], samples, probe->source->offset, values);
    }
}

static void backward(Probe *base, int samples, const double *values, double *adjoint) {
    (void)values;
    const PointwiseProbe *probe = (PointwiseProbe *)base;
    for (int i = 0; i < probe->site_count; i++) {
        double *next = rescale(probe->source, probe->sites[i], samples, 0, adjoint);
        probe->passes[i]->backward(probe->passes[i], adjoint, NULL);
        adjoint = next;
    }
}

static Probe *bind(const Source *base, Arena *arena, const Sites *sites, int site_count, int capacity) {
    const Pointwise *source = (const Pointwise *)base;
    const Domain *domain = &source->domain;
    const Shape *shape = &source->layers->shape;
    const double rows = (double)sites_rows(sites, site_count), hidden = shape->width * shape->depth;
    PointwiseProbe *probe = NEW(arena, PointwiseProbe, 1);
    *probe = (PointwiseProbe){{forward, backward, rows * 2 * (hidden - shape->width + 1) * shape->width,
                               rows * hidden * sizeof(float), shape->inputs - domain->dimension},
                              source,
                              sites,
                              site_count,
                              NEW(arena, JetPass *, site_count),
                              NEW(arena, double *, site_count)};
    for (int i = 0; i < site_count; i++) {
        const int count = sites[i].count;
        probe->passes[i] = jetpass_create(arena, source->layers, domain->dimension, sites[i].jets, count, capacity);
        probe->arguments[i] = NEW(arena, double, (size_t)domain->dimension *count);
        for (int a = 0; a < domain->dimension; a++)
            for (int p = 0; p < count; p++)
                probe->arguments[i][(size_t)a * count + p] =
                    2 * (sites[i].points[p].x[a] - domain->low[a]) / (domain->high[a] - domain->low[a]) - 1;
    }
    return &probe->base;
}

Source *pointwise_create(Arena *arena, Weights *weights, const Domain *domain, Shape shape, double offset, double scale,
                         Stream stream) {
    Pointwise *source = NEW(arena, Pointwise, 1);
    *source =
        (Pointwise){{bind, 8.0 * shape.width}, *domain, layers_create(arena, weights, shape, stream), offset, scale};
    return &source->base;
}
