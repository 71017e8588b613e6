/* The measures of a trained model against its data and the truth, and the verdict that follows from them. */
#pragma once

#include "stats/gauge.h"

typedef enum {
    VERDICT_GOOD,    /* the snapshots agree, and nothing else is known to be wrong */
    VERDICT_CAUTION, /* they agree, but there are warnings */
    VERDICT_POOR,    /* they differ by more than sampling explains */
} Verdict;

/* Relative L2 errors of a field's mean and standard deviation against the truth; see stats/survey.h. */
typedef struct {
    const char *name;
    double mean, std;
} FieldError;

typedef struct {
    Verdict verdict;
    const char *word; /* "good", "caution" or "poor" */
    const char *text; /* lines for standard output, each with its newline: the verdict, the warnings, the errors */
    int error_count;  /* 0 without a truth */
    FieldError *errors;
} Outcome;

/* Measures `model`, judges it, and writes folder/measures.h5. `warnings` are whole sentences that join the verdict.
 * The model's weights change during the call and are put back. Collective; every rank gets the outcome. */
Status measure_run(Arena *arena, Gauge *gauge, const Model *model, const char *const *warnings, int warning_count,
                   const char *folder, Outcome *outcome);
