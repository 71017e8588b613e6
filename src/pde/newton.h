/* Damped Newton iteration for the samples of a tile. */
#pragma once

#include "pde/assembly.h"
#include "pde/matrix.h"

typedef struct Newton Newton;

Newton *newton_create(Arena *arena, const Scheme *scheme, Assembly *assembly, int width);

/* Solves for the assembly's unknown, at the inputs that it has loaded, and writes faults[width]. `matrix` is left with
 * the Jacobian of some earlier iterate. */
void newton_solve(Newton *newton, Matrix *matrix, Fault *faults);
