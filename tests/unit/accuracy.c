/* Short runs of the fast recipe against known answers, each aimed at one way in which it could go wrong. */
#include <math.h>
#include <string.h>

#include "base/numeric.h"
#include "calibrate/study.h"
#include "commands/commands.h"
#include "support/training.h"

enum { POINTS = 24, PATHS = 20000 };

#define ELLIPTIC                                                                                                       \
    "domain: {x: [-1, 1]}\nfields: {k: {positive: true}, f: {}, u: {}}\nequation: -0.1 * dx(k * dx(u)) = f\n"          \
    "unknown: u\nboundary: {all: u = 0}\n"                                                                             \
    "truth: {k: {mean: sin(4 * x) / 5, std: 0.4, length: 0.7, transform: exp}, f: {mean: 0.5, std: 0.15, length: "     \
    "0.3}}\n"
#define FIELD "domain: {x: [0, 1]}\nfields: {f: {}}\n"

/* Off every sensor, and away from fixed ends. */
static double *paths_of(const Model *model, const char *expression) {
    const Domain *domain = &model->problem->domain;
    Point points[POINTS];
    for (int p = 0; p < POINTS; p++)
        points[p] = (Point){{domain->low[0] + (domain->high[0] - domain->low[0]) * (p + 0.6) / (POINTS + 0.2)}};
    return draw_paths(model, expression, POINTS, points, PATHS);
}

/* Fails unless the expression's mean is within `tolerance` standard deviations of the truth's, and its standard
 * deviation within that share, in the root mean square over the points. */
static void assert_like(const Model *model, const Problem *synthetic, const char *expression, double tolerance) {
    Model *truth = NULL;
    ASSERT_OK(model_create_truth(arena, synthetic, &truth, &context->error));
    const double *found = paths_of(model, expression), *wanted = paths_of(truth, expression);
    double mean_error = 0, spread_error = 0, size = 0;
    for (size_t p = 0; p < POINTS; p++) {
        double mean[2], variance[2];
        finite_moments(PATHS, found + p * PATHS, &mean[0], &variance[0]);
        finite_moments(PATHS, wanted + p * PATHS, &mean[1], &variance[1]);
        mean_error += square(mean[0] - mean[1]);
        spread_error += square(sqrt(variance[0]) - sqrt(variance[1]));
        size += variance[1] > 1e-12 * square(mean[1]) ? variance[1] : square(mean[1]);
    }
    ck_assert_msg(sqrt(mean_error / size) < tolerance && sqrt(spread_error / size) < tolerance,
                  "%s: mean off by %.3f, spread by %.3f", expression, sqrt(mean_error / size),
                  sqrt(spread_error / size));
}

static void assert_like_truth(const Model *model, const char *expression, double tolerance) {
    assert_like(model, model->problem, expression, tolerance);
}

static const Model *trained(const char *text, int steps) {
    return train_through(trainer_of_text(text, arena_format(arena, "train.steps=%d", steps)));
}

static const char *const GROUPS[] = {
    "groups: [{synthetic: {snapshots: 8000, sensors: {k: 9, f: 11}}, independent: [k, f]}]",
    "groups: [{synthetic: {snapshots: 8000, sensors: {k: 1, f: 11, u: 13}}}]",
    ("groups: [{synthetic: {snapshots: 8000, sensors: {k: 11, f: 2}}}, "
     "{synthetic: {snapshots: 8000, sensors: {f: 11}}}]"),
    "groups: [{synthetic: {snapshots: 8000, sensors: {k: 13, f: 13, u: 7}}, sensor_noise: {k: 0.2, f: 0.08, u: 0.2}}]",
    "groups: [{synthetic: {snapshots: 8000, sensors: {k: 9, f: 11}}}]\ntrain: {physics: induced, batch: 128}",
};

