#include "kernels/vector.h"

#include <stdint.h>
#include <string.h>

#include "kernels/isa.h"

/* 2^n, for the whole number n held in the low bits of `rounded`. */
INLINE double power_of_two(double rounded) {
    uint64_t bits;
    memcpy(&bits, &rounded, sizeof bits);
    bits = (bits + 1023) << 52;
    memcpy(&rounded, &bits, sizeof bits);
    return rounded;
}

VECTORISED void vector_exp(size_t count, const double *x, double *y) {
    const double round = 0x1.8p52;
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        double v = x[i] > 710 ? 710 : x[i];
        v = v < -746 ? -746 : v;
        const double n = (v * 1.4426950408889634 + round) - round;
        const double r = (v - n * 6.93147180369123816490e-01) - n * 1.90821492927058770002e-10;
        const double r2 = r * r, r4 = r2 * r2;
        const double low = (1 / 2.0 + r * (1 / 6.0)) + r2 * (1 / 24.0 + r * (1 / 120.0));
        const double middle = (1 / 720.0 + r * (1 / 5040.0)) + r2 * (1 / 40320.0 + r * (1 / 362880.0));
        const double high = (1 / 3628800.0 + r * (1 / 39916800.0)) + r2 * (1 / 479001600.0 + r * (1 / 6227020800.0));
        /* In two factors, so that results near overflow and underflow come out right. */
        const double half = 0.5 * n + round;
        y[i] = (1 + (r + r2 * (low + r4 * (middle + r4 * high)))) * power_of_two(half) *
               power_of_two((n - (half - round)) + round);
    }
}

VECTORISED void vector_fill(size_t count, double value, double *y) {
    for (size_t i = 0; i < count; i++)
        y[i] = value;
}

VECTORISED void vector_add(size_t count, double factor, const double *x, double *y) {
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        y[i] += factor * x[i];
}

VECTORISED void vector_affine(size_t count, double factor, double offset, const double *x, double *y) {
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        y[i] = factor * x[i] + offset;
}

VECTORISED double vector_sum(size_t count, const double *x) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < count; i++)
        sum += x[i];
    return sum;
}

VECTORISED double vector_dot(size_t count, const double *x, const double *y) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < count; i++)
        sum += x[i] * y[i];
    return sum;
}

void vector_transpose(int rows, int columns, const double *x, double *y) {
    enum { BLOCK = 8 };
    for (int first = 0; first < rows; first += BLOCK) {
        const int last = first + BLOCK < rows ? first + BLOCK : rows;
        for (int c = 0; c < columns; c++)
            for (int r = first; r < last; r++)
                y[(size_t)c * rows + r] = x[(size_t)r * columns + c];
    }
}
