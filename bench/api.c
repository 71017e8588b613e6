/* Times the C interface, for bench/run.py, and prints the seconds.
 *
 *     pigan_bench_api train RUN.yaml DIR [KEY=VALUE...]
 *     pigan_bench_api draw DIR PATHS POINTS        every field of a model on [-1, 1]; the ranks share the paths
 */
#include <pigan/pigan.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_FIELDS = 16, BLOCK = 1000 };

static PiganStatus draw_share(PiganModel *model, long paths, int points, PiganError *error) {
    const char *fields[MOST_FIELDS];
    int count = 0, rank = 0, ranks = 1;
    for (; count < MOST_FIELDS && pigan_model_field(model, count); count++)
        fields[count] = pigan_model_field(model, count);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    double *x = calloc((size_t)points * (1 + BLOCK * count), sizeof *x);
    if (!x)
        return PIGAN_FAILED;
    for (int i = 0; i < points; i++)
        x[i] = 2.0 * i / (points - 1) - 1;
    PiganStatus status = pigan_model_select(model, fields, count, x, points, error);
    for (long first = (long)rank * BLOCK; first < paths && status == PIGAN_OK; first += (long)ranks * BLOCK)
        status = pigan_model_draw(model, 0, first, paths - first < BLOCK ? paths - first : BLOCK, x + points, error);
    free(x);
    return status;
}

static PiganStatus run(int argc, char **argv, PiganError *error) {
    if (argc >= 4 && strcmp(argv[1], "train") == 0) {
        const PiganTrainOptions options = {.overrides = (const char *const *)argv + 4, .override_count = argc - 4};
        return pigan_train(MPI_COMM_WORLD, argv[2], argv[3], &options, error);
    }
    if (argc != 5 || strcmp(argv[1], "draw") != 0)
        return PIGAN_BAD_INPUT;
    PiganModel *model = NULL;
    PiganStatus status = pigan_model_load(MPI_COMM_WORLD, argv[2], &model, error);
    if (status == PIGAN_OK)
        status = draw_share(model, strtol(argv[3], NULL, 10), (int)strtol(argv[4], NULL, 10), error);
    pigan_model_destroy(model);
    return status;
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    PiganError error = {"usage: pigan_bench_api train RUN.yaml DIR [KEY=VALUE...] | draw DIR PATHS POINTS"};
    const double start = MPI_Wtime();
    const PiganStatus status = run(argc, argv, &error);
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Barrier(MPI_COMM_WORLD);
    if (status != PIGAN_OK)
        fprintf(stderr, "%s\n", error.text);
    else if (rank == 0)
        printf("%.6f\n", MPI_Wtime() - start);
    MPI_Finalize();
    return (int)status;
}
