/* A group's critic, with the losses of equations 6 (vanilla) and 9 (WGAN-GP) of the paper. Nothing here is collective.
 *
 * Snapshots are features[count][size]. Each loss is a sum with weight[count], so a shard gives its part of a mean. */
#pragma once

#include "nn/adam.h"
#include "nn/mlp.h"

typedef struct {
    const TrainSettings *settings;
    int size;
    const Layers *layers;
    Weights *weights;
    Adam *adam;
    Mlp *mlp;
    double *scores, *adjoint, *blends, *slopes; /* work space */
} Critic;

Critic *critic_create(Arena *arena, const TrainSettings *settings, int size, int width, Stream stream);

/* The critic's loss; adds to its gradient. blend[count] holds the epsilons that place the gradient penalty. */
double critic_loss(Critic *critic, int count, const double *fakes, const double *reals, const double *blend,
                   const double *weight);

/* The generator's loss; sets fake_adjoint[count][size]. */
double critic_judge(Critic *critic, int count, const double *fakes, const double *weight, double *fake_adjoint);
