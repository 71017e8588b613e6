/* What a fit must match: each sensor's mean over its group's rows, which are repeats of one experiment. */
#pragma once

#include "data/dataset.h"

typedef struct {
    int symbol;
    Point point;
    double mean, repeats;
    double noise;      /* of one reading: declared, or else the scatter of enough repeats; 0 if not known */
    double spread;     /* of this symbol's readings over all groups; the unit of a noise that is not known */
    double importance; /* the group's weight */
} Reading;

typedef struct {
    int count;
    Reading *rows;
    Range *groups; /* [group]: its rows */
} Readings;

/* Leaves out sensors that were never read, and those of given fields. Collective. */
Status readings_load(Arena *arena, Context *context, const Problem *problem, const Dataset *datasets,
                     Readings *readings);

typedef struct {
    int count;
    double low, high, mean, deviation;
} Tally;

/* Of the sensors' means, over all groups. */
Tally readings_tally(const Readings *readings, int symbol);
