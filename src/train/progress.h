/* Progress in a context's log: a bar on a terminal, and otherwise lines that grow rarer. Nothing here is collective. */
#pragma once

#include "train/trainer.h"

typedef struct {
    FILE *log;
    int columns; /* of the terminal; 0 if the log is not one */
    int first_step, last_step;
    double start, next; /* MPI_Wtime() at first_step, and when to show more */
    bool drawn;         /* a bar stands on the terminal's current line */
} Progress;

Progress progress_start(FILE *log, int first_step, int last_step);

/* Shows the step just taken, if it is time to. */
void progress_update(Progress *progress, int step, const StepResult *result, double now);

/* Ends the bar's line, so that other text can follow. */
void progress_end(Progress *progress);

/* "0.42 s", "3 min 20 s", "61 h 05 min". */
typedef struct {
    char text[32];
} Duration;

Duration duration_of(double seconds);
