#include <math.h>
#include <string.h>

#include "base/numeric.h"
#include "base/random.h"
#include "expr/formula.h"
#include "expr/graph.h"
#include "support/harness.h"

enum { X, Y, K, U, A, D };
static const Symbol symbols[] = {{.name = "x", .kind = SYMBOL_AXIS},
                                 {.name = "y", .kind = SYMBOL_AXIS},
                                 {.name = "kappa", .kind = SYMBOL_FIELD, .arity = 2, .arguments = {X, Y}},
                                 {.name = "u", .kind = SYMBOL_FIELD, .arity = 2, .arguments = {X, Y}},
                                 {.name = "a", .kind = SYMBOL_PARAMETER},
                                 {.name = "d", .kind = SYMBOL_FUNCTION, .arity = 2, .arguments = {Y, U}}};

static Graph *new_graph(void) {
    return graph_create(arena, symbols, COUNT_OF(symbols));
}

static Expr parsed(Graph *graph, const char *text) {
    Expr expr;
    ASSERT_OK(expr_parse(graph, text, &expr, &context->error));
    return expr;
}

/* Each leaf has a value of its own, to which `shift` is added for x. */
static double value_of(Graph *graph, Expr expr, double shift) {
    Formula *formula;
    ASSERT_OK(formula_create(arena, graph, expr, &formula, &context->error));
    const Leaf *leaves;
    const int count = formula_leaves(formula, &leaves);
    double inputs[32], value;
    const double *pointers[32];
    for (int l = 0; l < count; l++) {
        inputs[l] = leaves[l].symbol == X ? 0.3 + shift : 0.2 * leaves[l].symbol + 0.07 * leaves[l].jet;
        pointers[l] = &inputs[l];
    }
    formula_forward(formula, 1, pointers, &value);
    return value;
}

static void assert_value(const char *text, double expected) {
    Graph *graph = new_graph();
    ck_assert_double_eq_tol(value_of(graph, parsed(graph, text), 0), expected, 1e-13);
}

START_TEST(follows_precedence) {
    assert_value("1 - 2 - 3 * 4 / 8", -2.5);
    assert_value("-x^2", -0.09);
    assert_value("2^3^2 + 2**-1", 512.5);
    assert_value("x^-3 * x^2.5", 1 / sqrt(0.3));
    assert_value("min(x, y) + max(x, y) * log10(1e2) + step(x - y) + cos(pi)", 0.8);
    assert_value("2 * x - 2 * y + (3 * x) * (.5 * y) - x", -0.01);
}
END_TEST

START_TEST(applies_the_chain_rule) {
    const double k = 0.4, k_x = 0.47, u_x = 0.67, u_y = 0.74, u_xx = 0.88, d_y = 1.07, d_u = 1.14;
    assert_value("dx(kappa * dx(u))", k_x * u_x + k * u_xx);
    assert_value("dx(d)", d_u * u_x);
    assert_value("dy(d(u, y))", d_y + d_u * u_y);
    assert_value("dx(dy(u)) - dy(dx(u)) + dx(a)", 0);
    assert_value("dx(dx(dx(x^3)))", 6);
}
END_TEST

static const char *random_text(int seed, int *draw, int depth) {
    static const char *const forms[] = {
        "(%s + %s)",        "(%s - %s)",       "%s * %s",          "%s / (2 + sin(%s))", "(2 + cos(%s))^tanh(%s)",
        "max(%s, 0.13+%s)", "exp(erf(%s))*%s", "log(1+(%s)^2)-%s", "sqrt(cosh(%s))*%s",  "sinh(atan(%s))-%s",
        "abs(%s+0.013)*%s", "tan(sin(%s))+%s", "-2 * %s - 2 * %s"};
    static const char *const ends[] = {"x", "x", "y", "a", "0.7"};
    const double pick = random_uniform((Stream){.seed = (uint32_t)seed}, (uint64_t)(*draw)++, 0);
    if (depth == 0)
        return ends[(int)(pick * COUNT_OF(ends))];
    const char *left = random_text(seed, draw, depth - 1);
    return arena_format(arena, forms[(int)(pick * COUNT_OF(forms))], left, random_text(seed, draw, depth - 1));
}

START_TEST(derivatives_match_differences) {
    for (int seed = 0; seed < 200; seed++) {
        Graph *graph = new_graph();
        int draw = 0;
        const char *text = random_text(seed, &draw, 3);
        const Expr expr = parsed(graph, text), x = expr_symbol(graph, X);
        const double expected = (value_of(graph, expr, 1e-6) - value_of(graph, expr, -1e-6)) / 2e-6;
        Expr reverse;
        expr_gradient(graph, expr, &x, 1, &reverse);
        const Expr forward = parsed(graph, arena_format(arena, "dx(%s)", text));
        ck_assert_double_eq_tol(value_of(graph, forward, 0), expected, 1e-6 * (1 + fabs(expected)));
        ck_assert_double_eq_tol(value_of(graph, reverse, 0), expected, 1e-6 * (1 + fabs(expected)));
    }
}
END_TEST

