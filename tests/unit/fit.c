#include "fit/fit.h"

#include <math.h>
#include <string.h>

#include "base/numeric.h"
#include "fit/ridge.h"
#include "kernels/vector.h"
#include "support/harness.h"

#define SETTINGS(...) ((const char *[]){__VA_ARGS__, NULL})

static const char HELMHOLTZ[] = PROJECT_DIR "/runs/helmholtz.yaml";
static const double HELMHOLTZ_TRUTH[] = {5, 2, 0, 0, 0, 0};
enum { FIRST_COEFFICIENT = 3 };

/* Every kind of unknown and of sensor, in two experiments, through Newton's method. */
static const char MIXED[] = "domain: {x: [0, 1], y: [0, 2]}\nfields: {u: {}}\nunknown: u\nmesh: [7, 9]\n"
                            "parameters: {a: 0.5, b: 1}\nfit: {width: 3}\n"
                            "functions: {k: {of: [x, y], positive: true}, d: {of: [u], positive: true}, s: {of: [y]}}\n"
                            "equation: -dx(k * d * dx(u)) - dy(dy(u + d / 9)) + a * u^3 = s\n"
                            "truth: {a: 1, b: 2, k: 1 + x * y, d: 1 + u^2, s: sin(y)}\n"
                            "groups:\n"
                            "- {boundary: {all: u = x, xmax: dx(u) = b - u}, synthetic: {sensors: {u: 18, k: 2}}}\n"
                            "- {boundary: {all: u = b * y / 3}, weight: 2, synthetic: {sensors: {u: [[0.3, 0.4]]}}}\n";

static const char ROD[] = "domain: {x: [0, 1]}\nfields: {u: {}}\nunknown: u\nmesh: 65\nboundary: {all: u = 0}\n"
                          "parameters: {k: 1, f: 1}\nequation: -k * dx(dx(u)) + u = f\ntruth: {k: 0.02, f: 3}\n"
                          "groups: [{synthetic: {sensors: {u: 12}}}]\n";

static Fit *create(const char *path, const char *const *settings) {
    int count = 0;
    while (settings[count])
        count++;
    Problem *problem;
    Fit *fit = NEW(arena, Fit, 1);
    ASSERT_OK(problem_load(arena, context, path, settings, count, &problem));
    ASSERT_OK(fit_create(arena, context, problem, fit));
    return fit;
}

static Fit *run(const char *path, const char *const *settings) {
    Fit *fit = create(path, settings);
    ASSERT_OK(fit_run(arena, context, fit));
    return fit;
}

static Fit *run_rod(const char *const *settings) {
    return run(scratch_file("rod.yaml", ROD), settings);
}

static double value_of(const Fit *fit, const char *name) {
    return fit_parameter(fit, problem_symbol(fit->problem, name));
}

static double *scaled_noise(int seed, size_t count, double size) {
    double *values = normal_numbers(seed, count);
    vector_affine(count, size, 0, values, values);
    return values;
}

static Objective *mixed_objective(void) {
    Fit *fit = create(scratch_file("mixed.yaml", MIXED), SETTINGS("fit.seed=1"));
    ASSERT_OK(objective_create(arena, fit->crew, &fit->unknowns, &fit->readings, &fit->objective, &context->error));
    fit->objective.z = scaled_noise(1, fit->objective.columns, 0.1);
    ck_assert(isfinite(objective_value(&fit->objective, fit->objective.z)));
    return &fit->objective;
}

START_TEST(gradient_passes_the_taylor_test) {
    Objective *objective = mixed_objective();
    const int n = objective->columns;
    double *gradient = NEW(arena, double, n), *step = scaled_noise(2, n, 1e-5), remainders[2];
    const double base = objective_value(objective, objective->z);
    objective_gradient(objective, objective->z, gradient);
    for (int i = 0; i < 2; i++) {
        vector_add(n, 1, step, objective->z);
        remainders[i] = objective_value(objective, objective->z) - base - (i + 1) * vector_dot(n, gradient, step);
    }
    ck_assert_double_eq_tol(remainders[1] / remainders[0], 4, 0.02);
}
END_TEST

