#include <math.h>
#include <string.h>

#include "base/numeric.h"
#include "expr/graph.h"
#include "kernels/vector.h"
#include "support/equation.h"
#include "support/harness.h"

#define DARCY "-dx(k * dx(u)) - dy(k * dy(u))"
#define TENSOR "-dx(k * dx(u) + a / 2 * dy(u)) - dy(a / 2 * dx(u) + 2 * k * dy(u))"

static const Equation equations[] = {
    {INTERVAL, "-dx(k * dx(u)) = f", "all: u = b"},
    {INTERVAL, "-k * dx(dx(u)) + a * dx(u) + u = f", "xmin: k * dx(u) = b, xmax: dx(u) + a * u = 1"},
    {INTERVAL, "-dx(dx(k * u)) + dx(f * u) = 1", "xmin: dx(k * u) = b, xmax: u = 1"},
    {INTERVAL, "-dx((1 + u^2) * dx(u)) + exp(u) = f", "xmin: u + u^3 = b, xmax: (1 + u^2) * dx(u) = -a * u^4"},
    {INTERVAL, "dx(u) + k * u = f", "xmin: u = b"},
    {INTERVAL, "dx(k * u) - u^3 / 9 = f", "xmax: u = b"},
    {RECTANGLE, DARCY " = f", "all: u = b"},
    {RECTANGLE, DARCY " = f", "xmin: u = 0, xmax: k * dx(u) = b, ymin: dy(u) = 0, ymax: k * dy(u) + a * u = b"},
    {RECTANGLE, DARCY " + u = f", "xmin: dx(u) = 0, xmax: dx(u) = 0, ymin: dy(u) = b, ymax: dy(u) = 0"},
    {RECTANGLE, TENSOR " = f", "all: u = 0, xmax: k * dx(u) + a / 2 * dy(u) = b"},
    {RECTANGLE, TENSOR " = f", "all: u = 0, xmax: k * dx(u) + a / 2 * dy(u) = b, ymin: dy(u) = 1"},
    {RECTANGLE, DARCY " + 3 * dx(u) - dy(f * u) + a * u = 1", "all: u = 0, ymin: dy(u) = b"},
    {RECTANGLE, "dx(dx(u)) + dy(dy(u)) + 25 * a * u = f", "all: u = b"},
    {RECTANGLE, "-dx(exp(u / 2) * dx(u)) - dy(k * (1 + u^2) * dy(u)) = f", "all: u = b, ymax: dy(u) = -u"},
    /* The rest have a law, and so no manufactured solution. */
    {INTERVAL, "-dx(dx(d + 2 * u)) = f", "xmin: u = b, xmax: dx(u) = -d"},
    {RECTANGLE, "-dx(d * dx(u)) - dy(k * d * dy(u)) + a * d = f", "all: u = b, xmin: d * dx(u) = a"},
};
enum { WITH_LAWS = 2 };

/* The residual minus what it is for the exact solution and the first sample's inputs. */
static Expr manufactured(const Problem *problem, Expr residual, Expr exact) {
    if (residual == NO_EXPR)
        return NO_EXPR;
    Expr known = expr_substitute(problem->graph, residual, problem->unknown, exact);
    for (int s = problem->unknown + 1; s < problem->symbol_count; s++)
        known = expr_substitute(problem->graph, known, s, rig_input(problem, s));
    ASSERT_OK(expr_expand(problem->graph, known, &known, &context->error));
    return expr_subtract(problem->graph, residual, known);
}

static double largest_error(Equation equation, int nodes, int samples) {
    Problem *problem = equation_problem(equation);
    const Expr exact = equation_parse(problem, problem->domain.dimension > 1 ? "sin(2 * x + y) * exp(y) / 2 + x * y"
                                                                             : "sin(2 * x) + x / 2");
    problem->system.equation = manufactured(problem, problem->system.equation, exact);
    for (int side = 0; side < MAX_SIDES; side++)
        problem->system.boundary[side] = manufactured(problem, problem->system.boundary[side], exact);
    Rig rig = rig_create(problem, nodes, samples, PRECISION_FP64);
    rig_solve(&rig);
    ck_assert_msg(!rig.failed[0], "%s: %s", equation.equation, context->error.text);
    double largest = 0;
    for (int n = 0; n < rig.mesh.count; n++) {
        const Point point = domain_grid_point(&problem->domain, rig.mesh.nodes, n);
        largest = fmax(largest, fabs(rig.u[n * samples] - equation_value(problem, exact, point)));
    }
    return largest;
}