START_TEST(forward_inverse_grouped_noisy_and_induced_problems_reach_the_truth) {
    const bool induced = strstr(GROUPS[_i], "induced");
    const Model *model = trained(arena_format(arena, "%s%s", ELLIPTIC, GROUPS[_i]), induced ? 2000 : 600);
    for (const char *name = "kfu"; *name; name++)
        assert_like_truth(model, arena_format(arena, "%c", *name), induced ? 0.05 : 0.04);
}
END_TEST

START_TEST(a_side_without_a_condition_is_learnt_from_the_unknowns_sensors) {
    const char *synthetic =
        scratch_file("truth.yaml", ELLIPTIC "groups: [{synthetic: {snapshots: 8000, sensors: {k: 7, f: 11, u: 7}}}]");
    ASSERT_OK(command_synth(arena, context, (RunFile){.path = synthetic}, scratch_path("data.h5"), NULL));
    const Model *model = trained("domain: {x: [-1, 1]}\nfields: {k: {positive: true}, f: {}, u: {}}\nunknown: u\n"
                                 "equation: -0.1 * dx(k * dx(u)) = f\nboundary: {xmin: u = 0}\n"
                                 "groups: [{data: data.h5}]\ntrain: {batch: 128}",
                                 1500);
    ck_assert_int_eq(model->physics, PHYSICS_INDUCED);
    assert_like(model, trainer_of_file(synthetic, NULL)->problem, "u", 0.08);
}
END_TEST

START_TEST(a_rough_field_keeps_its_variance_between_scattered_sensors) {
    const Model *model =
        trained(FIELD "truth: {f: {std: 2, length: 0.15, kernel: matern32}}\n"
                      "groups: [{synthetic: {snapshots: 8000, sensors: {f: [0.05, 0.12, 0.4, 0.55, 0.9]}}}]",
                300);
    assert_like_truth(model, "f", 0.03);
}
END_TEST

START_TEST(the_critic_teaches_two_modes) {
    const Model *model = trained(FIELD "truth: {f: {std: 1, length: 2, transform: tanh(4 * f) + f / 5}}\n"
                                       "groups: [{synthetic: {snapshots: 4000, sensors: {f: 4}}}]",
                                 2500);
    /* A Gaussian of the same variance is off by about one standard deviation in this. */
    assert_like_truth(model, "abs(f)", 0.25);
}
END_TEST

START_TEST(a_conductivity_without_sensors_is_learnt_from_the_heads) {
    assert_like_truth(train_through(trainer_of_file(PROJECT_DIR "/runs/recharge.yaml", "train.steps=400")), "k", 0.03);
}
END_TEST

START_TEST(a_parameter_and_a_law_are_learnt_with_the_fields) {
    const Model *model = trained("domain: {x: [0, 1]}\nfields: {f: {}, u: {}}\nparameters: {a: 0.2}\nmesh: 33\n"
                                 "functions: {d: {of: [u], positive: true}}\nequation: -dx(d * dx(u)) = f\nunknown: u\n"
                                 "boundary: {xmin: u = 0, xmax: u = a}\ntrain: {batch: 128}\n"
                                 "truth: {f: {mean: 8, std: 3, length: 0.5}, a: 0.5, d: 1 + u}\n"
                                 "groups: [{synthetic: {snapshots: 4000, sensors: {f: 6, u: 7}}}]",
                                 600);
    assert_like_truth(model, "a", 0.01);
    assert_like_truth(model, "u", 0.05);
}
END_TEST

START_TEST(a_conductivity_is_found_from_a_start_in_other_units) {
    const Model *model = trained("domain: {x: [0, 2]}\nfields: {f: {}, u: {}}\nparameters: {a: 1}\nmesh: 17\n"
                                 "equation: -a * dx(dx(u)) = f\nunknown: u\nboundary: {all: u = 0}\n"
                                 "truth: {f: {mean: 2, std: 1, length: 0.5}, a: 3e-4}\n"
                                 "groups: [{synthetic: {snapshots: 1000, sensors: {f: 7, u: 5}}}]",
                                 1);
    assert_like_truth(model, "a", 0.02);
}
END_TEST