START_TEST(runs_over_long_arrays) {
    enum { COUNT = 777 };
    Graph *graph = new_graph();
    Formula *formula;
    ASSERT_OK(formula_create(arena, graph, parsed(graph, "exp(x) * sin(u)"), &formula, &context->error));
    const double *x = normal_numbers(1, COUNT), *u = normal_numbers(2, COUNT), *adjoint = normal_numbers(3, COUNT);
    double *values = NEW(arena, double, COUNT), *by_u = COPY(arena, double, x, COUNT);
    formula_forward(formula, COUNT, (const double *[]){x, u}, values);
    formula_backward(formula, COUNT, (const double *[]){x, u}, adjoint, (double *[]){NULL, by_u});
    for (int i = 0; i < COUNT; i++) {
        ck_assert_double_eq_tol(values[i], exp(x[i]) * sin(u[i]), 1e-12);
        ck_assert_double_eq_tol(by_u[i], x[i] + adjoint[i] * exp(x[i]) * cos(u[i]), 1e-12);
    }
}
END_TEST

START_TEST(isolates_and_substitutes) {
    Graph *graph = new_graph();
    const Expr isolated = expr_isolate(graph, parsed(graph, "dx(u) - 2 * x * kappa + 1"), K);
    ck_assert_double_eq_tol(value_of(graph, isolated, 0), 1.67 / 0.6, 1e-13);
    const char *refused[] = {"u + dx(u)", "u^2", "u * d", "u + step(u)", "x", "1 / u"};
    for (int i = 0; i < COUNT_OF(refused); i++)
        ck_assert_int_eq(expr_isolate(graph, parsed(graph, refused[i]), U), NO_EXPR);
    ck_assert(expr_uses(graph, parsed(graph, "dx(d)"), U) && !expr_uses(graph, parsed(graph, "dx(d)"), K));
    const Expr replaced = expr_substitute(graph, parsed(graph, "dx(kappa)"), K, parsed(graph, "x^2"));
    ck_assert_double_eq_tol(value_of(graph, replaced, 0), 0.6, 1e-13);
}
END_TEST

static void assert_refused(const char *text, const char *message) {
    Graph *graph = new_graph();
    Expr expr;
    Status status = expr_parse_equation(graph, text, &expr, &context->error);
    if (status == STATUS_OK)
        status = expr_expand(graph, expr, &expr, &context->error);
    ck_assert_int_eq(status, STATUS_BAD_INPUT);
    ck_assert_msg(strstr(context->error.text, message), "%.80s gave: %s", text, context->error.text);
}

static const char *nested(const char *form, const char *text, int times) {
    for (int i = 0; i < times; i++)
        text = arena_format(arena, form, text);
    return arena_format(arena, "%s = 0", text);
}

START_TEST(names_faults) {
    assert_refused("u = kapa", "column 5: unknown name 'kapa'; the nearest known one is 'kappa'");
    assert_refused("sine(x) = u", "nearest known one is 'sin'");
    assert_refused("2 u = 1", "column 3");
    assert_refused("(u = 1", "column 4");
    assert_refused("u + 1", "'='");
    assert_refused("u = 1 = 2", "column 7");
    assert_refused("u = \u22121", "found '\u2212'");
    assert_refused("u = x / 0", "division by zero");
    assert_refused("u = log(0)", "not a finite");
    assert_refused("u = 1e999", "too large");
    assert_refused("d(x) = 1", "declared arguments");
    assert_refused("a(x + 1) = 1", "'*'");
    assert_refused("dx(dx(dy(u))) = 0", "third derivative of 'u'");
    assert_refused(nested("(%s)", "u", 100), "nested");
    assert_refused(nested("%s + sin(x)", "u", 1000), "longer than");
    assert_refused(nested("dx(%s)", "exp(sin(x) / (2 + tan(x)))", 50), "grow past");
}
END_TEST

/* Damaged text is either an expression or one message, never a crash. */
START_TEST(survives_damaged_text) {
    static const char pieces[] = "()+-*/^=,. 019exudy\xC3\xE2\x80";
    for (uint32_t seed = 0; seed < 2000; seed++) {
        char text[] = "-0.1 * dx(kappa * dx(u)) + max(d(y, u), 2e3)^a";
        uint32_t words[4];
        random_words((Stream){.seed = seed}, 0, 0, words);
        for (int i = 0; i < 4; i += 2)
            text[words[i] % (sizeof text - 1)] = pieces[words[i + 1] % sizeof pieces];
        Expr expr;
        if (expr_parse(new_graph(), text, &expr, &context->error) != STATUS_OK)
            ck_assert_int_eq(strncmp(context->error.text, "column ", 7), 0);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, follows_precedence);
    tcase_add_test(tests, applies_the_chain_rule);
    tcase_add_test(tests, derivatives_match_differences);
    tcase_add_test(tests, runs_over_long_arrays);
    tcase_add_test(tests, isolates_and_substitutes);
    tcase_add_test(tests, names_faults);
    tcase_add_test(tests, survives_damaged_text);
}
