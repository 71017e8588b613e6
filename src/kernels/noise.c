#include "kernels/noise.h"

#include <math.h>
#include <string.h>

#include "base/numeric.h"
#include "kernels/isa.h"

enum { LANES = 32 };

/* log(x) for a positive normal float, to single precision. */
INLINE float logarithm(float x) {
    int32_t bits;
    memcpy(&bits, &x, sizeof bits);
    const int32_t exponent = (bits - 0x3f3504f3) >> 23; /* leaves a mantissa within sqrt(2) of 1 */
    bits -= exponent * (1 << 23);
    memcpy(&x, &bits, sizeof bits);
    const float s = (x - 1) / (x + 1), q = s * s;
    return (float)exponent * 0.69314718F +
           2 * s * (1 + q * (1 / 3.0F + q * (1 / 5.0F + q * (1 / 7.0F + q * (1 / 9.0F)))));
}

/* Box and Muller's transform, always over whole lanes, so that a number does not depend on its place in a batch. */
VECTORISED static void transform(const uint32_t *radial, const uint32_t *angular, float *first, float *second) {
#pragma omp simd
    for (int i = 0; i < LANES; i++) {
        const float radius = sqrtf(-2 * logarithm(((float)(int32_t)(radial[i] >> 1) + 0.5F) * 0x1p-31F));
        const float half = (float)((int32_t)(angular[i] >> 1) - (1 << 30)) * (1.57079633F * 0x1p-30F), q = half * half;
        const float sine_tail = 1 / 5040.0F - q * (1 / 362880.0F - q * (1 / 39916800.0F));
        const float sine = half * (1 - q * (1 / 6.0F - q * (1 / 120.0F - q * sine_tail)));
        const float cosine_tail = 1 / 720.0F - q * (1 / 40320.0F - q * (1 / 3628800.0F - q * (1 / 479001600.0F)));
        const float cosine = 1 - q * (1 / 2.0F - q * (1 / 24.0F - q * cosine_tail));
        first[i] = radius * (cosine * cosine - sine * sine);
        second[i] = radius * 2 * sine * cosine;
    }
}

/* Sample j uses draw j >> paired. */
static void fill(Stream stream, int64_t first, int count, int dimension, int paired, double *noise) {
    for (int done = 0; done < count;) {
        const int64_t draw = (first + done) >> paired;
        const int parity = (int)((first + done) & paired), samples = min_int(count - done, (LANES << paired) - parity);
        for (int row = 0; row < dimension; row += 4) {
            uint32_t words[4][LANES] = {{0}};
            for (int lane = 0; lane <= (samples - 1 + parity) >> paired; lane++) {
                uint32_t block[4];
                random_words(stream, (uint64_t)(draw + lane), (uint32_t)row / 4, block);
                for (int w = 0; w < 4; w++)
                    words[w][lane] = block[w];
            }
            float normal[4][LANES];
            transform(words[0], words[1], normal[0], normal[1]);
            transform(words[2], words[3], normal[2], normal[3]);
            for (int w = 0; w < min_int(4, dimension - row); w++) {
                double *out = noise + (size_t)(row + w) * count + done;
                for (int s = 0; s < samples; s++)
                    out[s] = (float)(1 - 2 * ((s + parity) & paired)) * normal[w][(s + parity) >> paired];
            }
        }
        done += samples;
    }
}

void noise_normal(Stream stream, int64_t first, int count, int dimension, double *noise) {
    fill(stream, first, count, dimension, 0, noise);
}

void noise_antithetic(Stream stream, int64_t first, int count, int dimension, double *noise) {
    fill(stream, first, count, dimension, 1, noise);
}
