/* What a fit seeks, in one vector of weights: each parameter, and each function's network. */
#pragma once

#include "fit/readings.h"
#include "nn/function.h"

typedef struct {
    const Problem *problem;
    Weights *weights;
    Function **functions; /* [symbol]; NULL for all but functions */
    Range *parts;         /* [symbol]: its weights, of which axes and fields have none */
    bool has_networks;
    double low, high; /* the range of the unknown's readings */
} Unknowns;

/* How many weights unknowns_create() would make. */
double unknowns_count(const Problem *problem);

/* Functions start as constants: their `start`, else their sensors' mean, else 1 if positive and otherwise 0. */
Unknowns unknowns_create(Arena *arena, const Problem *problem, const Readings *readings);

/* The range of an axis, or of the unknown's readings. */
void unknowns_range(const Unknowns *unknowns, int argument, double *low, double *high);

/* The weight that is a parameter's value, or that shifts a function (or its logarithm, if positive) as a whole. No
 * prior holds it. */
static inline int unknowns_level(const Unknowns *unknowns, int symbol) {
    return (int)(unknowns->parts[symbol].first + unknowns->parts[symbol].count - 1);
}

/* A parameter or a function, bound to some values of its arguments. */
typedef struct {
    const Unknowns *unknowns;
    int symbol, count;
    const double *arguments[JET_ARGUMENTS];
    int jet;
    double *values, *adjoint; /* [count], of that jet */
} Trace;

/* The value of a parameter, or of a function of the coordinates, at some points. */
Trace trace_create(Arena *arena, const Unknowns *unknowns, int symbol, int count, const Point *points);

/* Writes the values. */
void trace_forward(const Trace *trace);

/* Adds to the weights' gradient, given the adjoint. */
void trace_backward(const Trace *trace);

/* Writes the derivatives of one value by the symbol's own weights. Uses up the weights' gradient. */
void trace_derivatives(const Trace *trace, int point, double *derivatives);
