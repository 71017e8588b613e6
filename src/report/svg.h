/* Figures as SVG, which stands alone or inside a page, and their numbers as CSV. Private to report/. */
#pragma once

#include "report/axis.h"
#include "report/figure.h"
#include "report/text.h"

/* In pixels. No font is measured, so CHARACTER is a generous width for one character. */
enum { FIGURE_WIDTH = 440, PLOT_HEIGHT = 220, CHARACTER = 7, LINE_HEIGHT = 16, LABELS_BELOW = 44 };

void svg_open(Text *svg, const char *title, int height);

/* Text, shortened to `room` pixels. `anchor` is start, middle or end, and `angle` turns it anticlockwise. */
void svg_label(Text *svg, double x, double y, const char *anchor, int angle, int room, const char *label);

/* The width that a vertical axis needs for its ticks and its label. */
int svg_margin(const Axis *y);

/* Finishes a horizontal axis whose places are set, with no more ticks than have room. */
void svg_finish_across(Axis *x, double margin);

/* The box, ticks and labels around a plot. `x_label` may be NULL. */
void svg_frame(Text *svg, const Axis *x, const Axis *y, const char *x_label, const char *y_label, bool grid);

void chart_to_svg(Text *svg, const Chart *chart);
void chart_to_csv(Text *csv, const Chart *chart);
void map_to_svg(Text *svg, const Map *map);
void map_to_csv(Text *csv, const Map *map);
