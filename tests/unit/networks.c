#include <math.h>
#include <stdlib.h>

#include "kernels/activation.h"
#include "kernels/noise.h"
#include "kernels/packed.h"
#include "kernels/vector.h"
#include "nn/function.h"
#include "nn/jetnet.h"
#include "nn/mlp.h"
#include "support/gradient.h"
#include "support/harness.h"

enum { COUNT = 211 };

typedef struct {
    Function *function;
    double *arguments[JET_ARGUMENTS], *values[JET_COUNT], *adjoints[JET_COUNT];
} Trial;

static double function_loss(void *state) {
    Trial *trial = state;
    function_forward(trial->function, COUNT, (const double *const *)trial->arguments, trial->values);
    double loss = 0;
    for (int jet = 0; jet < JET_COUNT; jet++)
        loss += vector_dot(COUNT, trial->values[jet], trial->adjoints[jet]);
    return loss;
}

static Trial trial_create(Weights *weights, bool positive, Precision precision) {
    const FunctionSpec spec = {3, 7, 3, {-1, -2, 0}, {2, 3, 4}, positive, 1.5, 2, precision};
    Trial trial = {.function = function_create(arena, weights, &spec, (Stream){.seed = 1})};
    perturb_weights(weights, 0.3);
    for (int i = 0; i < JET_ARGUMENTS; i++)
        trial.arguments[i] = normal_numbers(i, COUNT);
    for (int jet = 0; jet < JET_COUNT; jet++)
        trial.values[jet] = NEW(arena, double, COUNT), trial.adjoints[jet] = normal_numbers(10 + jet, COUNT);
    return trial;
}

START_TEST(jets_and_their_gradients_match_differences) {
    Weights *weights = weights_create(arena);
    Trial trial = trial_create(weights, _i, PRECISION_FP64);
    double *by_argument[] = {NEW(arena, double, COUNT), NEW(arena, double, COUNT), NEW(arena, double, COUNT)};
    function_backward(trial.function, COUNT, (const double *const *)trial.arguments,
                      (const double *const *)trial.adjoints, by_argument);
    assert_gradient(weights, function_loss, &trial);

    const double step = 1e-6;
    for (int a = 0; a < JET_ARGUMENTS; a++) {
        double loss[3], at[3][JET_COUNT];
        trial.arguments[a][0] -= step;
        for (int i = 0; i < 3; i++, trial.arguments[a][0] += step) {
            loss[i] = function_loss(&trial);
            for (int jet = 0; jet < JET_COUNT; jet++)
                at[i][jet] = trial.values[jet][0];
        }
        trial.arguments[a][0] -= 2 * step;
        ck_assert_double_eq_tol((loss[2] - loss[0]) / (2 * step), by_argument[a][0], 1e-5);
        ck_assert_double_eq_tol((at[2][0] - at[0][0]) / (2 * step), at[1][jet_first(a)], 1e-7);
        for (int b = 0; b < JET_ARGUMENTS; b++)
            ck_assert_double_eq_tol((at[2][jet_first(b)] - at[0][jet_first(b)]) / (2 * step), at[1][jet_second(a, b)],
                                    1e-7);
    }
}
END_TEST

START_TEST(single_precision_follows_double) {
    Trial single = trial_create(weights_create(arena), true, PRECISION_FP32);
    Trial exact = trial_create(weights_create(arena), true, PRECISION_FP64);
    function_loss(&single), function_loss(&exact);
    for (int jet = 0; jet < JET_COUNT; jet++)
        for (int i = 0; i < COUNT; i++)
            ck_assert_double_eq_tol(single.values[jet][i], exact.values[jet][i], 2e-5);
}
END_TEST

/* The relative errors, in the root mean square, of a paper-sized generator's jets in x and of their weight gradient. */
static void jet_errors(Precision precision, double errors[4]) {
    enum { POINTS = 7, MANY = 30, NOISE = 4, ITEMS = POINTS * MANY };
    double *results[2][4];
    size_t counts[] = {ITEMS, ITEMS, ITEMS, 0};
    for (int exact = 0; exact < 2; exact++) {
        Weights *weights = weights_create(arena);
        const Shape shape = {1 + NOISE, 128, 4, 1, exact ? PRECISION_FP64 : precision};
        const Layers *layers = layers_create(arena, weights, shape, (Stream){.seed = 3});
        perturb_weights(weights, 0.05);
        JetPass *pass = jetpass_create(arena, layers, 1, jets_closure(1U << jet_second(0, 0)), POINTS, MANY);
        double *values = NEW(arena, double, (size_t)3 * ITEMS);
        pass->forward(pass, POINTS, normal_numbers(1, POINTS), MANY, normal_numbers(2, NOISE * MANY), true, values);
        pass->backward(pass, normal_numbers(3, 3 * ITEMS), NULL);
        for (size_t jet = 0; jet < 3; jet++)
            results[exact][jet] = values + jet * ITEMS;
        results[exact][3] = weights->gradient, counts[3] = weights->count;
    }
    for (int i = 0; i < 4; i++) {
        vector_add(counts[i], -1, results[1][i], results[0][i]);
        errors[i] = sqrt(vector_dot(counts[i], results[0][i], results[0][i]) /
                         vector_dot(counts[i], results[1][i], results[1][i]));
    }
}

