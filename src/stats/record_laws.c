/* Learnt functions of the unknown, as curves over its usual range. Any other argument is held at the domain's centre.
 */
#include <math.h>

#include "expr/formula.h"
#include "stats/study.h"

enum { LAW_NODES = 101 };

/* Two standard deviations about the mean, rounded inwards so that runs with different seeds mostly agree on it. */
static void find_range(const Study *study, double *low, double *high) {
    const Gauge *gauge = study->gauge;
    *low = INFINITY, *high = -INFINITY;
    for (int p = 0; p < gauge->panels.count; p++) {
        const Profile *profile = gauge_truth(gauge, p) ? gauge_truth(gauge, p) : &study->delivered.profiles[p];
        for (int i = 0; i < gauge->panels.panel[p].count && gauge->panels.panel[p].symbol == gauge->problem->unknown;
             i++) {
            *low = fmin(*low, profile->mean[i] - 2 * profile->std[i]);
            *high = fmax(*high, profile->mean[i] + 2 * profile->std[i]);
        }
    }
    const double unit = pow(2, floor(log2((*high - *low) / 8)));
    *low = unit * ceil(*low / unit);
    *high = unit * floor(*high / unit);
}

static const double *argument_values(const Study *study, const Panel *panel, int symbol) {
    const Domain *domain = &study->gauge->problem->domain;
    double *values = NEW(study->arena, double, LAW_NODES);
    for (int i = 0; i < LAW_NODES; i++)
        values[i] = symbol < domain->dimension ? (domain->low[symbol] + domain->high[symbol]) / 2
                                               : panel->low[0] + (panel->high[0] - panel->low[0]) * i / (LAW_NODES - 1);
    return values;
}

static void evaluate_law(const Study *study, const Panel *panel, double *values) {
    const Symbol *symbol = &study->gauge->problem->symbols[panel->symbol];
    const double *arguments[JET_ARGUMENTS] = {0};
    for (int a = 0; a < symbol->arity; a++)
        arguments[a] = argument_values(study, panel, symbol->arguments[a]);
    function_forward(study->model->laws[panel->symbol], LAW_NODES, arguments, (double *const[JET_COUNT]){values});
}

/* NULL if the run file does not give it. */
static double *evaluate_truth(const Study *study, const Panel *panel) {
    const Problem *problem = study->gauge->problem;
    Formula *formula;
    Error ignored; /* the truth's model has compiled the same expression */
    if (!study->gauge->has_truth || !truth_knows(problem, panel->symbol) ||
        formula_create(study->arena, problem->graph, problem->truth[panel->symbol].value, &formula, &ignored) !=
            STATUS_OK)
        return NULL;
    const Leaf *leaves;
    const int count = formula_leaves(formula, &leaves);
    const double **inputs = NEW(study->arena, const double *, count);
    for (int l = 0; l < count; l++)
        inputs[l] = argument_values(study, panel, leaves[l].symbol);
    double *values = NEW(study->arena, double, LAW_NODES);
    formula_forward(formula, LAW_NODES, inputs, values);
    return values;
}

static void record_law(const Study *study, const Panel *panel, Outcome *outcome) {
    const int item = record_panel(study, panel);
    const Array curves =
        archive_put(study->record, entry_name("field", item, "mean").text, study->generators, LAW_NODES, NULL);
    for (int g = 0; g < study->generators; g++) {
        study_select(study, g);
        evaluate_law(study, panel, curves.values + g * LAW_NODES);
    }
    study_select(study, DELIVERED);
    const Profile truth = {.mean = evaluate_truth(study, panel), .std = NEW(study->arena, double, LAW_NODES)};
    if (!truth.mean)
        return;
    archive_put(study->record, entry_name("field", item, "true_mean").text, 1, LAW_NODES, truth.mean);
    double *errors = NEW(study->arena, double, study->generators), delivered[LAW_NODES];
    for (int g = 0; g < study->generators; g++)
        errors[g] = 100 * mean_error(LAW_NODES, &(Profile){.mean = curves.values + g * LAW_NODES}, &truth);
    record_score(study->record, arena_format(study->arena, "error of %s (%%)", panel->name), study->generators, errors,
                 NAN);
    evaluate_law(study, panel, delivered);
    outcome->errors[outcome->error_count++] =
        (FieldError){panel->name, mean_error(LAW_NODES, &(Profile){.mean = delivered}, &truth), NAN};
}

void record_laws(const Study *study, Outcome *outcome) {
    const Problem *problem = study->gauge->problem;
    Panel panel = {.dimension = 1, .axes = {problem->unknown}, .nodes = {LAW_NODES}};
    find_range(study, panel.low, panel.high);
    for (panel.symbol = 0; panel.symbol < problem->symbol_count && panel.low[0] < panel.high[0]; panel.symbol++) {
        panel.name = problem->symbols[panel.symbol].name;
        if (problem_is_law(problem, panel.symbol) && study->model->laws[panel.symbol])
            record_law(study, &panel, outcome);
    }
}
