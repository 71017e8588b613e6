#include "report/svg.h"

void svg_open(Text *svg, const char *title, int height) {
    text_add(svg,
             "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %d %d\" role=\"img\" "
             "font-family=\"Helvetica,Arial,sans-serif\" font-size=\"12\" data-pigan-format=\"1\"><title>",
             FIGURE_WIDTH, height, FIGURE_WIDTH, height);
    text_add_escaped(svg, title);
    text_add(svg, "</title><rect width=\"%d\" height=\"%d\" fill=\"#fff\"/>\n", FIGURE_WIDTH, height);
}

void svg_label(Text *svg, double x, double y, const char *anchor, int angle, int room, const char *label) {
    text_add(svg, "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\"", x, y, anchor);
    if (angle)
        text_add(svg, " transform=\"rotate(%d %.1f %.1f)\"", -angle, x, y);
    text_add(svg, ">");
    text_add_escaped(svg, text_shortened(svg->arena, label ? label : "", room / CHARACTER));
    text_add(svg, "</text>\n");
}

int svg_margin(const Axis *y) {
    return 30 + (CHARACTER + 1) * (y->longest_label < 4 ? 4 : y->longest_label);
}

void svg_finish_across(Axis *x, double margin) {
    const Axis before = *x;
    for (int most = 7; most >= 2; most--) {
        *x = before;
        axis_finish(x, margin, most);
        bool crowded = false;
        for (int i = 1; i < x->tick_count; i++)
            crowded = crowded || axis_place(x, x->ticks[i].value) - axis_place(x, x->ticks[i - 1].value) <
                                     CHARACTER * (x->longest_label + 1);
        if (!crowded)
            return;
    }
}

void svg_frame(Text *svg, const Axis *x, const Axis *y, const char *x_label, const char *y_label, bool grid) {
    for (const Tick *tick = x->ticks; tick < x->ticks + x->tick_count; tick++) {
        const double place = axis_place(x, tick->value), half = CHARACTER * text_length(tick->label) / 2.0;
        text_add(svg, "<path d=\"M%.1f %.1fv4\" stroke=\"#000\"/>", place, y->from);
        svg_label(svg, place + half < FIGURE_WIDTH ? place : FIGURE_WIDTH - half, y->from + 18, "middle", 0,
                  FIGURE_WIDTH, tick->label);
    }
    for (const Tick *tick = y->ticks; tick < y->ticks + y->tick_count; tick++) {
        const double place = axis_place(y, tick->value);
        if (grid)
            text_add(svg, "<path d=\"M%.1f %.1fH%.1f\" stroke=\"#e6e6e6\"/>", x->from, place, x->to);
        text_add(svg, "<path d=\"M%.1f %.1fh-4\" stroke=\"#000\"/>", x->from, place);
        svg_label(svg, x->from - 7, place + 4, "end", 0, FIGURE_WIDTH, tick->label);
    }
    text_add(svg, "<path d=\"M%.1f %.1fH%.1fV%.1fH%.1fz\" fill=\"none\" stroke=\"#000\"/>\n", x->from, y->from, x->to,
             y->to, x->from);
    if (x_label)
        svg_label(svg, (x->from + x->to) / 2, y->from + 37, "middle", 0, (int)(x->to - x->from) + 40, x_label);
    svg_label(svg, x->from - svg_margin(y) + 14, (y->from + y->to) / 2, "middle", 90, (int)(y->from - y->to) + 20,
              y_label);
}
