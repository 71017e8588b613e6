#include "stats/measures.h"

#include <math.h>
#include <string.h>

#include "base/numeric.h"
#include "stats/study.h"

/* Figures of generated against measured snapshots are kept for this many groups. */
enum { VIEWED_GROUPS = 4 };

static const double *weights_of(const Study *study, int generator) {
    const Array late = study->model->late;
    return generator == DELIVERED || late.rows == 0 ? study->weights : late.values + (size_t)generator * late.columns;
}

void study_select(const Study *study, int generator) {
    if (study->model->late.rows > 0)
        weights_set(study->model->weights, weights_of(study, generator));
}

const char *study_sensor_name(const Study *study, int group, int sensor) {
    const Problem *problem = study->gauge->problem;
    const Sensors *sensors = study->gauge->groups[group].sensors;
    const char *name = problem->symbols[sensors->symbol[sensor]].name;
    for (int a = 0; a < problem->domain.dimension; a++) {
        const double x = sensors->point[sensor].x[a], width = problem->domain.high[a] - problem->domain.low[a];
        const double unit = pow(10, floor(log10(width)) - 3);
        name = arena_format(study->arena, "%s%s %s = %.10g", name, a ? "," : " at", problem->symbols[a].name,
                            round(x / unit) * unit + 0.0);
    }
    return name;
}

const char *study_in_group(const Study *study, int group) {
    return study->gauge->problem->group_count > 1 ? arena_format(study->arena, " in group %d", group) : "";
}

static Survey survey_generator(const Study *study, Plan *plan, int generator) {
    const Gauge *gauge = study->gauge;
    study_select(study, generator);
    return survey_take(study->arena, gauge->context, study->model, plan, gauge->panels,
                       draw_stream(gauge->problem, DRAW_SURVEY, 0, 0),
                       budget_affordable(study->model, gauge->budget.paths), true);
}

static void survey_generators(Study *study, Plan *plan) {
    const size_t bytes = study->model->weights->count * sizeof(double);
    study->delivered = survey_generator(study, plan, DELIVERED);
    study->surveys = NEW(study->arena, Survey, study->generators);
    for (int g = 0; g < study->generators; g++)
        study->surveys[g] = memcmp(weights_of(study, g), study->weights, bytes) == 0 ? study->delivered
                                                                                     : survey_generator(study, plan, g);
    study_select(study, DELIVERED);
}

/* [symbol]: the model's typical spread or, for what is not random, its typical size. */
static const double *field_scales(const Study *study) {
    double *scales = NEW(study->arena, double, study->gauge->problem->symbol_count);
    for (int p = 0; p < study->gauge->panels.count; p++) {
        const Panel *panel = &study->gauge->panels.panel[p];
        const double std = root_mean_square(panel->count, study->delivered.profiles[p].std);
        const double mean = root_mean_square(panel->count, study->delivered.profiles[p].mean);
        scales[panel->symbol] = std > 0.01 * mean || panel->symbol == study->gauge->problem->unknown ? std : mean;
        if (!(scales[panel->symbol] > 0))
            scales[panel->symbol] = mean > 0 ? mean : 1;
    }
    return scales;
}

static Status compare_snapshots(const Study *study, int group) {
    const Gauge *gauge = study->gauge;
    const Yardstick *own = &gauge->groups[group];
    const int rows =
        min_int(budget_affordable(study->model, gauge->budget.snapshots), excerpt_most_rows(own->sensors->count));
    Arena *scratch = arena_child(study->arena);
    Excerpt generated;
    TRY(snapshots_draw(scratch, gauge->context, study->model, group, own->sensors,
                       draw_stream(gauge->problem, DRAW_VERDICT, group, 0), rows, &generated));
    study->comparisons[group] =
        comparison_make(study->arena, gauge->context, &own->watch, field_scales(study), &own->training, &generated);
    arena_destroy(scratch);
    return STATUS_OK;
}

static Status measure_distances(const Study *study, int group) {
    const int repeats = study->gauge->budget.repeats;
    double *found = NEW(study->arena, double, DISTANCE_COUNT *repeats);
    int size = 0;
    for (int repeat = 0; repeat < repeats; repeat++) {
        Arena *scratch = arena_child(study->arena);
        Sets sets;
        study_select(study, repeat == 0 ? DELIVERED : study->generators - 1 - repeat % study->generators);
        TRY(gauge_sets(scratch, study->gauge, study->model, group, SET_SIZE, repeat, &sets));
        for (int d = 0, turn = 0; d < DISTANCE_COUNT; d++) {
            found[d * repeats + repeat] = sets_distance(study->gauge, group, &sets, d, turn);
            turn += d != TO_VALIDATION || sets.validation;
        }
        if (repeat == 0 && group < VIEWED_GROUPS)
            record_views(study, group, &sets);
        size = sets.count;
        arena_destroy(scratch);
    }
    context_sum(study->gauge->context, found, (size_t)DISTANCE_COUNT * repeats);
    double baseline = 0;
    for (int repeat = 0; repeat < repeats; repeat++)
        baseline += found[DATA_TO_DATA * repeats + repeat] / repeats;
    const char *place = study_in_group(study, group);
    record_score(study->record, arena_format(study->arena, "W1 to training%s", place), repeats,
                 found + TO_TRAINING * repeats, baseline);
    record_score(study->record, arena_format(study->arena, "W1 to validation%s", place), repeats,
                 found + TO_VALIDATION * repeats, baseline);
    archive_put_number(study->record, entry_name("group", group, "set_size").text, size);
    return STATUS_OK;
}

static Status measure(Study *study, Outcome *outcome) {
    const Gauge *gauge = study->gauge;
    Context *context = gauge->context;
    Plan *plan;
    TRY(context_agree(context, panels_plan(study->arena, study->model, gauge->panels, false, &plan, &context->error)));
    survey_generators(study, plan);
    for (int group = 0; group < gauge->problem->group_count; group++)
        TRY(compare_snapshots(study, group));
    record_fields(study, plan, outcome);
    record_laws(study, outcome);
    for (int group = 0; group < gauge->problem->group_count; group++)
        TRY(measure_distances(study, group));
    return STATUS_OK;
}

Status measure_run(Arena *arena, Gauge *gauge, const Model *model, const char *const *warnings, int warning_count,
                   const char *folder, Outcome *outcome) {
    Study study = {
        .arena = arena,
        .gauge = gauge,
        .model = model,
        .record = archive_create(arena),
        .generators = max_int(1, model->late.rows),
        .comparisons = NEW(arena, Comparison, gauge->problem->group_count),
        .weights = COPY(arena, double, model->weights->value, model->weights->count),
    };
    *outcome = (Outcome){.errors = NEW(arena, FieldError, gauge->panels.count + gauge->problem->symbol_count)};
    const Status status = measure(&study, outcome);
    study_select(&study, DELIVERED);
    TRY(status);
    record_verdict(&study, warnings, warning_count, outcome);
    return archive_write(study.record, gauge->context, arena_format(arena, "%s/measures.h5", folder), "measures");
}
