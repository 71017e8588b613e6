#include <math.h>

#include "base/numeric.h"
#include "report/svg.h"

/* Okabe and Ito's colours, which the colour-blind can tell apart. Dashes and markers do the same in grey print. */
typedef struct {
    const char *colour, *dashes, *marker;
} Style;

static const char CIRCLE[] = "m-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0", SQUARE[] = "m-2.8-2.8h5.6v5.6h-5.6z",
                  TRIANGLE[] = "m0-4l3.6 6.4h-7.2z", DIAMOND[] = "m0-4l4 4l-4 4l-4-4z", WEDGE[] = "m0 4l3.6-6.4h-7.2z",
                  PLUS[] = "m-4 0h8m-4-4v8", STAR[] = "m-3.5-2l7 4m0-4l-7 4m3.5 2v-8", CROSS[] = "m-3-3l6 6m0-6l-6 6";

static const Style STYLES[STYLE_COUNT] = {
    {"#0072b2", "none", CIRCLE}, {"#d55e00", "7 3", SQUARE}, {"#009e73", "9 3 2 3", TRIANGLE},
    {"#cc79a7", "4 2", DIAMOND}, {"#e69f00", "14 4", WEDGE}, {"#56b4e9", "7 2 2 2 2 2", PLUS},
    {"#777777", "3 6", STAR},
};
static const Style REFERENCE = {"#000000", "2 3", CROSS};

enum { RIGHT_MARGIN = 16, KEY_WIDTH = 32, LONGEST_CATEGORY = 24, CATEGORY_ANGLE = 50 };

typedef struct {
    Text *svg;
    Axis x, y;
} Plot;

static const Style *style_of(const Series *series) {
    return series->style < 0 ? &REFERENCE : &STYLES[series->style % STYLE_COUNT];
}

static bool shown(const Plot *plot, const Series *series, int i) {
    return axis_shows(&plot->x, series->x[i]) && (series->mark == MARK_TICKS || axis_shows(&plot->y, series->y[i]));
}

static double spread_at(const Series *series, int i) {
    return series->spread && isfinite(series->spread[i]) ? series->spread[i] : 0;
}

static bool has_line(Mark mark) {
    return mark == MARK_LINE || mark == MARK_LINE_POINTS || mark == MARK_THIN;
}

static void end_line(Text *svg, const Series *series) {
    const Style *style = style_of(series);
    text_add(svg, "\" fill=\"none\" stroke=\"%s\" stroke-width=\"%s\" stroke-dasharray=\"%s\"/>\n", style->colour,
             series->mark == MARK_LINE ? "1.8" : "1", series->mark == MARK_THIN ? "none" : style->dashes);
}

static void add_marker(Text *svg, const Series *series, double x, double y) {
    const char *shape = style_of(series)->marker;
    if (series->mark == MARK_TICKS)
        shape = "v-8";
    if (series->mark == MARK_CLOUD)
        shape = series->style < 0 ? "m-1.8-1.8l3.6 3.6m0-3.6l-3.6 3.6" : "h.1";
    text_add(svg, "M%.1f %.1f%s", x, y, shape);
}

static void end_markers(Text *svg, const Series *series) {
    const char *cloud = series->style < 0 ? "stroke-opacity=\".7\" stroke-width=\".8\""
                                          : "stroke-opacity=\".6\" stroke-width=\"3.5\" stroke-linecap=\"round\"";
    text_add(svg, "\" fill=\"none\" stroke=\"%s\" %s/>\n", style_of(series)->colour,
             series->mark == MARK_CLOUD ? cloud : "stroke-width=\"1.3\"");
}

static void end_band(Text *svg, const Series *series) {
    text_add(svg, "z\" fill=\"%s\" fill-opacity=\".18\"/>\n", style_of(series)->colour);
}

static void draw_band(const Plot *plot, const Series *series) {
    text_add(plot->svg, "<path d=\"M");
    for (int k = 0; k < 2 * series->count; k++) {
        const int i = k < series->count ? k : 2 * series->count - 1 - k;
        if (shown(plot, series, i))
            text_add(plot->svg, "%.1f %.1f ", axis_place(&plot->x, series->x[i]),
                     axis_place(&plot->y, series->y[i] + (k == i ? 1 : -1) * spread_at(series, i)));
    }
    end_band(plot->svg, series);
}

