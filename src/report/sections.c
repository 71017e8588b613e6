#include "report/sections.h"

#include <math.h>

Section section_of_cohort(const Section *section, int cohort) {
    Section own = *section;
    own.family = (Family){1, &section->family.cohorts[cohort]};
    if (section->family.count > 1)
        own.subject = own.family.cohorts->label;
    return own;
}

const char *section_title(const Section *section, const char *what, const char *name) {
    return arena_format(section->arena, "%s%s%s%s%s", what, *what && *name ? " " : "", name,
                        *section->subject ? ": " : "", section->subject);
}

void sketch_add(Sketch *sketch, Series series) {
    bool shows = false;
    for (int i = 0; i < series.count; i++)
        shows = shows || !series.y || isfinite(series.y[i]);
    if (shows && sketch->count < MOST_SERIES)
        sketch->series[sketch->count++] = series;
}

void sketch_draw(const Section *section, const Sketch *sketch, Chart chart) {
    chart.series_count = sketch->count;
    chart.series = sketch->series;
    if (sketch->count > 0)
        page_chart(section->page, &chart);
}

int modes_to_show(int count, const double *eigenvalues) {
    int modes = 0;
    while (modes < count && eigenvalues[modes] > 1e-6 * eigenvalues[0])
        modes++;
    return modes;
}
