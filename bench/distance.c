/* For distance.py: reads two sets of COUNT points of DIMENSION doubles from standard input, and prints their W1
 * distance and the least time that it took. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "kernels/product.h"
#include "stats/wasserstein.h"

enum { REPEATS = 3 };

int main(int argc, char **argv) {
    if (argc != 3) {
        fputs("Usage: pigan_bench_distance COUNT DIMENSION <POINTS\n", stderr);
        return 2;
    }
    const int count = (int)strtol(argv[1], NULL, 10), dimension = (int)strtol(argv[2], NULL, 10);
    const size_t size = (size_t)count * dimension;
    Arena *arena = arena_create();
    double *points = NEW(arena, double, 2 * size), distance = NAN, best = INFINITY;
    const int status = fread(points, sizeof *points, 2 * size, stdin) == 2 * size ? 0 : 2;
    product_use_one_thread();
    for (int repeat = 0; repeat < REPEATS && status == 0; repeat++) {
        const clock_t start = clock();
        distance = wasserstein(arena, count, dimension, points, points + size);
        best = fmin(best, (double)(clock() - start) / CLOCKS_PER_SEC);
    }
    printf("%.17g %g\n", distance, best);
    arena_destroy(arena);
    return status;
}