static void draw_line(const Plot *plot, const Series *series) {
    text_add(plot->svg, "<path d=\"M");
    for (int i = 0; i < series->count; i++)
        if (shown(plot, series, i))
            text_add(plot->svg, "%.1f %.1f ", axis_place(&plot->x, series->x[i]), axis_place(&plot->y, series->y[i]));
    end_line(plot->svg, series);
}

static void draw_markers(const Plot *plot, const Series *series) {
    text_add(plot->svg, "<path d=\"");
    for (int i = 0; i < series->count; i++) {
        if (!shown(plot, series, i))
            continue;
        const double x = axis_place(&plot->x, series->x[i]), spread = spread_at(series, i);
        add_marker(plot->svg, series, x,
                   series->mark == MARK_TICKS ? plot->y.from : axis_place(&plot->y, series->y[i]));
        if (spread > 0)
            text_add(plot->svg, "M%.1f %.1fh4m-2 0V%.1fm-2 0h4", x - 2, axis_place(&plot->y, series->y[i] - spread),
                     axis_place(&plot->y, series->y[i] + spread));
    }
    end_markers(plot->svg, series);
}

static int count_shown(const Plot *plot, const Series *series) {
    int count = 0;
    for (int i = 0; i < series->count; i++)
        count += shown(plot, series, i);
    return count;
}

static bool has_band(const Series *series) {
    return series->spread && series->mark == MARK_LINE;
}

static void draw_series(const Plot *plot, const Chart *chart) {
    const Series *end = chart->series + chart->series_count;
    for (const Series *series = chart->series; series < end; series++)
        if (has_band(series) && count_shown(plot, series) > 0)
            draw_band(plot, series);
    for (const Series *series = chart->series; series < end; series++) {
        const int count = count_shown(plot, series);
        if (has_line(series->mark) && count > 1)
            draw_line(plot, series);
        if (count == 1 || (count > 1 && series->mark != MARK_LINE && series->mark != MARK_THIN))
            draw_markers(plot, series);
    }
}

static void draw_key(Text *svg, const Series *series, double x, double y) {
    if (has_band(series)) {
        text_add(svg, "<path d=\"M%.1f %.1fh26v10h-26", x, y - 5);
        end_band(svg, series);
    }
    if (has_line(series->mark)) {
        text_add(svg, "<path d=\"M%.1f %.1fh26", x, y);
        end_line(svg, series);
    }
    if (series->mark != MARK_LINE && series->mark != MARK_THIN) {
        text_add(svg, "<path d=\"");
        add_marker(svg, series, x + 13, series->mark == MARK_TICKS ? y + 4 : y);
        end_markers(svg, series);
    }
}

/* The legend runs above the plot, where it can hide nothing. Returns its height. */
static int draw_legend(const Plot *plot, const Chart *chart, Text *svg) {
    const int left = (int)plot->x.from, room = FIGURE_WIDTH - left - KEY_WIDTH;
    int x = FIGURE_WIDTH, lines = 0;
    for (const Series *series = chart->series; series < chart->series + chart->series_count; series++) {
        if (!series->label || count_shown(plot, series) == 0)
            continue;
        const int width = KEY_WIDTH + min_int(room, CHARACTER * text_length(series->label));
        if (x + width > FIGURE_WIDTH)
            x = left, lines++;
        draw_key(svg, series, x, lines * LINE_HEIGHT - 6);
        svg_label(svg, x + KEY_WIDTH, lines * LINE_HEIGHT - 2, "start", 0, room, series->label);
        x += width + 10;
    }
    return lines * LINE_HEIGHT;
}

static void include_series(Plot *plot, const Series *series) {
    for (int i = 0; i < series->count; i++) {
        if (!shown(plot, series, i))
            continue;
        axis_include(&plot->x, series->x[i]);
        if (series->mark == MARK_TICKS)
            continue;
        /* A bar that nearly reaches zero would stretch a logarithmic axis without end. */
        const double y = series->y[i], below = y - spread_at(series, i);
        axis_include(&plot->y, plot->y.log ? fmax(below, y / 3) : below);
        axis_include(&plot->y, y + spread_at(series, i));
    }
}

