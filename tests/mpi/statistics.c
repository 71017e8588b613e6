/* The measures against NumPy and POT, whose results tests/fixtures/peer_statistics.py wrote. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/numeric.h"
#include "io/files.h"
#include "stats/survey.h"
#include "stats/tally.h"
#include "stats/wasserstein.h"
#include "support/harness.h"

static const char RUN[] = "domain: {x: [-1, 1]}\n"
                          "fields: {k: {}, u: {}}\n"
                          "equation: dx(dx(u)) = k\n"
                          "unknown: u\n"
                          "boundary: {all: u = 400}\n"
                          "groups: [{data: unread.h5}]\n";

static const Problem *parse_problem(void) {
    Problem *problem;
    ASSERT_OK(problem_parse(arena, RUN, "run.yaml", NULL, 0, &problem, &context->error));
    return problem;
}

static double *uniform(int64_t state, int count) {
    double *values = NEW(arena, double, count);
    for (int i = 0; i < count; i++) {
        state = state * 48271 % 2147483647;
        values[i] = (double)state / 2147483647;
    }
    return values;
}

static void assert_as_peer(const char *name, int count, const double *values) {
    char *text;
    size_t size;
    ASSERT_OK(
        file_read(arena, PROJECT_DIR "/tests/fixtures/peer_statistics.txt", 1 << 20, &text, &size, &context->error));
    char *at = strstr(arena_format(arena, "\n%s", text), arena_format(arena, "\n%s ", name));
    ck_assert_ptr_nonnull(at);
    at += strlen(name) + 1;
    for (int i = 0; i < count; i++) {
        const double expected = strtod(at, &at);
        ck_assert_msg(fabs(values[i] - expected) <= 1e-9 * fabs(expected) + 1e-14, "%s[%d] is %.15g, not %.15g", name,
                      i, values[i], expected);
    }
    ck_assert_int_eq(*at, '\n');
}

START_TEST(distances_match_pot) {
    const struct {
        int count, dimension;
        double shift;
    } cases[] = {{1000, 11, 0}, {1000, 2, 0.3}, {333, 1, 0}, {17, 94, 5}};
    double found[COUNT_OF(cases)] = {0};
    for (int c = context->rank; c < COUNT_OF(cases); c += context->ranks) {
        const int size = cases[c].count * cases[c].dimension;
        double *a = uniform(11, size), *b = uniform(12345, size);
        for (int i = 0; i < size; i++) {
            a[i] += 400;
            b[i] = 400 + cases[c].shift + square(b[i]);
        }
        found[c] = wasserstein(arena, cases[c].count, cases[c].dimension, a, b);
    }
    context_sum(context, found, COUNT_OF(cases));
    assert_as_peer("w1", COUNT_OF(cases), found);
}
END_TEST

enum { NODES = 9, PATHS = 301, BATCH = 32 };

static void write_path(const double *z, int stride, double *values) {
    for (int i = 0; i < NODES; i++) {
        const double x = -1 + i / 4.0;
        values[i * stride] = exp(z[0] + z[1] * x + z[2] * x * x);
        values[(NODES + i) * stride] = 400 + (1 - x * x) * (z[0] * x - z[2]);
    }
}

START_TEST(survey_matches_numpy_and_passes_over_failed_paths) {
    const double *z = uniform(777, 3 * PATHS);
    double origin[2 * NODES], values[2 * NODES * (BATCH + 1)];
    write_path(z, 1, origin);
    PathSums *sums = path_sums_create(arena, panels_create(arena, parse_problem(), NODES), origin, BATCH + 1, true);
    const Range share = range_share(PATHS, context->rank, context->ranks);
    for (int done = 0; done < share.count; done += BATCH) {
        const int good = min_int(BATCH, (int)share.count - done);
        for (int i = 0; i < COUNT_OF(values); i++)
            values[i] = NAN;
        for (int s = 0; s < good; s++)
            write_path(z + 3 * (share.first + done + s), good + 1, values + s);
        path_sums_add(sums, good + 1, values);
    }
    const Survey survey = path_sums_finish(sums, arena, context);
    const Profile *k = &survey.profiles[0], *u = &survey.profiles[1];
    ck_assert_int_eq(survey.paths - survey.failed, PATHS);
    ck_assert_int_ge(survey.failed, PATHS / BATCH);
    assert_as_peer("mean", NODES, k->mean);
    assert_as_peer("std", NODES, k->std);
    assert_as_peer("spectrum", k->modes, k->spectrum);
    assert_as_peer("correlation", 1, &survey.correlation[1]);
    assert_as_peer("errors", 2, (double[]){mean_error(NODES, u, k), std_error(NODES, u, k)});
    assert_as_peer("yardstick", 2, (double[]){k->mean_noise, k->std_noise});
    ck_assert_double_eq(u->std[0], 0);
}
END_TEST

START_TEST(tally_matches_numpy_with_gaps) {
    enum { ROWS = 400, COLUMNS = 3 };
    double *rows = uniform(4242, ROWS * COLUMNS);
    for (int row = 0; row < ROWS; row++) {
        double *values = rows + row * COLUMNS;
        values[1] += values[0];
        values[2] = row % 7 ? values[2] + values[1] : NAN;
    }
    const Excerpt excerpt = excerpt_create(arena, context, ROWS, COLUMNS);
    memcpy(excerpt.values, rows + excerpt.own_rows.first * COLUMNS, excerpt.own_rows.count * COLUMNS * sizeof *rows);
    const Sensors sensors = {COLUMNS, (int[]){1, 1, 1}, (Point[COLUMNS]){{{0}}}};
    const Watch watch = watch_create(arena, context, parse_problem(), 0, &sensors, &excerpt);
    const Estimates found = tally_excerpt(arena, context, &watch, (double[]){1, 1, 1}, &excerpt);
    assert_as_peer("column_std", COLUMNS, found.value[ASPECT_SPREAD]);
    assert_as_peer("column_correlation", 2, found.value[ASPECT_CORRELATION]);
    assert_as_peer("mean_variance", COLUMNS, found.variance[ASPECT_MEAN]);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, distances_match_pot);
    tcase_add_test(tests, survey_matches_numpy_and_passes_over_failed_paths);
    tcase_add_test(tests, tally_matches_numpy_with_gaps);
}