START_TEST(converges_at_second_order) {
    const int sign = _i % 2 ? -1 : 1;
    const double coarse = largest_error(equations[_i], 33 * sign, 2), fine = largest_error(equations[_i], 65 * sign, 1);
    ck_assert_msg(fabs(log2(coarse / fine) - 2) < 0.15 && fine < 2e-3, "errors %g and %g", coarse, fine);
}
END_TEST

/* Moves the inputs and the law's weights along fixed directions, and returns the weighted sum of u. */
static double moved_loss(Rig *rig, double length, const double *weight) {
    for (int i = 0; i < rig->input_count; i++) {
        const size_t count = (size_t)rig->places[i].count * rig->samples;
        vector_add(count, length, normal_numbers(10 + i, count), rig->inputs[i]);
    }
    vector_add(rig->weights->count, length, normal_numbers(9, rig->weights->count), rig->weights->value);
    rig->weights->version++;
    ck_assert_msg(rig_solve(rig) == 0, "%s", context->error.text);
    return vector_dot((size_t)rig->mesh.count * rig->samples, weight, rig->u);
}

static double **adjoints_of(Rig *rig, const double *weight) {
    double **adjoints = NEW(arena, double *, rig->input_count);
    for (int i = 0; i < rig->input_count; i++)
        adjoints[i] = normal_numbers(0, (size_t)rig->places[i].count * rig->samples);
    weights_clear_gradient(rig->weights);
    solver_adjoint(rig->solver, weight, adjoints);
    return adjoints;
}

static void check_taylor(Equation equation, int samples, bool keep) {
    Rig rig = rig_create(equation_problem(equation), 13, samples, PRECISION_FP64);
    solver_keep(rig.solver, keep);
    const double *weight = normal_numbers(1, (size_t)rig.mesh.count * samples), base = moved_loss(&rig, 0, weight);
    double **adjoints = adjoints_of(&rig, weight);
    double slope = vector_dot(rig.weights->count, rig.weights->gradient, normal_numbers(9, rig.weights->count));
    for (int i = 0; i < rig.input_count; i++) {
        const size_t count = (size_t)rig.places[i].count * samples;
        slope += vector_dot(count, adjoints[i], normal_numbers(10 + i, count));
    }
    const double step = 2e-5, near = moved_loss(&rig, step, weight) - base - step * slope;
    const double far = moved_loss(&rig, step, weight) - base - 2 * step * slope;
    ck_assert_msg(fabs(far / near - 4) < 0.2, "remainders %g and %g", near, far);
}

START_TEST(adjoint_passes_the_taylor_test) {
    check_taylor(equations[_i], 1, true);
    check_taylor(equations[_i], 6, true);
    check_taylor(equations[_i], 11, false);
}
END_TEST

START_TEST(tangent_matches_adjoint) {
    Rig rig = rig_create(equation_problem(equations[COUNT_OF(equations) - 1]), 9, 5, PRECISION_FP64);
    const size_t size = (size_t)rig.mesh.count * rig.samples;
    const int parameter = rig.input_count - 1;
    double *weight = normal_numbers(1, size), *rate = NEW(arena, double, size);
    ck_assert_int_eq(rig_solve(&rig), 0);
    solver_tangent(rig.solver, parameter, rate);
    ck_assert_double_eq_tol(vector_dot(size, weight, rate), vector_sum(5, adjoints_of(&rig, weight)[parameter]), 1e-10);
}
END_TEST

