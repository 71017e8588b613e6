/* Ten whole steps of the paper's recipe against JAX (see tests/reference/make.py). */
#include <stdlib.h>

#include "io/files.h"
#include "support/training.h"

static void assert_next(char **expected, size_t count, const double *found, double tolerance) {
    for (size_t i = 0; i < count; i++) {
        char *before = *expected;
        const double value = strtod(before, expected);
        ck_assert_ptr_ne(before, *expected);
        if (found)
            ck_assert_double_eq_tol(found[i], value, tolerance);
    }
}

START_TEST(losses_and_weights_match_jax) {
    const double tolerance = _i ? 5e-6 : 5e-5; /* the noise has single precision in both */
    char *expected = NULL;
    size_t size = 0;
    ASSERT_OK(
        file_read(arena, PROJECT_DIR "/tests/reference/expected.txt", 1 << 20, &expected, &size, &context->error));
    Trainer *trainer = trainer_of_file(PROJECT_DIR "/tests/reference/run.yaml", _i ? "train.precision=fp64" : NULL);
    for (int step = 0; step < 10; step++) {
        StepResult result;
        ASSERT_OK(trainer_step(trainer, false, &result));
        assert_next(&expected, 2, (double[]){result.generator_loss, result.critic_loss}, tolerance);
    }
    assert_next(&expected, trainer->model->weights->count, trainer->model->weights->value, tolerance);
    const size_t critic_weights[] = {91, 33};
    for (int g = 0; g < 2; g++)
        assert_next(&expected, critic_weights[g],
                    trainer->contests[g] ? trainer->contests[g]->critic->weights->value : NULL, tolerance);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, losses_and_weights_match_jax, 0, 2);
}
