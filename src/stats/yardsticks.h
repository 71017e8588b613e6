/* What a gauge holds. Private to stats/. */
#pragma once

#include "stats/budget.h"
#include "stats/draws.h"
#include "stats/gauge.h"
#include "stats/watch.h"

enum { SET_SIZE = 1000 };

typedef struct {
    const Sensors *sensors;
    int64_t trained_rows;
    Excerpt training, validation; /* the second may have no rows */
    Watch watch;
    int set_size; /* of the sets that W1 compares: SET_SIZE, unless the rows are too few */
} Yardstick;

struct Gauge {
    Arena *arena;
    Context *context;
    const Problem *problem;
    Budget budget;
    Panels panels;
    Yardstick *groups;
    bool has_truth;
    Survey truth;
    double baseline; /* W1 from data to data, for the sets of a quick reading */
    int column_count;
    const char **columns;
};

/* The true profile of a panel, or NULL. */
const Profile *gauge_truth(const Gauge *gauge, int panel);

/* The snapshots whose distances are measured, each [count][sensors] and the same on every rank. */
typedef struct {
    int count;
    const double *generated; /* NULL without a model */
    const double *training;
    const double *validation; /* NULL if there are none */
    const double *other;      /* measured, and no row of `training`: the validation set if there is one */
} Sets;

/* Sets of up to `most` snapshots of a group. `model` may be NULL. Collective. */
Status gauge_sets(Arena *arena, const Gauge *gauge, const Model *model, int group, int most, int repeat, Sets *sets);

typedef enum { TO_TRAINING, TO_VALIDATION, DATA_TO_DATA, DISTANCE_COUNT } Distance;

/* NaN if a set is missing. Only rank `turn`, counted round the ranks, does the work, and the others give 0, so that
 * a sum over the ranks collects several distances. */
double sets_distance(const Gauge *gauge, int group, const Sets *sets, Distance distance, int turn);
