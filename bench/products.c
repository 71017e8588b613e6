/* Prints the GFLOP/s of each kind of matrix product that this processor can run, for a layer's pass and
 * for its weights' gradient. */
#include <math.h>
#include <stdio.h>
#include <time.h>

#include "base/numeric.h"
#include "base/random.h"
#include "kernels/packed.h"
#include "kernels/product.h"

enum { ROWS = 48, ROUNDS = 10 };

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* Of the libraries if `packed` is NULL. */
static double rate(Arena *arena, Packed *packed, int width, bool gradient) {
    const size_t count = (size_t)(ROWS + width) * width;
    float *numbers = NEW(arena, float, count), *out = NEW(arena, float, count);
    const float *matrix = numbers + (size_t)ROWS * width;
    for (int i = 0; i < (ROWS + width) * width; i++)
        numbers[i] = (float)random_uniform((Stream){0}, i, 0) - 0.5F;
    if (packed)
        packed->set(packed, matrix);
    const double flops = 2.0 * ROWS * width * width;
    const int calls = (int)(3e8 / flops);
    double best = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        const double start = now();
        for (int call = 0; call < calls; call++)
            if (packed && gradient)
                packed->gather(packed, ROWS, numbers, matrix, out);
            else if (packed)
                packed->apply(packed, ROWS, numbers, 0, NULL, out);
            else
                product_float(gradient ? TRANSPOSE_A | ACCUMULATE : 0, gradient ? width : ROWS, width,
                              gradient ? ROWS : width, numbers, matrix, out);
        best = fmin(best, now() - start);
    }
    return calls * flops / best / 1e9;
}

int main(void) {
    static const int widths[] = {48, 64, 127, 128, 200, 256, 512};
    product_use_one_thread();
    Arena *arena = arena_create();
    puts("| width | libraries | Winograd | bf16 |\n| --- | --- | --- | --- |");
    for (int w = 0; w < COUNT_OF(widths); w++) {
        const int width = widths[w];
        Packed *kinds[] = {NULL, winograd_create(arena, width, width), bf16_create(arena, true, width, width)};
        printf("| %d |", width);
        for (int k = 0; k < COUNT_OF(kinds); k++)
            if (k == 0 || kinds[k])
                printf(" %.0f, %.0f |", rate(arena, kinds[k], width, false), rate(arena, kinds[k], width, true));
            else
                printf(" |");
        putchar('\n');
    }
    arena_destroy(arena);
    return 0;
}
