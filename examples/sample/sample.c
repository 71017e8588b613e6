#include <pigan/pigan.h>

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    PiganModel *model = NULL;
    PiganError error;
    double x = 0.25, values[3] = {0};
    if (pigan_model_load(MPI_COMM_WORLD, argv[1], &model, &error) ||
        pigan_model_select(model, (const char *[]){"k"}, 1, &x, 1, &error) ||
        pigan_model_draw(model, 0, 0, 3, values, &error))
        fprintf(stderr, "%s\n", error.text), MPI_Abort(MPI_COMM_WORLD, 1);
    printf("k(0.25) on three paths: %g %g %g\n", values[0], values[1], values[2]);
    pigan_model_destroy(model);
    return MPI_Finalize();
}
