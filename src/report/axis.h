/* A scale from numbers to places in a picture, with round ticks. */
#pragma once

#include <stdbool.h>

enum { MOST_TICKS = 16 };

typedef struct {
    double value;
    char label[32];
} Tick;

typedef struct {
    bool log;
    double low, high; /* of the numbers */
    double from, to;  /* their places; set by whoever lays out the picture */
    int tick_count, longest_label;
    Tick ticks[MOST_TICKS];
} Axis;

/* An axis that holds nothing yet. */
Axis axis_empty(bool log);

/* Whether the axis can show `value`. */
bool axis_shows(const Axis *axis, double value);

/* Widens the axis to hold `value`, if it can show it. */
void axis_include(Axis *axis, double value);

/* Adds `margin` of the range at both ends, and chooses at most `most` ticks. */
void axis_finish(Axis *axis, double margin, int most);

/* Numbers beyond the ends are placed at the ends. */
double axis_place(const Axis *axis, double value);