START_TEST(jacobian_matches_differences) {
    Objective *objective = mixed_objective();
    const size_t rows = objective->rows, n = objective->columns;
    double *jacobian = NEW(arena, double, rows *n), *step = scaled_noise(2, n, 1e-5);
    double *weights = COPY(arena, double, objective->weights, n), *behind = NEW(arena, double, rows);
    crew_jacobian(objective->crew, jacobian);
    vector_add(n, -1, step, weights);
    ASSERT_OK(crew_solve(objective->crew, weights, behind));
    vector_add(n, 2, step, weights);
    ASSERT_OK(crew_solve(objective->crew, weights, objective->misfits));
    for (size_t r = 0; r < rows; r++)
        ck_assert_double_eq_tol(vector_dot(n, jacobian + r * n, step), (objective->misfits[r] - behind[r]) / 2, 1e-11);
}
END_TEST

START_TEST(penalty_gradient_matches_differences) {
    Objective *objective = mixed_objective();
    const size_t n = objective->columns + 2 * 7 * 9, last = n + objective->rows;
    double *state = scaled_noise(3, last + 1, 0.2), *step = scaled_noise(4, n, 1e-6);
    double *result = NEW(arena, double, last + 1);
    vector_fill(objective->rows + 1, 0.7, state + n);
    ASSERT_OK(crew_penalise(objective->crew, state, result));
    const double slope = vector_dot(n, result, step);
    vector_add(n, -1, step, state);
    ASSERT_OK(crew_penalise(objective->crew, state, result));
    const double behind = result[last];
    vector_add(n, 2, step, state);
    ASSERT_OK(crew_penalise(objective->crew, state, result));
    ck_assert_double_eq_tol((result[last] - behind) / 2 / slope, 1, 1e-6);
}
END_TEST

START_TEST(ridge_meets_its_normal_equations) {
    const int rows = _i ? 4 : 9, columns = 6;
    const double *a = normal_numbers(1, (size_t)rows * columns), *b = normal_numbers(2, rows);
    const double damping[] = {0.1, 2, 1e-3, 5, 0.3, INFINITY};
    double x[6], gradient[6] = {0};
    Ridge *ridge = ridge_create(arena, rows, columns);
    ck_assert(ridge_factor(ridge, a, damping));
    ridge_solve(ridge, b, x);
    for (int r = 0; r < rows; r++)
        vector_add(columns, b[r] - vector_dot(columns, a + r * columns, x), a + r * columns, gradient);
    for (int c = 0; c < 5; c++)
        ck_assert_double_eq_tol(gradient[c], damping[c] * x[c], 1e-10);
    ck_assert(x[5] == 0);
}
END_TEST

START_TEST(recovers_helmholtz) {
    static const struct {
        const char *settings[4];
        int iterations;
    } cases[] = {{{"mesh=17"}, 15},
                 {{"mesh=65"}, 15},
                 {{"mesh=17", "fit.optimiser=lbfgs"}, 100},
                 {{"mesh=9", "fit.method=penalty"}, 15000}};
    const Fit *fit = run(HELMHOLTZ, cases[_i].settings);
    ck_assert(fit->ending == ENDED_CONVERGED && fit->iterations <= cases[_i].iterations);
    for (int p = 0; p < COUNT_OF(HELMHOLTZ_TRUTH); p++)
        ck_assert_double_eq_tol(fit_parameter(fit, FIRST_COEFFICIENT + p), HELMHOLTZ_TRUTH[p], 1e-6);
}
END_TEST

/* With the noise declared, with it estimated, and with a weight that must not narrow the intervals. */
START_TEST(intervals_cover_the_truth) {
    enum { DRAWS = 100 };
    int covered = 0;
    for (int draw = 0; draw < DRAWS; draw++) {
        Fit *fit = create(HELMHOLTZ, SETTINGS("mesh=9", _i == 2 ? "groups.0.weight=30" : "groups.0.weight=1"));
        const double *noise = scaled_noise(draw, fit->readings.count, 0.02);
        for (int r = 0; r < fit->readings.count; r++) {
            fit->readings.rows[r].mean += noise[r];
            fit->readings.rows[r].noise = _i == 1 ? 0 : 0.02;
        }
        ASSERT_OK(fit_run(arena, context, fit));
        for (int p = 0; p < COUNT_OF(HELMHOLTZ_TRUTH); p++)
            covered += fabs(fit_parameter(fit, FIRST_COEFFICIENT + p) - HELMHOLTZ_TRUTH[p]) <=
                       fit->uncertainty.quantile * fit->uncertainty.error[FIRST_COEFFICIENT + p];
    }
    ck_assert_double_eq_tol(covered / 6.0 / DRAWS, 0.95, 0.03);
}
END_TEST

