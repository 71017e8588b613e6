#include "stats/gauge.h"

#include <math.h>
#include <string.h>

#include "base/numeric.h"
#include "stats/yardsticks.h"

enum { W1_TRAINING, W1_VALIDATION, W1_DATA, CRITIC_TRAINING, CRITIC_VALIDATION, FIRST_ERROR };

const Profile *gauge_truth(const Gauge *gauge, int panel) {
    const bool known = gauge->has_truth && truth_knows(gauge->problem, gauge->panels.panel[panel].symbol);
    return known ? &gauge->truth.profiles[panel] : NULL;
}

/* The truth may describe only a part of a problem that has measured data; then there is nothing to compare with. */
static Status survey_truth(Gauge *gauge, Arena *scratch, Model **truth) {
    Context *context = gauge->context;
    *truth = NULL;
    if (!gauge->problem->truth)
        return STATUS_OK;
    Plan *plan = NULL;
    Status status = model_create_truth(scratch, gauge->problem, truth, &context->error);
    if (status == STATUS_OK)
        status = panels_plan(scratch, *truth, gauge->panels, true, &plan, &context->error);
    if (context_agree(context, status) != STATUS_OK) {
        context_notice(context, "No errors against the truth: %s", context->error.text);
        *truth = NULL;
        return STATUS_OK;
    }
    gauge->has_truth = true;
    gauge->truth = survey_take(gauge->arena, context, *truth, plan, gauge->panels,
                               draw_stream(gauge->problem, DRAW_TRUTH_SURVEY, 0, 0),
                               budget_affordable(*truth, gauge->budget.truth_paths), true);
    return STATUS_OK;
}

static Status read_yardstick(Gauge *gauge, const Model *truth, int group, const Dataset *dataset, int64_t trained) {
    Context *context = gauge->context;
    Yardstick *own = &gauge->groups[group];
    *own = (Yardstick){.sensors = &dataset->sensors, .trained_rows = trained};
    TRY(excerpt_read(gauge->arena, context, dataset, (Range){0, trained}, true, &own->training));
    own->watch = watch_create(gauge->arena, context, gauge->problem, group, own->sensors, &own->training);
    if (trained < dataset->rows) {
        TRY(excerpt_read(gauge->arena, context, dataset, (Range){trained, dataset->rows - trained}, false,
                         &own->validation));
    } else if (truth && !gauge->problem->groups[group].data) {
        const int rows = min_int(own->training.rows, SET_SIZE * gauge->budget.repeats);
        TRY(snapshots_draw(gauge->arena, context, truth, group, own->sensors,
                           draw_stream(gauge->problem, DRAW_VALIDATION, group, 0), rows, &own->validation));
    }
    const int available = own->validation.rows > 0 ? min_int(own->training.rows, own->validation.rows)
                                                   : excerpt_rows(&own->training, EVEN_BLOCKS);
    own->set_size = min_int(SET_SIZE, available);
    return STATUS_OK;
}

Status gauge_sets(Arena *arena, const Gauge *gauge, const Model *model, int group, int most, int repeat, Sets *sets) {
    const Yardstick *own = &gauge->groups[group];
    const Stream stream = draw_stream(gauge->problem, DRAW_SET, group, repeat);
    const int count = min_int(most, own->set_size);
    Context *context = gauge->context;
    *sets = (Sets){.count = count};
    if (count == 0)
        return STATUS_OK;
    if (own->validation.rows > 0) {
        sets->training = excerpt_pick(arena, context, &own->training, ALL_BLOCKS, count, stream);
        sets->other = sets->validation = excerpt_pick(arena, context, &own->validation, ALL_BLOCKS, count, stream);
    } else {
        sets->training = excerpt_pick(arena, context, &own->training, EVEN_BLOCKS, count, stream);
        sets->other = excerpt_pick(arena, context, &own->training, ODD_BLOCKS, count, stream);
    }
    if (model) {
        Excerpt drawn;
        TRY(snapshots_draw(arena, context, model, group, own->sensors, stream, count, &drawn));
        sets->generated = excerpt_pick(arena, context, &drawn, ALL_BLOCKS, count, stream);
    }
    return STATUS_OK;
}

double sets_distance(const Gauge *gauge, int group, const Sets *sets, Distance distance, int turn) {
    const double *from = distance == DATA_TO_DATA ? sets->other : sets->generated;
    const double *to = distance == TO_VALIDATION ? sets->validation : sets->training;
    if (!from || !to)
        return NAN;
    if (turn % gauge->context->ranks != gauge->context->rank)
        return 0;
    return watch_distance(&gauge->groups[group].watch, sets->count, from, to, distance != DATA_TO_DATA);
}

/* Quick readings compare sets no larger than a batch, so that their cost keeps in step with that of training. */
static int quick_set_size(const Gauge *gauge) {
    return gauge->problem->train.batch;
}

