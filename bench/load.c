/* pigan_bench_load RUN.yaml: times opening and reading the first group's data, each rank its share of the rows. */
#include <sys/resource.h>
#include <sys/stat.h>

#include "data/dataset.h"

static Status load(Arena *arena, Context *context, const char *path) {
    Problem *problem = NULL;
    Dataset *dataset = NULL;
    TRY(problem_load(arena, context, path, NULL, 0, &problem));
    const double start = MPI_Wtime();
    TRY(datasets_open(arena, context, problem, &dataset));
    const Range rows = range_share(dataset->rows, context->rank, context->ranks);
    const size_t count = (size_t)rows.count * dataset->sensors.count;
    TRY(dataset_read(dataset, context, rows, NEW(arena, double, count)));
    const double seconds = MPI_Wtime() - start;
    struct stat file = {0};
    struct rusage usage;
    if (problem->groups[0].data)
        stat(problem->groups[0].data->path, &file);
    getrusage(RUSAGE_SELF, &usage);
    context_notice(context, "%.2f s, %.0f MB/s per rank; rank 0 holds %.0f MB of numbers and peaked at %.0f MB",
                   seconds, (double)file.st_size / 1e6 / seconds / context->ranks, 8e-6 * (double)count,
                   1.024e-3 * (double)usage.ru_maxrss);
    return STATUS_OK;
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    Context context = context_of(MPI_COMM_WORLD, stdout);
    Arena *arena = arena_create();
    const Status status = argc == 2 ? load(arena, &context, argv[1]) : BAD_INPUT(&context.error, "name one run file");
    if (status != STATUS_OK)
        context_notice(&context, "%s", context.error.text);
    arena_destroy(arena);
    MPI_Finalize();
    return (int)status;
}
