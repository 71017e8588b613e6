#include <glob.h>
#include <math.h>
#include <string.h>

#include "base/numeric.h"
#include "problem/problem.h"
#include "support/harness.h"

static const char ELLIPTIC[] = "domain: {x: [-1, 1]}\n"
                               "fields: {k: {positive: true}, f: , u: {}}\n"
                               "equation: -0.1 * dx(k * dx(u)) = f\n"
                               "unknown: u\n"
                               "boundary: {all: u = 0}\n"
                               "truth:\n"
                               "  k: {mean: sin(x) / 5, std: 0.4, length: 0.7, transform: exp}\n"
                               "  f: {mean: 0.5, std: 0.15, length: 0.14, kernel: matern32}\n"
                               "groups:\n"
                               "  - synthetic: {snapshots: 1e3, sensors: {u: 2, k: 1, f: [-0.5, 1/4]}}\n"
                               "    independent: [k, f]\n"
                               "  - data: my data.h5:/campaign2\n";

static const char PLATE[] = "domain: {x: [0, 2 * pi], y: [0, 1]}\n"
                            "fields: {f: {}, b: {}, u: {}}\n"
                            "parameters: {a: 2}\n"
                            "functions: {d: {of: [u, x], positive: true, start: 3}}\n"
                            "equation: -dx(d * dx(u)) - a * dy(dy(u)) = f\n"
                            "unknown: u\n"
                            "boundary: {all: u = a, xmin: u = b, ymin: dy(u) = b}\n"
                            "mesh: [9, 5]\n"
                            "truth: {a: 1, d: 1 + u^2, b: y, f: {std: 1, length: [1, 2], transform: x * f}}\n"
                            "groups:\n"
                            "  - &first {synthetic: {sensors: {b: 3, u: {grid: [4, 2]}, f: [[1, 0.5]]}}, weight: 2}\n"
                            "  - {<<: *first, weight: 3, given: {f: x * y}, boundary: {xmax: u = 1}}\n";

/* `overrides` are separated by semicolons. */
static Status parse(const char *text, const char *overrides, Problem **problem) {
    const char *list[8];
    int count = 0;
    for (char *rest = arena_format(arena, "%s", overrides); rest && *rest;)
        list[count++] = strsep(&rest, ";");
    return problem_parse(arena, text, "/runs/run.yaml", list, count, problem, &context->error);
}

static Problem *parsed(const char *text, const char *overrides) {
    Problem *problem = NULL;
    ASSERT_OK(parse(text, overrides, &problem));
    return problem;
}

static void assert_refused(const char *text, const char *overrides, const char *cause) {
    Problem *problem = NULL;
    ck_assert_msg(parse(text, overrides, &problem) == STATUS_BAD_INPUT, "accepted, though: %s", cause);
    ck_assert_msg(strstr(context->error.text, cause), "'%s' lacks '%s'", context->error.text, cause);
}

START_TEST(reads_the_forward_problem) {
    const Problem *problem = parsed(ELLIPTIC, "train.steps=1e5;groups.1.weight=2;train.recipe=paper");
    const Sensors sensors = problem->groups[0].synthetic;
    ck_assert_int_eq(problem->unknown, 3);
    ck_assert(problem->symbols[1].positive && !problem->symbols[2].positive);
    ck_assert_int_eq(problem->train.steps, 100000);
    ck_assert_int_eq(problem->train.critic_steps, train_defaults(RECIPE_PAPER).critic_steps);
    ck_assert_int_eq(problem->groups[0].snapshots, 1000);
    ck_assert_int_eq(sensors.count, 5);
    const double places[] = {0, -0.5, 0.25, -1, 1};
    for (int i = 0; i < 5; i++)
        ck_assert_double_eq(sensors.point[i].x[0], places[i]);
    ck_assert_int_eq(problem->truth[2].kernel, KERNEL_MATERN32);
    ck_assert_double_eq(problem->groups[1].weight, 2);
    ck_assert_str_eq(problem->groups[1].data->path, "/runs/my data.h5");
    ck_assert_str_eq(problem->groups[1].data->inside, "/campaign2");
    ck_assert(problem_fixes(problem, (Point){{1}}) && !problem_fixes(problem, (Point){{0.99}}));
    ASSERT_OK(problem_require_one_system(problem, &context->error));
}
END_TEST

