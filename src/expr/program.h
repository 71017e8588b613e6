/* Expanded expressions compiled together into a register program, which runs over arrays a block at a time. */
#pragma once

#include "expr/graph.h"

typedef struct Program Program;

/* Compiles outputs[output_count]. Every leaf that they read must be among the nodes inputs[input_count]. */
Program *program_create(Arena *arena, const Graph *graph, const Expr *inputs, int input_count, const Expr *outputs,
                        int output_count);

/* Sets outputs[o][count] from inputs[i][count] or, if `weight` is given, adds weight[count] times that. An output that
 * is NULL is not computed. Outputs that are added to may overlap one another. */
void program_run(Program *program, size_t count, const double *const *inputs, const double *weight,
                 double *const *outputs);
