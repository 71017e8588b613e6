/* Generated against measured snapshots: where they differ, and whether sampling noise explains it. */
#pragma once

#include "stats/tally.h"

/* One aspect of one field or, for correlations, of a pair of fields. */
typedef struct {
    Aspect aspect;
    int symbol, other;
    double gap, noise; /* root mean squares over the sensors: of the differences, and of their sampling errors */
    double limit;      /* of the gap */
    double score;      /* past 1, the gap or that of a single sensor is more than noise and tolerance explain */
    int worst_sensor;  /* one whose gap is far above the others', or -1 */
} Check;

typedef struct {
    const Watch *watch;
    double *scales; /* [columns] */
    Estimates measured, generated;
    double row_ratio; /* measured rows for each generated one */
    int check_count;
    Check *checks;
    bool complete;           /* the model gave a value for every sensor of every snapshot */
    double independent_rows; /* how many independent rows would fix the means as well as the measured ones do */
    bool serial;             /* those are clearly fewer, as in a time series */
} Comparison;

/* `field_scales[symbol]` stands in for the scale of a field none of whose readings vary. Collective. */
Comparison comparison_make(Arena *arena, const Context *context, const Watch *watch, const double *field_scales,
                           const Excerpt *measured, const Excerpt *generated);
