/* The verdict's checks must pass the true distribution, and fail each kind of wrong one. */
#include "stats/comparison.h"

#include <math.h>

#include "base/numeric.h"
#include "support/harness.h"

enum { SENSORS = 12, ROWS = 2000, FAKES = 6000, ODD_SENSOR = 5, PASSES = -1 };

/* A field around 400 with spread 0.5, and ways in which it can differ. */
typedef struct {
    double memory;       /* correlation between successive rows */
    double roughness;    /* lowers the correlation between neighbouring sensors */
    double shift, widen; /* in standard deviations, and as a share */
    double odd_shift;    /* of one sensor */
    bool bimodal, skewed, gaps;
} Law;

static double reading(Law law, double z, int row, int rows, int sensor) {
    if (law.gaps && ((row * 7 + sensor * 13) % 10 < 3 || (sensor < 3 && row > rows / 8)))
        return NAN;
    if (law.bimodal)
        z = (0.5 * z + (z > 0 ? 0.6 : -0.6)) / 1.043;
    if (law.skewed)
        z = exp(0.7 * z);
    return 400 + 0.5 * (z * (1 + law.widen) + law.shift + (sensor == ODD_SENSOR ? law.odd_shift : 0));
}

static Excerpt draw(Law law, int seed, int rows) {
    const Excerpt excerpt = excerpt_create(arena, context, rows, SENSORS);
    double *z = normal_numbers(seed, (size_t)rows * SENSORS);
    const double smooth = 0.9 - law.roughness;
    for (int i = 0; i < rows * SENSORS; i++)
        z[i] = i % SENSORS ? smooth * z[i - 1] + sqrt(1 - square(smooth)) * z[i] : z[i];
    for (int i = 0; i < rows * SENSORS; i++) {
        z[i] = i >= SENSORS ? law.memory * z[i - SENSORS] + sqrt(1 - square(law.memory)) * z[i] : z[i];
        excerpt.values[i] = reading(law, z[i], i / SENSORS, rows, i % SENSORS);
    }
    return excerpt;
}

static Comparison compare_excerpts(const Excerpt *measured, const Excerpt *generated) {
    Problem *problem;
    ASSERT_OK(problem_parse(arena, "{domain: {x: [0, 1]}, fields: {h: {}}, groups: [{data: unread.h5}]}", "run.yaml",
                            NULL, 0, &problem, &context->error));
    Sensors sensors = {SENSORS, NEW(arena, int, SENSORS), NEW(arena, Point, SENSORS)};
    for (int j = 0; j < SENSORS; j++)
        sensors.symbol[j] = 1;
    Watch *watch = NEW(arena, Watch, 1);
    *watch = watch_create(arena, context, problem, 0, &sensors, measured);
    return comparison_make(arena, context, watch, (double[]){1, 1}, measured, generated);
}

static Comparison compare(Law data, Law model, int seed) {
    const Excerpt measured = draw(data, 2 * seed, ROWS), generated = draw(model, 2 * seed + 1, FAKES);
    return compare_excerpts(&measured, &generated);
}

/* The aspect that fails worst, or PASSES. */
static int failure(Comparison comparison) {
    ck_assert_int_eq(comparison.check_count, ASPECT_COUNT);
    const Check *worst = comparison.checks;
    for (int i = 1; i < comparison.check_count; i++)
        worst = comparison.checks[i].score > worst->score ? &comparison.checks[i] : worst;
    return worst->score > 1 ? (int)worst->aspect : PASSES;
}

START_TEST(the_true_distribution_passes) {
    for (int seed = 0; seed < 20; seed++) {
        ck_assert_int_eq(failure(compare((Law){0}, (Law){0}, seed)), PASSES);
        ck_assert_int_eq(failure(compare((Law){.memory = 0.9}, (Law){0}, 100 + seed)), PASSES);
        ck_assert_int_eq(failure(compare((Law){.gaps = true}, (Law){0}, 200 + seed)), PASSES);
        ck_assert_int_eq(failure(compare((Law){.skewed = true}, (Law){.skewed = true}, 300 + seed)), PASSES);
    }
}
END_TEST

START_TEST(each_kind_of_fault_is_named) {
    for (int seed = 0; seed < 5; seed++) {
        const Law data = {.gaps = seed % 2};
        ck_assert_int_eq(failure(compare(data, (Law){.shift = 0.25}, seed)), ASPECT_MEAN);
        ck_assert_int_eq(failure(compare(data, (Law){.widen = -0.18}, seed)), ASPECT_SPREAD);
        ck_assert_int_eq(failure(compare(data, (Law){.roughness = 0.08}, seed)), ASPECT_CORRELATION);
        ck_assert_int_eq(failure(compare((Law){.bimodal = true}, (Law){.roughness = 0.06}, seed)), ASPECT_SHAPE);
    }
}
END_TEST

START_TEST(one_wrong_sensor_is_named) {
    const Comparison comparison = compare((Law){0}, (Law){.odd_shift = 0.28}, 0);
    ck_assert_int_eq(failure(comparison), ASPECT_MEAN);
    ck_assert_int_eq(comparison.checks[0].worst_sensor, ODD_SENSOR);
}
END_TEST

START_TEST(wild_outliers_do_not_excuse_themselves) {
    const Excerpt measured = draw((Law){0}, 0, ROWS), generated = draw((Law){0}, 1, FAKES);
    for (int j = 0; j < SENSORS; j++)
        generated.values[j] += 100;
    const Comparison comparison = compare_excerpts(&measured, &generated);
    ck_assert_double_gt(comparison.checks[ASPECT_SPREAD].score, 1);
}
END_TEST

/* A memory of 0.9 makes 19 rows worth one. */
START_TEST(a_time_series_counts_as_fewer_rows) {
    ck_assert_double_eq_tol(compare((Law){.memory = 0.9}, (Law){0}, 0).independent_rows, ROWS / 19.0, ROWS / 30.0);
    ck_assert(!compare((Law){0}, (Law){0}, 0).serial);
}
END_TEST

START_TEST(constant_and_unread_columns_do_no_harm) {
    const Excerpt measured = draw((Law){0}, 0, ROWS), generated = draw((Law){0}, 1, FAKES);
    for (int row = 0; row < FAKES; row++) {
        generated.values[row * SENSORS] = 400 + 1e-4 * (row % 3);
        measured.values[row % ROWS * SENSORS] = 400 + 1e-13 * (row % 5);
        measured.values[row % ROWS * SENSORS + 1] = NAN;
    }
    const Comparison comparison = compare_excerpts(&measured, &generated);
    ck_assert_int_eq(failure(comparison), PASSES);
    ck_assert_int_eq(comparison.watch->varying, SENSORS - 2);
    ck_assert(comparison.complete);
    generated.values[ODD_SENSOR] = NAN;
    ck_assert(!compare_excerpts(&measured, &generated).complete);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, the_true_distribution_passes);
    tcase_add_test(tests, each_kind_of_fault_is_named);
    tcase_add_test(tests, one_wrong_sensor_is_named);
    tcase_add_test(tests, wild_outliers_do_not_excuse_themselves);
    tcase_add_test(tests, a_time_series_counts_as_fewer_rows);
    tcase_add_test(tests, constant_and_unread_columns_do_no_harm);
}
