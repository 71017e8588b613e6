/* The parts of a report on trained runs. Private to report/. */
#pragma once

#include "report/cohort.h"
#include "report/page.h"

/* What a part is drawn for. */
typedef struct {
    Arena *arena;
    Page *page;
    Family family;
    const char *subject; /* ends each title, to tell it from those of other parts; may be "" */
} Section;

/* The same for one of the family's cohorts alone. */
Section section_of_cohort(const Section *section, int cohort);

/* "`what` `name`", and the subject. */
const char *section_title(const Section *section, const char *what, const char *name);

/* Series gathered for one chart. */
enum { MOST_SERIES = 16 };
typedef struct {
    int count;
    Series series[MOST_SERIES];
} Sketch;

/* Passes over a series that has no point to show, and any past the limit. */
void sketch_add(Sketch *sketch, Series series);

/* Adds `chart` with the sketch's series, unless there are none. */
void sketch_draw(const Section *section, const Sketch *sketch, Chart chart);

/* Cuts a spectrum where it has fallen to rounding noise. */
int modes_to_show(int count, const double *eigenvalues);

void draw_fields(const Section *section);

/* These two take a section of one cohort. If `brief`, they draw only the figures that the paper has. */
void draw_snapshots(const Section *section, bool brief);
void draw_training(const Section *section, bool brief);

/* One chart for each score, with the cohorts side by side. */
void draw_scores(const Section *section);

Table table_of_runs(const Section *section);
Table table_of_settings(const Section *section); /* those that differ, one column for each cohort */
Table table_of_scores(const Section *section);   /* pooled, one column for each cohort */
Table table_of_pooled(const Section *section);   /* the same as plain numbers, one row for each cohort and score */
Table table_of_checks(const Section *section);   /* of the first run */
