#include <math.h>

#include "base/numeric.h"
#include "report/svg.h"

/* Viridis, whose lightness rises steadily, so that it also reads in grey and to the colour-blind. */
static const char *const COLOURS[] = {"440154", "481a6c", "472f7d", "414487", "39568c", "31688e", "2a788e", "23888e",
                                      "1f988b", "22a884", "35b779", "54c568", "7ad151", "a5db36", "d2e21b", "fde725"};

enum { LEVELS = COUNT_OF(COLOURS), BLANK = -1, CELLS = 120, TOP = 14, BAR_GAP = 14, BAR_WIDTH = 12 };

/* Bilinear, at shares `s` and `t` of the way along the axes. */
static double value_at(const Map *map, double s, double t) {
    const double x = s * (map->nodes[0] - 1), y = t * (map->nodes[1] - 1);
    const int i = (int)x, j = (int)y;
    const double *left = map->values + (size_t)i * map->nodes[1];
    const double *right = map->values + (size_t)min_int(i + 1, map->nodes[0] - 1) * map->nodes[1];
    const int above = min_int(j + 1, map->nodes[1] - 1);
    const double low = left[j] + (x - i) * (right[j] - left[j]);
    const double high = left[above] + (x - i) * (right[above] - left[above]);
    return low + (y - j) * (high - low);
}

static int level_of(const Axis *scale, double value) {
    if (!axis_shows(scale, value))
        return BLANK;
    return max_int(0, min_int(LEVELS - 1, (int)(LEVELS * (value - scale->low) / (scale->high - scale->low))));
}

/* Each level's shape takes in all higher ones and they are painted in order, so no seam shows between them. */
static void draw_levels(Text *svg, const Map *map, const Axis *x, const Axis *y, const Axis *scale) {
    int *levels = NEW(svg->arena, int, CELLS *CELLS);
    for (int row = 0; row < CELLS; row++)
        for (int column = 0; column < CELLS; column++)
            levels[row * CELLS + column] = level_of(scale, value_at(map, (column + 0.5) / CELLS, (row + 0.5) / CELLS));
    text_add(svg, "<g transform=\"translate(%.1f %.1f) scale(%.5f %.5f)\">\n", x->from, y->from,
             (x->to - x->from) / CELLS, (y->to - y->from) / CELLS);
    for (int level = 0; level < LEVELS; level++) {
        text_add(svg, "<path fill=\"#%s\" d=\"M0 0", COLOURS[level]);
        for (int row = 0; row < CELLS; row++) {
            for (int first = 0, end = 0; first < CELLS; first = ++end) {
                while (end < CELLS && levels[row * CELLS + end] >= level)
                    end++;
                if (end > first)
                    text_add(svg, "M%d %dH%dv1H%d", first, row, end, first);
            }
        }
        text_add(svg, "\"/>\n");
    }
    text_add(svg, "</g>\n");
}

static void draw_bar(Text *svg, const Map *map, const Axis *scale, double left) {
    const double height = (scale->from - scale->to) / LEVELS;
    for (int level = 0; level < LEVELS; level++)
        text_add(svg, "<path d=\"M%.1f %.1fh%dV%.1fH%.1f\" fill=\"#%s\"/>\n", left, scale->from - level * height,
                 BAR_WIDTH, scale->to, left, COLOURS[level]);
    for (const Tick *tick = scale->ticks; tick < scale->ticks + scale->tick_count; tick++) {
        const double y = axis_place(scale, tick->value);
        text_add(svg, "<path d=\"M%.1f %.1fh4\" stroke=\"#000\"/>", left + BAR_WIDTH, y);
        svg_label(svg, left + BAR_WIDTH + 7, y + 4, "start", 0, FIGURE_WIDTH, tick->label);
    }
    svg_label(svg, left + BAR_WIDTH + svg_margin(scale) - 6, (scale->from + scale->to) / 2, "middle", 90,
              (int)(scale->from - scale->to) + 20, map->value_label);
}

static void draw_sensors(Text *svg, const Map *map, const Axis *x, const Axis *y) {
    for (int i = 0; i < map->sensor_count; i++)
        text_add(svg, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"%s\" fill=\"#fff\" stroke=\"#000\" stroke-width=\".7\"/>\n",
                 axis_place(x, map->sensor_x[i]), axis_place(y, map->sensor_y[i]),
                 map->sensor_count > 150 ? "1.3" : "2.6");
}

void map_to_svg(Text *svg, const Map *map) {
    Axis x = {.low = map->low[0], .high = map->high[0]}, y = {.low = map->low[1], .high = map->high[1]};
    Axis scale = axis_empty(false);
    for (size_t i = 0; i < (size_t)map->nodes[0] * map->nodes[1]; i++)
        axis_include(&scale, map->values[i]);
    axis_finish(&scale, 0, 6);
    axis_finish(&y, 0, 6);
    x.from = svg_margin(&y);
    x.to = FIGURE_WIDTH - svg_margin(&scale) - BAR_GAP - BAR_WIDTH;
    /* True to scale, unless that would leave too little room to read it. */
    const double height = fmin(fmax((x.to - x.from) * (y.high - y.low) / (x.high - x.low), 140), 340);
    svg_finish_across(&x, 0);
    y.to = scale.to = TOP;
    y.from = scale.from = TOP + height;

    svg_open(svg, map->title, (int)y.from + LABELS_BELOW);
    draw_levels(svg, map, &x, &y, &scale);
    svg_frame(svg, &x, &y, map->x_label, map->y_label, false);
    draw_sensors(svg, map, &x, &y);
    draw_bar(svg, map, &scale, x.to + BAR_GAP);
    text_add(svg, "</svg>\n");
}

void map_to_csv(Text *csv, const Map *map) {
    const char *const header[] = {map->x_label, map->y_label, map->value_label};
    for (int column = 0; column < COUNT_OF(header); column++) {
        text_add_csv(csv, header[column]);
        text_add(csv, column + 1 < COUNT_OF(header) ? "," : "\n");
    }
    for (size_t i = 0; i < (size_t)map->nodes[0] * map->nodes[1]; i++) {
        const size_t index[] = {i / map->nodes[1], i % map->nodes[1]};
        for (int a = 0; a < 2; a++)
            text_add(csv, "%.10g,",
                     map->low[a] + (map->high[a] - map->low[a]) * (double)index[a] / max_int(1, map->nodes[a] - 1));
        text_add_csv_number(csv, map->values[i]);
        text_add(csv, "\n");
    }
}
