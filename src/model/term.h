/* One readout of a plan: its expression, evaluated from the supplies of its symbols. Private to model/. */
#pragma once

#include "model/plan.h"
#include "model/supply.h"

typedef struct Term Term;

/* Puts in the induced fields, and compiles. */
Status term_create(Arena *arena, const Model *model, Readout readout, Term **created, Error *error);

bool term_uses(const Term *term, int symbol);

/* Adds what the term reads to supplies[symbol], for batches of up to `capacity` samples. */
void term_bind(Term *term, Arena *arena, Supply *supplies, int capacity);

/* Writes values[points][samples]. */
void term_forward(Term *term, int samples, double *values);

/* Adds to the supplies' adjoints and the laws' gradients, given the adjoint of the last values. */
void term_backward(Term *term, int samples, const double *adjoint);
