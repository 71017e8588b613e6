#include "stats/assignment.h"

#include <math.h>

#include "stats/wasserstein.h"
#include "support/harness.h"

/* The least cost, by dynamic programming over the subsets of columns. */
static double least_cost(int n, const double *cost) {
    double *best = NEW(arena, double, 1 << n);
    for (int used = 1; used < 1 << n; used++) {
        best[used] = INFINITY;
        for (int column = 0; column < n; column++)
            if (used >> column & 1)
                best[used] =
                    fmin(best[used], best[used ^ 1 << column] + cost[(__builtin_popcount(used) - 1) * n + column]);
    }
    return best[(1 << n) - 1];
}

START_TEST(finds_the_optimum_also_among_ties) {
    for (int seed = 0; seed < 200; seed++) {
        const int n = seed < 195 ? 1 + seed % 10 : 18;
        double *cost = normal_numbers(seed, (size_t)n * n), sum = 0;
        for (int i = 0; i < n * n && seed % 3 == 0; i++)
            cost[i] = round(cost[i]);
        int *column_of = NEW(arena, int, n), used = 0;
        assignment_solve(arena, n, cost, column_of);
        for (int row = 0; row < n; row++) {
            sum += cost[row * n + column_of[row]];
            used |= 1 << column_of[row];
        }
        ck_assert_int_eq(used, (1 << n) - 1);
        ck_assert_double_eq_tol(sum, least_cost(n, cost), 1e-12);
    }
}
END_TEST

START_TEST(distance_of_a_shift_is_its_length) {
    enum { COUNT = 200 };
    const double *a = normal_numbers(1, 2 * COUNT);
    double *b = NEW(arena, double, 2 * COUNT);
    ck_assert_double_eq(wasserstein(arena, COUNT, 2, b, b), 0);
    ck_assert_double_eq(wasserstein(arena, COUNT, 2, a, a), 0);
    for (int i = 0; i < COUNT; i++) {
        b[2 * i] = a[2 * (COUNT - 1 - i)] + 0.3;
        b[2 * i + 1] = a[2 * (COUNT - 1 - i) + 1] - 0.4;
    }
    ck_assert_double_eq_tol(wasserstein(arena, COUNT, 2, a, b), 0.5, 1e-10);
    b[7] = 1e200;
    ck_assert_double_nan(wasserstein(arena, COUNT, 2, a, b));
    b[7] = NAN;
    ck_assert_double_nan(wasserstein(arena, COUNT, 2, a, b));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, finds_the_optimum_also_among_ties);
    tcase_add_test(tests, distance_of_a_shift_is_its_length);
}
