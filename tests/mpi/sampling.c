/* Paths and summaries of a model whose answers are known: a synthetic truth. */
#include <math.h>
#include <string.h>

#include "base/numeric.h"
#include "io/files.h"
#include "sampling/digest.h"
#include "support/harness.h"
#include "support/readings.h"

enum { GRID = 5, PATHS = 1001 };

/* With k = 2 and f the same everywhere, the flux is f * x. */
static const char LINE[] = "domain: {x: [0, 1]}\n"
                           "fields: {k: {}, f: {}, b: {}, u: {}}\n"
                           "equation: -dx(k * dx(u)) = f\n"
                           "unknown: u\n"
                           "boundary: {xmin: dx(u) = 0, xmax: u = b}\n"
                           "mesh: 33\n"
                           "truth: {k: 2, f: {std: 0.1, length: 1e9}, b: {mean: 400, std: 0.5, length: 1}}\n"
                           "groups: [{synthetic: {sensors: {u: 3}}}]\n";

static const char FLUX[] = "flux = -k * dx(u)";

static Status create(const char *text, const char *derived, Sampler **sampler) {
    Problem *problem = NULL;
    Model *model = NULL;
    TRY(problem_parse(arena, text, "run.yaml", NULL, 0, &problem, &context->error));
    TRY(model_create_truth(arena, problem, &model, &context->error));
    const SamplerSpec spec = {.grid = GRID, .derived = &derived, .derived_count = 1, .seed = 3};
    return sampler_create(arena, model, &spec, sampler, &context->error);
}

static Sampler *sampler_of(const char *text, const char *derived) {
    Sampler *sampler = NULL;
    ASSERT_OK(create(text, derived, &sampler));
    return sampler;
}

/* [PATHS][rows], by this rank alone. */
static const double *all_paths(Sampler *sampler) {
    double *paths = NEW(arena, double, (size_t)PATHS * sampler->rows);
    for (size_t path = 0; path < PATHS; path++) {
        ASSERT_OK(sampler_draw(sampler, (Range){(int64_t)path, 1}, &context->error));
        memcpy(paths + path * sampler->rows, sampler->values, sampler->rows * sizeof *paths);
    }
    return paths;
}

static void assert_written(Sampler *sampler, const char *name, const char *run) {
    const double *paths = all_paths(sampler);
    ASSERT_OK(sampler_write(sampler, context, PATHS, scratch_path(name)));
    Readings readings;
    ASSERT_OK(readings_load(run, &readings));
    ck_assert_int_eq(readings.dataset->rows, PATHS);
    ck_assert_int_eq(readings.dataset->sensors.count, sampler->rows);
    const OutputField *last = &sampler->fields[sampler->field_count - 1];
    ck_assert_mem_eq(readings.dataset->sensors.point + sampler->rows - last->count, last->points,
                     last->count * sizeof(Point));
    for (size_t i = 0; i < (size_t)PATHS * sampler->rows; i++)
        if (!(fabs(readings.values[i] - paths[i]) < 1e-6))
            ck_abort_msg("%s: number %zu is %.17g, not %.17g", name, i, readings.values[i], paths[i]);
}

START_TEST(what_is_written_is_valid_input) {
    Sampler *sampler = sampler_of(LINE, FLUX);
    ck_assert_int_eq(sampler->fields[sampler_field(sampler, "b")].count, 1);
    ck_assert(sampler->fields[sampler_field(sampler, "f")].single &&
              !sampler->fields[sampler_field(sampler, "u")].single);
    static const char line[] = "domain: {x: [0, 1]}\nfields: {k: , f: , b: , u: , flux: }\n";
    assert_written(sampler, "a/paths.h5", arena_format(arena, "%sgroups: [{data: a/paths.h5}]", line));
    assert_written(sampler, "paths.csv",
                   arena_format(arena, "%sgroups: [{data: paths.csv, sensors: paths.sensors.csv}]", line));

    sampler = sampler_of("domain: {x: [0, 1], y: [2, 4]}\nfields: {f: }\ntruth: {f: {std: 1, length: 1}}\n"
                         "groups: [{synthetic: {sensors: {f: 2}}}]",
                         "<b>, \"g\"=f * y / 4");
    static const char plane[] = "domain: {x: [0, 1], y: [2, 4]}\nfields: {f: , '<b>, \"g\"': }\n";
    assert_written(sampler, "paths.h5", arena_format(arena, "%sgroups: [{data: paths.h5}]", plane));
    assert_written(sampler, "paths.csv",
                   arena_format(arena, "%sgroups: [{data: paths.csv, sensors: paths.sensors.csv}]", plane));
}
END_TEST

START_TEST(a_derived_flux_balances_the_forcing) {
    Sampler *sampler = sampler_of(LINE, FLUX);
    const double *path = all_paths(sampler);
    for (int i = 0; i < GRID; i++)
        ck_assert_double_eq_tol(path[sampler->rows - GRID + i], path[GRID] * i / (GRID - 1), 1e-7);
}
END_TEST

