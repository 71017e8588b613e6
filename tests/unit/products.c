#include <math.h>
#include <string.h>

#include "base/numeric.h"
#include "base/random.h"
#include "kernels/packed.h"
#include "kernels/product.h"
#include "support/gradient.h"
#include "support/harness.h"

typedef enum { WINOGRAD, EMULATED, NATIVE, KINDS } Kind;
enum { TRIALS = 12, GUARD = 70 };

typedef struct {
    Kind kind;
    int seed, rows, inputs, outputs;
    Packed *packed; /* NULL if this processor cannot run it */
} Trial;

static int pick(int seed, int which, int least, int most) {
    return least + (int)(random_uniform((Stream){.seed = seed}, which, 0) * (most - least + 1));
}

static Trial trial_create(int index) {
    const int seed = index / KINDS;
    Trial trial = {index % KINDS, seed, pick(seed, 0, 1, 110), pick(seed, 1, 1, 140), pick(seed, 2, 1, 140), NULL};
    if (seed < 2)
        trial.rows = 48 + seed, trial.inputs = trial.outputs = seed ? WINOGRAD_LARGEST : 128;
    if (seed == 2)
        trial.rows = 201, trial.inputs = 257, trial.outputs = 83;
    trial.packed = trial.kind == WINOGRAD ? winograd_create(arena, trial.inputs, trial.outputs)
                                          : bf16_create(arena, trial.kind == NATIVE, trial.inputs, trial.outputs);
    return trial;
}

/* Followed by GUARD more, which nothing may change. */
static float *floats(int seed, int count, double scale) {
    const double *normal = normal_numbers(seed, count + GUARD);
    float *numbers = NEW(arena, float, count + GUARD);
    for (int i = 0; i < count + GUARD; i++)
        numbers[i] = (float)(scale * normal[i]);
    return numbers;
}

static double operand(const Trial *trial, float x) {
    int exponent;
    const double fraction = frexpf(x, &exponent);
    return trial->kind == WINOGRAD ? x : ldexp(round(ldexp(fraction, 8)), exponent - 8);
}

/* `value` is start + a . b, to single precision's rounding of the terms' size. */
static void assert_sum(const Trial *trial, float value, double start, int count, const float *a, size_t a_step,
                       const float *b, size_t b_step, double typical) {
    double sum = start;
    for (int k = 0; k < count; k++)
        sum += operand(trial, a[k * a_step]) * operand(trial, b[k * b_step]);
    if (!(fabs(value - sum) <= 5e-6 * (fabs(start) + sqrt(count) * typical)))
        ck_abort_msg("%.9g, not %.9g", value, sum);
}

/* Scales each row or column of x[rows][columns] by a power of ten, and the middle one by zero. Returns the scales. */
static const double *spread_sizes(int seed, int rows, int columns, bool by_row, float *x) {
    const int count = by_row ? rows : columns;
    double *scales = NEW(arena, double, count);
    for (int i = 0; i < count; i++)
        scales[i] = i == count / 2 ? 0 : pow(10, pick(seed, 10 + 2 * i + by_row, -9, 9));
    for (int i = 0; i < rows * columns; i++)
        x[i] *= (float)scales[by_row ? i / columns : i % columns];
    return scales;
}

