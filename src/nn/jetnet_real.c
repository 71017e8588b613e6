#include "nn/jetnet.h"

#include <string.h>

#include "kernels/activation.h"
#include "kernels/convert.h"
#include "kernels/isa.h"
#include "kernels/product.h"
#include "nn/layer_copy.h"

/* A tile of this many rows goes through all layers before the next one starts, so that it stays in the cache. Wide
 * layers do not fit there anyway, and long tiles spread the cost of reading them. */
static int tile_rows(int width) {
    return width <= 200 ? 48 : 384;
}

/* An item is one point with one sample. A tile's activations are [jets][items][width] for each hidden layer. */
typedef struct {
    JetPass base;
    const Layers *layers;
    JetTable table;
    int arity, tile, points, samples;
    size_t slab;                    /* the room for one layer of one tile */
    real *arguments, *noise;        /* [arity][points], [noise][samples] */
    real *point_part, *sample_part; /* the first layer's two terms, or their adjoints: [points or samples][width] */
    real *activations, *adjoints[2], *outputs;
} Pass;

/* h = tanh(a), so h' = (1 - h^2) a' and h'' = (1 - h^2) (a'' - 2 h a' a'). In place: second derivatives go first. */
VECTORISED static void activate(const JetTable *table, size_t block, real *a) {
    REAL_NAME(tanh)(block, a);
    for (int j = table->count - 1; j > table->firsts; j--) {
        const real *p = a + table->parents[j][0] * block, *q = a + table->parents[j][1] * block;
        real *second = a + j * block;
#pragma omp simd
        for (size_t i = 0; i < block; i++)
            second[i] = (1 - a[i] * a[i]) * (second[i] - 2 * a[i] * p[i] * q[i]);
    }
    for (int j = 1; j <= table->firsts; j++) {
        real *first = a + j * block;
#pragma omp simd
        for (size_t i = 0; i < block; i++)
            first[i] *= 1 - a[i] * a[i];
    }
}

/* Turns the adjoint g of the activations h into that of the pre-activations. It needs h alone. */
VECTORISED static void activate_backward(const JetTable *table, size_t block, const real *h, real *g) {
#pragma omp simd
    for (size_t i = 0; i < block; i++)
        g[i] *= 1 - h[i] * h[i];
    for (int j = 1; j < table->count; j++) {
        const real *own = h + j * block;
        real *adjoint = g + j * block;
        if (j > table->firsts) {
            const size_t p = table->parents[j][0] * block, q = table->parents[j][1] * block;
#pragma omp simd
            for (size_t i = 0; i < block; i++) {
                const real twice = 2 * adjoint[i];
                g[i] -= twice * h[p + i] * h[q + i];
                g[p + i] -= twice * h[i] * h[q + i];
                g[q + i] -= twice * h[i] * h[p + i];
            }
        }
#pragma omp simd
        for (size_t i = 0; i < block; i++) {
            g[i] -= 2 * h[i] * own[i] * adjoint[i];
            adjoint[i] *= 1 - h[i] * h[i];
        }
    }
}

/* The first layer's row for the argument by which first derivative `j` differentiates. */
static size_t argument_row(const Pass *pass, int j) {
    return (size_t)(pass->table.jet[j] - jet_first(0)) * pass->layers->shape.width;
}

VECTORISED static void first_layer(const Pass *pass, size_t first, int items, real *a) {
    const size_t width = pass->layers->shape.width, block = items * width;
    const real *matrix = pass->layers->copy->layer[0].matrix;
    for (int item = 0; item < items; item++) {
        const real *point = pass->point_part + (first + item) / pass->samples * width;
        const real *sample = pass->sample_part + (first + item) % pass->samples * width;
#pragma omp simd
        for (size_t i = 0; i < width; i++)
            a[item * width + i] = point[i] + sample[i];
        for (int j = 1; j <= pass->table.firsts; j++)
            memcpy(a + j * block + item * width, matrix + argument_row(pass, j), width * sizeof *a);
    }
    memset(a + (1 + pass->table.firsts) * block, 0, (pass->table.count - 1 - pass->table.firsts) * block * sizeof *a);
}

VECTORISED static void add_row(size_t width, const real *from, real *to) {
#pragma omp simd
    for (size_t i = 0; i < width; i++)
        to[i] += from[i];
}

static void first_layer_backward(const Pass *pass, size_t first, int items, const real *g) {
    const size_t width = pass->layers->shape.width;
    real *gradient = pass->layers->copy->layer[0].gradient;
    for (int item = 0; item < items; item++) {
        add_row(width, g + item * width, pass->point_part + (first + item) / pass->samples * width);
        add_row(width, g + item * width, pass->sample_part + (first + item) % pass->samples * width);
        for (int j = 1; j <= pass->table.firsts; j++)
            add_row(width, g + ((size_t)j * items + item) * width, gradient + argument_row(pass, j));
    }
}

static int items_at(const Pass *pass, size_t first) {
    const size_t left = (size_t)pass->points * pass->samples - first;
    return left < (size_t)pass->tile ? (int)left : pass->tile;
}

static real *kept(const Pass *pass, size_t first, int layer) {
    return pass->activations + (first / pass->tile * pass->layers->shape.depth + layer) * pass->slab;
}

