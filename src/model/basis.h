/* Functions of the coordinates, each a constant plus a combination of one kernel's translates. */
#pragma once

#include "io/archive.h"
#include "model/kernel.h"
#include "model/source.h"

typedef struct {
    Kernel kernel;
    int centre_count, count;
    const Point *centres;
    double *matrix; /* [centre_count + 1][count]; the last row holds the constants */
} Basis;

/* The one function whose value is `value` everywhere. */
Basis basis_constant(Arena *arena, double value);

/* The functions sum_j basis_j * mix[j][i], for mix[basis->count][count]. */
Basis basis_mix(Arena *arena, const Basis *basis, int count, const double *mix);

/* Writes values[jets_count(sites.jets)][sites.count][basis->count]. */
void basis_evaluate(const Basis *basis, Sites sites, double *values);

/* The values alone, [count][basis->count], in a new array. */
double *basis_values(Arena *arena, const Basis *basis, int count, const Point *points);

void basis_put(Archive *archive, const char *name, const Basis *basis);

/* A view of what basis_put() stored. Bad input if that is missing or inconsistent. */
Status basis_get(const Archive *archive, const char *name, Basis *basis, Error *error);
