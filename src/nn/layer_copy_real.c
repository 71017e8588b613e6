#include "nn/layer_copy.h"

#include "kernels/convert.h"
#include "kernels/isa.h"
#include "kernels/product.h"

VECTORISED static void transpose(int rows, int columns, const real *restrict from, real *restrict to) {
    enum { BLOCK = 8 };
    int r = 0;
    for (; r + BLOCK <= rows; r += BLOCK)
        for (int c = 0; c < columns; c++)
            for (int i = 0; i < BLOCK; i++)
                to[(size_t)c * rows + r + i] = from[(size_t)(r + i) * columns + c];
    for (; r < rows; r++)
        for (int c = 0; c < columns; c++)
            to[(size_t)c * rows + r] = from[(size_t)r * columns + c];
}

void REAL_NAME(layers_refresh)(const Layers *layers) {
    if (layers->copy->version == layers->weights->version)
        return;
    layers->copy->version = layers->weights->version;
    const double *from = layers->weights->value + layers->offset;
    for (int l = 0; l <= layers->shape.depth; l++) {
        const int inputs = layer_inputs(&layers->shape, l), outputs = layer_outputs(&layers->shape, l);
        const LayerArrays *arrays = &layers->copy->layer[l];
        REAL_NAME(narrow)((size_t)(inputs + 1) * outputs, from, arrays->matrix);
        transpose(inputs, outputs, arrays->matrix, arrays->transposed);
        if (arrays->packed) {
            arrays->packed->set(arrays->packed, arrays->matrix);
            arrays->packed_transposed->set(arrays->packed_transposed, arrays->transposed);
        }
        from += (size_t)(inputs + 1) * outputs;
    }
}

VECTORISED void REAL_NAME(layers_flush)(const Layers *layers) {
    double *to = layers->weights->gradient + layers->offset;
    for (int l = 0; l <= layers->shape.depth; l++) {
        const size_t count = (size_t)(layer_inputs(&layers->shape, l) + 1) * layer_outputs(&layers->shape, l);
        real *from = layers->copy->layer[l].gradient;
#pragma omp simd
        for (size_t i = 0; i < count; i++) {
            to[i] += from[i];
            from[i] = 0;
        }
        to += count;
    }
}

/* Sums the lanes by halves. A simd reduction adds them one by one, which takes longer than the products. */
INLINE real dot(size_t count, const real *a, const real *b) {
    enum { LANES = 16 };
    real sums[LANES] = {0}, rest = 0;
    size_t i = 0;
    for (; i + LANES <= count; i += LANES)
#pragma omp simd
        for (int l = 0; l < LANES; l++)
            sums[l] += a[i + l] * b[i + l];
    for (; i < count; i++)
        rest += a[i] * b[i];
    UNROLLED
    for (int half = LANES / 2; half > 0; half /= 2) {
        UNROLLED
        for (int l = 0; l < half; l++)
            sums[l] += sums[l + half];
    }
    return sums[0] + rest;
}

VECTORISED void REAL_NAME(layer_forward)(const Layers *layers, int layer, int rows, int biased, const real *in,
                                         real *out) {
    const size_t inputs = layer_inputs(&layers->shape, layer), outputs = layer_outputs(&layers->shape, layer);
    const real *matrix = layers->copy->layer[layer].matrix, *bias = matrix + inputs * outputs;
    const Packed *packed = layers->copy->layer[layer].packed;
    if (packed) {
        packed->apply(packed, rows, (const float *)in, biased, (const float *)bias, (float *)out);
        return;
    }
    if (outputs > 1)
        REAL_NAME(product)(0, rows, (int)outputs, (int)inputs, in, matrix, out);
    for (int r = 0; r < rows && outputs == 1; r++)
        out[r] = dot(inputs, in + r * inputs, matrix);
    for (int r = 0; r < biased; r++)
#pragma omp simd
        for (size_t i = 0; i < outputs; i++)
            out[r * outputs + i] += bias[i];
}

void REAL_NAME(layer_backward)(const Layers *layers, int layer, int rows, const real *adjoint, real *in_adjoint) {
    const int inputs = layer_inputs(&layers->shape, layer), outputs = layer_outputs(&layers->shape, layer);
    const Packed *packed = layers->copy->layer[layer].packed_transposed;
    if (packed)
        packed->apply(packed, rows, (const float *)adjoint, 0, NULL, (float *)in_adjoint);
    else
        REAL_NAME(product)(0, rows, inputs, outputs, adjoint, layers->copy->layer[layer].transposed, in_adjoint);
}

VECTORISED void REAL_NAME(layer_gather)(const Layers *layers, int layer, int rows, int biased, const real *in,
                                        const real *adjoint) {
    const int inputs = layer_inputs(&layers->shape, layer), outputs = layer_outputs(&layers->shape, layer);
    real *matrix = layers->copy->layer[layer].gradient, *bias = matrix + (size_t)inputs * outputs;
    const Packed *packed = layers->copy->layer[layer].packed;
    if (packed)
        packed->gather(packed, rows, (const float *)in, (const float *)adjoint, (float *)matrix);
    else if (outputs == 1)
        REAL_NAME(product)(ACCUMULATE, 1, inputs, rows, adjoint, in, matrix);
    else
        REAL_NAME(product)(TRANSPOSE_A | ACCUMULATE, inputs, outputs, rows, in, adjoint, matrix);
    for (int r = 0; r < biased; r++)
#pragma omp simd
        for (int i = 0; i < outputs; i++)
            bias[i] += adjoint[(size_t)r * outputs + i];
}
