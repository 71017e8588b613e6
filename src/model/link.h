/* Sources that build a constraint into another source. */
#pragma once

#include "model/source.h"
#include "problem/problem.h"

/* exp(latent). */
Source *link_exp(Arena *arena, const Source *latent);

/* A bit for each side whose condition sets the unknown to an expression in the coordinates alone. */
unsigned link_fixed_sides(const Problem *problem);

/* lift + vanishing * latent, where the lift meets the conditions on those sides and the factor is zero on them. */
Status link_pin(Arena *arena, const Problem *problem, const Source *latent, Source **source, Error *error);
