/* The whole of the measures, with a truth in place of a trained model: the data's own, or a wrong one. */
#include "stats/measures.h"

#include <math.h>
#include <string.h>

#include "stats/excerpt.h"
#include "support/harness.h"

static const char RUN[] = "domain: {x: [0, 250]}\n"
                          "fields: {k: {positive: true}, b: {}, u: {}}\n"
                          "parameters: {r: 1}\n"
                          "equation: -dx(k * dx(u)) = r\n"
                          "unknown: u\n"
                          "boundary: {xmin: u = 400, xmax: u = b}\n"
                          "truth:\n"
                          "  k: {mean: -9, std: 0.4, length: 80, transform: exp}\n"
                          "  b: {mean: 401, std: 0.3, length: 1}\n"
                          "  r: 2e-8\n"
                          "train: {steps: 300, batch: 200, noise_dim: 4}\n"
                          "groups:\n"
                          "  - synthetic: {snapshots: 600, sensors: {k: 6, u: 5}}\n"
                          "    sensor_noise: {u: 0.2}\n";

static Problem *problem_with(const char *setting) {
    Problem *problem;
    ASSERT_OK(problem_parse(arena, RUN, "run.yaml", &setting, setting != NULL, &problem, &context->error));
    return problem;
}

static Gauge *gauge_of(const Problem *problem, int64_t trained_rows) {
    Dataset *datasets;
    Gauge *gauge;
    ASSERT_OK(datasets_open(arena, context, problem, &datasets));
    ASSERT_OK(gauge_create(arena, context, problem, datasets, &trained_rows, &gauge));
    return gauge;
}

static const Model *truth_with(const char *setting) {
    Model *model;
    ASSERT_OK(model_create_truth(arena, problem_with(setting), &model, &context->error));
    return model;
}

static Outcome measure(const char *model_setting, const char *warning) {
    Outcome outcome;
    ASSERT_OK(measure_run(arena, gauge_of(problem_with(NULL), 600), truth_with(model_setting), &warning,
                          warning != NULL, scratch_path("."), &outcome));
    return outcome;
}

START_TEST(the_truth_is_good_and_has_no_error) {
    const Outcome outcome = measure(NULL, NULL);
    ck_assert_msg(outcome.verdict == VERDICT_GOOD, "%s", outcome.text);
    ck_assert_int_eq(outcome.error_count, 4);
    for (int i = 0; i < outcome.error_count; i++) {
        ck_assert_double_lt(outcome.errors[i].mean, 0.002);
        ck_assert(strcmp(outcome.errors[i].name, "r") == 0 ? isnan(outcome.errors[i].std)
                                                           : outcome.errors[i].std < 0.02);
    }
}
END_TEST

START_TEST(a_warning_gives_caution) {
    const Outcome outcome = measure(NULL, "Too few sensors.");
    ck_assert_int_eq(outcome.verdict, VERDICT_CAUTION);
    ck_assert_ptr_nonnull(strstr(outcome.text, "Too few sensors."));
}
END_TEST

START_TEST(a_wrong_model_is_poor_and_its_error_is_measured) {
    const Outcome outcome = measure("truth.b.std=0.54", NULL);
    ck_assert_int_eq(outcome.verdict, VERDICT_POOR);
    ck_assert_msg(strstr(outcome.text, "Spreads of u") && !strstr(outcome.text, "Spreads of k"), "%s", outcome.text);
    ck_assert_double_eq_tol(outcome.errors[1].std, 0.8, 0.01);
}
END_TEST

static double first_reading(void *trainer, int group, int count, const double *rows) {
    (void)trainer, (void)group, (void)count;
    return rows[0];
}

START_TEST(a_reading_tells_a_near_model_from_a_far_one) {
    enum { TRAINING, VALIDATION, DATA, CRITIC_TRAINING, CRITIC_VALIDATION, COLUMNS = 13 };
    Gauge *gauge = gauge_of(problem_with(NULL), 450);
    const char *const *names;
    ck_assert_int_eq(gauge_columns(gauge, &names), COLUMNS);
    double near[COLUMNS], far[COLUMNS];
    ASSERT_OK(gauge_read(gauge, truth_with(NULL), first_reading, NULL, near));
    ASSERT_OK(gauge_read(gauge, truth_with("truth.k.mean=-8.3"), first_reading, NULL, far));
    for (int column = TRAINING; column <= VALIDATION; column++) {
        ck_assert_double_eq_tol(near[column], near[DATA], 0.15 * near[DATA]);
        ck_assert_double_gt(far[column], 2 * near[DATA]);
    }
    ck_assert_double_ne(near[CRITIC_TRAINING], near[CRITIC_VALIDATION]);
    ck_assert_str_eq(names[CRITIC_VALIDATION + 1], "mean_error_k");
    ck_assert_double_eq_tol(far[CRITIC_VALIDATION + 1], exp(0.7) - 1, 0.02);
}
END_TEST

START_TEST(a_long_record_is_read_in_blocks_from_all_over) {
    Dataset *datasets;
    ASSERT_OK(
        datasets_open(arena, context, problem_with("groups.0.synthetic={snapshots: 1e6, sensors: {k: 1}}"), &datasets));
    Excerpt excerpt;
    ASSERT_OK(excerpt_read(arena, context, datasets, (Range){0, datasets->rows}, true, &excerpt));
    ck_assert_int_eq(excerpt.rows, 20000);
    const double *odd = excerpt_pick(arena, context, &excerpt, ODD_BLOCKS, 10000, (Stream){0});
    double first, last;
    ASSERT_OK(dataset_read(datasets, context, (Range){74500, 1}, &first));
    ASSERT_OK(dataset_read(datasets, context, (Range){975499, 1}, &last));
    ck_assert_double_eq_tol(odd[0], first, 1e-12 * first);
    ck_assert_double_eq_tol(odd[9999], last, 1e-12 * last);
}
END_TEST

START_TEST(only_unvetted_rows_are_searched_for_gap_marks) {
    scratch_file("sensors.csv", "name,field,x\na,k,0\n");
    const char *table = scratch_file("rain.csv", "a\n1\n2\n999\n1200\n");
    const char *groups =
        arena_format(arena, "groups=[{data: '%s', sensors: '%s'}]", table, scratch_path("sensors.csv"));
    Dataset *datasets;
    Excerpt excerpt;
    ASSERT_OK(datasets_open(arena, context, problem_with(groups), &datasets));
    ASSERT_OK(excerpt_read(arena, context, datasets, (Range){0, 3}, true, &excerpt));
    ck_assert_int_eq(excerpt.rows, 3);
    ck_assert_int_eq(excerpt_read(arena, context, datasets, (Range){0, 3}, false, &excerpt), STATUS_BAD_INPUT);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, only_unvetted_rows_are_searched_for_gap_marks);
    tcase_add_test(tests, the_truth_is_good_and_has_no_error);
    tcase_add_test(tests, a_warning_gives_caution);
    tcase_add_test(tests, a_wrong_model_is_poor_and_its_error_is_measured);
    tcase_add_test(tests, a_reading_tells_a_near_model_from_a_far_one);
    tcase_add_test(tests, a_long_record_is_read_in_blocks_from_all_over);
}
