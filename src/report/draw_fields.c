/* Each field's mean, spread, paths and spectrum: curves on a line, and maps on a rectangle. */

#include "base/numeric.h"
#include "report/sections.h"

enum { SENSOR_X, SENSOR_Y, SENSOR_MEAN, SENSOR_STD, SENSOR_COLUMNS };
enum { AXIS_NODES, AXIS_LOW, AXIS_HIGH, AXIS_COLUMNS };

static const char POOLED[] = "Bands: two standard deviations over seeds and late generators.";

/* One cohort's field. What is not pooled comes from its first run. */
typedef struct {
    Arena *arena;
    const Cohort *cohort;
    const char *name;
    int item, dimension, points;
    const double *axes; /* [dimension][AXIS_COLUMNS] */
    double *x;          /* along the first axis */
    Pooled mean, std;
    bool random;
    int sensor_count;
    double *sensors[SENSOR_COLUMNS];
} Field;

static Array part_of(const Field *field, const char *part) {
    return result_array(field->cohort->runs[0], "field", field->item, part);
}

static const char *axis_name(const Field *field, int axis) {
    return result_text(field->cohort->runs[0], "field", field->item, axis ? "second_axis" : "first_axis");
}

static Pooled pooled_part(const Field *field, const char *part) {
    return pool_item(field->arena, field->cohort, "field", field->name, part);
}

static double *steps(Arena *arena, int count, double first, double step) {
    double *values = NEW(arena, double, count);
    for (int i = 0; i < count; i++)
        values[i] = first + step * i;
    return values;
}

static Field field_of(Arena *arena, const Cohort *cohort, const char *name) {
    Field field = {arena, cohort, name, .item = result_item(cohort->runs[0], "field", name)};
    const Array axes = part_of(&field, "axes"), sensors = part_of(&field, "sensors");
    field.dimension = axes.rows;
    field.axes = axes.values;
    if (field.dimension == 0)
        return field;
    const int nodes = (int)field.axes[AXIS_NODES];
    field.x = steps(arena, nodes, field.axes[AXIS_LOW], (field.axes[AXIS_HIGH] - field.axes[AXIS_LOW]) / (nodes - 1));
    field.mean = pooled_part(&field, "mean");
    field.std = pooled_part(&field, "std");
    field.points = field.mean.count;
    for (int i = 0; i < field.std.count; i++)
        field.random = field.random || field.std.mean[i] > 0;
    field.sensor_count = sensors.rows;
    for (int column = 0; column < SENSOR_COLUMNS; column++) {
        field.sensors[column] = NEW(arena, double, sensors.rows);
        for (int i = 0; i < sensors.rows; i++)
            field.sensors[column][i] = sensors.values[i * SENSOR_COLUMNS + column];
    }
    return field;
}

static void add_truth(Sketch *sketch, const Field *field, const char *label, const char *part) {
    const Array truth = part_of(field, part);
    sketch_add(sketch, (Series){label, MARK_LINE, STYLE_REFERENCE, truth.columns, field->x, truth.values, NULL});
}

static void add_sensors(Sketch *sketch, const Field *field, int column) {
    sketch_add(sketch, (Series){"sensors", MARK_POINTS, 1, field->sensor_count, field->sensors[SENSOR_X],
                                field->sensors[column], NULL});
}

static void draw_band(const Section *section, const Field *field) {
    double *band = NEW(section->arena, double, field->points);
    for (int i = 0; i < field->points; i++)
        band[i] = 2 * field->std.mean[i];
    Sketch sketch = {0};
    sketch_add(&sketch, (Series){"mean ± 2 std", MARK_LINE, 0, field->points, field->x, field->mean.mean, band});
    add_truth(&sketch, field, "true mean", "true_mean");
    add_sensors(&sketch, field, SENSOR_MEAN);
    sketch_draw(section, &sketch,
                (Chart){section_title(section, "Mean and band of", field->name), .x_label = axis_name(field, 0),
                        .y_label = field->name});
}

static void draw_paths(const Section *section, const Field *field) {
    const Array paths = part_of(field, "paths");
    Sketch sketch = {0};
    for (int p = 0; p < paths.rows; p++)
        sketch_add(&sketch,
                   (Series){NULL, MARK_THIN, p, paths.columns, field->x, paths.values + p * paths.columns, NULL});
    sketch_add(&sketch, (Series){"sensors", MARK_TICKS, STYLE_REFERENCE, field->sensor_count, field->sensors[SENSOR_X],
                                 NULL, NULL});
    sketch_draw(section, &sketch,
                (Chart){section_title(section, "Sample paths of", field->name), .x_label = axis_name(field, 0),
                        .y_label = field->name});
}

static const char *series_label(const Field *fields, int count, int index) {
    return count > 1 ? fields[index].cohort->label : "generated";
}