START_TEST(a_law_does_not_depend_on_the_unknowns_datum) {
    static const char form[] =
        "domain: {x: [0, 1]}\nfields: {f: {}, u: {}}\nmesh: 17\nfit: {width: 6}\ntrain: {batch: 16}\n"
        "functions: {d: {of: [u], positive: true}}\nequation: -dx(d * dx(u)) = f\nunknown: u\n"
        "boundary: {all: u = %d}\ntruth: {f: {mean: 8, std: 3, length: 0.5}, d: 1 + (u - %d)^2}\n"
        "groups: [{synthetic: {snapshots: 500, sensors: {f: 6, u: 7}}}]";
    const double *low = paths_of(trained(arena_format(arena, form, 0, 0), 1), "d");
    const double *high = paths_of(trained(arena_format(arena, form, 400, 400), 1), "d");
    for (int i = 0; i < POINTS * PATHS; i += 101)
        ck_assert_double_eq_tol(high[i], low[i], 0.01);
}
END_TEST

/* At 257 nodes, half of these flows have a cell Peclet number above 2. */
START_TEST(the_mesh_resolves_advection) {
    static const char form[] =
        "domain: {x: [0, 100]}\nfields: {v: {positive: true}, c: {}}\nequation: -0.2 * dx(dx(c)) + v * dx(c) = 0.02\n"
        "unknown: c\nboundary: {xmin: c = 1, xmax: c = 0}\n"
        "truth: {mesh: 1025, v: {std: 0.3, length: 40, transform: exp}}\n"
        "groups: [{synthetic: {snapshots: 200, sensors: {v: 5%s}}}]";
    const Trainer *trainer = trainer_of_text(arena_format(arena, form, _i ? ", c: 1" : ""), NULL);
    ck_assert_int_ge(trainer->problem->mesh[0], 513);
}
END_TEST

START_TEST(results_do_not_depend_on_units) {
    static const char form[] =
        "domain: {x: [%g, %g]}\nfields: {k: {positive: true}, f: {}, u: {}}\nequation: -dx(k * dx(u)) = f\nunknown: u\n"
        "boundary: {all: u = %g}\ntruth: {k: {mean: log(%g), std: 0.4, length: %g, transform: exp}, "
        "f: {mean: %.17g, std: %.17g, length: %g}}\ngroups: [{synthetic: {snapshots: 500, sensors: {k: 4, f: 8, u: "
        "7}}}]";
    const double length = 256, k = 1e-4, head = 0.5, f = k * head / square(length);
    const double *plain = paths_of(trained(arena_format(arena, form, 0., 1., 0., 1., 0.25, 4., 1., 0.25), 3), "u");
    const double *real = paths_of(
        trained(arena_format(arena, form, 1000., 1000 + length, 400., k, length / 4, 4 * f, f, length / 4), 3), "u");
    for (int i = 0; i < POINTS * PATHS; i += 101)
        ck_assert_double_eq_tol((real[i] - 400) / head, plain[i], 1e-3);
}
END_TEST

/* Writes a synthetic group's rows as a table, with sensors 0-2 never read with sensors 5-7 and a quarter of the other
 * readings missing, and trains on that. */