START_TEST(reads_experiments_on_a_rectangle) {
    const Problem *problem = parsed(PLATE, "");
    const int b = problem_symbol(problem, "b"), f = problem_symbol(problem, "f"), d = problem_symbol(problem, "d");
    ck_assert_double_eq(problem->domain.high[0], 2 * M_PI);
    ck_assert_uint_eq(problem->sides[b], 1 | 4);
    ck_assert_uint_eq(problem->sides[f], 0);
    ck_assert(problem_is_law(problem, d) && problem->symbols[d].arguments[0] == 0);
    ck_assert_int_eq(sensors_of(&problem->groups[1].synthetic, b).count, 5);
    ck_assert_int_eq(sensors_of(&problem->groups[1].synthetic, problem->unknown).count, 8);
    ck_assert(problem->groups[0].weight == 2 && problem->groups[1].weight == 3);
    ck_assert(system_uses(problem, &problem->groups[0].system, f));
    ck_assert(!system_uses(problem, &problem->groups[1].system, f));
    ck_assert(problem_fixes(problem, (Point){{1, 1}}));
    ck_assert(!problem_fixes(problem, (Point){{0, 1}}) && !problem_fixes(problem, (Point){{1, 0}}));
    ck_assert_int_eq(problem_require_one_system(problem, &context->error), STATUS_BAD_INPUT);
}
END_TEST

static void assert_round_trip(const Problem *problem) {
    const char *text = problem_to_yaml(arena, problem);
    const Problem *again = parsed(text, "");
    ck_assert_str_eq(problem_to_yaml(arena, again), text);
    ck_assert_pstr_eq(problem_difference(arena, problem, again), NULL);
}

START_TEST(writes_what_it_reads) {
    assert_round_trip(parsed(PLATE, ""));
    assert_round_trip(parsed(ELLIPTIC, "fields={k: , f: , u: , '<b>& #é': , 'null': }"));
    Problem *problem = parsed(ELLIPTIC, "train.rate=1/3");
    problem->train.noise_dim = 17;
    problem->mesh[0] = 33;
    assert_round_trip(problem);
    const Problem *again = parsed(problem_to_yaml(arena, problem), "");
    ck_assert(again->train.noise_dim == 17 && again->mesh[0] == 33 && again->train.rate == 1.0 / 3);
}
END_TEST

START_TEST(null_removes_a_name_or_an_item) {
    const Problem *plain = parsed(ELLIPTIC, ""), *wider = parsed(ELLIPTIC, "fields.g=");
    ck_assert_int_eq(wider->symbol_count, plain->symbol_count + 1);
    ck_assert_pstr_eq(problem_difference(arena, plain, parsed(ELLIPTIC, "fields.g=;fields.g=null")), NULL);
    ck_assert_pstr_eq(
        problem_difference(arena, plain, parsed(ELLIPTIC, "parameters.a=1;parameters.a=null;parameters=~")), NULL);
    assert_refused(ELLIPTIC, "fields.typo=null", "no such field");
    assert_refused(ELLIPTIC, "train.sede=null", "unknown key");
    const Problem *second = parsed(ELLIPTIC, "groups.0=null;groups.1={data: more.h5}");
    ck_assert(second->group_count == 2 && second->groups[0].data && second->groups[1].data);
}
END_TEST

START_TEST(every_shipped_run_file_is_valid) {
    glob_t found;
    glob(PROJECT_DIR "/runs/*.yaml", 0, NULL, &found);
    glob(PROJECT_DIR "/runs/*/*.yaml", GLOB_APPEND, NULL, &found);
    ck_assert_uint_gt(found.gl_pathc, 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        Problem *problem = NULL;
        ASSERT_OK(problem_load(arena, context, found.gl_pathv[i], NULL, 0, &problem));
        assert_round_trip(problem);
    }
    globfree(&found);
}
END_TEST

