/* What a figure or a table shows. All text is plain, and is escaped where it is written. */
#pragma once

#include <stdbool.h>

typedef enum {
    MARK_LINE,
    MARK_LINE_POINTS, /* a line with a marker at each point */
    MARK_POINTS,
    MARK_CLOUD, /* many small dots */
    MARK_THIN,  /* one of many sample paths */
    MARK_TICKS, /* places on the x axis, such as sensors; needs no y */
} Mark;

/* Points that are not finite, or not positive on a logarithmic axis, are passed over. */
typedef struct {
    const char *label; /* NULL keeps it out of the legend */
    Mark mark;
    int style; /* from 0: a colour with its own dashes and marker. Give a reference STYLE_REFERENCE */
    int count;
    const double *x, *y;
    const double *spread; /* or NULL; y +- spread is drawn as a band around a MARK_LINE, and otherwise as bars */
} Series;

enum { STYLE_REFERENCE = -1, STYLE_COUNT = 7 };

typedef struct {
    const char *title, *caption; /* the title also names the files; the caption may be NULL */
    const char *x_label, *y_label;
    bool log_x, log_y;
    bool from_zero;     /* the y axis takes in zero */
    int category_count; /* if not 0, the x axis shows categories[i] at x = i */
    const char *const *categories;
    int series_count;
    const Series *series;
} Chart;

/* A field on a rectangle. */
typedef struct {
    const char *title, *caption;
    const char *x_label, *y_label, *value_label;
    double low[2], high[2];
    int nodes[2];
    const double *values; /* [nodes[0]][nodes[1]], at evenly spaced points from low to high; NaN is left blank */
    int sensor_count;
    const double *sensor_x, *sensor_y;
} Map;

/* Text if `text` is not NULL, and otherwise a number; NaN is left empty. */
typedef struct {
    const char *text;
    double number;
} Cell;

typedef struct {
    const char *title, *caption;
    int rows, columns;
    const char *const *header; /* [columns] */
    const Cell *cells;         /* [rows][columns] */
    int digits;                /* significant digits to show; 0 for three. The CSV file has more */
} Table;
