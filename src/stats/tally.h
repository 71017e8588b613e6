/* Statistics of snapshots, with their sampling errors from the jackknife over blocks of consecutive rows. Blocks keep
 * the errors right for a time series whose memory is shorter than a block. */
#pragma once

#include "stats/watch.h"

/* Histograms span HISTOGRAM_REACH scales on each side of a column's centre; the end bins take what lies beyond. */
enum { HISTOGRAM_BINS = 32, HISTOGRAM_REACH = 4 };

typedef enum {
    ASPECT_MEAN,        /* [columns], from the centre and in units of the scale */
    ASPECT_SPREAD,      /* [columns], the standard deviation in units of the scale */
    ASPECT_SHAPE,       /* [columns][HISTOGRAM_BINS], the distribution function less that of a Gaussian like it */
    ASPECT_CORRELATION, /* [paired][paired] */
    ASPECT_COUNT,
} Aspect;

typedef struct {
    double *value[ASPECT_COUNT], *variance[ASPECT_COUNT]; /* NaN where there are too few readings */
    const double *readings;                               /* [columns] */
    const double *pair_readings;                          /* [paired][paired] */
    const double *histogram;                              /* [columns][HISTOGRAM_BINS], counts */
} Estimates;

/* The statistics of an excerpt's watched columns, each divided by its entry of scales[columns]. Collective. */
Estimates tally_excerpt(Arena *arena, const Context *context, const Watch *watch, const double *scales,
                        const Excerpt *excerpt);
