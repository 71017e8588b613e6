#include "nn/layers.h"

#include <math.h>

#include "kernels/vector.h"
#include "nn/layer_copy.h"

int layer_inputs(const Shape *shape, int layer) {
    return layer == 0 ? shape->inputs : shape->width;
}

int layer_outputs(const Shape *shape, int layer) {
    return layer == shape->depth ? shape->outputs : shape->width;
}

size_t layer_start(const Shape *shape, int layer) {
    size_t start = 0;
    for (int l = 0; l < layer; l++)
        start += (size_t)(layer_inputs(shape, l) + 1) * layer_outputs(shape, l);
    return start;
}

double shape_flops(const Shape *shape) {
    return 2.0 * (double)layer_start(shape, shape->depth + 1);
}

Layers *layers_create(Arena *arena, Weights *weights, Shape shape, Stream stream) {
    Layers *layers = NEW(arena, Layers, 1);
    const size_t count = layer_start(&shape, shape.depth + 1);
    *layers = (Layers){shape, weights, weights_add(weights, count), count, NEW(arena, LayerCopy, 1)};
    layers->copy->layer = NEW(arena, LayerArrays, shape.depth + 1);
    const size_t size = shape.precision == PRECISION_FP64 ? sizeof(double) : sizeof(float);
    for (int l = 0; l <= shape.depth; l++) {
        const int inputs = layer_inputs(&shape, l), outputs = layer_outputs(&shape, l);
        const size_t entries = (size_t)inputs * outputs;
        double *matrix = weights->value + layers->offset + layer_start(&shape, l);
        for (size_t i = 0; i < entries; i++)
            matrix[i] = (2 * random_uniform(stream, i, l) - 1) * sqrt(6.0 / (inputs + outputs));
        LayerArrays *arrays = &layers->copy->layer[l];
        arrays->matrix = arena_alloc(arena, entries + outputs, size);
        arrays->transposed = arena_alloc(arena, entries, size);
        arrays->gradient = arena_alloc(arena, entries + outputs, size);
        /* The first and last layers meet the user's units, in which rounding to a row's largest entry could be ruin. */
        if (l > 0 && l < shape.depth) {
            arrays->packed = packed_create(arena, shape.precision, inputs, outputs);
            arrays->packed_transposed = packed_create(arena, shape.precision, outputs, inputs);
        }
    }
    weights->version++;
    return layers;
}

void layers_silence(const Layers *layers) {
    const size_t start = layer_start(&layers->shape, layers->shape.depth);
    vector_fill(layers->count - start, 0, layers->weights->value + layers->offset + start);
    layers->weights->version++;
}