/* The width of the longest category's label if they must slant, and 0 if they fit side by side. */
static int slanted_width(const Plot *plot, const Chart *chart) {
    int longest = 0;
    for (int i = 0; i < chart->category_count; i++)
        longest = max_int(longest, text_length(chart->categories[i]));
    const bool fit = CHARACTER * (longest + 1) * chart->category_count <= FIGURE_WIDTH - RIGHT_MARGIN - plot->x.from;
    return fit ? 0 : CHARACTER * min_int(longest, LONGEST_CATEGORY);
}

static void draw_categories(const Plot *plot, const Chart *chart, int slanted) {
    const double spacing = (plot->x.to - plot->x.from) / chart->category_count;
    for (int i = 0; i < chart->category_count; i += slanted ? (int)ceil(18 / spacing) : 1) {
        const double x = axis_place(&plot->x, i);
        text_add(plot->svg, "<path d=\"M%.1f %.1fv4\" stroke=\"#000\"/>", x, plot->y.from);
        if (slanted)
            svg_label(plot->svg, x + 4, plot->y.from + 13, "end", CATEGORY_ANGLE, slanted, chart->categories[i]);
        else
            svg_label(plot->svg, x, plot->y.from + 18, "middle", 0, FIGURE_WIDTH, chart->categories[i]);
    }
}

void chart_to_svg(Text *svg, const Chart *chart) {
    Plot plot = {svg, axis_empty(chart->log_x), axis_empty(chart->log_y)};
    for (int s = 0; s < chart->series_count; s++)
        include_series(&plot, &chart->series[s]);
    if (chart->from_zero)
        axis_include(&plot.y, 0);
    /* Otherwise the noise of a level curve would fill the picture. */
    if (chart->log_y && plot.y.high < 1.5 * plot.y.low) {
        axis_include(&plot.y, plot.y.high * 1.2);
        axis_include(&plot.y, plot.y.low / 1.2);
    }
    axis_finish(&plot.y, 0.06, 6);
    plot.x.from = svg_margin(&plot.y);
    plot.x.to = FIGURE_WIDTH - RIGHT_MARGIN;
    const int slanted = slanted_width(&plot, chart);
    const double angle = CATEGORY_ANGLE * M_PI / 180, drop = slanted * sin(angle);
    if (chart->category_count > 0) {
        plot.x.from = fmax(plot.x.from, slanted * cos(angle) - 10);
        plot.x.low = -0.5;
        plot.x.high = chart->category_count - 0.5;
    } else {
        svg_finish_across(&plot.x, 0.02);
    }
    Text legend = text_create(svg->arena);
    plot.y.to = draw_legend(&plot, chart, &legend) + 10;
    plot.y.from = plot.y.to + PLOT_HEIGHT;

    svg_open(svg, chart->title, (int)(plot.y.from + drop) + LABELS_BELOW);
    text_add(svg, "%s", legend.data);
    svg_frame(svg, &plot.x, &plot.y, slanted ? NULL : chart->x_label, chart->y_label, true);
    if (slanted)
        svg_label(svg, (plot.x.from + plot.x.to) / 2, plot.y.from + drop + 37, "middle", 0, 300, chart->x_label);
    draw_categories(&plot, chart, slanted);
    draw_series(&plot, chart);
    text_add(svg, "</svg>\n");
}

void chart_to_csv(Text *csv, const Chart *chart) {
    text_add(csv, "series,");
    text_add_csv(csv, chart->x_label);
    text_add(csv, ",");
    text_add_csv(csv, chart->y_label);
    text_add(csv, ",spread\n");
    for (int s = 0; s < chart->series_count; s++) {
        const Series *series = &chart->series[s];
        Text label = text_create(csv->arena);
        text_add_csv(&label, series->label ? series->label : arena_format(csv->arena, "series %d", s + 1));
        for (int i = 0; i < series->count; i++) {
            const double x = series->x[i];
            if (series->y && isnan(series->y[i]))
                continue;
            text_add(csv, "%s,", label.data);
            if (x > -0.5 && x < chart->category_count - 0.5)
                text_add_csv(csv, chart->categories[lround(x)]);
            else
                text_add_csv_number(csv, x);
            text_add(csv, ",");
            text_add_csv_number(csv, series->y ? series->y[i] : NAN);
            text_add(csv, ",");
            text_add_csv_number(csv, series->spread ? series->spread[i] : NAN);
            text_add(csv, "\n");
        }
    }
}
