#include "train/history.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/numeric.h"
#include "io/files.h"

enum { ROWS_PER_RUN = 200 };

/* While a row is open, STEP counts its steps and the losses are sums. */
enum { STEP, GENERATOR_LOSS, CRITIC_LOSS, MOMENT_LOSS, RESIDUAL_LOSS, FAILED_SOLVES, OWN_COLUMNS };
static const char OWN_HEADER[] = "step,generator_loss,critic_loss,moment_loss,residual_loss,failed_solves";

struct History {
    Trainer *trainer;
    Gauge *gauge;
    int last_step, row_every, reading_every;
    int rows, columns;
    double *values; /* [rows][columns] */
    double open[OWN_COLUMNS];
};

/* A reading costs as much as some 1e9 operations, so a run of cheap steps gets 5 and one of dear steps up to 50. */
static int steps_between_readings(int steps, int row_every, double flops_per_step) {
    const double wanted = fmax(fmax(100, steps / 50.0), fmin(1e11 / flops_per_step, steps / 5.0));
    return row_every * (int)ceil(wanted / row_every);
}

Status history_create(Arena *arena, Trainer *trainer, Gauge *gauge, int steps, const Archive *checkpoint,
                      History **history, Error *error) {
    const char *const *names = NULL;
    const int columns = OWN_COLUMNS + gauge_columns(gauge, &names), row_every = (steps - 1) / ROWS_PER_RUN + 1;
    const Array before = checkpoint ? archive_get(checkpoint, "history/rows") : (Array){0};
    if (before.rows > 0 && before.columns != columns)
        return BAD_INPUT(error, "the checkpoint's history has other columns; go on with the version that wrote it");
    *history = NEW(arena, History, 1);
    **history = (History){
        .trainer = trainer,
        .gauge = gauge,
        .last_step = steps,
        .row_every = row_every,
        .reading_every = steps_between_readings(steps, row_every, trainer_workload(trainer).flops),
        .rows = before.rows,
        .columns = columns,
        .values = arena_copy(arena, before.values, (size_t)before.rows * columns,
                             (size_t)(before.rows + ROWS_PER_RUN + 1) * columns, sizeof(double)),
    };
    return checkpoint ? archive_fetch(checkpoint, "history/open", OWN_COLUMNS, (*history)->open, error) : STATUS_OK;
}

static double critic_loss(void *trainer, int group, int count, const double *rows) {
    return trainer_critic_loss(trainer, group, count, rows);
}

static Status close_row(History *history, int step) {
    double *row = history->values + (size_t)history->rows++ * history->columns;
    row[STEP] = step;
    for (int column = GENERATOR_LOSS; column <= RESIDUAL_LOSS; column++)
        row[column] = history->open[column] / history->open[STEP];
    row[FAILED_SOLVES] = history->open[FAILED_SOLVES];
    for (int column = OWN_COLUMNS; column < history->columns; column++)
        row[column] = NAN;
    memset(history->open, 0, sizeof history->open);
    if (step % history->reading_every != 0 && step != history->last_step)
        return STATUS_OK;
    return gauge_read(history->gauge, trainer_model(history->trainer), critic_loss, history->trainer,
                      row + OWN_COLUMNS);
}

Status history_record(History *history, const StepResult *result) {
    history->open[STEP]++;
    history->open[GENERATOR_LOSS] += result->generator_loss;
    history->open[CRITIC_LOSS] += result->critic_loss;
    history->open[MOMENT_LOSS] += result->moment_loss;
    history->open[RESIDUAL_LOSS] += result->residual_loss;
    history->open[FAILED_SOLVES] += result->failed_solves;
    const int step = trainer_steps_done(history->trainer);
    return step % history->row_every == 0 || step == history->last_step ? close_row(history, step) : STATUS_OK;
}

void history_save(const History *history, Archive *archive) {
    archive_put(archive, "history/rows", history->rows, history->columns, history->values);
    archive_put(archive, "history/open", 1, OWN_COLUMNS, history->open);
}

static void print_rows(const History *history, FILE *stream) {
    const char *const *names = NULL;
    fputs(OWN_HEADER, stream);
    for (int i = 0, count = gauge_columns(history->gauge, &names); i < count; i++)
        fprintf(stream, ",%s", names[i]);
    for (int row = 0; row < history->rows; row++)
        for (int column = 0; column < history->columns; column++) {
            const double value = history->values[(size_t)row * history->columns + column];
            fputc(column ? ',' : '\n', stream);
            if (!isnan(value))
                fprintf(stream, column == STEP || column == FAILED_SOLVES ? "%.0f" : "%.7g", value);
        }
    fputc('\n', stream);
}

Status history_write(const History *history, const char *path, Error *error) {
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    if (!stream)
        return FAILURE(error, "%s: out of memory", path);
    print_rows(history, stream);
    const Status status =
        fclose(stream) ? FAILURE(error, "%s: out of memory", path) : file_write(path, text, size, error);
    free(text);
    return status;
}
