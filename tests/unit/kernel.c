#include <math.h>

#include "base/numeric.h"
#include "model/kernel.h"
#include "support/gradient.h"
#include "support/harness.h"

enum { CENTRES = 300 };

static double correlation(KernelKind kind, double distance) {
    const double r3 = sqrt(3) * distance, r5 = sqrt(5) * distance, r7 = sqrt(7) * distance;
    const double values[] = {[KERNEL_SE] = exp(-distance * distance / 2),
                             [KERNEL_MATERN12] = exp(-distance),
                             [KERNEL_MATERN32] = (1 + r3) * exp(-r3),
                             [KERNEL_MATERN52] = (1 + r5 + r5 * r5 / 3) * exp(-r5),
                             [KERNEL_MATERN72] = (1 + r7 + 2 * r7 * r7 / 5 + r7 * r7 * r7 / 15) * exp(-r7)};
    return values[kind];
}

static double *jets_at(const Kernel *kernel, Point point, const Point *centres, const JetTable *table) {
    double *jets = NEW(arena, double, (size_t)table->count *CENTRES);
    kernel_jets(kernel, point, CENTRES, centres, table, CENTRES, jets);
    return jets;
}

static int place_of(const JetTable *table, int jet) {
    int j = 0;
    while (table->jet[j] != jet)
        j++;
    return j * CENTRES;
}

START_TEST(correlations_and_their_jets_match_the_formulas) {
    const Kernel kernel = {(KernelKind)_i, {0.3, 1.1}, 0.2, {0.1, 0}};
    const Point *centres = (const Point *)normal_numbers(1, CENTRES * MAX_AXES), point = {{0.2, -0.4}};
    const JetTable table =
        jets_table(jets_closure(1U << jet_second(0, 0) | 1U << jet_second(0, 1) | 1U << jet_second(1, 1)));
    const double *jets = jets_at(&kernel, point, centres, &table), step = 1e-6;
    for (int c = 0; c < CENTRES; c++) {
        const double dx = point.x[0] - centres[c].x[0], dy = point.x[1] - centres[c].x[1];
        ck_assert_double_eq_tol(
            jets[c], 0.8 * correlation(kernel.kind, hypot(dx / 0.3, dy / 1.1)) + 0.2 * correlation(KERNEL_SE, dx / 0.1),
            1e-14);
    }
    for (int a = 0; a < MAX_AXES; a++) {
        Point before = point, after = point;
        before.x[a] -= step, after.x[a] += step;
        const double *low = jets_at(&kernel, before, centres, &table), *high = jets_at(&kernel, after, centres, &table);
        for (int b = -1; b < MAX_AXES; b++) {
            const int from = b < 0 ? 0 : place_of(&table, jet_first(b));
            const int to = place_of(&table, b < 0 ? jet_first(a) : jet_second(a, b));
            for (int c = 0; c < CENTRES; c++)
                ck_assert_double_eq_tol((high[from + c] - low[from + c]) / (2 * step), jets[to + c], 1e-6);
        }
    }
    const double *own = jets_at(&kernel, centres[0], centres, &table);
    ck_assert_double_eq_tol(own[0], 1, 1e-15);
    for (size_t j = 1; j < (size_t)table.count; j++)
        ck_assert(isfinite(own[j * CENTRES]));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, correlations_and_their_jets_match_the_formulas, 0, KERNEL_COUNT);
}
