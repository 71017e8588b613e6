#include "base/geometry.h"

#include <math.h>

bool domain_on_side(const Domain *domain, Point point, int side) {
    const int axis = side / 2;
    const double edge = side % 2 ? domain->high[axis] : domain->low[axis];
    const double width = domain->high[axis] - domain->low[axis];
    return fabs(point.x[axis] - edge) <= fmin(1e-7 * (width + fabs(edge)), 1e-4 * width);
}

Point domain_grid_point(const Domain *domain, const int nodes[MAX_AXES], int index) {
    Point point = {{0}};
    for (int a = domain->dimension - 1; a >= 0; a--) {
        const double share = nodes[a] > 1 ? (double)(index % nodes[a]) / (nodes[a] - 1) : 0.5;
        point.x[a] = share == 1 ? domain->high[a] : domain->low[a] + share * (domain->high[a] - domain->low[a]);
        index /= nodes[a];
    }
    return point;
}

int jet_arguments(int jet, int arguments[2]) {
    for (int b = 0; b < JET_ARGUMENTS; b++) {
        arguments[0] = arguments[1] = b;
        if (jet == jet_first(b))
            return 1;
        for (arguments[0] = 0; arguments[0] <= b; arguments[0]++)
            if (jet == jet_second(arguments[0], b))
                return 2;
    }
    arguments[0] = arguments[1] = 0;
    return 0;
}

Jets jets_closure(Jets jets) {
    for (int jet = 0; jet < JET_COUNT; jet++) {
        int by[2];
        if (jets >> jet & 1 && jet_arguments(jet, by) == 2)
            jets |= 1U << jet_first(by[0]) | 1U << jet_first(by[1]);
    }
    return jets | 1U << JET_VALUE;
}

JetTable jets_table(Jets jets) {
    JetTable table = {0};
    for (int jet = 0; jet < JET_COUNT; jet++) {
        if (!(jets >> jet & 1))
            continue;
        int by[2];
        const int order = jet_arguments(jet, by);
        table.firsts += order == 1;
        for (int i = 0; i < 2 && order == 2; i++)
            table.parents[table.count][i] = jets_index(jets, jet_first(by[i]));
        table.jet[table.count++] = jet;
    }
    return table;
}

unsigned domain_sides_at(const Domain *domain, Point point) {
    unsigned sides = 0;
    for (int side = 0; side < 2 * domain->dimension; side++)
        sides |= (unsigned)domain_on_side(domain, point, side) << side;
    return sides;
}
