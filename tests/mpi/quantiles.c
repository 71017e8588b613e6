#include <math.h>
#include <stdlib.h>

#include "base/numeric.h"
#include "sampling/quantiles.h"
#include "support/harness.h"

/* Normal, very heavy-tailed, with ties, constant, and tightly packed far from zero. */
static double shaped(int row, double z) {
    const double shapes[] = {z, exp(30 * z), round(z), 7, 400 + 1e-12 * z};
    return shapes[row];
}

START_TEST(equal_those_of_sorting) {
    enum { ROWS = 5 };
    static const int totals[] = {1, 2, 3, 1000, 50001};
    static const double levels[] = {0, 0.001, 0.25, 0.5, 0.95, 1}, guess[2 * ROWS] = {-1, 1, 0, 0, 5, 6, 7, 7, 0, 1};
    const int total = totals[_i];
    const double *z = normal_numbers(_i, total);
    const Range share = range_share(total, context->rank, context->ranks);
    double *values = NEW(arena, double, ROWS *share.count), *sorted = NEW(arena, double, total);
    for (int row = 0; row < ROWS; row++)
        for (int j = 0; j < share.count; j++)
            values[row * share.count + j] = shaped(row, z[share.first + j]);
    Quantiles *quantiles = NULL;
    ASSERT_OK(quantiles_create(arena, ROWS, total, levels, COUNT_OF(levels), guess, &quantiles, &context->error));
    do
        quantiles_add(quantiles, (int)share.count, values);
    while (quantiles_refine(quantiles, context));
    for (int row = 0; row < ROWS; row++) {
        for (int j = 0; j < total; j++)
            sorted[j] = shaped(row, z[j]);
        qsort(sorted, total, sizeof *sorted, ascending);
        for (int l = 0; l < COUNT_OF(levels); l++) {
            const double position = levels[l] * (total - 1), low = sorted[(int)position],
                         high = sorted[(int)ceil(position)];
            const double expected = low + (position - floor(position)) * (high - low);
            ck_assert_double_le(fabs(quantiles_values(quantiles)[l * ROWS + row] - expected), 4e-16 * fabs(expected));
        }
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, equal_those_of_sorting, 0, 5);
}
