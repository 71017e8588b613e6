/* Evaluates a scheme for a few samples side by side, one in each lane. Arrays over the mesh are [nodes][width]. */
#pragma once

#include "pde/scheme.h"
#include "pde/solver.h"

typedef struct Assembly Assembly;

/* The samples first .. first + count - 1 of arrays [...][samples]. Lanes past `count` repeat the last sample. */
typedef struct {
    int samples, first, count;
} Tile;

Assembly *assembly_create(Arena *arena, const Scheme *scheme, Function *const *laws, int width);

int assembly_inputs(const Assembly *assembly, const SolverInput **inputs);

int assembly_laws(const Assembly *assembly, const LawSites **sites);

/* Takes a tile of inputs[i][count][samples]. */
void assembly_load(Assembly *assembly, Tile tile, const double *const *inputs);

/* The unknown at which the scheme is evaluated, for the caller to write after a load or before an evaluation. */
double *assembly_unknown(Assembly *assembly);

/* Writes each of the outputs that is not NULL, in the regions that have it. Ask for OUTPUT_LEVEL alone. */
void assembly_evaluate(Assembly *assembly, double *const outputs[OUTPUT_COUNT]);

/* Sets a tile of input_adjoints[i][count][samples], and the laws' adjoints, for the sum of weight * residual.
 * Lanes that are `dropped` give zero, whatever they hold. */
void assembly_pull_back(Assembly *assembly, const double *weight, const bool *dropped, Tile tile,
                        double *const *input_adjoints);

/* Carries the laws' adjoints on to their weights. */
void assembly_add_law_gradients(Assembly *assembly);

/* Writes the residual's derivative by the input that is the parameter `symbol`. */
void assembly_by_parameter(Assembly *assembly, int symbol, double *derivative);

/* Copy a tile of values[count][samples] to and from the rows nodes[count] of lanes[...][width]; NULL means in order. */
void tile_gather(Tile tile, int width, int count, const int *nodes, const double *values, double *lanes);
void tile_scatter(Tile tile, int width, int count, const int *nodes, const double *lanes, double *values);
