/* Places and derivatives, as every module names them. */
#pragma once

#include <stdbool.h>

enum { MAX_AXES = 2, MAX_SIDES = 2 * MAX_AXES }; /* side 2a is the low end of axis a, side 2a + 1 its high end */

/* Coordinates past the domain's dimension are zero. */
typedef struct {
    double x[MAX_AXES];
} Point;

typedef struct {
    int dimension;
    double low[MAX_AXES], high[MAX_AXES];
} Domain;

/* Whether `point` is on `side`, to within rounding of single-precision coordinates. */
bool domain_on_side(const Domain *domain, Point point, int side);

/* A bit for each side that `point` is on. */
unsigned domain_sides_at(const Domain *domain, Point point);

/* Point `index` of the grid with nodes[a] evenly spaced points on axis a; the last axis runs fastest. An axis with
 * one node has it in the middle. */
Point domain_grid_point(const Domain *domain, const int nodes[MAX_AXES], int index);

/* A jet is the value of a function of up to three arguments, or one of its first or second derivatives. */
enum { JET_ARGUMENTS = 3, JET_VALUE = 0, JET_COUNT = 10 };

/* A set of jets: bit j stands for jet j. */
typedef unsigned Jets;

static inline int jet_first(int a) {
    return 1 + a;
}

static inline int jet_second(int a, int b) {
    const int low = a < b ? a : b, high = a < b ? b : a;
    return 1 + JET_ARGUMENTS + high * (high + 1) / 2 + low;
}

/* Returns the order of `jet` (0, 1 or 2) and writes that many arguments, by which it differentiates. */
int jet_arguments(int jet, int arguments[2]);

/* `jets` with the value and every first derivative that its second derivatives build on. */
Jets jets_closure(Jets jets);

static inline int jets_count(Jets jets) {
    return __builtin_popcount(jets);
}

/* The position of `jet` among the members of `jets`: arrays hold one block for each member, in this order. */
static inline int jets_index(Jets jets, int jet) {
    return jets_count(jets & ((1U << jet) - 1));
}

/* Where the blocks of a closed set of jets lie: the value, then `firsts` first derivatives, then the second ones. */
typedef struct {
    int count, firsts;
    int jet[JET_COUNT];
    int parents[JET_COUNT][2]; /* for a second derivative, the blocks of its two first derivatives */
} JetTable;

JetTable jets_table(Jets jets);
