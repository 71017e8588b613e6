#include "model/modes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/numeric.h"
#include "kernels/dense.h"
#include "kernels/vector.h"

Places places_of_symbol(Arena *arena, const Problem *problem, int symbol, int count) {
    const Symbol *own = &problem->symbols[symbol];
    const Domain *domain = &problem->domain;
    int nodes[MAX_AXES], total = 1;
    for (int a = 0; a < MAX_AXES; a++)
        nodes[a] = 1;
    for (int i = 0; i < own->arity; i++)
        if (own->arguments[i] < domain->dimension)
            total *= nodes[own->arguments[i]] = (int)ceil(pow(count, 1.0 / own->arity) - 1e-9);
    Places places = {0, NEW(arena, Point, total)};
    for (int i = 0; i < total; i++) {
        const Point point = domain_grid_point(domain, nodes, i);
        if (problem_lives_at(problem, symbol, point))
            places.points[places.count++] = point;
    }
    return places;
}

static int compare_places(const Point *a, const Point *b) {
    return a->x[0] != b->x[0] ? ascending(a->x, b->x) : ascending(a->x + 1, b->x + 1);
}

static int by_place_then_address(const void *left, const void *right) {
    const Point *a = *(const Point *const *)left, *b = *(const Point *const *)right;
    const int order = compare_places(a, b);
    return order ? order : (a > b) - (a < b);
}

Places places_of_sensors(Arena *arena, const Sensors *sensors, int groups, int symbol) {
    int total = 0, count = 0;
    for (int g = 0; g < groups; g++)
        total += sensors[g].count;
    Places places = {0, NEW(arena, Point, total)};
    for (int g = 0; g < groups; g++)
        for (int s = 0; s < sensors[g].count; s++)
            if (sensors[g].symbol[s] == symbol)
                places.points[count++] = sensors[g].point[s];
    Arena *scratch = arena_create();
    const Point **sorted = NEW(scratch, const Point *, count);
    bool *repeated = NEW(scratch, bool, count);
    for (int i = 0; i < count; i++)
        sorted[i] = &places.points[i];
    qsort(sorted, count, sizeof *sorted, by_place_then_address);
    for (int i = 1; i < count; i++)
        repeated[sorted[i] - places.points] = compare_places(sorted[i - 1], sorted[i]) == 0;
    for (int i = 0; i < count; i++)
        if (!repeated[i])
            places.points[places.count++] = places.points[i];
    arena_destroy(scratch);
    return places;
}

/* The first of the near-largest, so that rounding never decides between points that are equal by symmetry. */
static int next_pivot(const double *left, int first, int end, double tolerance) {
    double largest = 0;
    for (int i = first; i < end; i++)
        largest = fmax(largest, left[i]);
    for (int i = first; i < end && largest > tolerance; i++)
        if (left[i] >= 0.999 * largest)
            return i;
    return -1;
}

/* The functions are inverse(L) K(pivots, x), where L is the factor's rows at the pivots. */
static Basis newton_basis(Arena *arena, const Kernel *kernel, Places all, const double *factor, const int *pivots,
                          int count) {
    Point *centres = NEW(arena, Point, count);
    double *lower = NEW(arena, double, (size_t)count *count), *matrix = NEW(arena, double, (count + 1UL) * count);
    for (int i = 0; i < count; i++) {
        centres[i] = all.points[pivots[i]];
        matrix[(size_t)i * count + i] = 1;
        for (int j = 0; j <= i; j++)
            lower[(size_t)i * count + j] = factor[(size_t)j * all.count + pivots[i]];
    }
    dense_substitute(count, lower, true, count, matrix);
    return (Basis){*kernel, count, count, centres, matrix};
}

Modes modes_create(Arena *arena, const Kernel *kernel, Places sensors, double sensor_tolerance, Places grid,
                   double grid_tolerance, int most) {
    const int n = sensors.count + grid.count;
    const Places all = {n, arena_copy(arena, sensors.points, sensors.count, n, sizeof(Point))};
    memcpy(all.points + sensors.count, grid.points, grid.count * sizeof(Point));
    most = min_int(most, n);
    Modes modes = {.values = NEW(arena, double, (size_t)most *n)};
    double *left = NEW(arena, double, n);
    vector_fill(n, 1, left);
    int *pivots = NEW(arena, int, most), count = 0;
    for (int part = 0; part < 2; part++) {
        for (; count < most; count++) {
            const int pivot = part == 0 ? next_pivot(left, 0, sensors.count, sensor_tolerance)
                                        : next_pivot(left, sensors.count, n, grid_tolerance);
            if (pivot < 0)
                break;
            double *row = modes.values + (size_t)count * n;
            kernel_values(kernel, all.points[pivot], n, all.points, row);
            for (int j = 0; j < count; j++)
                vector_add(n, -modes.values[(size_t)j * n + pivot], modes.values + (size_t)j * n, row);
            vector_affine(n, 1 / sqrt(left[pivot]), 0, row, row);
            for (int i = 0; i < n; i++)
                left[i] -= square(row[i]);
            pivots[count] = pivot;
        }
        if (part == 0) {
            modes.seen = count;
            modes.hidden = vector_sum(grid.count, left + sensors.count) / max_int(grid.count, 1);
        }
    }
    modes.basis = newton_basis(arena, kernel, all, modes.values, pivots, count);
    return modes;
}