/* bf16 is native where the processor has it. */
START_TEST(wide_layers_follow_double) {
    double single[4], half[4];
    jet_errors(PRECISION_FP32, single);
    if (packed_kind(PRECISION_BF16) != PACKED_BF16)
        setenv("PIGAN_PRODUCT", "emulated-bf16", 1);
    jet_errors(PRECISION_BF16, half);
    unsetenv("PIGAN_PRODUCT");
    for (int i = 0; i < 4; i++) {
        ck_assert_double_lt(single[i], 3e-6);
        ck_assert_double_lt(half[i], 0.015);
        ck_assert_double_gt(half[i], 1e-4);
    }
}
END_TEST

enum { SAMPLES = 13, INPUTS = 5, OUTPUTS = 3, IN = SAMPLES * INPUTS, OUT = SAMPLES * OUTPUTS };

static double output_loss(void *state) {
    Mlp *mlp = state;
    double out[OUT];
    mlp->forward(mlp, SAMPLES, normal_numbers(1, IN), out);
    return vector_dot(OUT, out, normal_numbers(2, OUT));
}

static double slope_loss(void *state) {
    Mlp *mlp = state;
    double slope[IN];
    output_loss(mlp);
    mlp->slope(mlp, normal_numbers(2, OUT), slope);
    return vector_dot(IN, slope, normal_numbers(3, IN));
}

START_TEST(plain_networks_learn_from_outputs_and_slopes) {
    Weights *weights = weights_create(arena);
    const Layers *layers = layers_create(arena, weights, (Shape){INPUTS, 9, 3, OUTPUTS, PRECISION_FP64}, (Stream){0});
    perturb_weights(weights, 0.2);
    Mlp *mlp = mlp_create(arena, layers, (Activation)_i, SAMPLES);
    output_loss(mlp);
    mlp->learn(mlp, normal_numbers(2, OUT));
    assert_gradient(weights, output_loss, mlp);
    if (_i == ACTIVATION_SILU)
        return;
    weights_clear_gradient(weights);
    slope_loss(mlp);
    mlp->learn_slope(mlp, normal_numbers(3, IN));
    assert_gradient(weights, slope_loss, mlp);
}
END_TEST

enum { HELD = 37 };

static double restraint_loss(void *state) {
    const Weights *weights = state;
    const double *start = normal_numbers(5, HELD);
    double loss = 0;
    for (int i = 0; i < HELD; i++)
        loss += 3 * weights->stiffness[i] * pow(weights->value[i] - start[i], 2);
    return loss;
}

START_TEST(the_restraints_gradient_matches_differences) {
    Weights *weights = weights_create(arena);
    weights_add(weights, HELD);
    perturb_weights(weights, 1);
    for (int i = 0; i < HELD; i++)
        weights->stiffness[i] = i % 3;
    weights_restrain(weights, normal_numbers(5, HELD), 3);
    assert_gradient(weights, restraint_loss, weights);
}
END_TEST

START_TEST(vectorised_functions_match_the_c_library) {
    const double *x = normal_numbers(4, 4000);
    for (int i = 0; i < 4000; i++) {
        const double at = x[i] * pow(10, i % 6 - 3);
        float t = (float)at;
        double e, back;
        tanh_float(1, &t);
        ck_assert_double_le(fabs(t - tanh(at)), 5e-7 * fabs(tanh(at)));
        vector_exp(1, &at, &e);
        ck_assert_double_le(fabs(e - exp(at)), 5e-16 * exp(at));
        vector_log(1, &e, &back);
        ck_assert_double_le(fabs(back - log(e)), 1e-15 * fabs(at));
    }
}
END_TEST

START_TEST(noise_is_normal_and_keyed_by_sample) {
    enum { MANY = 200000, ROWS = 5, ALL = MANY * ROWS };
    double *z = NEW(arena, double, ALL), part[ROWS * 3], powers[4] = {0};
    noise_normal((Stream){.seed = 7}, 0, MANY, ROWS, z);
    for (int i = 0; i < ALL; i++)
        for (int p = 0; p < 4; p++)
            powers[p] += pow(z[i], p + 1) / ALL;
    for (int p = 0; p < 4; p++)
        ck_assert_double_eq_tol(powers[p], p % 2 ? p : 0, 0.004 * (p + 1) * (p + 1));
    ck_assert_double_eq_tol(vector_dot(MANY, z, z + MANY) / MANY, 0, 0.01);
    noise_antithetic((Stream){.seed = 7}, 81, 3, ROWS, part);
    ck_assert(part[12] == -z[4 * MANY + 40] && part[13] == z[4 * MANY + 41] && part[14] == -part[13]);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, jets_and_their_gradients_match_differences, 0, 2);
    tcase_add_test(tests, single_precision_follows_double);
    tcase_add_test(tests, wide_layers_follow_double);
    tcase_add_loop_test(tests, plain_networks_learn_from_outputs_and_slopes, 0, 3);
    tcase_add_test(tests, the_restraints_gradient_matches_differences);
    tcase_add_test(tests, vectorised_functions_match_the_c_library);
    tcase_add_test(tests, noise_is_normal_and_keyed_by_sample);
}
