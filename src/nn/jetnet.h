/* A tanh network of (arguments, noise) with one output, which carries its derivatives by the arguments forward through
 * the layers (Taylor mode). One reverse pass then gives the gradient of anything built on those derivatives. */
#pragma once

#include "base/geometry.h"
#include "nn/layers.h"

typedef struct JetPass JetPass;
struct JetPass {
    /* values[jets_count(jets)][points][samples] from arguments[arity][points] and noise[inputs - arity][samples].
     * If `keep`, backward() may follow. */
    void (*forward)(JetPass *pass, int points, const double *arguments, int samples, const double *noise, bool keep,
                    double *values);

    /* Given the adjoint of the last values, adds to the weights' gradient and, unless it is NULL, sets
     * argument_adjoint[arity][points]. May be called several times for one forward pass. */
    void (*backward)(JetPass *pass, const double *adjoint, double *argument_adjoint);
};

JetPass *jetpass_create_float(Arena *arena, const Layers *layers, int arity, Jets jets, int points, int samples);
JetPass *jetpass_create_double(Arena *arena, const Layers *layers, int arity, Jets jets, int points, int samples);

/* Evaluates `layers`, whose first `arity` inputs are the arguments and whose others are noise, for up to `points`
 * tuples of arguments times up to `samples` noise vectors. `jets` must equal its jets_closure(). */
static inline JetPass *jetpass_create(Arena *arena, const Layers *layers, int arity, Jets jets, int points,
                                      int samples) {
    return (layers->shape.precision == PRECISION_FP64 ? jetpass_create_double : jetpass_create_float)(
        arena, layers, arity, jets, points, samples);
}
