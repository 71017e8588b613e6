/* Prints the seconds of a sum over all ranks of one number and of 100,000, for the cost model's constants. */
#include <math.h>

#include "base/arena.h"
#include "parallel/context.h"

enum { MANY = 100000, ROUNDS = 10, SUMS_PER_ROUND = 100 };

static double best_seconds(const Context *context, double *values, size_t count) {
    double best = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        const double start = MPI_Wtime();
        for (int i = 0; i < SUMS_PER_ROUND; i++)
            context_sum(context, values, count);
        best = fmin(best, (MPI_Wtime() - start) / SUMS_PER_ROUND);
    }
    return best;
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    const Context context = context_of(MPI_COMM_WORLD, stdout);
    Arena *arena = arena_create();
    double *values = NEW(arena, double, MANY);
    const double one = best_seconds(&context, values, 1), many = best_seconds(&context, values, MANY);
    context_notice(&context, "%.3g %.3g", one, many);
    arena_destroy(arena);
    return MPI_Finalize();
}
