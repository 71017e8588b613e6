/* A pass of a plain network over a batch. Unlike most arrays, these hold one sample in each row. */
#pragma once

#include "nn/layers.h"

typedef struct Mlp Mlp;
struct Mlp {
    /* out[samples][outputs] from in[samples][inputs]. */
    void (*forward)(Mlp *mlp, int samples, const double *in, double *out);

    /* Given the adjoint of the last output, adds to the weights' gradient. */
    void (*learn)(Mlp *mlp, const double *adjoint);

    /* Given the same, sets in_adjoint[samples][inputs] instead. */
    void (*slope)(Mlp *mlp, const double *adjoint, double *in_adjoint);

    /* After slope(), and given the adjoint of its result, adds to the weights' gradient. Not for SiLU. */
    void (*learn_slope)(Mlp *mlp, const double *slope_adjoint);
};

Mlp *mlp_create_float(Arena *arena, const Layers *layers, Activation activation, int capacity);
Mlp *mlp_create_double(Arena *arena, const Layers *layers, Activation activation, int capacity);

/* A pass for up to `capacity` samples, in the precision of `layers`. */
static inline Mlp *mlp_create(Arena *arena, const Layers *layers, Activation activation, int capacity) {
    return (layers->shape.precision == PRECISION_FP64 ? mlp_create_double : mlp_create_float)(arena, layers, activation,
                                                                                              capacity);
}
