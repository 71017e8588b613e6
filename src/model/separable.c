#include "model/generators.h"

#include <string.h>

#include "base/numeric.h"
#include "kernels/isa.h"
#include "kernels/product.h"
#include "kernels/vector.h"
#include "nn/mlp.h"

/* coefficients = bias + noise * linear + network(noise); with a gate, the second term times exp(network'(noise)). */
typedef struct {
    Source base;
    Blueprint blueprint;
    Weights *weights;
    size_t shifts, bias, linear; /* offsets of the weights */
    const Layers *layers;        /* NULL without a network */
} Separable;

typedef struct {
    Probe base;
    const Separable *source;
    int rows, used;                    /* `used` modes are not zero at these sites */
    double *centre, *shifts;           /* [rows], [rows][shifts] */
    double *modes, *learnt_transposed; /* [rows][modes], [learnt][rows] */
    Mlp *mlp;
    double *coefficients;              /* [modes][samples] */
    double *noise, *sum, *gated, *net; /* a sample in each row; `net` has the gates after the additive part */
} SeparableProbe;

static int network_outputs(const Blueprint *blueprint) {
    return blueprint->learnt * (blueprint->gated ? 2 : 1);
}

VECTORISED static void add_network(SeparableProbe *probe, int samples) {
    const Blueprint *blueprint = &probe->source->blueprint;
    const size_t learnt = blueprint->learnt;
    probe->mlp->forward(probe->mlp, samples, probe->noise, probe->net);
    for (int s = 0; s < samples; s++) {
        double *sum = probe->sum + s * learnt, *net = probe->net + (size_t)s * network_outputs(blueprint);
        if (blueprint->gated) {
            vector_exp(learnt, net + learnt, net + learnt);
            for (size_t i = 0; i < learnt; i++)
                probe->gated[s * learnt + i] = sum[i] *= net[learnt + i];
        }
        for (size_t i = 0; i < learnt; i++)
            sum[i] += net[i];
    }
}

/* Leaves in probe->sum the adjoint of the linear part. */
VECTORISED static void learn_network(SeparableProbe *probe, int samples) {
    const size_t learnt = probe->source->blueprint.learnt;
    const bool gated = probe->source->blueprint.gated;
    for (int s = 0; s < samples && gated; s++) {
        double *adjoint = probe->sum + s * learnt, *net = probe->net + 2 * learnt * s;
        double *both = probe->gated + ((size_t)samples + 2 * (size_t)s) * learnt;
        for (size_t i = 0; i < learnt; i++) {
            both[i] = adjoint[i];
            both[learnt + i] = adjoint[i] * probe->gated[s * learnt + i];
            adjoint[i] *= net[learnt + i];
        }
    }
    probe->mlp->learn(probe->mlp, gated ? probe->gated + samples * learnt : probe->sum);
}

static void forward(Probe *base, int samples, const double *noise, bool keep, double *values) {
    (void)keep;
    SeparableProbe *probe = (SeparableProbe *)base;
    const Separable *source = probe->source;
    const Blueprint *blueprint = &source->blueprint;
    const double *weights = source->weights->value;
    const int learnt = blueprint->learnt, modes = probe->used, shifts = blueprint->shifts.count;
    const size_t n = samples;

    vector_transpose(blueprint->noise_count, samples, noise + blueprint->noise_first * n, probe->noise);
    product_double(0, samples, learnt, blueprint->noise_count, probe->noise, weights + source->linear, probe->sum);
    if (probe->mlp)
        add_network(probe, samples);
    vector_transpose(samples, learnt, probe->sum, probe->coefficients);
    for (int m = 0; m < learnt; m++)
        vector_affine(n, 1, weights[source->bias + m], probe->coefficients + m * n, probe->coefficients + m * n);
    memcpy(probe->coefficients + learnt * n, noise + blueprint->detail_first * n, (modes - learnt) * n * sizeof *noise);

    for (int row = 0; row < probe->rows; row++) {
        const double shift = vector_dot(shifts, probe->shifts + (size_t)row * shifts, weights + source->shifts);
        vector_fill(n, probe->centre[row] + shift, values + row * n);
    }
    product_double(ACCUMULATE, probe->rows, samples, modes, probe->modes, probe->coefficients, values);
}

static void backward(Probe *base, int samples, const double *values, double *adjoint) {
    (void)values;
    SeparableProbe *probe = (SeparableProbe *)base;
    const Separable *source = probe->source;
    const int learnt = source->blueprint.learnt, shifts = source->blueprint.shifts.count;
    const size_t n = samples;
    double *gradient = source->weights->gradient;

    for (int row = 0; row < probe->rows && shifts > 0; row++)
        vector_add(shifts, vector_sum(n, adjoint + row * n), probe->shifts + (size_t)row * shifts,
                   gradient + source->shifts);
    product_double(0, learnt, samples, probe->rows, probe->learnt_transposed, adjoint, probe->coefficients);
    for (int m = 0; m < learnt; m++)
        gradient[source->bias + m] += vector_sum(n, probe->coefficients + m * n);
    vector_transpose(learnt, samples, probe->coefficients, probe->sum);
    if (probe->mlp)
        learn_network(probe, samples);
    product_double(TRANSPOSE_A | ACCUMULATE, source->blueprint.noise_count, learnt, samples, probe->noise, probe->sum,
                   gradient + source->linear);
}

