#include "support/readings.h"

#include <math.h>
#include <string.h>

#include "support/harness.h"

Status readings_load(const char *text, Readings *readings) {
    Problem *problem = NULL;
    Dataset *dataset = NULL;
    TRY(problem_parse(arena, text, scratch_path("run.yaml"), NULL, 0, &problem, &context->error));
    TRY(datasets_open(arena, context, problem, &dataset));
    const size_t width = dataset->sensors.count;
    *readings = (Readings){dataset, NEW(arena, double, dataset->rows *width)};
    const Range rows = range_share(dataset->rows, context->rank, context->ranks);
    TRY(dataset_read(dataset, context, rows, readings->values + rows.first * width));
    context_sum(context, readings->values, dataset->rows * width);
    return STATUS_OK;
}

void assert_readings(const char *text, const double *expected, size_t count) {
    Readings readings;
    if (readings_load(text, &readings) != STATUS_OK) {
        ck_abort_msg("%s", context->error.text);
        return;
    }
    ck_assert_int_eq(readings.dataset->rows * readings.dataset->sensors.count, count);
    for (size_t i = 0; i < count; i++)
        if (readings.values[i] != expected[i] && !(isnan(readings.values[i]) && isnan(expected[i])))
            ck_abort_msg("reading %zu is %.17g, not %.17g", i, readings.values[i], expected[i]);
}

void assert_unreadable(const char *text, const char *cause) {
    Readings readings;
    ck_assert_msg(readings_load(text, &readings) == STATUS_BAD_INPUT, "accepted, though: %s", cause);
    ck_assert_msg(strstr(context->error.text, cause), "'%s' lacks '%s'", context->error.text, cause);
}
