#include "stats/halton.h"

#include <math.h>

#include "kernels/vector.h"
#include "support/harness.h"

enum { DIMENSION = 300, COUNT = 10000 };

static double *draw(int first, int count) {
    double *noise = NEW(arena, double, DIMENSION *count);
    halton_normal(halton_create(arena, DIMENSION, COUNT, (Stream){.seed = 3}), first, count, noise);
    return noise;
}

/* Independent draws would miss each of these moments by 0.01 or more. */
START_TEST(first_dimensions_beat_random_draws_and_none_is_worse) {
    const double *noise = draw(0, COUNT);
    for (int d = 0; d + 1 < DIMENSION; d++) {
        const double *row = noise + d * COUNT, allowed = d < 6 ? 0.004 : 0.05;
        ck_assert_double_eq_tol(vector_sum(COUNT, row) / COUNT, 0, allowed / (d < 6 ? 4 : 1));
        ck_assert_double_eq_tol(vector_dot(COUNT, row, row) / COUNT, 1, allowed);
        ck_assert_double_eq_tol(vector_dot(COUNT, row, row + COUNT) / COUNT, 0, allowed);
    }
}
END_TEST

START_TEST(first_dimension_has_one_draw_in_each_stratum) {
    enum { STRATA = 4096 };
    const double *noise = draw(0, STRATA);
    int *hits = NEW(arena, int, STRATA);
    for (int i = 0; i < STRATA; i++)
        ck_assert_int_eq(++hits[(int)(STRATA * erfc(-noise[i] / M_SQRT2) / 2)], 1);
}
END_TEST

START_TEST(a_sample_does_not_depend_on_its_batch) {
    const double *whole = draw(0, 700), *part = draw(123, 500);
    for (int d = 0; d < DIMENSION; d++)
        for (int i = 0; i < 500; i += 7)
            ck_assert_double_eq_tol(part[d * 500 + i], whole[d * 700 + 123 + i], 1e-12);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, first_dimensions_beat_random_draws_and_none_is_worse);
    tcase_add_test(tests, first_dimension_has_one_draw_in_each_stratum);
    tcase_add_test(tests, a_sample_does_not_depend_on_its_batch);
}
