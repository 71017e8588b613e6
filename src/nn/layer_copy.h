/* A network's weights and gradient in working precision. Private to nn/. */
#pragma once

#include "kernels/packed.h"
#include "kernels/real.h"
#include "nn/layers.h"

/* Arrays of `real`. `matrix` and `gradient` end with the bias. Small products run fastest with B untransposed, so the
 * backward pass has its own copy of the matrix. */
typedef struct {
    void *matrix, *transposed, *gradient;
    Packed *packed, *packed_transposed; /* NULL where the libraries multiply, as they always do in double */
} LayerArrays;

struct LayerCopy {
    unsigned long version;
    LayerArrays *layer;
};

/* Brings the copy up to date with the weights. */
void REAL_NAME(layers_refresh)(const Layers *layers);

/* Moves the gradient that the copy has gathered into the weights' own. */
void REAL_NAME(layers_flush)(const Layers *layers);

/* out[rows][outputs] = in[rows][inputs] * matrix; the first `biased` rows get the bias too. */
void REAL_NAME(layer_forward)(const Layers *layers, int layer, int rows, int biased, const real *in, real *out);

/* in_adjoint[rows][inputs] = adjoint[rows][outputs] * matrix'. */
void REAL_NAME(layer_backward)(const Layers *layers, int layer, int rows, const real *adjoint, real *in_adjoint);

/* Gathers the layer's gradient, given its input and the adjoint of its output. */
void REAL_NAME(layer_gather)(const Layers *layers, int layer, int rows, int biased, const real *in,
                             const real *adjoint);