START_TEST(gaps_do_not_bias_the_result) {
    enum { ROWS = 6000, SENSORS = 8 };
    static const char truth[] = FIELD "truth: {f: {mean: 3 + x, std: 1, length: 0.25}}\n";
    const Trainer *whole = trainer_of_text(
        arena_format(arena, "%sgroups: [{synthetic: {snapshots: %d, sensors: {f: %d}}}]", truth, ROWS, SENSORS), NULL);
    const double *values = whole->contests[0]->shard->values;
    FILE *table = fopen(scratch_path("data.csv"), "w"), *sensors = fopen(scratch_path("sensors.csv"), "w");
    fputs("name,field,x\n", sensors);
    for (int c = 0; c < SENSORS; c++) {
        fprintf(sensors, "s%d,f,%.9g\n", c, c / (SENSORS - 1.0));
        fprintf(table, "s%d%c", c, c + 1 < SENSORS ? ',' : '\n');
    }
    for (int i = 0; i < ROWS * SENSORS; i++) {
        const bool unread = i < ROWS * SENSORS / 2 ? i % SENSORS < 3 : i % SENSORS > 4;
        fprintf(table, "%.9g%c", unread || random_uniform((Stream){0}, i, 0) < 0.25 ? NAN : values[i],
                (i + 1) % SENSORS ? ',' : '\n');
    }
    fclose(table), fclose(sensors);
    assert_like_truth(trained(arena_format(arena, "%sgroups: [{data: data.csv, sensors: sensors.csv}]", truth), 600),
                      "f", 0.04);
}
END_TEST

static const struct {
    const char *text, *warning;
} WARNED[] = {
    {FIELD "truth: {f: {std: 1, length: 0.05}}\ngroups: [{synthetic: {snapshots: 500, sensors: {f: 6}}}]",
     "too sparse"},
    {ELLIPTIC "groups: [{synthetic: {snapshots: 500, sensors: {u: 9}}}]", "leave k and f undetermined"},
    {ELLIPTIC "groups: [{synthetic: {snapshots: 500, sensors: {f: 11}}}]", "leave k undetermined"},
    {ELLIPTIC "groups: [{synthetic: {snapshots: 500, sensors: {f: 11, k: 5}}}]", NULL},
};

START_TEST(what_the_data_cannot_show_is_named) {
    const Findings findings = trainer_findings(trainer_of_text(WARNED[_i].text, NULL));
    if (WARNED[_i].warning)
        ck_assert(findings.count > 0 && strstr(findings.warnings[0], WARNED[_i].warning));
    else
        ck_assert_int_eq(findings.count, 0);
}
END_TEST

/* Bratu's equation has no solution once its forcing passes about 3.5. */
START_TEST(failed_solves_are_counted_and_left_out) {
    Trainer *trainer =
        trainer_of_text("domain: {x: [0, 1]}\nfields: {f: {}, u: {}}\nequation: -dx(dx(u)) = f * exp(u)\nmesh: 17\n"
                        "unknown: u\nboundary: {all: u = 0}\ntruth: {f: {mean: 2.8, std: 0.6, length: 1}}\n"
                        "groups: [{synthetic: {snapshots: 300, sensors: {f: 3, u: 3}}}]",
                        "train.steps=10");
    const double *u = paths_of(train_through(trainer), "u");
    ck_assert_int_gt(trainer_failed_solves(trainer), 0);
    for (int i = 0; i < POINTS * PATHS; i += 7)
        ck_assert(isfinite(u[i]) && u[i] != 0);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, forward_inverse_grouped_noisy_and_induced_problems_reach_the_truth, 0, COUNT_OF(GROUPS));
    tcase_add_test(tests, a_side_without_a_condition_is_learnt_from_the_unknowns_sensors);
    tcase_add_test(tests, a_rough_field_keeps_its_variance_between_scattered_sensors);
    tcase_add_test(tests, the_critic_teaches_two_modes);
    tcase_add_test(tests, a_conductivity_without_sensors_is_learnt_from_the_heads);
    tcase_add_test(tests, a_parameter_and_a_law_are_learnt_with_the_fields);
    tcase_add_test(tests, a_conductivity_is_found_from_a_start_in_other_units);
    tcase_add_test(tests, a_law_does_not_depend_on_the_unknowns_datum);
    tcase_add_loop_test(tests, the_mesh_resolves_advection, 0, 2);
    tcase_add_test(tests, results_do_not_depend_on_units);
    tcase_add_test(tests, gaps_do_not_bias_the_result);
    tcase_add_loop_test(tests, what_the_data_cannot_show_is_named, 0, COUNT_OF(WARNED));
    tcase_add_test(tests, failed_solves_are_counted_and_left_out);
}