/* The means, or the standard deviations, of all the family's cohorts. */
static void draw_curves(const Section *section, const Field *fields, int count, bool of_std) {
    Sketch sketch = {0};
    for (int c = 0; c < count; c++) {
        const Pooled *curve = of_std ? &fields[c].std : &fields[c].mean;
        sketch_add(&sketch, (Series){series_label(fields, count, c), MARK_LINE, c, curve->count, fields[c].x,
                                     curve->mean, curve->spread});
    }
    add_truth(&sketch, fields, "truth", of_std ? "true_std" : "true_mean");
    if (count == 1)
        add_sensors(&sketch, fields, of_std ? SENSOR_STD : SENSOR_MEAN);
    const char *what = of_std ? "Standard deviation of" : fields->random ? "Mean of" : "Learnt";
    const char *y_label = of_std ? "std of " : fields->random ? "mean of " : "";
    sketch_draw(section, &sketch,
                (Chart){section_title(section, what, fields->name), fields->mean.spread ? POOLED : NULL,
                        axis_name(fields, 0), arena_format(section->arena, "%s%s", y_label, fields->name),
                        .from_zero = of_std});
}

static void draw_spectra(const Section *section, const Field *fields, int count) {
    Sketch sketch = {0};
    const Array truth = part_of(fields, "true_spectrum");
    const int true_modes = modes_to_show(truth.columns, truth.values);
    for (int c = 0; c < count; c++) {
        const Pooled spectrum = pooled_part(&fields[c], "spectrum");
        const int modes =
            min_int(modes_to_show(spectrum.count, spectrum.mean), true_modes ? true_modes + 2 : spectrum.count);
        sketch_add(&sketch, (Series){series_label(fields, count, c), MARK_LINE_POINTS, c, modes,
                                     steps(section->arena, modes, 1, 1), spectrum.mean, spectrum.spread});
    }
    sketch_add(&sketch, (Series){"truth", MARK_LINE, STYLE_REFERENCE, true_modes,
                                 steps(section->arena, true_modes, 1, 1), truth.values, NULL});
    sketch_draw(section, &sketch,
                (Chart){section_title(section, "Spectrum of", fields->name),
                        "The largest eigenvalues of the covariance, scaled so that all sum to the mean variance.",
                        "mode", "eigenvalue", .log_y = true});
}

static void draw_map(const Section *section, const Field *field, const char *what, const char *value_format,
                     const double *values) {
    if (!values)
        return;
    const double *first = field->axes, *second = field->axes + AXIS_COLUMNS;
    page_map(section->page, &(Map){
                                .title = section_title(section, what, field->name),
                                .caption = field->sensor_count ? "Circles mark the sensors." : NULL,
                                .x_label = axis_name(field, 0),
                                .y_label = axis_name(field, 1),
                                .value_label = arena_format(section->arena, value_format, field->name),
                                .low = {first[AXIS_LOW], second[AXIS_LOW]},
                                .high = {first[AXIS_HIGH], second[AXIS_HIGH]},
                                .nodes = {(int)first[AXIS_NODES], (int)second[AXIS_NODES]},
                                .values = values,
                                .sensor_count = field->sensor_count,
                                .sensor_x = field->sensors[SENSOR_X],
                                .sensor_y = field->sensors[SENSOR_Y],
                            });
}

/* NULL if there is no such truth. */
static const double *less_truth(const Field *field, const double *values, const char *part) {
    const Array truth = part_of(field, part);
    if (truth.columns != field->points)
        return NULL;
    double *errors = NEW(field->arena, double, field->points);
    for (int i = 0; i < field->points; i++)
        errors[i] = values[i] - truth.values[i];
    return errors;
}

static void draw_maps(const Section *section, const Field *field, bool alone) {
    const bool random = field->random;
    draw_map(section, field, random ? "Mean of" : "Learnt", random ? "mean of %s" : "%s", field->mean.mean);
    if (random)
        draw_map(section, field, "Standard deviation of", "std of %s", field->std.mean);
    if (!alone)
        return;
    if (random)
        draw_map(section, field, "A sample path of", "%s", part_of(field, "paths").values);
    draw_map(section, field, random ? "Error of the mean of" : "Error of",
             random ? "mean of %s less the truth" : "%s less the truth",
             less_truth(field, field->mean.mean, "true_mean"));
    draw_map(section, field, "Spread between generators of the mean of", "2 std of the mean of %s", field->mean.spread);
    if (!random)
        return;
    draw_map(section, field, "Error of the standard deviation of", "std of %s less the truth",
             less_truth(field, field->std.mean, "true_std"));
    draw_map(section, field, "Spread between generators of the standard deviation of", "2 std of the std of %s",
             field->std.spread);
}

static void draw_lines(const Section *section, const Field *fields, int count) {
    const bool detailed = count == 1 && fields->random;
    if (detailed)
        draw_band(section, fields);
    if (!detailed || fields->mean.spread)
        draw_curves(section, fields, count, false);
    if (fields->random)
        draw_curves(section, fields, count, true);
    if (detailed)
        draw_paths(section, fields);
}

void draw_fields(const Section *section) {
    const int count = section->family.count;
    const Names names = item_names(section->arena, section->family, "field");
    Field *fields = NEW(section->arena, Field, names.count * count);
    for (int n = 0; n < names.count; n++) {
        Field *own = fields + n * count;
        for (int c = 0; c < count; c++) {
            const Section single = section_of_cohort(section, c);
            own[c] = field_of(section->arena, single.family.cohorts, names.names[n]);
            if (own[c].dimension == 2)
                draw_maps(&single, &own[c], count == 1);
        }
        if (own->dimension == 1)
            draw_lines(section, own, count);
    }
    for (int n = 0; n < names.count; n++)
        if (fields[n * count].random)
            draw_spectra(section, fields + n * count, count);
}
