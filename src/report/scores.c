/* The scores of runs and cohorts, as tables and as charts. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/numeric.h"
#include "report/sections.h"
#include "report/table.h"
#include "stats/record.h"

/* A table of all runs shows the settings that differ only while they are this few. */
enum { MOST_KEY_COLUMNS = 4 };

typedef struct {
    double mean, spread, reference; /* NaN where there is none */
} Score;

static Score score_of(Arena *arena, const Cohort *cohort, const char *name) {
    const Pooled values = pool_item(arena, cohort, "score", name, "values");
    const Pooled reference = pool_item(arena, cohort, "score", name, "reference");
    if (values.count == 0 || reference.count == 0)
        return (Score){NAN, NAN, NAN};
    return (Score){values.mean[0], values.spread ? values.spread[0] : NAN, reference.mean[0]};
}

static const char *reference_label(const char *name) {
    return strstr(name, "W1") == name ? "data to data" : strstr(name, "error of") == name ? "Monte Carlo" : "truth";
}

void draw_scores(const Section *section) {
    Arena *arena = section->arena;
    const Names names = item_names(arena, section->family, "score");
    const int most = section->family.count;
    const char **labels = NEW(arena, const char *, most);
    double *x = NEW(arena, double, 5 * most), *beside = x + most, *mean = beside + most, *spread = mean + most;
    double *reference = spread + most;
    for (int n = 0; n < names.count; n++) {
        int count = 0;
        bool pooled = false;
        for (int c = 0; c < most; c++) {
            const Score score = score_of(arena, &section->family.cohorts[c], names.names[n]);
            labels[count] = section->family.cohorts[c].values;
            x[count] = count, beside[count] = count + 0.15;
            mean[count] = score.mean, spread[count] = score.spread, reference[count] = score.reference;
            count += !isnan(score.mean);
            pooled = pooled || !isnan(score.spread);
        }
        if (count < 2)
            continue;
        Sketch sketch = {0};
        sketch_add(&sketch, (Series){pooled ? "mean ± 2 std" : "result", MARK_POINTS, 0, count, x, mean, spread});
        sketch_add(&sketch, (Series){reference_label(names.names[n]), MARK_POINTS, STYLE_REFERENCE, count, beside,
                                     reference, NULL});
        sketch_draw(section, &sketch,
                    (Chart){section_title(section, "", names.names[n]), NULL, section->family.cohorts->keys,
                            names.names[n], .from_zero = strstr(names.names[n], "error of"), .category_count = count,
                            .categories = labels});
    }
}

/* A table that is filled in cell by cell: the header first, then each row. */
typedef struct {
    Table table;
    const char **header;
    Cell *cells;
    int filled;
} Grid;

static Grid grid_create(const Section *section, const char *title, const char *caption, int most_rows, int columns) {
    Grid grid = {.header = NEW(section->arena, const char *, columns),
                 .cells = NEW(section->arena, Cell, (size_t)most_rows * columns)};
    grid.table = (Table){section_title(section, title, ""), caption, 0, columns, grid.header, grid.cells, 0};
    return grid;
}

static void put(Grid *grid, Cell cell) {
    const int columns = grid->table.columns;
    if (grid->filled < columns)
        grid->header[grid->filled] = cell.text;
    else
        grid->cells[grid->filled - columns] = cell;
    grid->table.rows = ++grid->filled / columns - 1;
}

static void put_text(Grid *grid, const char *text) {
    put(grid, (Cell){.text = text ? text : ""});
}

static void put_number(Grid *grid, double number) {
    put(grid, (Cell){.number = number});
}

static void put_texts(Grid *grid, int count, const char *const *texts) {
    for (int i = 0; i < count; i++)
        put_text(grid, texts[i]);
}

static void put_setting(Grid *grid, const Result *run, const char *key) {
    const char *value = result_setting(run, key);
    const bool whole = value && *value && !value[strspn(value, "0123456789")] && strlen(value) < 10;
    put(grid, whole ? (Cell){.number = strtod(value, NULL)} : (Cell){.text = value ? value : ""});
}

static const char *method_key(const Result *run) {
    return run->is_fit ? "fit.method" : "train.recipe";
}

Table table_of_runs(const Section *section) {
    static const char *const fixed[] = {"seed", "steps", "seconds", "verdict"};
    const Family family = section->family;
    Names keys = differing_keys(section->arena, family), scores = item_names(section->arena, family, "score");
    keys.count = keys.count <= MOST_KEY_COLUMNS ? keys.count : 0;
    int runs = 0;
    for (int c = 0; c < family.count; c++)
        runs += family.cohorts[c].count;
    Grid grid = grid_create(section, "All runs", NULL, runs, 1 + keys.count + COUNT_OF(fixed) + scores.count);
    put_text(&grid, "run");
    put_texts(&grid, keys.count, keys.names);
    put_texts(&grid, COUNT_OF(fixed), fixed);
    put_texts(&grid, scores.count, scores.names);
    for (const Cohort *cohort = family.cohorts; cohort < family.cohorts + family.count; cohort++) {
        for (int r = 0; r < cohort->count; r++) {
            const Result *run = cohort->runs[r];
            put_text(&grid, run->name);
            for (int k = 0; k < keys.count; k++)
                put_setting(&grid, run, keys.names[k]);
            put_setting(&grid, run, run->is_fit ? "fit.seed" : "train.seed");
            put_number(&grid, run->steps);
            put_number(&grid, run->seconds);
            put_text(&grid, result_verdict(run));
            for (int s = 0; s < scores.count; s++)
                put_number(&grid, score_of(section->arena, &(Cohort){.count = 1, .runs = &run}, scores.names[s]).mean);
        }
    }
    return grid.table;
}

