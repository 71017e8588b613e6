#include "nn/mlp.h"

#include "base/numeric.h"
#include "kernels/activation.h"
#include "kernels/convert.h"
#include "kernels/isa.h"
#include "nn/layer_copy.h"

/* Arrays of one layer, [samples][...]. */
typedef struct {
    real *in;
    real *slope; /* of the activation that follows the layer */
    real *delta; /* the adjoint of the layer's output, before that activation */
} Stage;

typedef struct {
    Mlp base;
    const Layers *layers;
    Activation activation;
    int samples;
    Stage *stage;
    real *spare[2];
} Pass;

VECTORISED static void multiply(size_t count, const real *factor, real *x) {
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        x[i] *= factor[i];
}

static size_t hidden_count(const Pass *pass) {
    return (size_t)pass->samples * pass->layers->shape.width;
}

static void forward(Mlp *mlp, int samples, const double *in, double *out) {
    Pass *pass = (Pass *)mlp;
    const Shape *shape = &pass->layers->shape;
    void (*const activate)(size_t, real *, real *) = pass->activation == ACTIVATION_TANH   ? REAL_NAME(tanh_slope)
                                                     : pass->activation == ACTIVATION_SILU ? REAL_NAME(silu)
                                                                                           : REAL_NAME(leaky_relu);
    pass->samples = samples;
    REAL_NAME(layers_refresh)(pass->layers);
    REAL_NAME(narrow)((size_t)samples * shape->inputs, in, pass->stage[0].in);
    for (int l = 0; l < shape->depth; l++) {
        REAL_NAME(layer_forward)(pass->layers, l, samples, samples, pass->stage[l].in, pass->stage[l + 1].in);
        activate(hidden_count(pass), pass->stage[l + 1].in, pass->stage[l].slope);
    }
    REAL_NAME(layer_forward)
    (pass->layers, shape->depth, samples, samples, pass->stage[shape->depth].in, pass->spare[0]);
    REAL_NAME(widen)((size_t)samples * shape->outputs, pass->spare[0], out);
}

static void propagate(Pass *pass, const double *adjoint) {
    const Shape *shape = &pass->layers->shape;
    REAL_NAME(narrow)((size_t)pass->samples * shape->outputs, adjoint, pass->stage[shape->depth].delta);
    for (int l = shape->depth; l > 0; l--) {
        REAL_NAME(layer_backward)(pass->layers, l, pass->samples, pass->stage[l].delta, pass->stage[l - 1].delta);
        multiply(hidden_count(pass), pass->stage[l - 1].slope, pass->stage[l - 1].delta);
    }
}

static void learn(Mlp *mlp, const double *adjoint) {
    Pass *pass = (Pass *)mlp;
    propagate(pass, adjoint);
    for (int l = 0; l <= pass->layers->shape.depth; l++)
        REAL_NAME(layer_gather)(pass->layers, l, pass->samples, pass->samples, pass->stage[l].in, pass->stage[l].delta);
    REAL_NAME(layers_flush)(pass->layers);
}

static void slope(Mlp *mlp, const double *adjoint, double *in_adjoint) {
    Pass *pass = (Pass *)mlp;
    propagate(pass, adjoint);
    REAL_NAME(layer_backward)(pass->layers, 0, pass->samples, pass->stage[0].delta, pass->spare[0]);
    REAL_NAME(widen)((size_t)pass->samples * pass->layers->shape.inputs, pass->spare[0], in_adjoint);
}

/* tanh'' = -2 tanh tanh', so the tangent sends this adjoint into the value's path. */
VECTORISED static void curvature(size_t count, const real *value, const real *tangent, real *delta) {
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        delta[i] *= -2 * value[i] * tangent[i];
}

VECTORISED static void multiply_add(size_t count, const real *a, const real *b, real *x) {
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        x[i] += a[i] * b[i];
}

/* The slope times its adjoint is a directional derivative of the network: a tangent carried forward, whose adjoints
 * are the deltas that slope() left. */
static void learn_slope(Mlp *mlp, const double *slope_adjoint) {
    Pass *pass = (Pass *)mlp;
    const Layers *layers = pass->layers;
    const int depth = layers->shape.depth, samples = pass->samples;
    const bool curved = pass->activation == ACTIVATION_TANH;
    REAL_NAME(narrow)((size_t)samples * layers->shape.inputs, slope_adjoint, pass->spare[0]);
    for (int l = 0; l <= depth; l++) {
        const real *tangent = pass->spare[l % 2];
        real *next = pass->spare[1 - l % 2];
        REAL_NAME(layer_gather)(layers, l, samples, 0, tangent, pass->stage[l].delta);
        if (l == depth)
            break;
        REAL_NAME(layer_forward)(layers, l, samples, 0, tangent, next);
        if (curved)
            curvature(hidden_count(pass), pass->stage[l + 1].in, next, pass->stage[l].delta);
        multiply(hidden_count(pass), pass->stage[l].slope, next);
    }
    for (int l = depth - 1; l >= 0 && curved; l--) {
        REAL_NAME(layer_gather)(layers, l, samples, samples, pass->stage[l].in, pass->stage[l].delta);
        if (l == 0)
            break;
        REAL_NAME(layer_backward)(layers, l, samples, pass->stage[l].delta, pass->spare[0]);
        multiply_add(hidden_count(pass), pass->spare[0], pass->stage[l - 1].slope, pass->stage[l - 1].delta);
    }
    REAL_NAME(layers_flush)(layers);
}

Mlp *REAL_NAME(mlp_create)(Arena *arena, const Layers *layers, Activation activation, int capacity) {
    const Shape *shape = &layers->shape;
    Pass *pass = NEW(arena, Pass, 1);
    *pass =
        (Pass){{forward, learn, slope, learn_slope}, layers, activation, .stage = NEW(arena, Stage, shape->depth + 1)};
    for (int l = 0; l <= shape->depth; l++) {
        const size_t in = (size_t)capacity * layer_inputs(shape, l), out = (size_t)capacity * layer_outputs(shape, l);
        pass->stage[l] = (Stage){NEW(arena, real, in), NEW(arena, real, out), NEW(arena, real, out)};
    }
    const size_t widest = max_int(shape->width, max_int(shape->inputs, shape->outputs));
    for (int i = 0; i < 2; i++)
        pass->spare[i] = NEW(arena, real, widest * capacity);
    return &pass->base;
}
