#include "problem/settings.h"

TrainSettings train_defaults(Recipe recipe) {
    /* Section 5 of Yang, Zhang and Karniadakis. */
    static const TrainSettings paper = {
        .recipe = RECIPE_PAPER,
        .physics = PHYSICS_INDUCED,
        .generator = GENERATOR_POINTWISE,
        .precision = PRECISION_AUTO,
        .steps = 100000,
        .batch = 1000,
        .noise_dim = 20,
        .width = 128,
        .depth = 4,
        .critic_width = 128,
        .critic_depth = 4,
        .critic_activation = ACTIVATION_TANH,
        .critic_steps = 5,
        .penalty = 0.1,
        .rate = 1e-4,
        .critic_rate = 1e-4,
        .beta1 = 0,
        .beta2 = 0.9,
        .residual_weight = 1,
        .checkpoint_every = 300,
    };
    static const TrainSettings fast = {
        .recipe = RECIPE_FAST,
        .physics = PHYSICS_AUTO,
        .generator = GENERATOR_SEPARABLE,
        .precision = PRECISION_AUTO,
        .batch = 256,
        .depth = 2,
        .critic_width = 64,
        .critic_depth = 3,
        .critic_activation = ACTIVATION_LEAKY_RELU,
        .critic_steps = 1,
        .share_fakes = true,
        .penalty = 0.1,
        .beta1 = 0.5,
        .beta2 = 0.99,
        .decay = DECAY_COSINE,
        .average = 0.1,
        .antithetic = true,
        .whiten = true,
        .links = true,
        .moment_weight = 5,
        .residual_weight = 100,
        .checkpoint_every = 300,
    };
    return recipe == RECIPE_PAPER ? paper : fast;
}

int default_width(GeneratorKind generator) {
    return generator == GENERATOR_POINTWISE ? 128 : 64;
}