START_TEST(a_summary_is_that_of_the_paths) {
    Sampler *sampler = sampler_of(LINE, FLUX);
    const double *paths = all_paths(sampler);
    Digest *digest = NULL;
    ASSERT_OK(digest_create(arena, sampler, "0.25", (const char *[]){"flux=0.05"}, 1, &digest, &context->error));
    ASSERT_OK(digest_compute(arena, context, sampler, PATHS, digest));
    const int first_flux = sampler->rows - GRID;
    for (int row = 0; row < sampler->rows; row++) {
        double mean = 0, variance = 0, above = 0;
        int under = 0, up_to = 0;
        for (size_t p = 0; p < PATHS; p++)
            mean += paths[p * sampler->rows + row] / PATHS;
        for (size_t p = 0; p < PATHS; p++) {
            const double value = paths[p * sampler->rows + row];
            variance += square(value - mean) / PATHS;
            above += value > 0.05;
            under += value < digest->quantiles[row] - 1e-9;
            up_to += value < digest->quantiles[row] + 1e-9;
        }
        ck_assert_double_eq_tol(digest->mean[row], mean, 1e-9);
        ck_assert_double_eq_tol(digest->std[row], sqrt(variance), 1e-9);
        ck_assert(under <= PATHS / 4 && up_to > PATHS / 4);
        if (row >= first_flux)
            ck_assert_double_eq(digest->exceedances[0].at[row - first_flux], above / PATHS);
    }
    /* A positive flux is greatest at the far end. */
    ck_assert_double_gt(digest->exceedances[0].anywhere, 0.2);
    ck_assert_double_eq(digest->exceedances[0].anywhere, digest->exceedances[0].at[GRID - 1]);
}
END_TEST

static Status fail_late(void *state, Range rows, double *values, Error *error) {
    (void)state;
    values[0] = 1;
    return rows.first == 9 ? FAILURE(error, "the last row fails") : STATUS_OK;
}

START_TEST(a_failure_leaves_the_earlier_file) {
    const char *path = scratch_file(_i ? "paths.csv" : "paths.h5", "earlier");
    const Snapshots set = {"", 1, &(OutputField){"u", 1, &(Point){{0}}, false}, 10, 1, fail_late, NULL};
    ck_assert_int_eq(snapshots_write(context, path, 1, &set, 1), STATUS_FAILED);
    ck_assert_str_eq(context->error.text, "the last row fails");
    char *bytes = NULL;
    size_t size = 0;
    ASSERT_OK(file_read(arena, path, SIZE_MAX, &bytes, &size, &context->error));
    ck_assert_str_eq(bytes, "earlier");
    ck_assert(!file_exists(file_draft(arena, path)));
}
END_TEST

START_TEST(one_file_has_one_writer) {
    const char *path = scratch_path("paths.h5");
    if (context->rank == 0)
        ASSERT_OK(file_prepare(arena, path, 0, &context->error));
    ck_assert_int_eq(sampler_write(sampler_of(LINE, FLUX), context, 1, path), STATUS_BAD_INPUT);
    ck_assert_ptr_nonnull(strstr(context->error.text, "another job"));
    ck_assert(file_exists(file_draft(arena, path)));
    MPI_Barrier(context->comm); /* the draft goes with rank 0's arena */
}
END_TEST

START_TEST(refuses_bad_requests) {
    const char *const derived[] = {"k * u", "u=k", "a/b=k", "=k", "g=k +", "g=dx(dx(dx(u)))"};
    Sampler *sampler = NULL;
    for (int i = 0; i < COUNT_OF(derived); i++)
        ck_assert_msg(create(LINE, derived[i], &sampler) == STATUS_BAD_INPUT, "%s", derived[i]);
    sampler = sampler_of(LINE, "g=log(f)");
    const char *const asked[][2] = {{"5", "u=1"}, {"0.5,", "u=1"}, {"0.5", "u"}, {"0.5", "v=1"}, {"0.5", "u=1,5"}};
    Digest *digest = NULL;
    for (int i = 0; i < COUNT_OF(asked); i++)
        ck_assert_int_eq(digest_create(arena, sampler, asked[i][0], &asked[i][1], 1, &digest, &context->error),
                         STATUS_BAD_INPUT);
    ASSERT_OK(digest_create(arena, sampler, "none", NULL, 0, &digest, &context->error));
    ck_assert_int_eq(digest_compute(arena, context, sampler, PATHS, digest), STATUS_BAD_INPUT);
    ck_assert_ptr_nonnull(strstr(context->error.text, "g is not finite"));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, what_is_written_is_valid_input);
    tcase_add_test(tests, a_derived_flux_balances_the_forcing);
    tcase_add_test(tests, a_summary_is_that_of_the_paths);
    tcase_add_loop_test(tests, a_failure_leaves_the_earlier_file, 0, 2);
    tcase_add_test(tests, one_file_has_one_writer);
    tcase_add_test(tests, refuses_bad_requests);
}
