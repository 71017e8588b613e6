#include <math.h>
#include <stdlib.h>

#include "base/numeric.h"
#include "support/harness.h"
#include "support/readings.h"

static const char SENSORS[] = "name,field,x\nÉcluse,u,0.75\nB,k,0.5\n";

static const char *run_with(const char *data, const char *sensors, const char *keys) {
    scratch_file("data.csv", data);
    scratch_file("sensors.csv", sensors);
    return arena_format(arena,
                        "domain: {x: [0, 1]}\nfields: {k: {positive: true}, u: {}}\n"
                        "groups: [{data: data.csv, sensors: sensors.csv, %s}]\n",
                        keys);
}

START_TEST(reads_the_ordinary_forms) {
    const char *const forms[] = {
        "B,Écluse\n1.5,-2\n3,\n4,0.25\n",
        "E\u0301cluse;B\r\n-2;1,5\r\nNA;3\r\n0,25;4",
        "\ufeffB\tÉcluse\r1.5\t-2\r3\tNaN\r4\t.25\r",
        "\n  Yr  b   éCLUSE \n 61 1.5  -2\n 62   3  nan\n\n 63   4 2.5e-1\n\n",
        "Of B, Écluse\nsep=,\n,,\nday,\"B\",\"Écluse\"\n\"1, 2\",\"1,5\",-2\n,,\nx,3,\"\"\ny,4,\"0,25\"\n",
        "# B,Écluse,\n1.5, -2 ,\n# checked, twice\n3,#N/A,\n# B,Écluse,\n4,0.25,,\n",
        "Écluse,B,note\nm,m/s,\n-2,1.5,\"two\nlines, \"\"quoted\"\"\"\n#N/A,3,5\" pipe\n0.25,4,\n",
    };
    for (int i = 0; i < COUNT_OF(forms); i++)
        assert_readings(run_with(forms[i], SENSORS, ""), (double[]){1.5, -2, 3, NAN, 4, 0.25}, 6);
    assert_readings(run_with("B;Écluse\n1.500;-9999.000\n", SENSORS, "decimal: point, fill_value: -9999"),
                    (double[]){1.5, NAN}, 2);
    assert_readings(run_with("B,Écluse\n-1,2\n", SENSORS, "sensor_noise: {k: 0.5}"), (double[]){-1, 2}, 2);
    assert_readings(run_with("a,A\n1,2\n", "X;Field;Name\n0,5;U;A\n1;u;a\n", ""), (double[]){2, 1}, 2);
}
END_TEST

START_TEST(names_what_is_wrong_with_the_readings) {
    const char *const cases[][2] = {
        {"", "empty"},
        {"B,Écluse\n\n", "no rows"},
        {"1,2\n3,4\n", "no header"},
        {"B,Ecluse\n1,2\n", "data.csv:1: the header has no column named 'Écluse'"},
        {"B,Écluse,B\n1,2,3\n", "two columns are named 'B'"},
        {"B,Écluse\n1.5,2\n\n1,5,2\n", "data.csv:4: this row has 3 cells"},
        {"B Écluse\n1.5 2\n1\n", "data.csv:3: this row has 1 cells"},
        {"B,Écluse\n1.5,2\n1,2 m\n", "data.csv:3: column 'Écluse': '2 m' is not a number"},
        {"B;Écluse\n1.234;2\n", "ambiguous"},
        {"B\tÉcluse\n1,234\t2\n", "ambiguous"},
        {"B;Écluse\n1,5;2\n1.234;2\n", "decimal comma"},
        {"B,Écluse\n1.5,2\n1,\"2\n1,2\n", "data.csv:3: a quote opens"},
        {"B,Écluse,note\n1.5,2,\"a\n1,2,\"b\n", "a quote opens"},
        {"day,B,Écluse\n1,1.5,2\nTotal,1.5,2\n", "sums up"},
        {"B,Écluse\n1,2\n1,2\n1,inf\n", "data.csv:4: column 'Écluse': the value inf is infinite"},
        {"day,B,Écluse\n1,1.5,2\n#2,1.5,2\n", "a row or a comment"},
        {"B,Écluse\n1 m,2 m\n1,2\n", "data.csv:2: column 'B'"},
        {"B,Écluse\n1,2\n1,9999\n1,2\n1,9999\n1,2\n1,9999\n", "fill_value"},
        {"B,Écluse\n1,2\n0,2\n", "declared positive"},
        {"B,Écluse\n1,2\n1,-9999\n", "fill_value"},
        {"B,Écluse\n1,9999\n1,9999\n1,9999\n1,2\n1,2\n1,2\n", "fill_value"}, /* all of one rank's rows */
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        assert_unreadable(run_with(cases[i][0], SENSORS, ""), cases[i][1]);
}
END_TEST

START_TEST(names_what_is_wrong_with_the_sensors) {
    const char *const cases[][2] = {
        {"name,field\nB,k\n", "no column named 'x'"},
        {"name,field,x\nB,k,1.5\n", "sensors.csv:2: x = 1.5 is outside the domain"},
        {"name,field,x\nB,k,\n", "coordinate is missing"},
        {"name,field,x\nB,h,0\n", "'h' is not one of"},
        {"name,field,x\nB,k,0\nB,u,0\n", "sensors.csv:3: the name 'B' is on line 2 too"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        assert_unreadable(run_with("B\n1\n", cases[i][0], ""), cases[i][1]);
}
END_TEST

/* Several stretches long, so that ranks start in the middle of lines and, in the second form, of quoted cells. */
START_TEST(splits_a_long_table_between_ranks) {
    enum { ROWS = 20000 };
    const char *const notes[] = {"plain", "\"1,1,a\n2,2,b\n3,3,c\n4,4,d\n5,5,e\n6,6,f\n7,7,g\n8,8,h\n9,9,\""};
    double *expected = normal_numbers(1, 2 * (size_t)ROWS);
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    fputs("B,Écluse,note\r\n", stream);
    for (size_t i = 0; i < ROWS; i++) {
        expected[2 * i] = exp(expected[2 * i]);
        fprintf(stream, "%.17g,%.17g,%s\r\n%s", expected[2 * i], expected[2 * i + 1], notes[_i], i % 10 ? "" : "\r\n");
    }
    fflush(stream);
    assert_readings(run_with(text, SENSORS, ""), expected, 2 * (size_t)ROWS);
    fputs("1,oops,\r\n", stream);
    fclose(stream);
    assert_unreadable(run_with(text, SENSORS, ""),
                      arena_format(arena, "data.csv:%d:", 2 + ROWS * (1 + 8 * _i) + ROWS / 10));
    free(text);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, reads_the_ordinary_forms);
    tcase_add_test(tests, names_what_is_wrong_with_the_readings);
    tcase_add_test(tests, names_what_is_wrong_with_the_sensors);
    tcase_add_loop_test(tests, splits_a_long_table_between_ranks, 0, 2);
}
