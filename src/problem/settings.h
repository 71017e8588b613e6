/* The `train` and `fit` keys of a run file. */
#pragma once

#include <stdbool.h>

#include "kernels/precision.h"

typedef enum { RECIPE_FAST, RECIPE_PAPER } Recipe;
typedef enum { PHYSICS_AUTO, PHYSICS_INDUCED, PHYSICS_SOLVER, PHYSICS_NONE } Physics;
typedef enum { GENERATOR_SEPARABLE, GENERATOR_POINTWISE } GeneratorKind;
typedef enum { LOSS_WGAN_GP, LOSS_VANILLA } LossKind;
typedef enum { ACTIVATION_TANH, ACTIVATION_LEAKY_RELU, ACTIVATION_SILU /* generators only */ } Activation;
typedef enum { DECAY_NONE, DECAY_COSINE } Decay;

/* A value marked "auto" is 0, written `auto`, until it has been derived from the data. */
typedef struct {
    Recipe recipe;
    Physics physics;
    GeneratorKind generator;
    LossKind loss;
    Precision precision;
    int steps, batch, noise_dim; /* auto */
    int seed;
    int width; /* auto; of the generators' hidden layers */
    int depth;
    int critic_width, critic_depth;
    Activation critic_activation;
    int critic_steps;
    bool share_fakes;         /* the last critic update follows the generator's and reuses its fakes */
    double penalty;           /* the gradient penalty's coefficient */
    double rate, critic_rate; /* auto */
    double beta1, beta2;
    Decay decay;
    double average; /* the model is the weights' exponential average over this share of the steps; 0 for none */
    bool antithetic;
    bool whiten; /* take the generators' scales and the critics' whitening from the data */
    bool links;  /* build `positive` and fixed boundary values into the generators */
    double moment_weight, residual_weight;
    double validation;       /* the share of each group's rows, at its end, that training does not see */
    double checkpoint_every; /* seconds */
    double time_limit;       /* seconds; 0 for none */
} TrainSettings;

/* The defaults that a recipe supplies. */
TrainSettings train_defaults(Recipe recipe);

/* What `width: auto` comes to. */
int default_width(GeneratorKind generator);

typedef enum { FIT_PCL, FIT_PENALTY } FitMethod;
typedef enum { OPTIMISER_AUTO, OPTIMISER_LBFGS, OPTIMISER_GAUSS_NEWTON } FitOptimiser;

typedef struct {
    FitMethod method;
    FitOptimiser optimiser;
    int iterations; /* auto; at most this many */
    double penalty_weight;
    int width, depth; /* of the networks of `functions`, in `train` too */
    int seed;
} FitSettings;

FitSettings fit_defaults(void);
