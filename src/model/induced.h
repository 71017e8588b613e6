/* Equations 13 and 14 of the paper: the fields that follow from the unknown by differentiation. */
#pragma once

#include "problem/problem.h"

/* The forcing: a field that enters the equation linearly, undifferentiated and with a factor that holds no other
 * field. NO_SYMBOL if there is none. */
int induced_forcing(const Problem *problem);

/* What the forcing or a boundary-only field must be, given the other symbols; NO_EXPR for any other symbol, and for a
 * boundary field whose sides disagree. */
Expr induced_expression(const Problem *problem, int symbol);
