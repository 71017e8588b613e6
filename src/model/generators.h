/* The two kinds of generator. Each gives a latent field, which a link may then transform. */
#pragma once

#include "model/blueprint.h"
#include "nn/layers.h"

/* The paper's: offset + scale * network(x, noise), with the domain mapped to [-1, 1]. It reads the first
 * shape.inputs - dimension rows of noise. */
Source *pointwise_create(Arena *arena, Weights *weights, const Domain *domain, Shape shape, double offset, double scale,
                         Stream stream);

/* A sum of fixed functions of x whose coefficients depend on the noise, so the network runs once for a sample and not
 * once for each of its points. With no modes it is a parameter, or a function of the coordinates. Its weights start
 * with those of the shifts, and go on with the coefficients' constant and linear parts. */
Source *separable_create(Arena *arena, Weights *weights, const Blueprint *blueprint, Precision precision,
                         Stream stream);
