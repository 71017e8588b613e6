#include "kernels/jets.h"

#include "kernels/isa.h"
#include "kernels/vector.h"

VECTORISED void jets_exp(const JetTable *table, size_t block, double *values) {
    vector_exp(block, values, values);
    for (int j = table->count - 1; j > 0; j--) {
        const double *p = values + table->parents[j][0] * block, *q = values + table->parents[j][1] * block;
        double *own = values + j * block;
        if (j > table->firsts)
            for (size_t i = 0; i < block; i++)
                own[i] += p[i] * q[i];
        for (size_t i = 0; i < block; i++)
            own[i] *= values[i];
    }
}

VECTORISED void jets_exp_backward(const JetTable *table, size_t block, const double *values, double *adjoint) {
    for (size_t i = 0; i < block; i++)
        adjoint[i] *= values[i];
    for (int j = 1; j < table->count; j++) {
        double *own = adjoint + j * block;
        for (int side = 0; side < 2 && j > table->firsts; side++) {
            const double *other = values + table->parents[j][1 - side] * block;
            double *parent = adjoint + table->parents[j][side] * block;
            for (size_t i = 0; i < block; i++)
                parent[i] += own[i] * other[i];
        }
        for (size_t i = 0; i < block; i++) {
            adjoint[i] += own[i] * values[j * block + i];
            own[i] *= values[i];
        }
    }
}

void jets_multiply(const JetTable *table, int points, size_t width, const double *factor, double *values) {
    const size_t block = points * width;
    for (int p = 0; p < points; p++, factor++, values += width)
        for (int j = table->count - 1; j >= 0; j--) {
            double *own = values + j * block;
            vector_affine(width, factor[0], 0, own, own);
            if (j > 0)
                vector_add(width, factor[j * points], values, own);
            for (int side = 0; side < 2 && j > table->firsts; side++)
                vector_add(width, factor[table->parents[j][1 - side] * points],
                           values + table->parents[j][side] * block, own);
        }
}

void jets_multiply_backward(const JetTable *table, int points, size_t width, const double *factor, double *adjoint) {
    const size_t block = points * width;
    for (int p = 0; p < points; p++, factor++, adjoint += width)
        for (int j = 0; j < table->count; j++) {
            double *own = adjoint + j * block;
            if (j > 0)
                vector_add(width, factor[j * points], own, adjoint);
            for (int side = 0; side < 2 && j > table->firsts; side++)
                vector_add(width, factor[table->parents[j][1 - side] * points], own,
                           adjoint + table->parents[j][side] * block);
            vector_affine(width, factor[0], 0, own, own);
        }
}
