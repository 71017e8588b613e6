/* The parts of measure_run(). Private to stats/. */
#pragma once

#include "stats/comparison.h"
#include "stats/measures.h"
#include "stats/record.h"
#include "stats/yardsticks.h"

typedef struct {
    Arena *arena;
    const Gauge *gauge;
    const Model *model;
    Archive *record;
    Survey delivered;        /* of the model as users get it */
    int generators;          /* the late ones, or else just the delivered one */
    Survey *surveys;         /* [generators] */
    Comparison *comparisons; /* [group] */
    const double *weights;   /* the delivered model's */
} Study;

/* Gives the model the weights of one of the generators or, for DELIVERED, its own again. */
enum { DELIVERED = -1 };
void study_select(const Study *study, int generator);

/* Such as "k at x = 0.5" and " in group 2"; the second is empty if there is only one group. */
const char *study_sensor_name(const Study *study, int group, int sensor);
const char *study_in_group(const Study *study, int group);

/* These add to the record, and the first two to the outcome's errors. */
void record_fields(const Study *study, Plan *plan, Outcome *outcome);
void record_laws(const Study *study, Outcome *outcome);
void record_views(const Study *study, int group, const Sets *sets);

/* Sets the outcome's verdict, word and text; its errors must be there. */
void record_verdict(const Study *study, const char *const *warnings, int warning_count, Outcome *outcome);

/* Starts a "field" item with its name, shape, extent and axes, and returns its number. */
int record_panel(const Study *study, const Panel *panel);
