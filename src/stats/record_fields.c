/* The statistics of each field on its panel, and the scores that follow from them. */
#include <math.h>
#include <string.h>

#include "base/numeric.h"
#include "stats/study.h"

enum { EXAMPLE_PATHS = 6, SENSOR_COLUMNS = 4 };

int record_panel(const Study *study, const Panel *panel) {
    const int item = record_append(study->record, "field", panel->name);
    const Array axes = archive_put(study->record, entry_name("field", item, "axes").text, panel->dimension, 3, NULL);
    for (int d = 0; d < panel->dimension; d++) {
        memcpy(axes.values + 3 * d, (double[]){panel->nodes[d], panel->low[d], panel->high[d]}, 3 * sizeof(double));
        archive_put_text(study->record, entry_name("field", item, d ? "second_axis" : "first_axis").text,
                         study->gauge->problem->symbols[panel->axes[d]].name);
    }
    return item;
}

/* One row for each profile. */
static void record_profiles(const Study *study, int p, const char *prefix, int count, const Survey *surveys) {
    const Panel *panel = &study->gauge->panels.panel[p];
    const char *const parts[] = {"mean", "std", "spectrum"};
    const int lengths[] = {panel->count, panel->count, surveys[0].profiles[p].modes};
    for (int i = 0; i < COUNT_OF(parts); i++) {
        const EntryName name = entry_name("field", p, arena_format(study->arena, "%s%s", prefix, parts[i]));
        const Array rows = archive_put(study->record, name.text, count, lengths[i], NULL);
        for (int g = 0; g < count && lengths[i] > 0; g++) {
            const Profile *profile = &surveys[g].profiles[p];
            const double *const values[] = {profile->mean, profile->std, profile->spectrum};
            memcpy(rows.values + (size_t)g * lengths[i], values[i], lengths[i] * sizeof(double));
        }
    }
}

static bool on_panel(const Domain *domain, const Panel *panel, Point point) {
    for (int side = 0; side < 2 * domain->dimension; side++) {
        const bool runs_along = (panel->dimension > 0 && panel->axes[0] == side / 2) || panel->dimension == 2;
        if (!runs_along && domain_on_side(domain, panel->points[0], side) && !domain_on_side(domain, point, side))
            return false;
    }
    return true;
}

/* Each sensor's place along the panel's axes, and the mean and spread of its readings less their own noise. */
static void record_sensors(const Study *study, int p) {
    const Gauge *gauge = study->gauge;
    const Panel *panel = &gauge->panels.panel[p];
    int most = 0, count = 0;
    for (int group = 0; group < gauge->problem->group_count; group++)
        most += gauge->groups[group].watch.count;
    double *rows = NEW(study->arena, double, most *SENSOR_COLUMNS);
    for (int group = 0; group < gauge->problem->group_count; group++) {
        const Yardstick *own = &gauge->groups[group];
        const double noise = gauge->problem->groups[group].sensor_noise[panel->symbol];
        for (const Column *column = own->watch.columns; column < own->watch.columns + own->watch.count; column++) {
            const Point point = own->sensors->point[column->sensor];
            if (column->symbol != panel->symbol || !on_panel(&gauge->problem->domain, panel, point))
                continue;
            double *row = rows + SENSOR_COLUMNS * count++;
            for (int d = 0; d < panel->dimension; d++)
                row[d] = point.x[panel->axes[d]];
            row[2] = column->centre;
            row[3] = sqrt(fmax(0, square(column->std) - square(noise)));
        }
    }
    archive_put(study->record, entry_name("field", p, "sensors").text, count, SENSOR_COLUMNS, rows);
}

static void record_examples(const Study *study, Plan *plan) {
    const Panels panels = study->gauge->panels;
    double *values = NEW(study->arena, double, (size_t)plan_rows(plan) * EXAMPLE_PATHS);
    for (int path = 0; path < EXAMPLE_PATHS; path++) {
        int64_t redrawn = 0;
        Error ignored; /* the verdict reports failed solves */
        if (plan_draw(plan, draw_stream(study->gauge->problem, DRAW_EXAMPLES, 0, 0), path, 1,
                      values + (size_t)path * plan_rows(plan), &redrawn, &ignored) != STATUS_OK)
            return;
    }
    for (int p = 0, first = 0; p < panels.count; first += panels.panel[p++].count) {
        const int points = panels.panel[p].count;
        const Array paths =
            archive_put(study->record, entry_name("field", p, "paths").text, EXAMPLE_PATHS, points, NULL);
        for (int path = 0; path < EXAMPLE_PATHS; path++)
            memcpy(paths.values + path * points, values + (size_t)path * plan_rows(plan) + first,
                   points * sizeof(double));
    }
}