static Status find_baseline(Gauge *gauge) {
    for (int group = 0; group < gauge->problem->group_count; group++) {
        Arena *scratch = arena_child(gauge->arena);
        for (int repeat = 0; repeat < gauge->budget.repeats; repeat++) {
            Sets sets;
            TRY(gauge_sets(scratch, gauge, NULL, group, quick_set_size(gauge), repeat, &sets));
            gauge->baseline += sets_distance(gauge, group, &sets, DATA_TO_DATA, group + repeat) / gauge->budget.repeats;
        }
        arena_destroy(scratch);
    }
    context_sum(gauge->context, &gauge->baseline, 1);
    return STATUS_OK;
}

/* A field's name may hold characters that would split a cell of history.csv. */
static void add_column(Gauge *gauge, const char *prefix, const char *field) {
    char *name = arena_format(gauge->arena, "%s%s", prefix, field);
    for (char *at = name; (at = strpbrk(at, ",;\""));)
        *at = '_';
    gauge->columns[gauge->column_count++] = name;
}

static void name_columns(Gauge *gauge) {
    static const char *const names[FIRST_ERROR] = {"w1_training", "w1_validation", "w1_data", "critic_loss_training",
                                                   "critic_loss_validation"};
    gauge->columns = arena_copy(gauge->arena, names, FIRST_ERROR, FIRST_ERROR + 2 * gauge->panels.count, sizeof *names);
    gauge->column_count = FIRST_ERROR;
    for (int p = 0; p < gauge->panels.count; p++) {
        if (gauge_truth(gauge, p)) {
            add_column(gauge, "mean_error_", gauge->panels.panel[p].name);
            add_column(gauge, "std_error_", gauge->panels.panel[p].name);
        }
    }
}

Status gauge_create(Arena *arena, Context *context, const Problem *problem, const Dataset *datasets,
                    const int64_t *trained_rows, Gauge **gauge) {
    Gauge *made = *gauge = NEW(arena, Gauge, 1);
    *made = (Gauge){.arena = arena, .context = context, .problem = problem, .budget = budget_of(problem)};
    made->panels = panels_create(arena, problem, made->budget.nodes);
    made->groups = NEW(arena, Yardstick, problem->group_count);
    Arena *scratch = arena_child(arena);
    Model *truth;
    TRY(survey_truth(made, scratch, &truth));
    for (int group = 0; group < problem->group_count; group++)
        TRY(read_yardstick(made, truth, group, &datasets[group], trained_rows[group]));
    arena_destroy(scratch);
    name_columns(made);
    return find_baseline(made);
}

int gauge_columns(const Gauge *gauge, const char *const **names) {
    *names = gauge->columns;
    return gauge->column_count;
}

static Status read_errors(Arena *arena, const Gauge *gauge, const Model *model, double *values) {
    Context *context = gauge->context;
    Plan *plan;
    TRY(context_agree(context, panels_plan(arena, model, gauge->panels, false, &plan, &context->error)));
    const int paths = max_int(16, budget_affordable(model, gauge->budget.paths) / 5);
    const Survey survey = survey_take(arena, context, model, plan, gauge->panels,
                                      draw_stream(gauge->problem, DRAW_SURVEY, 0, 0), paths, false);
    for (int p = 0; p < gauge->panels.count; p++) {
        if (gauge_truth(gauge, p)) {
            *values++ = mean_error(gauge->panels.panel[p].count, &survey.profiles[p], gauge_truth(gauge, p));
            *values++ = std_error(gauge->panels.panel[p].count, &survey.profiles[p], gauge_truth(gauge, p));
        }
    }
    return STATUS_OK;
}

Status gauge_read(Gauge *gauge, const Model *model, CriticLoss critic_loss, void *trainer, double *values) {
    for (int column = 0; column < FIRST_ERROR; column++)
        values[column] = 0;
    for (int group = 0; group < gauge->problem->group_count; group++) {
        Arena *scratch = arena_child(gauge->arena);
        Sets sets;
        TRY(gauge_sets(scratch, gauge, model, group, quick_set_size(gauge), 0, &sets));
        values[CRITIC_TRAINING] += sets.training ? critic_loss(trainer, group, sets.count, sets.training) : NAN;
        values[CRITIC_VALIDATION] += sets.validation ? critic_loss(trainer, group, sets.count, sets.validation) : NAN;
        values[W1_TRAINING] += sets_distance(gauge, group, &sets, TO_TRAINING, 0);
        values[W1_VALIDATION] += sets_distance(gauge, group, &sets, TO_VALIDATION, 1);
        arena_destroy(scratch);
    }
    context_sum(gauge->context, values + W1_TRAINING, 2);
    values[W1_DATA] = gauge->baseline;
    if (!gauge->has_truth)
        return STATUS_OK;
    Arena *scratch = arena_child(gauge->arena);
    const Status status = read_errors(scratch, gauge, model, values + FIRST_ERROR);
    arena_destroy(scratch);
    return status;
}
