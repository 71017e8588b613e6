/* Generated and measured snapshots side by side. A view holds both as [2][count], their x and then their y. */

#include "base/numeric.h"
#include "kernels/dense.h"
#include "stats/study.h"

enum { MEASURED, GENERATED, SIDES, MOST_DOTS = 500, MOST_VIEWED_FIELDS = 6 };

typedef struct {
    int item;
    Array side[SIDES];
} View;

static View add_view(const Study *study, const char *list, const char *name, int count) {
    View view = {.item = record_append(study->record, list, name)};
    view.side[MEASURED] = archive_put(study->record, entry_name(list, view.item, "measured").text, 2, count, NULL);
    view.side[GENERATED] = archive_put(study->record, entry_name(list, view.item, "generated").text, 2, count, NULL);
    return view;
}

static const Estimates *estimates_of(const Comparison *comparison, int side) {
    return side == MEASURED ? &comparison->measured : &comparison->generated;
}

static const char *column_name(const Study *study, int group, int c) {
    const int sensor = study->comparisons[group].watch->columns[c].sensor;
    return arena_format(study->arena, "%s%s", study_sensor_name(study, group, sensor), study_in_group(study, group));
}

/* The end bins are left out, because they also hold all that lies beyond them. */
static void add_histogram(const Study *study, int group, int c) {
    const Comparison *comparison = &study->comparisons[group];
    const int count = HISTOGRAM_BINS - 2;
    const View view = add_view(study, "histogram", column_name(study, group, c), count);
    const double width = comparison->scales[c] * 2 * HISTOGRAM_REACH / HISTOGRAM_BINS;
    for (int side = 0; side < SIDES; side++) {
        const Estimates *estimates = estimates_of(comparison, side);
        double *x = view.side[side].values, *y = x + count;
        for (int b = 0; b < count; b++) {
            x[b] = comparison->watch->columns[c].centre + width * (b + 1.5 - HISTOGRAM_BINS / 2.0);
            y[b] = estimates->histogram[c * HISTOGRAM_BINS + b + 1] / (estimates->readings[c] * width);
        }
    }
}

/* The spectrum of the covariance among the paired columns first .. first + count - 1, which read one field. */
static void add_spectrum(const Study *study, int group, int first, int count) {
    const Comparison *comparison = &study->comparisons[group];
    const Watch *watch = comparison->watch;
    const char *field = study->gauge->problem->symbols[watch->columns[watch->pair_column[first]].symbol].name;
    const View view = add_view(study, "sensor_spectrum",
                               arena_format(study->arena, "%s%s", field, study_in_group(study, group)), count);
    double *matrix = NEW(study->arena, double, count *count), *std = NEW(study->arena, double, count);
    for (int side = 0; side < SIDES; side++) {
        const Estimates *estimates = estimates_of(comparison, side);
        for (int i = 0; i < count; i++) {
            const int c = watch->pair_column[first + i];
            std[i] = estimates->value[ASPECT_SPREAD][c] * comparison->scales[c];
            view.side[side].values[i] = i + 1;
        }
        for (int i = 0; i < count; i++)
            for (int j = 0; j < count; j++)
                matrix[i * count + j] = std[i] * std[j] / count *
                                        estimates->value[ASPECT_CORRELATION][(first + i) * watch->paired + first + j];
        dense_eigen(count, matrix, view.side[side].values + count);
    }
}

/* Both sides have the measured correlation as their x, so the measured side is the diagonal. */
static void add_correlations(const Study *study, int group) {
    const Comparison *comparison = &study->comparisons[group];
    const int paired = comparison->watch->paired, pairs = paired * (paired - 1) / 2;
    const int stride = (pairs - 1) / MOST_DOTS + 1, count = (pairs - 1) / stride + 1;
    const View view = add_view(study, "correlations",
                               arena_format(study->arena, "pairs of sensors%s", study_in_group(study, group)), count);
    for (int i = 0, pair = 0; i < paired; i++) {
        for (int j = i + 1; j < paired; j++, pair++) {
            for (int side = 0; side < SIDES && pair % stride == 0; side++) {
                double *dot = view.side[side].values + pair / stride;
                dot[0] = comparison->measured.value[ASPECT_CORRELATION][i * paired + j];
                dot[count] = estimates_of(comparison, side)->value[ASPECT_CORRELATION][i * paired + j];
            }
        }
    }
}

static void add_scatter(const Study *study, int group, const Sets *sets, int across, int up) {
    const Watch *watch = study->comparisons[group].watch;
    const int count = min_int(sets->count, MOST_DOTS);
    const View view = add_view(study, "scatter", column_name(study, group, up), count);
    archive_put_text(study->record, entry_name("scatter", view.item, "against").text,
                     study_sensor_name(study, group, watch->columns[across].sensor));
    for (int side = 0; side < SIDES; side++) {
        for (int i = 0; i < count; i++) {
            const size_t row = (size_t)i * sets->count / count;
            const double *snapshot = (side == MEASURED ? sets->training : sets->generated) + row * watch->sensors;
            view.side[side].values[i] = snapshot[watch->columns[across].sensor];
            view.side[side].values[count + i] = snapshot[watch->columns[up].sensor];
        }
    }
}

void record_views(const Study *study, int group, const Sets *sets) {
    const Watch *watch = study->comparisons[group].watch;
    int fields = 0, middles[MOST_VIEWED_FIELDS];
    for (int first = 0, end = 0; first < watch->paired && fields < MOST_VIEWED_FIELDS; first = end) {
        const int symbol = watch->columns[watch->pair_column[first]].symbol;
        while (end < watch->paired && watch->columns[watch->pair_column[end]].symbol == symbol)
            end++;
        const int middle = middles[fields++] = (first + end) / 2, quarter = first + (end - first) / 4;
        if (quarter != middle)
            add_histogram(study, group, watch->pair_column[quarter]);
        add_histogram(study, group, watch->pair_column[middle]);
        if (end - first > 2)
            add_spectrum(study, group, first, end - first);
    }
    if (watch->paired < 2)
        return;
    add_correlations(study, group);
    if (sets->count > 0)
        add_scatter(study, group, sets, watch->pair_column[fields > 1 ? middles[0] : middles[0] - 1],
                    watch->pair_column[middles[fields - 1]]);
}
