/* A finished run, as read back from its folder. */
#pragma once

#include "io/archive.h"

typedef struct {
    const char *key, *value; /* such as "train.seed" and "2" */
} Setting;

typedef struct {
    const char *folder, *name; /* the name is the folder's last part */
    const char *run_file;      /* its text */
    int setting_count;
    Setting *settings;
    bool is_fit;
    double steps, seconds; /* a fit's steps are its iterations */
    Archive *record;       /* measures.h5; for a fit, just its parameters as scores */
    Archive *items;        /* the numbers of its items by name, as they come to be asked for */
    int history_rows, history_columns;
    const char **history_names;
    double *history; /* [rows][columns] */
} Result;

/* Whether the folder holds a run that has come to its end. */
bool result_is_finished(Arena *arena, const char *folder);

/* Bad input if a file is missing or damaged. Not collective. */
Status result_read(Arena *arena, const char *folder, Result *result, Error *error);

/* These give NULL, or -1, if there is none of that name. */
const char *result_setting(const Result *result, const char *key);
int result_history_column(const Result *result, const char *name);
int result_item(const Result *result, const char *list, const char *name);

/* A part of a list's item. What is absent gives an empty array, or "". */
Array result_array(const Result *result, const char *list, int item, const char *part);
const char *result_text(const Result *result, const char *list, int item, const char *part);

/* "good", "caution" or "poor"; "" for a fit. */
const char *result_verdict(const Result *result);
