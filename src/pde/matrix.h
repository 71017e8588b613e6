/* The Jacobians of a tile's samples, and linear solves with them. The width is 1 or LANES; vectors are [nodes][width].
 */
#pragma once

#include "pde/lanes.h"

/* Why a sample has no solution. */
typedef enum { FAULT_NONE, FAULT_NOT_FINITE, FAULT_SINGULAR, FAULT_NEWTON, FAULT_ADVECTION } Fault;

typedef struct Matrix Matrix;

double matrix_bytes(const Pattern *pattern, int width);
Matrix *matrix_create(Arena *arena, const Pattern *pattern, int width);

/* Points the Jacobian's outputs of a scheme at the matrix's coefficients. */
void matrix_outputs(Matrix *matrix, double *outputs[OUTPUT_COUNT]);

bool matrix_equals(const Matrix *a, const Matrix *b);

void matrix_factor(Matrix *matrix);

/* Replaces x by inverse(A) x, or inverse(A') x. Sets the fault of each lane that has no accurate solution, and leaves
 * anything at all in the lanes that have a fault, old or new. */
void matrix_solve(Matrix *matrix, bool transposed, double *x, Fault *faults);

/* Whether, in that lane, u zigzags along an axis where advection outweighs diffusion across one cell. */
bool matrix_zigzags(const Matrix *matrix, const double *u, int lane);
