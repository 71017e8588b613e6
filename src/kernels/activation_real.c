#include "kernels/activation.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

#include "kernels/isa.h"
#include "kernels/real.h"

/* tanh(x) = e / (e + 2) with e = exp(2x) - 1, which keeps its relative accuracy near zero. NaN stays NaN. */
#ifdef REAL_IS_DOUBLE
INLINE double hyperbolic(double x) {
    x = x > 20 ? 20 : x;
    x = x < -20 ? -20 : x;
    const double shifted = x * 2.8853900817779268 + 0x1.8p52, r = 2 * x - (shifted - 0x1.8p52) * M_LN2;
    uint64_t bits;
    memcpy(&bits, &shifted, sizeof bits);
    bits = (bits + 1023) << 52;
    double power, series = 1;
    memcpy(&power, &bits, sizeof power);
#pragma GCC unroll 12
    for (int n = 13; n > 1; n--)
        series = 1 + series * (r * (1.0 / n));
    const double e = power * (r * series) + (power - 1);
    return e / (e + 2);
}
#else
/* A minimax rational function, within 3e-8 of tanh before rounding, in a form with short chains of dependence. NaN
 * stays NaN. */
INLINE float hyperbolic(float x) {
    const float q = x * x, q2 = q * q;
    const float above = (1 + q * 0.133839803F) + q2 * ((3.49899612e-3F + q * 2.06612634e-5F) + q2 * 1.34198232e-8F);
    const float below = (1 + q * 0.467173018F) + q2 * ((2.58902066e-2F + q * 3.29103845e-4F) + q2 * 7.80472987e-7F);
    const float ratio = x * above / below;
    return q > 81 ? copysignf(1, x) : ratio;
}
#endif

VECTORISED void REAL_NAME(tanh)(size_t count, real *x) {
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        x[i] = hyperbolic(x[i]);
}

VECTORISED void REAL_NAME(tanh_slope)(size_t count, real *x, real *slope) {
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        x[i] = hyperbolic(x[i]);
        slope[i] = 1 - x[i] * x[i];
    }
}

VECTORISED void REAL_NAME(leaky_relu)(size_t count, real *x, real *slope) {
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        slope[i] = x[i] > 0 ? 1 : (real)0.2;
        x[i] *= slope[i];
    }
}

VECTORISED void REAL_NAME(silu)(size_t count, real *x, real *slope) {
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        const real gate = (1 + hyperbolic(x[i] / 2)) / 2;
        x[i] *= gate;
        slope[i] = gate + x[i] * (1 - gate);
    }
}
