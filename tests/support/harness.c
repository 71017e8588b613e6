#include "support/harness.h"

#include <errno.h>
#include <ftw.h>
#include <stdlib.h>

#include "kernels/noise.h"
#include "kernels/product.h"

Arena *arena;
Context *context;
static char folder[32];

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    return remove(path);
}

static void set_up(void) {
    arena = arena_create();
    context = NEW(arena, Context, 1);
    *context = context_of(MPI_COMM_WORLD, NULL);
    snprintf(folder, sizeof folder, "/tmp/pigan-test-XXXXXX");
    if (context->rank == 0)
        ck_assert_ptr_nonnull(mkdtemp(folder));
    MPI_Bcast(folder, sizeof folder, MPI_CHAR, 0, MPI_COMM_WORLD);
}

static void tear_down(void) {
    const int rank = context->rank;
    arena_destroy(arena);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0)
        nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_path(const char *name) {
    return arena_format(arena, "%s/%s", folder, name);
}

const char *scratch_file(const char *name, const char *text) {
    const char *path = scratch_path(name);
    MPI_Barrier(MPI_COMM_WORLD);
    if (context->rank == 0) {
        FILE *file = fopen(path, "w");
        ck_assert_ptr_nonnull(file);
        fputs(text, file);
        fclose(file);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    return path;
}

double *normal_numbers(int seed, size_t count) {
    double *numbers = NEW(arena, double, count);
    noise_normal((Stream){.seed = seed}, 0, (int)count, 1, numbers);
    return numbers;
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    product_use_one_thread();
    Suite *suite = suite_create(program_invocation_short_name);
    TCase *tests = tcase_create("all");
    tcase_add_checked_fixture(tests, set_up, tear_down);
    add_tests(tests);
    suite_add_tcase(suite, tests);

    SRunner *runner = srunner_create(suite);
    srunner_set_fork_status(runner, CK_NOFORK);
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    MPI_Allreduce(MPI_IN_PLACE, &failed, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    MPI_Finalize();
    return failed != 0;
}
