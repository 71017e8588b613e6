/* A learnt function of a few arguments that is the same in every snapshot: an entry of `functions`. */
#pragma once

#include "base/geometry.h"
#include "nn/layers.h"

typedef struct Function Function;

typedef struct {
    int arity, width, depth;
    double low[JET_ARGUMENTS], high[JET_ARGUMENTS]; /* the arguments' usual ranges */
    bool positive;                                  /* start * exp(network), and otherwise start + scale * network */
    double start, scale;
    Precision precision;
} FunctionSpec;

/* Adds the function's network to `weights`. It starts as the constant `start`. */
Function *function_create(Arena *arena, Weights *weights, const FunctionSpec *spec, Stream stream);

/* values[jet][count] at arguments[i][count], for each jet whose pointer is not NULL. Any count works. */
void function_forward(Function *function, size_t count, const double *const *arguments,
                      double *const values[JET_COUNT]);

/* Given adjoints[jet][count] (NULL for zero) at those arguments, adds to the weights' gradient and to each
 * argument_adjoints[i][count] that is not NULL (as the table itself may be). Needs no forward call before it. */
void function_backward(Function *function, size_t count, const double *const *arguments,
                       const double *const adjoints[JET_COUNT], double *const *argument_adjoints);