/* The Monte Carlo yardstick takes as many whole paths as the largest group has independent snapshots. */
static double yardstick_paths(const Study *study) {
    double most = 0;
    for (int group = 0; group < study->gauge->problem->group_count; group++) {
        const Yardstick *own = &study->gauge->groups[group];
        const Comparison *comparison = &study->comparisons[group];
        const double worth = comparison->serial ? comparison->independent_rows / own->training.rows : 1;
        most = fmax(most, worth * (double)own->trained_rows);
    }
    return most;
}

static void score(const Study *study, const char *format, int p, const double *values, double reference) {
    const char *name = arena_format(study->arena, format, study->gauge->panels.panel[p].name);
    record_score(study->record, name, study->generators, values, reference);
}

static void score_panel(const Study *study, int p) {
    const int points = study->gauge->panels.panel[p].count;
    const Profile *truth = gauge_truth(study->gauge, p), *known = truth ? truth : &study->delivered.profiles[p];
    const bool random = root_mean_square(points, known->std) > 0;
    const double percent = random ? 100 / sqrt(yardstick_paths(study)) : NAN;
    double *means = NEW(study->arena, double, study->generators), *stds = NEW(study->arena, double, study->generators);
    if (points == 1) {
        for (int g = 0; g < study->generators; g++) {
            means[g] = study->surveys[g].profiles[p].mean[0];
            stds[g] = random ? study->surveys[g].profiles[p].std[0] : NAN;
        }
        score(study, random ? "mean of %s" : "value of %s", p, means, truth ? truth->mean[0] : NAN);
        score(study, "std of %s", p, stds, truth ? truth->std[0] : NAN);
    }
    for (int g = 0; g < study->generators; g++) {
        const Profile *profile = &study->surveys[g].profiles[p];
        means[g] = truth ? 100 * mean_error(points, profile, truth) : percent * profile->mean_noise;
        stds[g] = truth ? 100 * std_error(points, profile, truth) : percent * profile->std_noise;
    }
    score(study,
          !truth   ? "sampling error of mean %s (%%)"
          : random ? "error of mean %s (%%)"
                   : "error of %s (%%)",
          p, means, truth ? percent * truth->mean_noise : NAN);
    score(study, truth ? "error of std %s (%%)" : "sampling error of std %s (%%)", p, stds,
          truth ? percent * truth->std_noise : NAN);
    for (int g = 0; g < study->generators; g++)
        stds[g] = truth && random ? 100 * spectrum_error(&study->surveys[g].profiles[p], truth) : NAN;
    score(study, "error of spectrum %s (%%)", p, stds, NAN);
}

static void score_correlations(const Study *study) {
    const Gauge *gauge = study->gauge;
    const int count = gauge->panels.count;
    double *values = NEW(study->arena, double, study->generators);
    for (int pair = 0; pair < count * count; pair++) {
        if (isnan(study->delivered.correlation[pair]))
            continue;
        for (int g = 0; g < study->generators; g++)
            values[g] = 100 * study->surveys[g].correlation[pair];
        const char *name = arena_format(study->arena, "C(%s,%s) (%%)", gauge->panels.panel[pair / count].name,
                                        gauge->panels.panel[pair % count].name);
        record_score(study->record, name, study->generators, values,
                     gauge->has_truth ? 100 * gauge->truth.correlation[pair] : NAN);
    }
}

void record_fields(const Study *study, Plan *plan, Outcome *outcome) {
    const Gauge *gauge = study->gauge;
    archive_put_number(study->record, "paths", study->delivered.paths);
    archive_put_number(study->record, "truth_paths", gauge->truth.paths);
    archive_put_number(study->record, "generators", study->generators);
    for (int p = 0; p < gauge->panels.count; p++) {
        const Panel *panel = &gauge->panels.panel[p];
        const Profile *truth = gauge_truth(gauge, p), *profile = &study->delivered.profiles[p];
        record_panel(study, panel);
        record_profiles(study, p, "", study->generators, study->surveys);
        record_sensors(study, p);
        score_panel(study, p);
        if (!truth)
            continue;
        record_profiles(study, p, "true_", 1, &gauge->truth);
        outcome->errors[outcome->error_count++] = (FieldError){panel->name, mean_error(panel->count, profile, truth),
                                                               std_error(panel->count, profile, truth)};
    }
    record_examples(study, plan);
    score_correlations(study);
}
