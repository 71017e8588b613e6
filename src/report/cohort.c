#include "report/cohort.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/numeric.h"
#include "report/figure.h"
#include "report/text.h"
#include "stats/record.h"

/* More differing settings than this make too long a label, and the folders' names serve instead. */
enum { MOST_KEYS_IN_LABEL = 2 };

void names_add(Arena *arena, Names *names, const char *name) {
    for (int i = 0; i < names->count; i++)
        if (strcmp(names->names[i], name) == 0)
            return;
    if ((names->count & (names->count - 1)) == 0)
        names->names = arena_copy(arena, names->names, names->count, 2 * names->count + 1, sizeof *names->names);
    names->names[names->count++] = name;
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

/* Seeds are pooled, and the timers do not change a result. */
static bool shapes_result(const char *key) {
    static const char *const others[] = {"train.seed", "fit.seed", "train.checkpoint_every", "train.time_limit"};
    for (int i = 0; i < COUNT_OF(others); i++)
        if (strcmp(key, others[i]) == 0)
            return false;
    return true;
}

static bool shapes_problem(const char *key) {
    return !starts_with(key, "train.") && !starts_with(key, "fit.") && !starts_with(key, "groups.") &&
           !starts_with(key, "mesh") && strcmp(key, "truth.seed") != 0;
}

static bool has_setting(const Result *run, const Setting *setting) {
    const char *value = result_setting(run, setting->key);
    return value && strcmp(value, setting->value) == 0;
}

static bool holds_all(const Result *run, const Result *other, bool (*counts)(const char *key)) {
    for (int i = 0; i < other->setting_count; i++)
        if (counts(other->settings[i].key) && !has_setting(run, &other->settings[i]))
            return false;
    return true;
}

static bool alike(const Result *a, const Result *b, bool (*counts)(const char *key)) {
    return a->is_fit == b->is_fit && holds_all(a, b, counts) && holds_all(b, a, counts);
}

Names differing_keys(Arena *arena, Family family) {
    Names keys = {0};
    for (int c = 0; c < family.count; c++) {
        const Result *run = family.cohorts[c].runs[0], *next = family.cohorts[(c + 1) % family.count].runs[0];
        for (int i = 0; i < run->setting_count; i++)
            if (shapes_result(run->settings[i].key) && !has_setting(next, &run->settings[i]))
                names_add(arena, &keys, run->settings[i].key);
    }
    return keys;
}

Names item_names(Arena *arena, Family family, const char *list) {
    Names names = {0};
    for (int c = 0; c < family.count; c++) {
        const Result *run = family.cohorts[c].runs[0];
        for (int item = 0; item < record_count(run->record, list); item++)
            names_add(arena, &names, result_text(run, list, item, "name"));
    }
    return names;
}

/* The first folder's name, less an ending such as "-seed2". */
static const char *name_from_folders(Arena *arena, const Cohort *cohort) {
    const char *name = cohort->runs[0]->name, *seed = strstr(name, "seed");
    if (!seed || seed <= name + 1 || seed[4 + strspn(seed + 4, "-_=0123456789")])
        return name;
    return arena_format(arena, "%.*s", (int)(seed - name) - (strchr("-_.", seed[-1]) != NULL), name);
}

/* The end of a key, from its last part that is a word: "noise_dim", but "sensors.k". The truth's keys would
 * then pass for others, and stay whole. */
static const char *short_key(const char *key) {
    if (starts_with(key, "truth."))
        return key;
    for (const char *dot = strchr(key, '.'); dot && strlen(dot + 1) > 2; dot = strchr(key, '.'))
        key = dot + 1;
    return key;
}

static void label_by_settings(Arena *arena, Cohort *cohort, Names keys) {
    Text label = text_create(arena), names = text_create(arena), values = text_create(arena);
    for (int k = 0; k < keys.count; k++) {
        const char *value = result_setting(cohort->runs[0], keys.names[k]);
        const char *name = short_key(keys.names[k]), *comma = k ? ", " : "";
        text_add(&label, "%s%s=%s", comma, name, value ? value : "none");
        text_add(&names, "%s%s", comma, name);
        text_add(&values, "%s%s", comma, value ? value : "none");
    }
    cohort->label = label.data;
    cohort->keys = names.data;
    cohort->values = values.data;
}

static void label_cohorts(Arena *arena, Cohort *cohorts, int count) {
    const Names keys = differing_keys(arena, (Family){count, cohorts});
    Names taken = {0};
    for (int c = 0; c < count; c++) {
        Cohort *cohort = &cohorts[c];
        for (int copy = 1; taken.count == c; copy++) {
            cohort->label = copy == 1 ? cohort->name : arena_format(arena, "%s (%d)", cohort->name, copy);
            names_add(arena, &taken, cohort->label);
        }
        cohort->keys = "setting";
        cohort->values = cohort->label;
        if (keys.count > 0 && keys.count <= MOST_KEYS_IN_LABEL)
            label_by_settings(arena, cohort, keys);
    }
}

/* Moves the runs that are like runs[0] to just after it, in their order, and returns their number with it. */
static int gather(const Result **runs, int count, bool (*counts)(const char *key)) {
    int gathered = 1;
    for (int i = 1; i < count; i++) {
        const Result *run = runs[i];
        if (alike(runs[0], run, counts)) {
            memmove(runs + gathered + 1, runs + gathered, (size_t)(i - gathered) * sizeof *runs);
            runs[gathered++] = run;
        }
    }
    return gathered;
}

static int by_label(const void *a, const void *b) {
    return strverscmp(((const Cohort *)a)->label, ((const Cohort *)b)->label);
}

Sweep sweep_create(Arena *arena, const Result *runs, int count) {
    const Result **order = NEW(arena, const Result *, count);
    for (int i = 0; i < count; i++)
        order[i] = &runs[i];
    Cohort *cohorts = NEW(arena, Cohort, count);
    Sweep sweep = {.all.cohorts = cohorts, .families = NEW(arena, Family, count)};
    int problems = 0, *starts = NEW(arena, int, count + 1); /* each problem's first cohort */
    for (int done = 0; done < count; starts[++problems] = sweep.all.count) {
        for (const int end = done + gather(order + done, count - done, shapes_problem); done < end;) {
            Cohort *cohort = &cohorts[sweep.all.count++];
            *cohort = (Cohort){.runs = order + done, .count = gather(order + done, end - done, shapes_result)};
            cohort->name = name_from_folders(arena, cohort);
            done += cohort->count;
        }
    }
    label_cohorts(arena, cohorts, sweep.all.count);
    for (int p = 0; p < problems; p++) {
        qsort(cohorts + starts[p], starts[p + 1] - starts[p], sizeof *cohorts, by_label);
        for (int first = starts[p]; first < starts[p + 1]; first += STYLE_COUNT)
            sweep.families[sweep.family_count++] =
                (Family){min_int(STYLE_COUNT, starts[p + 1] - first), cohorts + first};
    }
    return sweep;
}

/* Welford's update. Until pool_finish(), `spread` holds the sums of squared deviations. */
static void pool_row(Arena *arena, Pooled *pooled, const double *row, int stride) {
    if (pooled->rows++ == 0) {
        pooled->mean = NEW(arena, double, pooled->count);
        pooled->spread = NEW(arena, double, pooled->count);
    }
    for (int i = 0; i < pooled->count; i++) {
        const double value = row[(size_t)i * stride], step = value - pooled->mean[i];
        pooled->mean[i] += step / pooled->rows;
        pooled->spread[i] += step * (value - pooled->mean[i]);
    }
}

static Pooled pool_finish(Pooled pooled) {
    if (pooled.rows < 2)
        return (Pooled){.count = pooled.rows ? pooled.count : 0, .rows = pooled.rows, .mean = pooled.mean};
    for (int i = 0; i < pooled.count; i++)
        pooled.spread[i] = 2 * sqrt(pooled.spread[i] / (pooled.rows - 1));
    return pooled;
}

static bool same_arrays(Array a, Array b) {
    const size_t bytes = (size_t)a.rows * a.columns * sizeof(double);
    return a.rows == b.rows && a.columns == b.columns && (bytes == 0 || memcmp(a.values, b.values, bytes) == 0);
}

Pooled pool_item(Arena *arena, const Cohort *cohort, const char *list, const char *name, const char *part) {
    const Result *first = cohort->runs[0];
    const int first_item = result_item(first, list, name);
    Pooled pooled = {.count = result_array(first, list, first_item, part).columns};
    for (int r = 0; r < cohort->count; r++) {
        const int item = result_item(cohort->runs[r], list, name);
        const Array rows = result_array(cohort->runs[r], list, item, part);
        if (rows.columns != pooled.count || !same_arrays(result_array(cohort->runs[r], list, item, "axes"),
                                                         result_array(first, list, first_item, "axes")))
            continue;
        for (int row = 0; row < rows.rows; row++)
            pool_row(arena, &pooled, rows.values + (size_t)row * rows.columns, 1);
    }
    return pool_finish(pooled);
}

static bool same_steps(const Result *a, const Result *b) {
    bool same = a->history_rows == b->history_rows;
    for (size_t row = 0; same && row < (size_t)a->history_rows; row++)
        same = a->history[row * a->history_columns] == b->history[row * b->history_columns];
    return same;
}

Pooled pool_history(Arena *arena, const Cohort *cohort, const char *column) {
    Pooled pooled = {.count = cohort->runs[0]->history_rows};
    for (int r = 0; r < cohort->count; r++) {
        const Result *run = cohort->runs[r];
        const int index = result_history_column(run, column);
        if (index >= 0 && same_steps(run, cohort->runs[0]))
            pool_row(arena, &pooled, run->history + index, run->history_columns);
    }
    return pool_finish(pooled);
}
