/* Checks a gradient against central differences. */
#pragma once

#include "nn/weights.h"

/* Fails the test unless weights->gradient is the gradient of loss(state), along several random directions. */
void assert_gradient(Weights *weights, double (*loss)(void *state), void *state);

/* Adds seeded noise of that size to all weights, so that none sits at a special starting value. */
void perturb_weights(Weights *weights, double size);
