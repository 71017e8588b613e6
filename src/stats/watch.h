/* The columns of a group that the measures look at, with centres and scales that take the units out of them. */
#pragma once

#include "stats/excerpt.h"

/* Past these numbers, columns are chosen evenly within each field. */
enum { MOST_WATCHED = 1024, MOST_PAIRED = 96 };

typedef struct {
    int sensor, symbol;
    bool varies;
    double centre, std; /* of its readings */
    double field_scale; /* the root mean square of the standard deviations of its field's columns that vary, or 0 */
} Column;

typedef struct {
    int sensors; /* in a whole snapshot */
    int count;
    Column *columns;
    int varying;
    int paired, *pair_column; /* the columns whose correlations are compared; they all vary */
} Watch;

/* Leaves out the columns that have too few readings in `excerpt` to say anything. Collective. */
Watch watch_create(Arena *arena, const Context *context, const Problem *problem, int group, const Sensors *sensors,
                   const Excerpt *excerpt);

/* The W1 distance between a[count][sensors] and b[count][sensors] over the columns that vary, each field in units of
 * its field_scale. A gap counts as the column's mean. If `masked`, row i of `a` also gets the gaps of row i of `b`. */
double watch_distance(const Watch *watch, int count, const double *a, const double *b, bool masked);
