#include "report/page.h"

#include <math.h>
#include <string.h>

#include "base/numeric.h"
#include "io/files.h"
#include "report/axis.h"
#include "support/harness.h"

static const char *contents(const char *name) {
    char *text;
    size_t size;
    ASSERT_OK(file_read(arena, scratch_path(name), 1 << 24, &text, &size, &context->error));
    return text;
}

static void write_page(Page *page) {
    ASSERT_OK(page_write(page, scratch_path("."), &context->error));
}

START_TEST(users_text_stays_text) {
    const char *name = "<b>&\"x";
    const double values[] = {1, 2, 3, 4};
    Page *page = page_create(arena, name);
    page_verdict(page, TONE_POOR, "<b>\n  <b>\n");
    page_heading(page, name);
    page_paragraph(page, "caf\xe9\x01");
    page_listing(page, name, name);
    page_chart(page, &(Chart){name, name, name, "=1+1", .category_count = 1, .categories = &name, .series_count = 1,
                              .series = &(Series){name, MARK_POINTS, 0, 1, &(double){0}, values, NULL}});
    page_map(page, &(Map){"../../b x", name, name, name, name, {0, 0}, {1, 1}, {2, 2}, values, 0, NULL, NULL});
    page_table(page,
               &(Table){"t", name, 3, 1, &name, (Cell[]){{.text = " @cell"}, {.number = -1.5}, {.number = NAN}}, 0});
    write_page(page);

    const char *const marked_up[] = {"report.html", "figures/b-x.svg", "figures/b-x-2.svg"};
    for (int i = 0; i < COUNT_OF(marked_up); i++) {
        ck_assert_ptr_null(strstr(contents(marked_up[i]), "<b>"));
        ck_assert_ptr_nonnull(strstr(contents(marked_up[i]), "&#60;b&#62;&#38;&#34;x"));
    }
    ck_assert_ptr_nonnull(strstr(contents("report.html"), "caf\uFFFD\uFFFD<"));
    ck_assert_str_eq(contents("figures/t.csv"), "\"<b>&\"\"x\"\n\"' @cell\"\n-1.5\n\n");
    ck_assert_str_eq(contents("figures/b-x.csv"),
                     "series,\"<b>&\"\"x\",\"'=1+1\",spread\n\"<b>&\"\"x\",\"<b>&\"\"x\",1,\n");
}
END_TEST

START_TEST(awkward_numbers_still_draw) {
    const double x[] = {0, 1, 2, 3};
    const double cases[][4] = {{0, 0, 0, 0},          {NAN, NAN, NAN, NAN},      {400, 400, 400, 400 + 1e-13},
                               {1e308, -1e308, 1, 2}, {INFINITY, -1, 5e-324, 2}, {1e-140, 1, 1e140, NAN}};
    Page *page = page_create(arena, "page");
    for (int c = 0; c < 2 * COUNT_OF(cases); c++) {
        const double *y = cases[c / 2];
        const Series series[] = {{"a", MARK_LINE, 0, 4, x, y, y}, {"b", MARK_LINE_POINTS, 9, 4, y, y, x}};
        page_chart(page, &(Chart){"c", NULL, "x", "y", c % 2, c % 2, .series_count = 2, .series = series});
        page_map(page, &(Map){"m", NULL, "x", "y", "v", {0, 0}, {1e-6, 250}, {2, 2}, y, 0, NULL, NULL});
    }
    write_page(page);
    ck_assert_ptr_null(strstr(contents("report.html"), "nan"));
    ck_assert_ptr_null(strstr(contents("report.html"), "inf"));
}
END_TEST

START_TEST(ticks_are_distinct_and_inside) {
    for (int seed = 0; seed < 500; seed++) {
        const double *z = normal_numbers(seed, 3);
        const double low = (seed % 2 ? 1 : z[0]) * pow(10, 4 * z[1]), width = fabs(low) * pow(10, 2 * z[2]);
        Axis axis = axis_empty(seed % 2);
        axis_include(&axis, low);
        axis_include(&axis, low + width);
        axis_finish(&axis, 0.05, 6);
        ck_assert_int_ge(axis.tick_count, 2);
        ck_assert_int_le(axis.tick_count, 8);
        ck_assert_double_ge(axis.ticks[0].value, axis.low - 1e-6 * width);
        ck_assert_double_le(axis.ticks[axis.tick_count - 1].value, axis.high + 1e-6 * width);
        for (int i = 1; i < axis.tick_count; i++)
            ck_assert_str_ne(axis.ticks[i].label, axis.ticks[i - 1].label);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, users_text_stays_text);
    tcase_add_test(tests, awkward_numbers_still_draw);
    tcase_add_test(tests, ticks_are_distinct_and_inside);
}