START_TEST(names_the_first_difference) {
    const Problem *before = parsed(ELLIPTIC, "train.noise_dim=7;train.steps=10");
    const char *const cases[][2] = {
        {"train.steps=20;train.time_limit=5;groups.1.data=moved.h5;groups.0.weight=1.0;boundary.all=u=0", NULL},
        {"train.noise_dim=8", "train.noise_dim was 7 and is now 8"},
        {"groups.0.independent=null", "groups.0.independent was a list of 2 and is now absent"},
        {"groups.1.sensor_noise.u=0.1", "groups.1.sensor_noise was absent and is now given"},
        {"fields={f: , k: {positive: yes}, u: }", "the order of the names was x, k, f, u and is now x, f, k, u"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        ck_assert_pstr_eq(problem_difference(arena, before, parsed(ELLIPTIC, cases[i][0])), cases[i][1]);
}
END_TEST

START_TEST(refuses_bad_values) {
    const char *const cases[][2] = {
        {"train.stpes=5", "train.stpes: unknown key; the nearest known one is 'steps'"},
        {"steps=5", "belongs under train"},
        {"train.steps=1.5", "a whole number"},
        {"train.steps=0", "a whole number"},
        {"train.rate=0,001", "found '0,001'"},
        {"train.rate=nan", "a number above 0"},
        {"train.beta2=1", "below 1"},
        {"train.whiten=flase", "true or false"},
        {"train.recipe=slow", "fast or paper"},
        {"train={steps:5}", "space after the colon"},
        {"train.seed", "key=value"},
        {"groups.5.weight=1", "has no item '5'"},
        {"groups=[]", "from 1 to"},
        {"groups.1.data=null", "either 'data' or 'synthetic'"},
        {"groups.0.fill_value=1", "does not go with"},
        {"equation=dx(k * dx(u) = f", "column"},
        {"equation=k = f", "does not appear"},
        {"unknown=null", "add the key 'unknown'"},
        {"boundary.ymin=u = 0", "no y axis"},
        {"domain.x=[1, 1]", "below the second"},
        {"domain=null", "'domain' is missing"},
        {"fields.sin={}", "already has a meaning"},
        {"parameters={a: 0,5}", "decimal comma"},
        {"functions.d.of=[k]", "coordinates and the unknown"},
        {"mesh=2", "from 3"},
        {"format=2", "format 1 only"},
        {"truth.f=null", "need the key truth.f"},
        {"truth.f.mean=k", "cannot depend on 'k'"},
        {"truth.f.length=0", "above 0"},
        {"truth.u=0", "leave it out"},
        {"groups.0.synthetic.sensors.k=[1.01]", "outside the domain"},
        {"groups.0.synthetic.sensors={k: 2e4, f: 1}", "at most 20000 sensors"},
        {"groups.0.synthetic.sensors.u=3", "would falsify"},
        {"boundary.xmax=dx(u) = 0", "would falsify"},
        {"groups.0.sensor_noise={u: -1}", "negative"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        assert_refused(ELLIPTIC, cases[i][0], cases[i][1]);
    assert_refused(PLATE, "groups.0.synthetic.sensors.b=[[1, 1]]", "must lie on those sides");
    assert_refused(PLATE, "groups.0.synthetic.sensors.u=[0.5, 0.5]", "a place [x, y]");
}
END_TEST

START_TEST(refuses_bad_documents) {
    assert_refused("", "", "not a run file");
    assert_refused(arena_format(arena, "%sunknown: k\n", ELLIPTIC), "",
                   "run.yaml:13: the key 'unknown' is given twice");
    assert_refused(arena_format(arena, "%s---\nmesh: 5\n", ELLIPTIC), "", "second YAML document");
    assert_refused("train:\n\tsteps: 5\n", "", "run.yaml:2: column 1");
    assert_refused("a: &a [*a]\n", "", "no finished anchor");
    assert_refused("a: [[[[[[[[[[[[[[[[[[[[1]]]]]]]]]]]]]]]]]]]]\n", "", "too deeply");
    const char *bomb = "a0: &a0 [x, x, x, x, x, x, x, x]\n";
    for (int i = 1; i < 12; i++)
        bomb = arena_format(arena, "%1$sa%2$d: &a%2$d [*a%3$d, *a%3$d, *a%3$d, *a%3$d, *a%3$d]\n", bomb, i, i - 1);
    assert_refused(bomb, "", "too large");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, reads_the_forward_problem);
    tcase_add_test(tests, reads_experiments_on_a_rectangle);
    tcase_add_test(tests, writes_what_it_reads);
    tcase_add_test(tests, null_removes_a_name_or_an_item);
    tcase_add_test(tests, every_shipped_run_file_is_valid);
    tcase_add_test(tests, names_the_first_difference);
    tcase_add_test(tests, refuses_bad_values);
    tcase_add_test(tests, refuses_bad_documents);
}
