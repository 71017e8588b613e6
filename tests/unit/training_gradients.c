/* The gradients of a training step against differences, for each generator, kind of physics and loss. */
#include <math.h>

#include "base/numeric.h"
#include "kernels/vector.h"
#include "support/gradient.h"
#include "support/training.h"

#define ELLIPTIC                                                                                                       \
    "domain: {x: [0, 3]}\nfields: {k: {positive: true}, f: {}, u: {}}\nequation: -dx(k * dx(u)) = f\nunknown: u\n"     \
    "boundary: {xmin: u = 1, xmax: u = 2}\nmesh: 17\n"                                                                 \
    "truth: {k: {std: 0.3, length: 1, transform: exp}, f: {mean: 1, std: 0.3, length: 0.6}}\n"                         \
    "groups: [{synthetic: {snapshots: 60, sensors: {k: 3, f: 6, u: 5}}, sensor_noise: {u: 0.01}, weight: 0.7}]\n"

#define NONLINEAR                                                                                                      \
    "domain: {x: [0, 1]}\nfields: {f: {}, b: {}, u: {}}\nparameters: {a: 1}\n"                                         \
    "functions: {d: {of: [u], positive: true}, c: {of: [x], positive: true}}\n"                                        \
    "equation: -dx(d * dx(u)) + c * u + a * u^3 = f\nunknown: u\nboundary: {xmin: u = 0, xmax: d * dx(u) = b}\nmesh: " \
    "17\n"                                                                                                             \
    "truth: {f: {mean: 1, std: 0.3, length: 0.4}, b: {std: 0.3, length: 1}, a: 2, d: 1 + u^2, c: 1 + x}\n"             \
    "groups: [{synthetic: {snapshots: 60, sensors: {f: 6, b: 1, u: 4, c: 2}}}]\nfit: {width: 4}\n"

#define PLANE                                                                                                          \
    "domain: {x: [0, 1], y: [0, 2]}\nfields: {k: {positive: true}, u: {}}\nunknown: u\nmesh: 7\n"                      \
    "equation: -dx(k * dx(u)) - dy(k * dy(u)) + 0.1 * dx(dy(u)) = 1\nboundary: {all: u = x * y, ymax: dy(u) + u = "    \
    "1}\n"                                                                                                             \
    "truth: {k: {std: 0.3, length: 1, transform: exp}}\n"                                                              \
    "groups: [{synthetic: {snapshots: 60, sensors: {k: 3, u: [[0.3, 0.4], [0.7, 1.5]]}}}]\n"

static const char *const PROBLEMS[] = {ELLIPTIC, NONLINEAR, PLANE};
static const char *const SETTINGS[] = {
    "recipe: paper", "recipe: paper, loss: vanilla, physics: solver, links: true, whiten: true", "physics: solver",
    "physics: induced", "generator: pointwise, physics: induced, noise_dim: 3"};

static const Stream STREAM = {.seed = 5};

/* With the mismatch held fixed, the moment term's gradient is that of this quadratic in the fakes. */
static double moment_surrogate(const Contest *contest) {
    const size_t size = contest->observation.features;
    const double *mismatch = contest->moments->mismatch;
    double sum = 0;
    for (int s = 0; s < contest->slots.count; s++) {
        const double *fake = contest->fakes + s * size;
        for (size_t i = 0; i < size; i++)
            sum += contest->weight[s] * fake[i] * (2 * mismatch[i] + vector_dot(size, mismatch + (i + 1) * size, fake));
    }
    return sum * contest->model->problem->train.moment_weight * contest->model->problem->groups[0].weight;
}

static double generator_loss(void *state) {
    Trainer *trainer = state;
    Contest *contest = trainer->contests[0];
    Tally tally = {0};
    weights_clear_gradient(trainer->model->weights);
    contest_generate(contest, trainer->model->physics, STREAM, true, &tally);
    ck_assert(tally.failed_solves == 0);
    const double residual = trainer->residual ? residual_learn(trainer->residual, STREAM, trainer->seconds) : 0;
    return tally.generator_loss + (contest->moments ? moment_surrogate(contest) : 0) +
           trainer->problem->train.residual_weight * residual;
}

static double critic_loss_of(void *state) {
    return contest_criticise(state, STREAM);
}

static void add_gaps(Contest *contest) {
    Observation *observation = &contest->observation;
    const size_t size = observation->size;
    observation->gaps = true;
    observation->precision = NEW(arena, double, (size * size));
    for (size_t i = 0; i < size * size; i++)
        observation->precision[i] = i / size == i % size ? 2 : 0.2;
    contest->observer = observer_create(arena, observation, PRECISION_FP64, contest->capacity);
    contest->rows[1] = contest->rows[size] = contest->rows[size + 2] = NAN;
}

START_TEST(gradients_match_differences) {
    const char *train = arena_format(
        arena, "train={%s, precision: fp64, width: 5, depth: 2, critic_width: 6, batch: 10, residual_weight: 0.5}",
        SETTINGS[_i % COUNT_OF(SETTINGS)]);
    Trainer *trainer = trainer_of_text(PROBLEMS[_i / COUNT_OF(SETTINGS)], train);
    Contest *contest = trainer->contests[0];
    perturb_weights(trainer->model->weights, 0.03);
    contest_draw_rows(contest, STREAM);
    add_gaps(contest);
    if (contest->moments) {
        generator_loss(trainer);
        moments_update(contest->moments);
    }
    generator_loss(trainer);
    assert_gradient(trainer->model->weights, generator_loss, trainer);
    critic_loss_of(contest);
    assert_gradient(contest->critic->weights, critic_loss_of, contest);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, gradients_match_differences, 0, COUNT_OF(PROBLEMS) * COUNT_OF(SETTINGS));
}