/* A grid with a column for each cohort, whose header is filled in. */
static Grid grid_of_cohorts(const Section *section, const char *title, const char *caption, const char *corner,
                            int rows) {
    Grid grid = grid_create(section, title, caption, rows, 1 + section->family.count);
    put_text(&grid, corner);
    for (int c = 0; c < section->family.count; c++)
        put_text(&grid, section->family.cohorts[c].label);
    return grid;
}

Table table_of_settings(const Section *section) {
    const Names keys = differing_keys(section->arena, section->family);
    Grid grid = grid_of_cohorts(section, "Settings that differ", NULL, "key", keys.count);
    for (int k = 0; k < keys.count; k++) {
        put_text(&grid, keys.names[k]);
        for (int c = 0; c < section->family.count; c++)
            put_setting(&grid, section->family.cohorts[c].runs[0], keys.names[k]);
    }
    return grid.table;
}

static const char *score_text(Arena *arena, const Cohort *cohort, const char *name) {
    const Score score = score_of(arena, cohort, name);
    /* Enough digits to show the spread, and never fewer than three. */
    const double shown = score.spread > 0    ? ceil(log10(fabs(score.mean) / score.spread)) + 1
                         : strchr(name, '%') ? 3
                                             : 4;
    const int digits = (int)fmin(fmax(shown, 3), 6);
    const char *text = number_text(arena, score.mean, digits);
    if (!isnan(score.spread))
        text = arena_format(arena, "%s ± %s", text, number_text(arena, score.spread, 2));
    if (!isnan(score.reference))
        text = arena_format(arena, "%s (%s)", text, number_text(arena, score.reference, digits));
    return text;
}

Table table_of_scores(const Section *section) {
    const Names names = item_names(section->arena, section->family, "score");
    Grid grid = grid_of_cohorts(section, "Measures",
                                "The mean ± two standard deviations over seeds and late generators, where there are "
                                "several. In brackets: for an error, that of Monte Carlo with one whole path for each "
                                "snapshot; for W1, that from data to data; otherwise the truth.",
                                "measure", names.count + 1);
    put_text(&grid, "seeds");
    for (int c = 0; c < section->family.count; c++)
        put_number(&grid, section->family.cohorts[c].count);
    for (int n = 0; n < names.count; n++) {
        put_text(&grid, names.names[n]);
        for (int c = 0; c < section->family.count; c++)
            put_text(&grid, score_text(section->arena, &section->family.cohorts[c], names.names[n]));
    }
    return grid.table;
}

Table table_of_pooled(const Section *section) {
    static const char *const header[] = {"name",  "setting", "measure", "recipe",   "steps",
                                         "seeds", "mean",    "two std", "reference"};
    const Family family = section->family;
    const Names names = item_names(section->arena, family, "score");
    Grid grid = grid_create(section, "Pooled", NULL, family.count * names.count, COUNT_OF(header));
    put_texts(&grid, COUNT_OF(header), header);
    for (const Cohort *cohort = family.cohorts; cohort < family.cohorts + family.count; cohort++) {
        for (int n = 0; n < names.count; n++) {
            const Score score = score_of(section->arena, cohort, names.names[n]);
            if (isnan(score.mean))
                continue;
            put_text(&grid, cohort->name);
            put_text(&grid, cohort->label);
            put_text(&grid, names.names[n]);
            put_setting(&grid, cohort->runs[0], method_key(cohort->runs[0]));
            const double numbers[] = {cohort->runs[0]->steps, cohort->count, score.mean, score.spread, score.reference};
            for (int i = 0; i < COUNT_OF(numbers); i++)
                put_number(&grid, numbers[i]);
        }
    }
    return grid.table;
}

Table table_of_checks(const Section *section) {
    static const char *const header[] = {"check", "gap", "sampling noise", "limit", "result"};
    enum { NUMBERS = 3 }; /* which the score follows */
    const Result *run = section->family.cohorts->runs[0];
    const int count = record_count(run->record, "check");
    Grid grid = grid_create(section, "Checks behind the verdict",
                            "Root mean squares over the sensors. Means and spreads are in standard deviations, and "
                            "shapes in probability. One sensor far from its readings also fails a check.",
                            count, COUNT_OF(header));
    grid.table.digits = 2;
    put_texts(&grid, COUNT_OF(header), header);
    for (int item = 0; item < count; item++) {
        const Array values = result_array(run, "check", item, "values");
        if (values.columns <= NUMBERS)
            continue;
        put_text(&grid, result_text(run, "check", item, "name"));
        for (int i = 0; i < NUMBERS; i++)
            put_number(&grid, values.values[i]);
        put_text(&grid, values.values[NUMBERS] > 1 ? "FAILS" : "passes");
    }
    return grid.table;
}
