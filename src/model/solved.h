/* The unknown as the solver gives it: solved on the mesh, then interpolated to where it is wanted. */
#pragma once

#include "model/model.h"
#include "model/supply.h"

typedef struct Solved Solved;

/* Adds the solver's inputs to supplies[symbol], for batches of up to `capacity` samples. */
Status solved_create(Arena *arena, const Model *model, Supply *supplies, int capacity, Solved **created, Error *error);

/* Prepares the interpolation, once the supplies are settled. */
void solved_bind(Solved *solved, Arena *arena);

/* Fills the unknown's supply from the others. Returns the number of failures, and marks them in failed[samples]. */
int solved_forward(Solved *solved, int samples, bool keep, bool *failed, Error *error);

/* As solver_unresolved(). */
int solved_unresolved(const Solved *solved);

/* Adds to the other supplies' adjoints, given the unknown's. */
void solved_backward(Solved *solved, int samples);

/* Estimates for one sample. */
double solved_flops(const Mesh *mesh);
double solved_bytes(const Mesh *mesh);
