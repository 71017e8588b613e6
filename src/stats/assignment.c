/* Shortest augmenting paths (Jonker and Volgenant) give the optimum from any column prices, but take long unless the
 * prices are nearly right. A few rounds of Bertsekas's auction, with a shrinking increment, find such prices. */
#include "stats/assignment.h"

#include <math.h>
#include <string.h>

#include "kernels/isa.h"
#include "kernels/vector.h"

enum { NONE = -1, LANES = 16, AUCTION_ROUNDS = 5, SHRINK = 10, BIDS_PER_ROW = 100 };

typedef struct {
    int n;
    const double *cost;
    double *price;           /* [column]; a row wants the column with the least cost + price */
    int *column_of, *row_of; /* NONE where unassigned */
    /* Dijkstra's state, by column. A settled column has an infinite `open_price`, which keeps it out of the scans. */
    double *distance, *open_price, *via, *settled_distance;
    int *list;
} Market;

typedef struct {
    int column;
    double value, runner_up;
} Choice;

INLINE double lesser(double a, double b) {
    return a < b ? a : b;
}

/* The two least of a[j] + b[j], and where the least is. Each lane keeps its own, so that the loop is vectorised. */
VECTORISED static Choice choose(int n, const double *a, const double *b) {
    double least[LANES], next[LANES];
    for (int l = 0; l < LANES; l++)
        least[l] = next[l] = INFINITY;
    const int whole = n - n % LANES;
    for (int j = 0; j < whole; j += LANES) {
#pragma omp simd
        for (int l = 0; l < LANES; l++) {
            const double value = a[j + l] + b[j + l];
            next[l] = lesser(next[l], value > least[l] ? value : least[l]);
            least[l] = lesser(least[l], value);
        }
    }
    for (int l = 0; l < n - whole; l++) {
        const double value = a[whole + l] + b[whole + l];
        next[l] = lesser(next[l], value > least[l] ? value : least[l]);
        least[l] = lesser(least[l], value);
    }
    int lane = 0;
    for (int l = 1; l < LANES; l++)
        lane = least[l] < least[lane] ? l : lane;
    Choice choice = {lane, least[lane], next[lane]};
    for (int l = 0; l < LANES; l++)
        choice.runner_up = l == lane ? choice.runner_up : lesser(choice.runner_up, least[l]);
    while (choice.column + LANES < n && a[choice.column] + b[choice.column] != choice.value)
        choice.column += LANES;
    return choice;
}

static const double *costs_of(const Market *market, int row) {
    return market->cost + (size_t)row * market->n;
}

/* Rows outbid one another until each has a column within `increment` of its best, or a price war is cut short. */
static void auction(Market *market, double increment) {
    int waiting = market->n;
    for (int i = 0; i < market->n; i++) {
        market->list[i] = i;
        market->row_of[i] = NONE;
    }
    for (long bids = 0; waiting > 0 && bids < (long)BIDS_PER_ROW * market->n; bids++) {
        const int row = market->list[--waiting];
        const Choice choice = choose(market->n, costs_of(market, row), market->price);
        market->price[choice.column] += choice.runner_up - choice.value + increment;
        if (market->row_of[choice.column] != NONE)
            market->list[waiting++] = market->row_of[choice.column];
        market->row_of[choice.column] = row;
    }
}

/* Shortens the distances of the open columns by way of `row`, and returns the nearest of them. */
VECTORISED static int relax(const Market *market, int row, double offset) {
    const double *restrict cost = market->cost + (size_t)row * market->n, *restrict price = market->open_price;
    double *restrict distance = market->distance, *restrict via = market->via;
    const int n = market->n;
#pragma omp simd
    for (int j = 0; j < n; j++) {
        const double through = cost[j] + price[j] + offset, before = distance[j], from = via[j];
        via[j] = through < before ? row : from;
        distance[j] = lesser(through, before);
    }
    return choose(n, distance, distance).column;
}

/* Assigns `start` along the cheapest alternating path, and raises prices so that every row still has its best. */
static void augment(Market *market, int start) {
    vector_fill(market->n, INFINITY, market->distance);
    memcpy(market->open_price, market->price, market->n * sizeof(double));
    int settled = 0, column = relax(market, start, 0);
    while (market->row_of[column] != NONE) {
        const int row = market->row_of[column];
        const double reached = market->distance[column];
        market->list[settled++] = column;
        market->settled_distance[column] = reached;
        market->distance[column] = market->open_price[column] = INFINITY;
        column = relax(market, row, reached - costs_of(market, row)[column] - market->price[column]);
    }
    for (int s = 0; s < settled; s++)
        market->price[market->list[s]] += market->distance[column] - market->settled_distance[market->list[s]];
    while (column != NONE) {
        const int row = (int)market->via[column], former = market->column_of[row];
        market->row_of[column] = row;
        market->column_of[row] = column;
        column = former;
    }
}

/* How much more than its best column a row's average column costs. */
static double typical_regret(const Market *market) {
    double sum = 0;
    for (int row = 0; row < market->n; row++) {
        const double *cost = costs_of(market, row);
        sum += vector_sum(market->n, cost) / market->n - choose(market->n, cost, market->price).value;
    }
    return sum / market->n;
}

void assignment_solve(Arena *arena, int n, const double *cost, int *column_of) {
    Arena *scratch = arena_child(arena);
    Market market = {
        .n = n,
        .cost = cost,
        .price = NEW(scratch, double, n),
        .column_of = column_of,
        .row_of = NEW(scratch, int, n),
        .distance = NEW(scratch, double, n),
        .open_price = NEW(scratch, double, n),
        .via = NEW(scratch, double, n),
        .settled_distance = NEW(scratch, double, n),
        .list = NEW(scratch, int, n),
    };
    double increment = n > 1 ? typical_regret(&market) / SHRINK : 0;
    for (int round = 0; round < AUCTION_ROUNDS && increment > 0; round++, increment /= SHRINK)
        auction(&market, increment);
    for (int i = 0; i < n; i++)
        column_of[i] = market.row_of[i] = NONE;
    for (int row = 0; row < n; row++)
        augment(&market, row);
    arena_destroy(scratch);
}
