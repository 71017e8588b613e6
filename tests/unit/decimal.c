#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/numeric.h"
#include "io/decimal.h"
#include "support/harness.h"

static bool parse(const char *text, char mark, double *value) {
    return decimal_parse(text, strlen(text), mark, value);
}

START_TEST(rounds_as_strtod_does) {
    enum { COUNT = 20000 };
    static const char *const formats[] = {"%.17g", "%.18e", "%.15g", "%.4f", "%.25f", "%+.6E"};
    const double *numbers = normal_numbers(1, 2 * (size_t)COUNT);
    for (int i = 0; i < COUNT; i++)
        for (int f = 0; f < COUNT_OF(formats); f++) {
            char text[128];
            snprintf(text, sizeof text, formats[f], numbers[i] * exp(10 * numbers[COUNT + i]));
            double value = 0;
            if (!parse(text, '.', &value) || value != strtod(text, NULL))
                ck_abort_msg("%s gave %.17g", text, value);
        }
}
END_TEST

START_TEST(takes_the_usual_spellings) {
    const struct {
        const char *text;
        double value;
    } cases[] = {{"1,5", 1.5},     {",5", 0.5},         {"5,", 5},           {"\u22122,5", -2.5},
                 {"1,5D+02", 150}, {"-Inf", -INFINITY}, {"1e999", INFINITY}, {"9007199254740993", 9007199254740992.0}};
    double value = 0;
    for (int i = 0; i < COUNT_OF(cases); i++)
        ck_assert_msg(parse(cases[i].text, ',', &value) && value == cases[i].value, "%s", cases[i].text);
    const char *const gaps[] = {"", "NA", "nan", "-nan", "#N/A", "NULL"};
    for (int i = 0; i < COUNT_OF(gaps); i++)
        ck_assert_msg(parse(gaps[i], ',', &value) && isnan(value), "%s", gaps[i]);
    const char *const others[] = {"-", ",", "1.5", "1,2,3", "1 000", "1e", "e5", "0x10", "5%", "<0,1", "--1", "1e5,0"};
    for (int i = 0; i < COUNT_OF(others); i++)
        ck_assert_msg(!parse(others[i], ',', &value), "%s", others[i]);
}
END_TEST

static void assert_printed(float value) {
    char own[DECIMAL_FLOAT_BYTES + 1], expected[DECIMAL_FLOAT_BYTES];
    *decimal_print_float(value, own) = 0;
    snprintf(expected, sizeof expected, "%.9g", value);
    if (strcmp(own, expected) != 0)
        ck_abort_msg("%s, not %s", own, expected);
}

START_TEST(prints_floats_as_printf_does) {
    for (uint64_t bits = 0; bits <= UINT32_MAX; bits += 40009) {
        float value;
        memcpy(&value, &(uint32_t){(uint32_t)bits}, sizeof value);
        assert_printed(value);
    }
    for (int exponent = -16; exponent < 12; exponent++) {
        const float power = (float)pow(10, exponent);
        assert_printed(power), assert_printed(nextafterf(power, 0)), assert_printed(-nextafterf(power, INFINITY));
        assert_printed(2.5F * power), assert_printed(ldexpf(1, 3 * exponent));
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, rounds_as_strtod_does);
    tcase_add_test(tests, takes_the_usual_spellings);
    tcase_add_test(tests, prints_floats_as_printf_does);
}
