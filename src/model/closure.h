/* Sides on which the run file states no condition. */
#pragma once

#include "problem/problem.h"

/* Whether the solver accepts the problem's equation and conditions. */
bool problem_is_solvable(const Problem *problem);

/* A separable unknown learns from solutions, so with induced physics it needs a problem that has them. If it would
 * help, this adds a random field, named after the unknown with "_boundary", as the unknown's value on sides that have
 * no condition. The problem's physics must be resolved. */
void problem_close(Arena *arena, Problem *problem);