static void forward(JetPass *base, int points, const double *arguments, int samples, const double *noise, bool keep,
                    double *values) {
    Pass *pass = (Pass *)base;
    const Layers *layers = pass->layers;
    const int width = layers->shape.width, depth = layers->shape.depth, noises = layers->shape.inputs - pass->arity;
    const real *matrix = layers->copy->layer[0].matrix;
    pass->points = points, pass->samples = samples;
    REAL_NAME(layers_refresh)(layers);
    REAL_NAME(narrow)((size_t)pass->arity * points, arguments, pass->arguments);
    REAL_NAME(narrow)((size_t)noises * samples, noise, pass->noise);
    REAL_NAME(product)(TRANSPOSE_A, points, width, pass->arity, pass->arguments, matrix, pass->point_part);
    REAL_NAME(product)
    (TRANSPOSE_A, samples, width, noises, pass->noise, matrix + pass->arity * width, pass->sample_part);
    for (int s = 0; s < samples; s++)
        add_row(width, matrix + (size_t)layers->shape.inputs * width, pass->sample_part + (size_t)s * width);

    const size_t total = (size_t)points * samples;
    for (size_t first = 0; first < total; first += pass->tile) {
        const int items = items_at(pass, first), rows = items * pass->table.count;
        const real *in = NULL;
        for (int l = 0; l < depth; l++) {
            real *out = keep ? kept(pass, first, l) : pass->adjoints[l % 2];
            if (l == 0)
                first_layer(pass, first, items, out);
            else
                REAL_NAME(layer_forward)(layers, l, rows, items, in, out);
            activate(&pass->table, (size_t)items * width, out);
            in = out;
        }
        REAL_NAME(layer_forward)(layers, depth, rows, items, in, pass->outputs);
        for (int j = 0; j < pass->table.count; j++)
            REAL_NAME(widen)(items, pass->outputs + j * items, values + j * total + first);
    }
}

static void backward(JetPass *base, const double *adjoint, double *argument_adjoint) {
    Pass *pass = (Pass *)base;
    const Layers *layers = pass->layers;
    const int width = layers->shape.width, noises = layers->shape.inputs - pass->arity;
    const int points = pass->points, samples = pass->samples;
    memset(pass->point_part, 0, (size_t)points * width * sizeof(real));
    memset(pass->sample_part, 0, (size_t)samples * width * sizeof(real));

    const size_t total = (size_t)points * samples;
    for (size_t first = 0; first < total; first += pass->tile) {
        const int items = items_at(pass, first), rows = items * pass->table.count;
        for (int j = 0; j < pass->table.count; j++)
            REAL_NAME(narrow)(items, adjoint + j * total + first, pass->outputs + j * items);
        const real *g = pass->outputs;
        for (int l = layers->shape.depth; l > 0; l--) {
            const real *in = kept(pass, first, l - 1);
            REAL_NAME(layer_gather)(layers, l, rows, items, in, g);
            REAL_NAME(layer_backward)(layers, l, rows, g, pass->adjoints[l % 2]);
            activate_backward(&pass->table, (size_t)items * width, in, pass->adjoints[l % 2]);
            g = pass->adjoints[l % 2];
        }
        first_layer_backward(pass, first, items, g);
    }

    real *gradient = layers->copy->layer[0].gradient;
    REAL_NAME(product)(ACCUMULATE, pass->arity, width, points, pass->arguments, pass->point_part, gradient);
    REAL_NAME(product)
    (ACCUMULATE, noises, width, samples, pass->noise, pass->sample_part, gradient + pass->arity * width);
    for (int s = 0; s < samples; s++)
        add_row(width, pass->sample_part + (size_t)s * width, gradient + (size_t)layers->shape.inputs * width);
    REAL_NAME(layers_flush)(layers);

    const real *matrix = layers->copy->layer[0].matrix;
    for (int i = 0; argument_adjoint && i < pass->arity * points; i++) {
        const real *row = matrix + (size_t)(i / points) * width,
                   *part = pass->point_part + (size_t)(i % points) * width;
        argument_adjoint[i] = 0;
        for (int w = 0; w < width; w++)
            argument_adjoint[i] += row[w] * part[w];
    }
}

JetPass *REAL_NAME(jetpass_create)(Arena *arena, const Layers *layers, int arity, Jets jets, int points, int samples) {
    const Shape *shape = &layers->shape;
    Pass *pass = NEW(arena, Pass, 1);
    *pass = (Pass){
        {forward, backward}, layers, jets_table(jets), arity, .tile = tile_rows(shape->width) / jets_count(jets)};
    pass->slab = (size_t)tile_rows(shape->width) * shape->width;
    pass->arguments = NEW(arena, real, (size_t)arity * points);
    pass->noise = NEW(arena, real, (size_t)(shape->inputs - arity) * samples);
    pass->point_part = NEW(arena, real, (size_t)points * shape->width);
    pass->sample_part = NEW(arena, real, (size_t)samples * shape->width);
    const size_t tiles = ((size_t)points * samples + pass->tile - 1) / pass->tile;
    pass->activations = NEW(arena, real, tiles * shape->depth * pass->slab);
    for (int i = 0; i < 2; i++)
        pass->adjoints[i] = NEW(arena, real, pass->slab);
    pass->outputs = NEW(arena, real, tile_rows(shape->width));
    return &pass->base;
}
