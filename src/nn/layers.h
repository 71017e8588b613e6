/* The weights of a fully connected network. Layer l is a matrix [inputs][outputs] followed by a bias [outputs]. */
#pragma once

#include "base/random.h"
#include "nn/weights.h"
#include "problem/settings.h"

typedef struct {
    int inputs, width, depth, outputs; /* `depth` hidden layers, at least one */
    Precision precision;               /* of the arithmetic; arrays in and out are always double */
} Shape;

typedef struct LayerCopy LayerCopy;

typedef struct {
    Shape shape;
    Weights *weights;
    size_t offset, count; /* its part of the weights */
    LayerCopy *copy;      /* in working precision, shared by the passes over these layers */
} Layers;

/* Adds a network to `weights`, with uniform Xavier matrices drawn from `stream` and zero biases. */
Layers *layers_create(Arena *arena, Weights *weights, Shape shape, Stream stream);

/* The sizes of layer `layer` (0 .. depth), and where it starts, counted from Layers.offset. */
int layer_inputs(const Shape *shape, int layer);
int layer_outputs(const Shape *shape, int layer);
size_t layer_start(const Shape *shape, int layer);

/* Zeroes the last layer, so that the network starts as the constant 0. */
void layers_silence(const Layers *layers);

/* The multiplications and additions of one row's forward pass. */
double shape_flops(const Shape *shape);
