/* The files come from tests/fixtures/make_layouts.py. */
#include <math.h>

#include "base/numeric.h"
#include "support/harness.h"
#include "support/readings.h"

static const double PLACES[] = {0, 0.25, 0.5, 1, 1, 0.75};
static const double VALUES[] = {1, 2, 3, 4, NAN, 6, 7, 8, 9.5, 10, 11, 12};

static const char *run_with(const char *group) {
    return arena_format(arena,
                        "domain: {x: [0, 1], y: [0, 1]}\nfields: {k: {}, u: {}}\ngroups:\n"
                        "- data: " PROJECT_DIR "/tests/fixtures/%s\n",
                        group);
}

START_TEST(reads_every_layout_alike) {
    const char *const groups[] = {
        "layouts.h5:/plain",
        "layouts.h5:/packed/",
        "layouts.h5:/matlab",
        "layouts.h5:/filled\n  fill_value: -9999.9",
        "layouts.nc\n  datasets: {u: {values: scaled, x: lon, y: /lat}}",
        "layouts.nc\n  datasets: {u: {values: masked, x: lon, y: lat}}",
    };
    for (int i = 0; i < COUNT_OF(groups); i++) {
        Readings readings;
        assert_readings(run_with(groups[i]), VALUES, COUNT_OF(VALUES));
        ASSERT_OK(readings_load(run_with(groups[i]), &readings));
        for (int c = 0; c < 2 * 3; c++)
            ck_assert_double_eq(readings.dataset->sensors.point[c / 2].x[c % 2], PLACES[c]);
    }
    assert_readings(run_with("layouts.h5:/single"), VALUES, 3);
}
END_TEST

START_TEST(asks_which_way_a_square_lies) {
    assert_unreadable(run_with("layouts.h5:/square"), "orientation is ambiguous");
    assert_readings(run_with("layouts.h5:/square\n  rows: snapshots"), VALUES, 9);
    assert_readings(run_with("layouts.h5:/square\n  rows: sensors"), (double[]){1, 4, 7, 2, NAN, 8, 3, 6, 9.5}, 9);
}
END_TEST

START_TEST(names_what_is_wrong) {
    const char *const cases[][2] = {
        {"absent.h5", "No such file"},
        {"make_layouts.py", "not an HDF5 file"},
        {"layouts.h5", "it holds: capital, cube"},
        {"layouts.h5:/absent", "no group /absent"},
        {"layouts.nc\n  datasets: {u: {values: speed, x: lon}}", "layouts.nc:/speed: there is no such dataset"},
        {"layouts.h5:/narrow", "[4, 2] does not match the 3 sensors"},
        {"layouts.h5:/matlab\n  rows: snapshots", "does not match"},
        {"layouts.h5:/line", "an x and a y"},
        {"layouts.h5:/outside", "sensor 1: y = 2 is outside the domain"},
        {"layouts.h5:/infinite", "snapshot 3, sensor 1"},
        {"layouts.h5:/filled", "fill_value"},
        {"layouts.h5:/lzf", "filter 'lzf'"},
        {"layouts.h5:/cube", "3 axes"},
        {"layouts.h5:/words", "real numbers"},
        {"layouts.h5:/capital", "spells this field 'u'"},
        {"layouts.h5:/uneven", "has 4 snapshots"},
        {"layouts.h5:/unwritten", "never written"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        assert_unreadable(run_with(cases[i][0]), cases[i][1]);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, reads_every_layout_alike);
    tcase_add_test(tests, asks_which_way_a_square_lies);
    tcase_add_test(tests, names_what_is_wrong);
}