/* Each entry must be as accurate as if its row and column stood alone. */
START_TEST(products_match_double_precision) {
    const Trial trial = trial_create(_i);
    if (!trial.packed)
        return;
    const int rows = trial.rows, inputs = trial.inputs, outputs = trial.outputs, biased = rows / 3;
    const float *bias = floats(2, outputs, 1);
    float *matrix = floats(1, inputs * outputs, 1), *in = floats(3, rows * inputs, 1),
          *out = floats(4, rows * outputs, 1);
    const double *row_sizes = spread_sizes(trial.seed, rows, inputs, true, in);
    const double *column_sizes = spread_sizes(trial.seed, inputs, outputs, false, matrix);
    trial.packed->set(trial.packed, floats(5, inputs * outputs, 7));
    trial.packed->set(trial.packed, matrix);
    trial.packed->apply(trial.packed, rows, in, biased, bias, out);
    for (int r = 0; r < rows; r++)
        for (int c = 0; c < outputs; c++)
            assert_sum(&trial, out[r * outputs + c], r < biased ? bias[c] : 0, inputs, in + (size_t)r * inputs, 1,
                       matrix + c, outputs, row_sizes[r] * column_sizes[c]);
    const size_t end = (size_t)rows * outputs;
    ck_assert_mem_eq(out + end, floats(4, rows * outputs, 1) + end, GUARD * sizeof *out);
}
END_TEST

START_TEST(gathered_gradients_match_double_precision) {
    const Trial trial = trial_create(_i);
    if (!trial.packed)
        return;
    const int rows = trial.rows, inputs = trial.inputs, outputs = trial.outputs;
    const float *in = floats(1, rows * inputs, 1), *adjoint = floats(2, rows * outputs, 1);
    const float *before = floats(3, inputs * outputs, 1);
    float *sum = floats(3, inputs * outputs, 1);
    trial.packed->gather(trial.packed, rows, in, adjoint, sum);
    for (int i = 0; i < inputs * outputs; i++)
        assert_sum(&trial, sum[i], before[i], rows, in + i / outputs, inputs, adjoint + i % outputs, outputs, 1);
    const size_t end = (size_t)inputs * outputs;
    ck_assert_mem_eq(sum + end, before + end, GUARD * sizeof *sum);
}
END_TEST

/* Training finds a diverged run by its NaN, and a rank's share of a batch must not change a sample's value. */
START_TEST(a_row_depends_on_itself_alone) {
    const Trial trial = trial_create(_i);
    if (!trial.packed)
        return;
    const size_t inputs = trial.inputs, outputs = trial.outputs;
    float *in = floats(1, 7 * trial.inputs, 1), *all = floats(2, 7 * trial.outputs, 1),
          *one = floats(3, trial.outputs, 1);
    in[3 * inputs - 1] = NAN, in[4 * inputs] = INFINITY;
    trial.packed->set(trial.packed, floats(4, trial.inputs * trial.outputs, 1));
    trial.packed->apply(trial.packed, 7, in, 0, NULL, all);
    trial.packed->apply(trial.packed, 1, in + 3 * inputs, 0, NULL, one);
    ck_assert_mem_eq(one, all + 3 * outputs, outputs * sizeof *one);
    for (size_t i = 0; i < 7 * outputs; i++)
        ck_assert(!isfinite(all[i]) == (i / outputs == 2 || i / outputs == 4));
}
END_TEST

START_TEST(narrowed_products_follow_double_precision) {
    const unsigned flags = _i;
    const int m = pick(_i, 0, 48, 90), n = pick(_i, 1, 48, 90), k = pick(_i, 2, 48, 90);
    const double *a = normal_numbers(1, m * k), *b = normal_numbers(2, k * n);
    double *exact = normal_numbers(3, m * n), *narrowed = normal_numbers(3, m * n);
    product_double(flags, m, n, k, a, b, exact);
    product_narrowed(NEW(arena, float, m *k + k * n + m * n), flags, m, n, k, a, b, narrowed);
    for (int i = 0; i < m * n; i++)
        ck_assert_double_eq_tol(narrowed[i], exact[i], 3e-5);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, products_match_double_precision, 0, KINDS * TRIALS);
    tcase_add_loop_test(tests, gathered_gradients_match_double_precision, 0, KINDS * TRIALS);
    tcase_add_loop_test(tests, a_row_depends_on_itself_alone, 0, KINDS * 4);
    tcase_add_loop_test(tests, narrowed_products_follow_double_precision, 0, 2 * ACCUMULATE);
}
