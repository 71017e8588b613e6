/* Saving and restoring a trainer, and reading it from outside. */
#include "train/state.h"

#include <string.h>

#include "calibrate/calibrate.h"

enum { CRITIC_PARTS = 3 };

typedef struct {
    char name[64];
    size_t count;
    double *values;
} Part;

static void critic_parts(const Contest *contest, Part parts[CRITIC_PARTS]) {
    const Weights *weights = contest->critic->weights;
    parts[0] = (Part){"weights", weights->count, weights->value};
    parts[1] = (Part){"adam", 2 * weights->count, contest->critic->adam->moments};
    parts[2] = contest->moments ? (Part){"mismatch", contest->moments->count, contest->moments->mismatch}
                                : (Part){"mismatch", 0, weights->value};
    for (int i = 0; i < CRITIC_PARTS; i++) {
        const Part plain = parts[i];
        snprintf(parts[i].name, sizeof parts[i].name, "state/critics/%d/%.16s", contest->group, plain.name);
    }
}

/* The group's first rank holds its critic, and passes it to rank 0. */
static void save_critic(const Trainer *trainer, int group, Archive *archive) {
    const Context *context = trainer->context;
    const int host = (int)trainer->hosts[group].first;
    if (context->rank != 0 && context->rank != host)
        return;
    Part parts[CRITIC_PARTS] = {0};
    if (context->rank == host)
        critic_parts(trainer->contests[group], parts);
    for (Part *part = parts; part < parts + CRITIC_PARTS; part++) {
        context_pass(context, host, part->name, sizeof part->name);
        context_pass(context, host, &part->count, sizeof part->count);
        if (context->rank == 0)
            part->values = archive_put(archive, part->name, 1, (int)part->count, part->values).values;
        context_pass(context, host, part->values, part->count * sizeof(double));
    }
}

void trainer_save(Trainer *trainer, Archive *archive) {
    for (int group = 0; group < trainer->problem->group_count; group++)
        save_critic(trainer, group, archive);
    if (trainer->context->rank != 0)
        return;
    const int count = (int)trainer->model->weights->count;
    archive_merge(archive, trainer->derived, "");
    archive_put_number(archive, "state/step", trainer->step);
    archive_put_number(archive, "state/failed_solves", (double)trainer->failed_solves);
    archive_lend(archive, "state/weights", (Array){1, count, trainer->model->weights->value});
    archive_lend(archive, "state/adam", (Array){2, count, trainer->adam->moments});
    archive_lend(archive, "state/average", (Array){trainer->average != NULL, count, trainer->average});
    archive_lend(archive, "state/late", (Array){trainer->late.rows, count, trainer->late.values});
}

Status trainer_restore(Trainer *trainer, const Archive *checkpoint, Error *error) {
    Weights *weights = trainer->model->weights;
    trainer->step = (int)archive_number(checkpoint, "state/step", 0);
    trainer->failed_solves = (int64_t)archive_number(checkpoint, "state/failed_solves", 0);
    TRY(archive_fetch(checkpoint, "state/weights", weights->count, weights->value, error));
    weights->version++;
    TRY(archive_fetch(checkpoint, "state/adam", 2 * weights->count, trainer->adam->moments, error));
    if (trainer->average) {
        TRY(archive_fetch(checkpoint, "state/average", weights->count, trainer->average, error));
    } else {
        trainer->late.rows = archive_get(checkpoint, "state/late").rows % (LATE_GENERATORS + 1);
        TRY(archive_fetch(checkpoint, "state/late", trainer->late.rows * weights->count, trainer->late.values, error));
    }
    for (int group = 0; group < trainer->problem->group_count; group++) {
        if (!trainer->contests[group])
            continue;
        Part parts[CRITIC_PARTS];
        critic_parts(trainer->contests[group], parts);
        for (int i = 0; i < CRITIC_PARTS; i++)
            TRY(archive_fetch(checkpoint, parts[i].name, parts[i].count, parts[i].values, error));
        trainer->contests[group]->critic->weights->version++;
    }
    return STATUS_OK;
}

const Model *trainer_model(Trainer *trainer) {
    const bool averaged = trainer->average && trainer->step > 0;
    weights_set(trainer->result->weights, averaged ? trainer->average : trainer->model->weights->value);
    trainer->result->late = trainer->late;
    return trainer->result;
}

int trainer_steps_done(const Trainer *trainer) {
    return trainer->step;
}

int64_t trainer_failed_solves(const Trainer *trainer) {
    return trainer->failed_solves;
}

int64_t trainer_rows(const Trainer *trainer, int group) {
    return trainer->rows[group];
}

const double *trainer_seconds(const Trainer *trainer) {
    return trainer->seconds;
}

Findings trainer_findings(const Trainer *trainer) {
    return trainer->findings;
}

/* Snapshots cannot show an error in the unknown where no sensor reads it, but the solver can. */
Findings trainer_final_findings(Trainer *trainer) {
    const double tolerance = 0.15;
    const Problem *problem = trainer->problem;
    const Findings before = trainer->findings;
    if (problem->train.physics != PHYSICS_INDUCED || trainer->schedule.stages[0].physics != PHYSICS_SOLVER)
        return before;
    const double error = induced_error(trainer_model(trainer));
    if (!(error > tolerance))
        return before;
    const char **warnings =
        arena_copy(trainer->arena, before.warnings, before.count, before.count + 1, sizeof *warnings);
    warnings[before.count] = arena_format(trainer->arena,
                                          "The network for %s is off the equation's solution by %.0f%% of its spread. "
                                          "Train afresh with more steps, or with train.physics: solver.",
                                          problem->symbols[problem->unknown].name, 100 * error);
    return (Findings){before.count + 1, warnings};
}

Workload trainer_workload(const Trainer *trainer) {
    return trainer->workload;
}

const double *trainer_costs(const Trainer *trainer) {
    return trainer->costs;
}
