/* Runs that differ only in their seed are a cohort, and are pooled. Cohorts of one physical problem are a family, and
 * are drawn together. */
#pragma once

#include "report/result.h"

typedef struct {
    const char *name;          /* from its folders */
    const char *label;         /* the settings that tell it from the others or, if those are many, its name */
    const char *keys, *values; /* the label in two parts, for an axis and its ticks */
    int count;
    const Result **runs;
} Cohort;

typedef struct {
    int count;
    const Cohort *cohorts;
} Family;

typedef struct {
    int count;
    const char **names;
} Names;

/* Adds `name` unless it is there already. */
void names_add(Arena *arena, Names *names, const char *name);

typedef struct {
    Family all; /* every cohort, family by family */
    int family_count;
    Family *families; /* none has more cohorts than a chart has styles */
} Sweep;

Sweep sweep_create(Arena *arena, const Result *runs, int count);

/* The keys whose values are not the same in all of these cohorts. */
Names differing_keys(Arena *arena, Family family);

/* The names of a list's items in any of these cohorts, in the order met. */
Names item_names(Arena *arena, Family family, const char *list);

/* Column by column, the mean and two standard deviations of the rows that were pooled. */
typedef struct {
    int count, rows;
    double *mean, *spread; /* the spread is NULL for a single row */
} Pooled;

/* Pools a part of the item called `name` over a cohort's runs; `count` is 0 if the first run does not have it. */
Pooled pool_item(Arena *arena, const Cohort *cohort, const char *list, const char *name, const char *part);

/* Pools a column of the history over the runs whose rows stand at the same steps as the first run's. */
Pooled pool_history(Arena *arena, const Cohort *cohort, const char *column);
