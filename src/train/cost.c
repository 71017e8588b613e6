#include "train/cost.h"

#include <math.h>

#include "base/numeric.h"

/* Every rank updates each weight and refreshes its working copy, however few samples it has. */
static const double SECONDS_PER_WEIGHT = 4e-9;

/* Seconds for one message, and for each number in it. */
static const struct {
    double latency, per_number;
} LINKS[] = {[NETWORK_FAST] = {0.5e-6, 2.5e-9}, [NETWORK_TCP] = {13e-6, 4.1e-9}};

/* Reduce-scatter by recursive halving, then all-gather; the two middle rounds are one exchange. */
static double allreduce_seconds(Network network, size_t numbers, int ranks) {
    if (ranks == 1)
        return 0;
    return (2 * ceil(log2(ranks)) - 1) * LINKS[network].latency +
           2 * (1 - 1.0 / ranks) * (double)numbers * LINKS[network].per_number;
}

/* An all-to-all in which a rank sends one message to each other rank. */
static double exchange_seconds(Network network, size_t numbers, int ranks) {
    if (numbers == 0 || ranks == 1)
        return 0;
    return (ranks - 1) * LINKS[network].latency + (double)numbers / ranks * LINKS[network].per_number;
}

static double repeated_seconds(const CostModel *model) {
    return SECONDS_PER_WEIGHT *
           (double)(model->work.generator_numbers + model->critic_steps * model->work.critic_numbers);
}

typedef struct {
    double share; /* of the shareable work that the busiest rank does */
    int team;     /* ranks of the largest subgroup */
} Balance;

static Balance balance_of(const CostModel *model, int ranks) {
    Arena *scratch = arena_create();
    Range *hosts = NEW(scratch, Range, model->groups);
    double *load = NEW(scratch, double, ranks), total = 0;
    layout_assign(model->groups, model->costs, ranks, hosts);
    const double units = model->antithetic ? model->batch / 2.0 : model->batch;
    Balance balance = {0, 1};
    for (int group = 0; group < model->groups; group++) {
        double *own = &load[hosts[group].first];
        *own += model->costs[group] * ceil(units / (double)hosts[group].count) / units;
        total += model->costs[group];
        balance.share = fmax(balance.share, *own);
        balance.team = max_int(balance.team, (int)hosts[group].count);
    }
    balance.share /= total;
    arena_destroy(scratch);
    return balance;
}

CostModel cost_model_fit(const Problem *problem, Workload work, const double *costs, int ranks, double seconds) {
    const TrainSettings *train = &problem->train;
    CostModel model = {work,
                       problem->group_count,
                       costs,
                       train->batch,
                       train->critic_steps,
                       train->antithetic,
                       .collectives = train->moment_weight > 0};
    model.shareable = fmax(seconds - repeated_seconds(&model), seconds / 10) / balance_of(&model, ranks).share;
    return model;
}

Prediction cost_predict(const CostModel *model, Network network, int ranks) {
    const Balance balance = balance_of(model, ranks);
    const Workload *work = &model->work;
    const double critic_update = allreduce_seconds(network, work->critic_numbers, balance.team) +
                                 exchange_seconds(network, work->paired_numbers, balance.team);
    return (Prediction){model->shareable * balance.share + repeated_seconds(model),
                        allreduce_seconds(network, work->generator_numbers, ranks) +
                            model->critic_steps * critic_update +
                            model->collectives * allreduce_seconds(network, 0, balance.team)};
}

double cost_efficiency(const CostModel *model, Network network, int ranks) {
    const Prediction many = cost_predict(model, network, ranks);
    return cost_predict(model, network, 1).compute / (ranks * (many.compute + many.communication));
}

int cost_useful_ranks(const CostModel *model, Network network, double efficiency, int most) {
    int ranks = most;
    while (ranks > 1 && cost_efficiency(model, network, ranks) < efficiency)
        ranks--;
    return ranks;
}