/* Each sample of a batch equals that sample solved alone, which takes the pivoted path. */
static void assert_same_alone(Rig *rig, double tolerance) {
    Rig alone = rig_create(rig->problem, rig->mesh.nodes[0], 1, PRECISION_FP64);
    for (int s = 0; s < rig->samples; s++) {
        for (int i = 0; i < rig->input_count; i++)
            for (int p = 0; p < rig->places[i].count; p++)
                alone.inputs[i][p] = rig->inputs[i][p * rig->samples + s];
        ck_assert_int_eq(rig_solve(&alone), rig->failed[s]);
        for (int n = 0; n < rig->mesh.count; n++)
            ck_assert_double_eq_tol(rig->u[n * rig->samples + s], alone.u[n], tolerance);
    }
}

START_TEST(samples_are_independent) {
    Rig rig = rig_create(equation_problem(equations[_i]), 9, 7, PRECISION_FP64);
    rig.inputs[0][rig.places[0].count / 2 * rig.samples + 5] = NAN;
    ck_assert_int_eq(rig_solve(&rig), 1);
    ck_assert(rig.failed[5] && strstr(context->error.text, "not finite"));
    assert_same_alone(&rig, 1e-9);
    double **adjoints = adjoints_of(&rig, normal_numbers(1, (size_t)rig.mesh.count * rig.samples));
    for (int i = 0; i < rig.input_count; i++)
        for (int p = 0; p < rig.places[i].count * rig.samples; p++)
            ck_assert(p % rig.samples == 5 ? adjoints[i][p] == 0 : isfinite(adjoints[i][p]));
    ck_assert(isfinite(vector_sum(rig.weights->count, rig.weights->gradient)));
}
END_TEST

START_TEST(shares_a_factor_between_tiles) {
    const Equation equation = {RECTANGLE, "-dx(exp(x) * dx(u)) - dy(dy(u)) = f", "all: u = b"};
    Rig rig = rig_create(equation_problem(equation), 9, 13, PRECISION_FP64);
    ck_assert_int_eq(rig_solve(&rig), 0);
    assert_same_alone(&rig, 1e-12);
}
END_TEST

/* With this spacing and a = 0.8, the diagonal vanishes. */
START_TEST(pivots_when_it_must) {
    Rig rig = rig_create(equation_problem((Equation){"{x: [0, 9]}", "dx(dx(u)) + 2.5 * a * u = f", "all: u = b"}), 10,
                         2, PRECISION_FP64);
    ck_assert_int_eq(rig_solve(&rig), 0);
    assert_same_alone(&rig, 1e-11);
}
END_TEST

START_TEST(takes_a_law_in_single_precision) {
    Rig rig = rig_create(equation_problem(equations[COUNT_OF(equations) - 1]), 17, 5, PRECISION_FP32);
    ck_assert_int_eq(rig_solve(&rig), 0);
    assert_same_alone(&rig, 1e-5);
}
END_TEST

static double middle_value(Equation equation) {
    Rig rig = rig_create(equation_problem(equation), 65, 2, PRECISION_FP64);
    ck_assert_msg(rig_solve(&rig) == 0, "%s", context->error.text);
    return rig.u[2 * 32];
}

START_TEST(does_not_depend_on_units) {
    const double plain =
        middle_value((Equation){"{x: [0, 1]}", "-dx(exp(u) * dx(u)) = 1", "xmin: u = 0, xmax: dx(u) = -u"});
    const double head = middle_value((Equation){"{x: [1000, 1250]}", "-dx(1e-12 * exp(2 * (u - 400)) * dx(u)) = 8e-18",
                                                "xmin: 1e9 * u = 4e11, xmax: 250 * dx(u) = 400 - u"});
    ck_assert_double_eq_tol(2 * (head - 400), plain, 1e-9);
}
END_TEST

START_TEST(starts_where_a_coefficient_vanishes) {
    ck_assert_double_eq_tol(middle_value((Equation){"{x: [0, 2]}", "-dx(u * dx(u)) = 9", "all: u = 0"}), 3, 1e-9);
    ck_assert_double_eq_tol(middle_value((Equation){"{x: [0, 2]}", "u^3 = 8 * x", ""}), 2, 1e-9);
}
END_TEST

