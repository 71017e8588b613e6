#include "parallel/layout.h"

static int largest_load(int groups, const double *costs, const Range *hosts) {
    int worst = 0;
    for (int g = 1; g < groups; g++)
        if (costs[g] * (double)hosts[worst].count > costs[worst] * (double)hosts[g].count)
            worst = g;
    return worst;
}

static int idlest_rank(int groups, const double *costs, int ranks, const Range *hosts) {
    int best = 0;
    double least = -1;
    for (int rank = 0; rank < ranks; rank++) {
        double load = 0;
        for (int g = 0; g < groups; g++)
            load += hosts[g].count && hosts[g].first == rank ? costs[g] : 0;
        if (least < 0 || load < least)
            best = rank, least = load;
    }
    return best;
}

void layout_assign(int groups, const double *costs, int ranks, Range *hosts) {
    for (int g = 0; g < groups; g++)
        hosts[g] = (Range){0, ranks >= groups};
    for (int spare = ranks - groups; spare > 0; spare--)
        hosts[largest_load(groups, costs, hosts)].count++;
    for (int g = 1; g < groups && ranks >= groups; g++)
        hosts[g].first = hosts[g - 1].first + hosts[g - 1].count;

    /* With too few ranks, the dearest group that is left goes to the idlest rank. */
    for (int placed = 0; placed < groups && ranks < groups; placed++) {
        int dearest = -1;
        for (int g = 0; g < groups; g++)
            if (!hosts[g].count && (dearest < 0 || costs[g] > costs[dearest]))
                dearest = g;
        hosts[dearest] = (Range){idlest_rank(groups, costs, ranks, hosts), 1};
    }
}

static void free_team(void *team) {
    MPI_Comm_free(&((Context *)team)->comm);
}

Context **layout_split(Arena *arena, const Context *context, int groups, const Range *hosts) {
    Context **teams = NEW(arena, Context *, groups);
    for (int g = 0; g < groups; g++) {
        const int member = context->rank >= hosts[g].first && context->rank < hosts[g].first + hosts[g].count;
        MPI_Comm comm;
        MPI_Comm_split(context->comm, member ? 0 : MPI_UNDEFINED, context->rank, &comm);
        if (!member)
            continue;
        teams[g] = NEW(arena, Context, 1);
        *teams[g] = context_of(comm, NULL);
        arena_defer(arena, free_team, teams[g]);
    }
    return teams;
}
