/* The entries of measures.h5, which docs/report.md describes. A list's items are numbered from 0, as in "field/0/mean",
 * so that users' names stay out of the paths. */
#pragma once

#include "io/archive.h"

typedef struct {
    char text[96];
} EntryName;

/* "list/item/part" */
EntryName entry_name(const char *list, int item, const char *part);

int record_count(const Archive *record, const char *list);

/* Starts an item, with the text "name", at the end of a list, and returns its number. */
int record_append(Archive *record, const char *list, const char *name);

/* Adds a figure of merit, with one value for each generator or repeat. `reference` may be NaN. Values that are all
 * NaN add nothing. */
void record_score(Archive *record, const char *name, int count, const double *values, double reference);