/* The fine detail vanishes at the field's own sensors, which are often all that training reads. */
static size_t modes_in_use(const Blueprint *blueprint, size_t rows, const double *values) {
    const size_t modes = blueprint->modes.count, learnt = blueprint->learnt;
    for (const double *row = values; row < values + rows * modes; row += modes)
        if (vector_dot(modes - learnt, row + learnt, row + learnt) > 1e-6 * vector_dot(learnt, row, row))
            return modes;
    return learnt;
}

static void tabulate(SeparableProbe *probe, Arena *arena, const Sites *sites, int site_count) {
    const Blueprint *blueprint = &probe->source->blueprint;
    const size_t rows = probe->rows, modes = blueprint->modes.count, learnt = blueprint->learnt;
    probe->centre = NEW(arena, double, rows);
    probe->shifts = NEW(arena, double, (rows * blueprint->shifts.count));
    probe->modes = NEW(arena, double, (rows * modes));
    probe->learnt_transposed = NEW(arena, double, (rows * learnt));
    for (int i = 0; i < site_count; i++) {
        const size_t row = sites_rows(sites, i);
        basis_evaluate(&blueprint->centre, sites[i], probe->centre + row);
        basis_evaluate(&blueprint->shifts, sites[i], probe->shifts + row * blueprint->shifts.count);
        blueprint_modes(blueprint, sites[i], probe->modes + row * modes);
    }
    const size_t used = modes_in_use(blueprint, rows, probe->modes);
    for (size_t row = 0; row < rows; row++) {
        memmove(probe->modes + row * used, probe->modes + row * modes, used * sizeof(double));
        for (size_t m = 0; m < learnt; m++)
            probe->learnt_transposed[m * rows + row] = probe->modes[row * used + m];
    }
    probe->used = (int)used;
}

static Probe *bind(const Source *base, Arena *arena, const Sites *sites, int site_count, int capacity) {
    const Separable *source = (const Separable *)base;
    const Blueprint *blueprint = &source->blueprint;
    const int learnt = blueprint->learnt;
    const size_t block = (size_t)learnt * capacity;
    SeparableProbe *probe = NEW(arena, SeparableProbe, 1);
    *probe = (SeparableProbe){.source = source, .rows = (int)sites_rows(sites, site_count)};
    tabulate(probe, arena, sites, site_count);
    probe->mlp = source->layers ? mlp_create(arena, source->layers, ACTIVATION_SILU, capacity) : NULL;
    probe->coefficients = NEW(arena, double, (size_t)probe->used *capacity);
    probe->noise = NEW(arena, double, (size_t)blueprint->noise_count *capacity);
    probe->sum = NEW(arena, double, block);
    probe->gated = NEW(arena, double, 3 * block);
    probe->net = NEW(arena, double, 2 * block);
    const double flops = 2.0 * probe->rows * probe->used + 2.0 * learnt * blueprint->noise_count;
    const int detail_end = probe->used > learnt ? blueprint->detail_first + probe->used - learnt : 0;
    probe->base = (Probe){forward, backward, flops + (source->layers ? shape_flops(&source->layers->shape) : 0),
                          8.0 * probe->used, max_int(blueprint->noise_first + blueprint->noise_count, detail_end)};
    return &probe->base;
}

static size_t add_weights(Weights *weights, size_t count, const double *start) {
    const size_t offset = weights_add(weights, count);
    if (start && count > 0)
        memcpy(weights->value + offset, start, count * sizeof *start);
    return offset;
}

/* Stiffens the hidden modes' columns of the matrix [rows][learnt] at `offset`. */
static void hold_hidden(const Separable *source, size_t offset, int rows) {
    const Blueprint *blueprint = &source->blueprint;
    for (int row = 0; row < rows; row++)
        for (int m = blueprint->local_from; m < blueprint->learnt; m++)
            source->weights->stiffness[offset + (size_t)row * blueprint->learnt + m] = blueprint->stiffness;
}

Source *separable_create(Arena *arena, Weights *weights, const Blueprint *blueprint, Precision precision,
                         Stream stream) {
    Separable *source = NEW(arena, Separable, 1);
    const double tabulated = 1.0 + blueprint->shifts.count + blueprint->modes.count + blueprint->learnt;
    *source = (Separable){.base = {bind, 8 * tabulated}, *blueprint, weights};
    source->shifts =
        add_weights(weights, blueprint->shifts.count, blueprint->start.columns ? blueprint->start.values : NULL);
    source->bias = add_weights(weights, blueprint->learnt, NULL);
    source->linear = add_weights(weights, (size_t)blueprint->noise_count * blueprint->learnt, blueprint->linear);
    hold_hidden(source, source->bias, 1 + blueprint->noise_count);
    if (blueprint->learnt > 0 && blueprint->noise_count > 0 && blueprint->depth > 0) {
        const Shape shape = {blueprint->noise_count, blueprint->width, blueprint->depth, network_outputs(blueprint),
                             precision};
        source->layers = layers_create(arena, weights, shape, stream);
        layers_silence(source->layers);
        hold_hidden(source, source->layers->offset + layer_start(&shape, shape.depth), shape.width + 1);
    }
    return &source->base;
}
