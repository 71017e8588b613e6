/* The curves of history.csv, pooled over a cohort. */
#include <math.h>
#include <string.h>

#include "kernels/vector.h"
#include "report/sections.h"

/* A loss that the recipe does not use is zero throughout, and is left out. */
static void add_curve(const Section *section, Sketch *sketch, const char *column, double factor, Series series) {
    const Pooled steps = pool_history(section->arena, section->family.cohorts, "step");
    const Pooled curve = pool_history(section->arena, section->family.cohorts, column);
    bool used = false;
    for (int i = 0; i < curve.count; i++)
        used = used || fabs(curve.mean[i]) > 0;
    if (!used || steps.count != curve.count)
        return;
    vector_affine(curve.count, factor, 0, curve.mean, curve.mean);
    if (curve.spread)
        vector_affine(curve.count, fabs(factor), 0, curve.spread, curve.spread);
    sketch_add(sketch, (Series){series.label, series.mark, series.style, curve.count, steps.mean, curve.mean,
                                series.style == STYLE_REFERENCE ? NULL : curve.spread});
}

static void draw_distances(const Section *section) {
    Sketch sketch = {0};
    add_curve(section, &sketch, "w1_training", 1, (Series){"to training", MARK_LINE_POINTS, .style = 0});
    add_curve(section, &sketch, "w1_validation", 1, (Series){"to validation", MARK_LINE_POINTS, .style = 1});
    add_curve(section, &sketch, "w1_data", 1, (Series){"data to data", MARK_LINE, .style = STYLE_REFERENCE});
    sketch_draw(section, &sketch,
                (Chart){section_title(section, "W1 distance in training", ""),
                        "Between sets of up to one batch of snapshots. A distance to the training rows well below "
                        "that from data to data means that the generator has overfitted.",
                        "step", "W1 distance", .log_y = true});
}

static void draw_critic(const Section *section) {
    Sketch sketch = {0};
    add_curve(section, &sketch, "critic_loss_training", -1, (Series){"training", MARK_LINE_POINTS, .style = 0});
    add_curve(section, &sketch, "critic_loss_validation", -1, (Series){"validation", MARK_LINE_POINTS, .style = 1});
    sketch_draw(section, &sketch,
                (Chart){section_title(section, "Negative critic loss", ""),
                        "A growing gap between training and validation rows means that the critic has overfitted.",
                        .x_label = "step", .y_label = "negative critic loss"});
}

static void draw_losses(const Section *section) {
    Sketch adversarial = {0}, others = {0};
    add_curve(section, &adversarial, "generator_loss", 1, (Series){"generator", MARK_LINE, .style = 0});
    add_curve(section, &adversarial, "critic_loss", 1, (Series){"critic", MARK_LINE, .style = 1});
    sketch_draw(section, &adversarial,
                (Chart){section_title(section, "Adversarial losses", ""), .x_label = "step", .y_label = "loss"});
    add_curve(section, &others, "moment_loss", 1, (Series){"moments", MARK_LINE, .style = 2});
    add_curve(section, &others, "residual_loss", 1, (Series){"residual", MARK_LINE, .style = 3});
    sketch_draw(section, &others,
                (Chart){section_title(section, "Other losses", ""), "Estimates at or below zero are left out.", "step",
                        "loss", .log_y = true});
}

static void draw_errors(const Section *section, const char *prefix, const char *statistic) {
    const Result *run = section->family.cohorts->runs[0];
    const size_t length = strlen(prefix);
    Sketch sketch = {0};
    for (int column = 0; column < run->history_columns; column++) {
        const char *name = run->history_names[column];
        if (strncmp(name, prefix, length) == 0)
            add_curve(section, &sketch, name, 100, (Series){name + length, MARK_LINE_POINTS, .style = sketch.count});
    }
    sketch_draw(section, &sketch,
                (Chart){section_title(section, "Errors in training of the", statistic),
                        "Against the truth, from a fifth of the final number of paths.", "step",
                        "relative L2 error (%)", .log_y = true});
}

void draw_training(const Section *section, bool brief) {
    draw_distances(section);
    draw_critic(section);
    if (brief)
        return;
    draw_losses(section);
    draw_errors(section, "mean_error_", "means");
    draw_errors(section, "std_error_", "standard deviations");
}
