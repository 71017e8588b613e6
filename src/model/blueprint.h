/* What was derived from the data for one symbol, and from which its source or law is built. All of it is in the
 * symbol's latent space: its logarithm, where that is linked to be positive. */
#pragma once

#include "model/basis.h"

typedef struct {
    double offset, scale; /* a typical value and spread; for a law, its start and the size of its variation */
    double low, high;     /* of the unknown's usual range, for a law */
    Array start;          /* one row: the first weights of the shifts, or of a law's last layer; empty for zeros */
    bool induced;         /* with induced physics, the symbol is what the equation or a condition makes it */
    bool guided;          /* though induced, it keeps a source, to which the residual ties it between its sensors */

    /* A separable source is  centre + sum(shift weights * shifts) + sum(coefficients(noise) * modes). */
    Basis centre, shifts, modes;
    int learnt;     /* modes with a network; the coefficient of each other one is a row of noise */
    int local_from; /* modes from this one on are multiplied by exp(envelope) */
    Basis envelope;
    int noise_first, noise_count; /* the rows of noise that the network reads */
    int detail_first;             /* the first of the rows for the other modes */
    const double *linear;         /* [noise_count][learnt]: the start of the coefficients' linear part */
    int width, depth;             /* of the network */
    bool gated;                   /* the network also scales the linear part */
    double stiffness;             /* with which the learnt modes from local_from on are held near their start */
} Blueprint;

/* A blueprint of the constant `offset`, with nothing to learn. */
Blueprint blueprint_constant(Arena *arena, double offset, double scale);

void blueprint_put(Archive *design, const char *symbol, const Blueprint *blueprint);

/* A view of what blueprint_put() stored. Bad input if that is missing or inconsistent. */
Status blueprint_get(const Archive *design, const char *symbol, Blueprint *blueprint, Error *error);

/* Writes the modes with their envelope: values[jets][sites.count][modes.count]. */
void blueprint_modes(const Blueprint *blueprint, Sites sites, double *values);
