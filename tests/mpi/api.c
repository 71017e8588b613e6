#include <math.h>
#include <pigan/pigan.h>
#include <string.h>

#include "io/files.h"
#include "support/harness.h"

static const char RUN[] = "domain: {x: [0, 1]}\n"
                          "fields: {k: {positive: true}, u: {}}\n"
                          "equation: -dx(k * dx(u)) = 1\n"
                          "unknown: u\n"
                          "boundary: {all: u = 2}\n"
                          "truth: {k: {std: 0.3, length: 0.5, transform: exp}}\n"
                          "groups: [{synthetic: {snapshots: 60, sensors: {k: 5}}}]\n"
                          "train: {steps: 4, batch: 16, width: 8, critic_width: 8}\n";

static PiganError error;

#define ASSERT_DONE(call) ck_assert_msg((call) == PIGAN_OK, "%s", error.text)
#define ASSERT_REFUSED(call, words)                                                                                    \
    ck_assert_msg((call) == PIGAN_BAD_INPUT && strstr(error.text, words), "%s", error.text)

static PiganModel *trained_model(void) {
    PiganModel *model = NULL;
    ASSERT_DONE(pigan_train(MPI_COMM_WORLD, scratch_file("run.yaml", RUN), scratch_path("run"), NULL, &error));
    ASSERT_DONE(pigan_model_load(MPI_COMM_WORLD, scratch_path("run"), &model, &error));
    return model;
}

START_TEST(draws_joint_paths_by_their_numbers) {
    enum { PATHS = 1500, POINTS = 2 };
    PiganModel *model = trained_model();
    ck_assert_int_eq(pigan_model_dimension(model), 1);
    ck_assert_str_eq(pigan_model_field(model, 1), "u");
    ck_assert_ptr_null(pigan_model_field(model, 2));

    const double points[POINTS] = {0, 0.4};
    double(*paths)[3][POINTS] = arena_alloc(arena, PATHS, sizeof *paths), last[POINTS];
    ASSERT_DONE(pigan_model_select(model, (const char *[]){"k", "u", "k * u + x"}, 3, points, POINTS, &error));
    ASSERT_DONE(pigan_model_draw(model, 7, 0, PATHS, paths[0][0], &error));
    for (int path = 0; path < PATHS; path++) {
        ck_assert_double_eq_tol(paths[path][1][0], 2, 1e-9);
        ck_assert_double_eq_tol(paths[path][2][1], paths[path][0][1] * paths[path][1][1] + 0.4, 1e-9);
    }
    ASSERT_DONE(pigan_model_select(model, (const char *[]){"u"}, 1, points, POINTS, &error));
    ASSERT_DONE(pigan_model_draw(model, 7, PATHS - 1, 1, last, &error));
    ck_assert_double_eq_tol(last[1], paths[PATHS - 1][1][1], 1e-6);
    ASSERT_DONE(pigan_model_draw(model, 8, PATHS - 1, 1, last, &error));
    ck_assert_double_gt(fabs(last[1] - paths[PATHS - 1][1][1]), 1e-5);
    pigan_model_destroy(model);
}
END_TEST

START_TEST(bad_calls_are_refused) {
    PiganModel *model = NULL;
    ASSERT_REFUSED(pigan_train(MPI_COMM_WORLD, scratch_path("absent.yaml"), scratch_path("run"), NULL, &error),
                   "absent.yaml");
    ASSERT_REFUSED(pigan_train(MPI_COMM_NULL, "run.yaml", "run", NULL, &error), "MPI_COMM_NULL");
    ASSERT_REFUSED(pigan_model_load(MPI_COMM_WORLD, scratch_path("run"), &model, &error), "model.h5");
    ck_assert_ptr_null(model);

    model = trained_model();
    const char *const k[] = {"k"};
    double value = 0;
    ASSERT_REFUSED(pigan_model_draw(model, 0, 0, 1, &value, &error), "nothing is selected");
    ASSERT_DONE(pigan_model_select(model, k, 1, (double[]){0.5}, 1, &error));
    ASSERT_REFUSED(pigan_model_select(model, k, 1, (double[]){1.5}, 1, &error), "outside");
    ASSERT_REFUSED(pigan_model_select(model, k, 1, (double[]){NAN}, 1, &error), "outside");
    ASSERT_REFUSED(pigan_model_select(model, (const char *[]){"k +"}, 1, (double[]){0.5}, 1, &error), "column");
    ck_assert_int_eq(pigan_model_draw(model, 0, -1, 1, &value, NULL), PIGAN_BAD_INPUT);
    ASSERT_DONE(pigan_model_draw(model, 0, 0, 1, &value, &error));
    ck_assert_double_gt(value, 0);
    pigan_model_destroy(model);
}
END_TEST

/* Odd and even ranks train at the same time, and one rank of each half asks to stop. */
START_TEST(trains_and_stops_on_part_of_the_ranks) {
    const char *run = scratch_file("run.yaml", RUN), *name = context->rank % 2 ? "odd" : "even";
    MPI_Comm half = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, context->rank % 2, 0, &half);
    const volatile sig_atomic_t stop = context->rank >= context->ranks - 2;
    const PiganTrainOptions stopping = {.stop = &stop};
    const char *model = arena_format(arena, "%s/model.h5", scratch_path(name));
    ck_assert_int_eq(pigan_train(half, run, scratch_path(name), &stopping, &error), PIGAN_STOPPED);
    ck_assert(!file_exists(model));

    const PiganTrainOptions other = {.overrides = (const char *[]){"train.seed=1"}, .override_count = 1};
    ASSERT_REFUSED(pigan_train(half, run, scratch_path(name), &other, &error), "train.seed");
    ASSERT_DONE(pigan_train(half, run, scratch_path(name), NULL, &error));
    ck_assert(file_exists(model));
    MPI_Comm_free(&half);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, draws_joint_paths_by_their_numbers);
    tcase_add_test(tests, bad_calls_are_refused);
    tcase_add_test(tests, trains_and_stops_on_part_of_the_ranks);
}
