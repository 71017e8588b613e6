#include "kernels/vector.h"

#include <float.h>
#include <math.h>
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

VECTORISED void vector_log(size_t count, const double *x, double *y) {
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        /* x = 2^n m with m within sqrt(2) of 1, and log(m) = 2 atanh(s). */
        double m = x[i], n;
        uint64_t bits;
        memcpy(&bits, &m, sizeof bits);
        const uint64_t biased = (bits + 0x00095f6200000000) >> 52, exponent = biased | 0x4330000000000000;
        bits -= (biased - 1023) << 52;
        memcpy(&m, &bits, sizeof m);
        memcpy(&n, &exponent, sizeof n);
        const double s = (m - 1) / (m + 1), q = s * s;
        const double tail = 1 / 11.0 + q * (1 / 13.0 + q * (1 / 15.0 + q * (1 / 17.0 + q * (1 / 19.0))));
        const double series = 1 + q * (1 / 3.0 + q * (1 / 5.0 + q * (1 / 7.0 + q * (1 / 9.0 + q * tail))));
        const double result = (n - (0x1p52 + 1023)) * M_LN2 + 2 * s * series;
        y[i] = x[i] >= DBL_MIN && x[i] <= DBL_MAX ? result : NAN;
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

VECTORISED void vector_blend(size_t count, double share, const double *x, double *y) {
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        y[i] += share * (x[i] - y[i]);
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
