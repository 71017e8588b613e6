#include "train/critic.h"

#include <math.h>

#include "base/numeric.h"
#include "kernels/vector.h"

enum { TILE = 128 };

Critic *critic_create(Arena *arena, const TrainSettings *settings, int size, int width, Stream stream) {
    Weights *weights = weights_create(arena);
    const Shape shape = {size, width, settings->critic_depth, 1, settings->precision};
    const Layers *layers = layers_create(arena, weights, shape, stream);
    Critic *critic = NEW(arena, Critic, 1);
    *critic = (Critic){settings,
                       size,
                       layers,
                       weights,
                       adam_create(arena, weights, settings->beta1, settings->beta2),
                       mlp_create(arena, layers, settings->critic_activation, TILE),
                       NEW(arena, double, TILE),
                       NEW(arena, double, TILE),
                       NEW(arena, double, (size_t)TILE *size),
                       NEW(arena, double, (size_t)TILE *size)};
    return critic;
}

/* Sums `factor` times the cost of scoring sign * D: that score itself, or for the vanilla loss, in which D is a logit,
 * log(1 + exp(score)). Leaves the derivatives in critic->adjoint. */
static double score(Critic *critic, int count, const double *features, double sign, double factor,
                    const double *weight) {
    const bool vanilla = critic->settings->loss == LOSS_VANILLA;
    critic->mlp->forward(critic->mlp, count, features, critic->scores);
    double sum = 0;
    for (int i = 0; i < count; i++) {
        const double s = sign * critic->scores[i];
        sum += factor * weight[i] * (vanilla ? fmax(s, 0) + log1p(exp(-fabs(s))) : s);
        critic->adjoint[i] = factor * weight[i] * sign * (vanilla ? 1 / (1 + exp(-s)) : 1);
    }
    return sum;
}

static double gradient_penalty(Critic *critic, int count, const double *fakes, const double *reals, const double *blend,
                               const double *weight) {
    const size_t size = critic->size;
    for (int i = 0; i < count; i++) {
        vector_affine(size, 1 - blend[i], 0, fakes + i * size, critic->blends + i * size);
        vector_add(size, blend[i], reals + i * size, critic->blends + i * size);
    }
    critic->mlp->forward(critic->mlp, count, critic->blends, critic->scores);
    vector_fill(count, 1, critic->adjoint);
    critic->mlp->slope(critic->mlp, critic->adjoint, critic->slopes);
    double sum = 0;
    for (int i = 0; i < count; i++) {
        double *slope = critic->slopes + i * size;
        const double norm = sqrt(vector_dot(size, slope, slope)), factor = critic->settings->penalty * weight[i];
        sum += factor * square(norm - 1);
        vector_affine(size, norm > 0 ? 2 * factor * (norm - 1) / norm : 0, 0, slope, slope);
    }
    critic->mlp->learn_slope(critic->mlp, critic->slopes);
    return sum;
}

double critic_loss(Critic *critic, int count, const double *fakes, const double *reals, const double *blend,
                   const double *weight) {
    const bool wasserstein = critic->settings->loss == LOSS_WGAN_GP;
    double loss = 0;
    for (int first = 0; first < count; first += TILE) {
        const int tile = min_int(TILE, count - first);
        const size_t at = (size_t)first * critic->size;
        loss += score(critic, tile, fakes + at, 1, 1, weight + first);
        critic->mlp->learn(critic->mlp, critic->adjoint);
        loss += score(critic, tile, reals + at, -1, 1, weight + first);
        critic->mlp->learn(critic->mlp, critic->adjoint);
        if (wasserstein)
            loss += gradient_penalty(critic, tile, fakes + at, reals + at, blend + first, weight + first);
    }
    /* The output's bias cancels in a Wasserstein loss, and Adam would amplify what rounding leaves of its gradient. */
    if (wasserstein)
        critic->weights->gradient[critic->weights->count - 1] = 0;
    return loss;
}

double critic_judge(Critic *critic, int count, const double *fakes, const double *weight, double *fake_adjoint) {
    double loss = 0;
    for (int first = 0; first < count; first += TILE) {
        const size_t at = (size_t)first * critic->size;
        loss += score(critic, min_int(TILE, count - first), fakes + at, 1, -1, weight + first);
        critic->mlp->slope(critic->mlp, critic->adjoint, fake_adjoint + at);
    }
    return loss;
}
