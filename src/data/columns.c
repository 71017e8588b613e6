#include "data/columns.h"

#include <math.h>

#include "model/induced.h"
#include "model/link.h"
#include "model/model.h"

Columns columns_of(Arena *arena, const Problem *problem, int group, const Sensors *sensors) {
    const TrainSettings *train = &problem->train;
    const int all = sensors->count;
    const bool induced = train->physics == PHYSICS_INDUCED;
    const unsigned met = train->physics == PHYSICS_SOLVER || (induced && train->links) ? link_fixed_sides(problem) : 0;
    Columns columns = {{0, NEW(arena, int, all), NEW(arena, Point, all)},
                       NEW(arena, int, all),
                       all,
                       NEW(arena, bool, all),
                       NEW(arena, double, all)};
    bool always_positive = false;
    for (int c = 0; c < all; c++) {
        const int symbol = sensors->symbol[c];
        if (c == 0 || symbol != sensors->symbol[c - 1])
            always_positive =
                model_links_exp(problem, symbol) && !(induced && induced_expression(problem, symbol) != NO_EXPR);
        if (symbol == problem->unknown && domain_sides_at(&problem->domain, sensors->point[c]) & met)
            continue;
        const int i = columns.sensors.count++;
        columns.sensors.symbol[i] = symbol;
        columns.sensors.point[i] = sensors->point[c];
        columns.origin[i] = c;
        columns.noise[i] = problem->groups[group].sensor_noise[symbol];
        columns.logged[i] = train->whiten && always_positive && columns.noise[i] == 0;
    }
    return columns;
}

void columns_select(const Columns *columns, int64_t count, double *rows) {
    double *next = rows;
    for (int64_t row = 0; row < count; row++)
        for (int c = 0; c < columns->sensors.count; c++) {
            const double value = rows[row * columns->all + columns->origin[c]];
            *next++ = columns->logged[c] ? log(value) : value;
        }
}
