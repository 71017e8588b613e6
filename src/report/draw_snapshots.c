/* Generated against measured snapshots, from a cohort's first run. */
#include <math.h>

#include "report/sections.h"
#include "stats/record.h"

static Series side_of(const Result *run, const char *list, int item, const char *side, Mark mark, int style) {
    const Array points = result_array(run, list, item, side);
    return (Series){side, mark, style, points.columns, points.values, points.values + points.columns, NULL};
}

static Sketch both_sides(const Result *run, const char *list, int item, Mark measured, Mark generated) {
    return (Sketch){2,
                    {side_of(run, list, item, "measured", measured, STYLE_REFERENCE),
                     side_of(run, list, item, "generated", generated, 0)}};
}

static void draw_histogram(const Section *section, const Result *run, int item, const char *name) {
    const Sketch sketch = both_sides(run, "histogram", item, MARK_POINTS, MARK_LINE);
    sketch_draw(
        section, &sketch,
        (Chart){section_title(section, "Distribution of", name), NULL, name, "probability density", .from_zero = true});
}

static void draw_spectrum(const Section *section, const Result *run, int item, const char *name) {
    Sketch sketch = both_sides(run, "sensor_spectrum", item, MARK_POINTS, MARK_LINE);
    const int modes = modes_to_show(sketch.series[0].count, sketch.series[0].y);
    sketch.series[0].count = sketch.series[1].count = modes;
    if (modes > 0)
        sketch_draw(section, &sketch,
                    (Chart){section_title(section, "Spectrum at the sensors of", name),
                            "Eigenvalues of the covariance among the sensors, over their number.", "mode", "eigenvalue",
                            .log_y = true});
}

static void draw_correlations(const Section *section, const Result *run, int item, const char *name) {
    Sketch sketch = both_sides(run, "correlations", item, MARK_THIN, MARK_CLOUD);
    double ends[] = {NAN, NAN};
    for (int i = 0; i < sketch.series[0].count; i++) {
        ends[0] = fmin(ends[0], sketch.series[0].x[i]);
        ends[1] = fmax(ends[1], sketch.series[0].x[i]);
    }
    sketch.series[0] = (Series){"agreement", MARK_THIN, STYLE_REFERENCE, 2, ends, ends, NULL};
    sketch.series[1].label = "a pair of sensors";
    sketch_draw(section, &sketch,
                (Chart){section_title(section, "Correlations between", name), .x_label = "measured correlation",
                        .y_label = "generated correlation"});
}

static void draw_scatter(const Section *section, const Result *run, int item, const char *name) {
    const Sketch sketch = both_sides(run, "scatter", item, MARK_CLOUD, MARK_CLOUD);
    sketch_draw(section, &sketch,
                (Chart){section_title(section, "Snapshots at two sensors", ""),
                        .x_label = result_text(run, "scatter", item, "against"), .y_label = name});
}

static void draw_list(const Section *section, const char *list,
                      void (*draw)(const Section *section, const Result *run, int item, const char *name)) {
    const Result *run = section->family.cohorts->runs[0];
    for (int item = 0; item < record_count(run->record, list); item++)
        draw(section, run, item, result_text(run, list, item, "name"));
}

void draw_snapshots(const Section *section, bool brief) {
    if (!brief) {
        draw_list(section, "histogram", draw_histogram);
        draw_list(section, "sensor_spectrum", draw_spectrum);
        draw_list(section, "correlations", draw_correlations);
    }
    draw_list(section, "scatter", draw_scatter);
}
