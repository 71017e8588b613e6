/* How many paths the measures use: the paper's numbers, unless measuring would rival the cost of training. The counts
 * follow from the settings alone, never from a clock, so that results repeat. */
#pragma once

#include "model/model.h"

typedef struct {
    int nodes;       /* per axis of the grid on which fields are measured */
    int paths;       /* for each generator's statistics on that grid */
    int truth_paths; /* for the truth's */
    int snapshots;   /* generated for the verdict, for each group */
    int repeats;     /* of each W1 distance */
} Budget;

Budget budget_of(const Problem *problem);

/* `paths`, or fewer if solving the model's equation that often would take more than a second or two. */
int budget_affordable(const Model *model, int paths);