START_TEST(names_what_it_cannot_solve) {
    static const struct {
        Equation equation;
        const char *message;
    } cases[] = {
        {{INTERVAL, "dx(dx(u)) = f", "xmin: u = 0"}, "xmax is missing"},
        {{INTERVAL, "dx(k * dx(u)) = f", "all: dx(u) = 0"}, "singular"},
        {{INTERVAL, "dx(u) = f", "all: u = 0"}, "exactly one"},
        {{INTERVAL, "dx(dx(u)) = f", "all: dx(u)^2 = u"}, "linear in its derivative"},
        {{RECTANGLE, "dx(dx(u)) = dy(u)", "all: u = 0"}, "elliptic"},
        {{RECTANGLE, DARCY " = f", "all: dx(u) = u"}, "ymin must"},
        {{INTERVAL, "dx(k * dx(u)) + step(-k) * u = f", "all: dx(u) = 0"}, "singular"},
        {{RECTANGLE, DARCY " + step(-k) * u = 0", "all: dx(u) = 0, ymin: dy(u) = 0, ymax: dy(u) = 0"}, "singular"},
        {{INTERVAL, "dx(dx(u)) + 9 * exp(u) = 0", "all: u = 0"}, "Newton"},
        {{INTERVAL, "dx(dx(u)) = 200 * dx(u)", "all: u = x"}, "Peclet"},
    };
    for (int c = 0; c < COUNT_OF(cases); c++) {
        Problem *problem = equation_problem(cases[c].equation);
        if (solver_accepts(problem, &problem->system, &context->error) == STATUS_OK)
            for (int samples = 1; samples <= 2; samples++) {
                Rig rig = rig_create(problem, 33, samples, PRECISION_FP64);
                ck_assert_msg(rig_solve(&rig) == samples, "case %d was solved", c);
            }
        ck_assert_msg(strstr(context->error.text, cases[c].message), "case %d gave: %s", c, context->error.text);
    }
}
END_TEST

START_TEST(interpolates_cubics_exactly) {
    const Problem *problem = equation_problem(equations[6]);
    const Mesh mesh = mesh_of(&problem->domain, (const int[]){7, 5});
    const char *forms[] = {"%s", "dx(%s)", "dy(%s)", "dx(dx(%s))", "dx(dy(%s))", "dy(dy(%s))"};
    const int jets[] = {JET_VALUE, jet_first(0), jet_first(1), jet_second(0, 0), jet_second(0, 1), jet_second(1, 1)};
    const char *cubic = "(x^3 - x) * (1 + y + y^3)";
    for (int trial = 0; trial < 60; trial++) {
        const Point point = domain_grid_point(&problem->domain, (const int[]){10, 6}, trial);
        Expr exact = equation_parse(problem, arena_format(arena, forms[trial * 7 % 61 % 6], cubic));
        ASSERT_OK(expr_expand(problem->graph, exact, &exact, &context->error));
        const Stencil stencil = mesh_stencil(&mesh, point, jets[trial * 7 % 61 % 6]);
        double value = 0;
        for (int i = 0; i < stencil.count; i++)
            value += stencil.weight[i] * equation_value(problem, equation_parse(problem, cubic),
                                                        domain_grid_point(&mesh.domain, mesh.nodes, stencil.node[i]));
        ck_assert_double_eq_tol(value, equation_value(problem, exact, point), 1e-11);
    }
    ck_assert_int_eq(mesh_stencil(&mesh, (Point){{0.5, 0.25}}, JET_VALUE).count, 1);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, converges_at_second_order, 0, COUNT_OF(equations) - WITH_LAWS);
    tcase_add_loop_test(tests, adjoint_passes_the_taylor_test, 0, COUNT_OF(equations));
    tcase_add_loop_test(tests, samples_are_independent, 0, COUNT_OF(equations));
    tcase_add_test(tests, tangent_matches_adjoint);
    tcase_add_test(tests, shares_a_factor_between_tiles);
    tcase_add_test(tests, pivots_when_it_must);
    tcase_add_test(tests, takes_a_law_in_single_precision);
    tcase_add_test(tests, does_not_depend_on_units);
    tcase_add_test(tests, starts_where_a_coefficient_vanishes);
    tcase_add_test(tests, names_what_it_cannot_solve);
    tcase_add_test(tests, interpolates_cubics_exactly);
}
