/* The cost model: from steps timed on the ranks present, the time of a step on any number of ranks. docs/cluster.md
 * gives its formula and how its constants were measured. Nothing here is collective. */
#pragma once

#include "train/trainer.h"

typedef struct {
    Workload work;
    int groups;
    const double *costs; /* [groups], as trainer_costs() gives them */
    int batch, critic_steps;
    bool antithetic;  /* samples go to ranks in pairs */
    int collectives;  /* short reductions in a step, besides those of the gradients */
    double shareable; /* seconds of a step's work that ranks divide, on one rank */
} CostModel;

/* As fast as shared memory, or as TCP on loopback. */
typedef enum { NETWORK_FAST, NETWORK_TCP } Network;

/* Seconds of one step. */
typedef struct {
    double compute, communication;
} Prediction;

/* The model of `problem`, whose settings are resolved, given that a step's arithmetic took `seconds` on `ranks`. */
CostModel cost_model_fit(const Problem *problem, Workload work, const double *costs, int ranks, double seconds);

Prediction cost_predict(const CostModel *model, Network network, int ranks);

/* The time on one rank over `ranks` times the time on that many. */
double cost_efficiency(const CostModel *model, Network network, int ranks);

/* The most ranks, up to `most`, whose predicted efficiency is at least `efficiency`. */
int cost_useful_ranks(const CostModel *model, Network network, double efficiency, int most);
