#include "support/training.h"

Trainer *trainer_of_file(const char *path, const char *override) {
    Problem *problem = NULL;
    Dataset *datasets = NULL;
    Trainer *trainer = NULL;
    ASSERT_OK(problem_load(arena, context, path, &override, override != NULL, &problem));
    ASSERT_OK(datasets_open(arena, context, problem, &datasets));
    ASSERT_OK(trainer_create(arena, context, problem, datasets, NULL, &trainer));
    return trainer;
}

Trainer *trainer_of_text(const char *text, const char *override) {
    return trainer_of_file(scratch_file("run.yaml", text), override);
}

const Model *train_through(Trainer *trainer) {
    for (StepResult result; trainer_steps_done(trainer) < trainer->problem->train.steps;)
        ASSERT_OK(trainer_step(trainer, false, &result));
    return trainer_model(trainer);
}

double *draw_paths(const Model *model, const char *expression, int count, const Point *points, int paths) {
    Readout readout = {NO_EXPR, count, points};
    Plan *plan = NULL;
    int64_t redrawn = 0;
    double *values = NEW(arena, double, (size_t)count *paths);
    ASSERT_OK(expr_parse(model->problem->graph, expression, &readout.expr, &context->error));
    ASSERT_OK(plan_create(arena, model, &readout, 1, paths, &plan, &context->error));
    ASSERT_OK(plan_draw(plan, (Stream){.purpose = PURPOSE_SAMPLE}, 0, paths, values, &redrawn, &context->error));
    return values;
}