START_TEST(repeats_narrow_the_errors) {
    const Fit *once = run_rod(SETTINGS("groups.0.sensor_noise.u=0.01"));
    const Fit *often = run_rod(SETTINGS("groups.0.sensor_noise.u=0.01", "groups.0.synthetic.snapshots=25"));
    const int k = problem_symbol(once->problem, "k");
    ck_assert_double_eq_tol(once->uncertainty.error[k] / often->uncertainty.error[k], 5, 0.3);
}
END_TEST

START_TEST(names_what_the_data_cannot_determine) {
    const Fit *fit = run_rod(SETTINGS("parameters={k: 1, f: 1, g: 0, idle: 2, scale: 3}", "truth.g=1", "truth.scale=1",
                                      "equation=-k * dx(dx(u)) = f", "boundary={xmin: scale * u = 0, xmax: u = g}"));
    ck_assert_msg(strstr(fit->verdict, "cannot determine k, f, idle, scale:"), "%s", fit->verdict);
    ck_assert_int_eq(fit->trust, TRUST_POOR);
    ck_assert_double_eq_tol(value_of(fit, "g"), 1, 1e-8);
    ck_assert_double_eq_tol(value_of(fit, "f") / value_of(fit, "k"), 150, 1e-6);
}
END_TEST

/* The first full step passes the largest k for which there is a solution. */
START_TEST(backs_off_where_newton_fails) {
    const Fit *fit = run_rod(SETTINGS("parameters={k: 0.1}", "truth={k: 3.45}", "equation=dx(dx(u)) + k * exp(u) = 0",
                                      _i ? "fit.optimiser=lbfgs" : "fit.optimiser=gauss-newton"));
    ck_assert_double_eq_tol(value_of(fit, "k"), 3.45, 1e-7);
    ck_assert_int_eq(fit->ending, ENDED_CONVERGED);
}
END_TEST

START_TEST(does_not_depend_on_units) {
    const Fit *fit = run_rod(SETTINGS("domain.x=[0, 250]", "parameters={}", "functions={k: {of: [x], positive: true}}",
                                      "truth={k: 1e-12 * (2 + sin(x / 60))}", "equation=-dx(k * dx(u)) = 1e-16",
                                      "boundary={xmin: dx(u) = 0, xmax: u = 400}", "groups.0.synthetic.sensors.u=30"));
    ck_assert_double_lt(fit->curves[0].error, 0.01);
    fit = run_rod(SETTINGS("parameters={}", "functions={f: {of: [x]}}", "truth={f: 1e9 * cos(3 * x)}",
                           "equation=-2e11 * dx(dx(u)) = f", "groups.0.synthetic.sensors.u=30"));
    ck_assert_double_lt(fit->curves[0].error, 0.01);
}
END_TEST

START_TEST(recovers_two_diffusivities) {
    const Fit *fit = run(PROJECT_DIR "/runs/nonlinear-diffusion.yaml",
                         SETTINGS("mesh=11", "fit.width=6", "fit.depth=1", "fit.iterations=20"));
    ck_assert_double_lt(fit->curves[0].error, 0.01);
    ck_assert_double_lt(fit->curves[1].error, 0.01);
}
END_TEST

/* A network could fit the noise in so few readings; the prior must keep it from doing so. */
START_TEST(does_not_fit_noise) {
    Fit *fit = create(PROJECT_DIR "/runs/conductivity.yaml", SETTINGS("mesh=21", "truth.k=1e-4"));
    for (int r = 0; r < fit->readings.count && _i; r++)
        if (fit->readings.rows[r].symbol == fit->problem->unknown)
            fit->readings.rows[r].noise = 0;
    ASSERT_OK(fit_run(arena, context, fit));
    ck_assert_double_lt(fit->curves[0].error, 0.02);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, gradient_passes_the_taylor_test);
    tcase_add_test(tests, jacobian_matches_differences);
    tcase_add_test(tests, penalty_gradient_matches_differences);
    tcase_add_loop_test(tests, ridge_meets_its_normal_equations, 0, 2);
    tcase_add_loop_test(tests, recovers_helmholtz, 0, 4);
    tcase_add_loop_test(tests, intervals_cover_the_truth, 0, 3);
    tcase_add_test(tests, repeats_narrow_the_errors);
    tcase_add_test(tests, names_what_the_data_cannot_determine);
    tcase_add_loop_test(tests, backs_off_where_newton_fails, 0, 2);
    tcase_add_test(tests, does_not_depend_on_units);
    tcase_add_test(tests, recovers_two_diffusivities);
    tcase_add_loop_test(tests, does_not_fit_noise, 0, 2);
}
