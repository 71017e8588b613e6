/* Whether a fit can be trusted, in words and in summary.json. */
#include <math.h>

#include "fit/fit.h"
#include "io/json.h"

enum { SUMMARY_FORMAT = 1, READINGS_PER_AXIS = 5 };

/* As shares of the readings' spread. */
static const double LARGE_MISFIT = 0.2, LARGE_MESH_ERROR = 1e-3;

static void note(Arena *arena, Fit *fit, Trust trust, const char *finding) {
    fit->trust = trust > fit->trust ? trust : fit->trust;
    fit->verdict = arena_format(arena, "%s%s\n", fit->verdict, finding);
}
#define NOTE(trust, ...) note(arena, fit, trust, arena_format(arena, __VA_ARGS__))

static void judge_unknowns(Arena *arena, Fit *fit) {
    const Problem *problem = fit->problem;
    const char *names = NULL;
    for (int s = 0; s < problem->symbol_count; s++) {
        const Symbol *own = &problem->symbols[s];
        if (fit->uncertainty.undetermined[s])
            names = arena_format(arena, "%s%s%s%s", names ? names : "", names ? ", " : "",
                                 own->kind == SYMBOL_FUNCTION ? "the overall size of " : "", own->name);
        else if (own->kind == SYMBOL_PARAMETER && isnan(fit->uncertainty.error[s]) && fit->takes_jacobian)
            NOTE(TRUST_CAUTION,
                 "%s has no standard error, as no readings are left over to tell the noise; state "
                 "sensor_noise.",
                 own->name);
        if (own->kind == SYMBOL_FUNCTION && fit->readings.count < pow(READINGS_PER_AXIS, own->arity))
            NOTE(TRUST_CAUTION, "%d readings show only the broad shape of %s; its detail is the smoothest that fits.",
                 fit->readings.count, own->name);
    }
    if (names)
        NOTE(TRUST_POOR,
             "The data cannot determine %s: other values fit just as well. Add sensors or an experiment, "
             "fix one of them, or start from other values.",
             names);
    if (!fit->takes_jacobian)
        NOTE(TRUST_CAUTION, "There are too many readings and weights to work out standard errors, or to check that the "
                            "data determine the unknowns.");
}

static bool guesses_several_noises(const Readings *readings) {
    int symbol = NO_SYMBOL;
    for (const Reading *row = readings->rows; row < readings->rows + readings->count; row++) {
        if (row->noise == 0 && symbol != NO_SYMBOL && symbol != row->symbol)
            return true;
        symbol = row->noise == 0 ? row->symbol : symbol;
    }
    return false;
}

static void judge_misfit(Arena *arena, Fit *fit) {
    const double misfit = objective_relative_misfit(&fit->objective);
    int unknown_noise = 0;
    objective_chi_square(&fit->objective, false, &unknown_noise);
    if (fit->uncertainty.excess > 1)
        NOTE(TRUST_CAUTION,
             "The misfit is %.2g times the sensors' noise, so the equation or sensor_noise is off, or this "
             "is a local minimum. Standard errors are widened by that factor.",
             fit->uncertainty.excess);
    else if (unknown_noise > 0 && misfit > LARGE_MISFIT)
        NOTE(TRUST_CAUTION, "The misfit is large: the readings are very noisy, the equation does not describe them, or "
                            "this is a local minimum.");
    if (guesses_several_noises(&fit->readings))
        NOTE(TRUST_CAUTION,
             "Sensors of different quantities were taken to be equally exact; state their sensor_noise.");
    if (fit->mesh_error > fmax(LARGE_MESH_ERROR, misfit / 2))
        NOTE(TRUST_CAUTION,
             "The mesh's own error at the sensors is about %.2g%% of the readings' spread, which standard "
             "errors do not include; raise 'mesh' and see whether the result moves.",
             100 * fit->mesh_error);
    NOTE(TRUST_GOOD, "The misfit of the %d readings is %.2g%% of their spread.", fit->readings.count, 100 * misfit);
}

void fit_judge(Arena *arena, Fit *fit) {
    static const char *const headlines[] = {"The fit has converged and explains the readings.",
                                            "Use this fit with caution.", "Do not rely on this fit."};
    fit->verdict = "";
    if (fit->ending == ENDED_OUT_OF_ITERATIONS)
        NOTE(TRUST_CAUTION, "It was still improving after %d iterations; raise fit.iterations.", fit->iterations);
    if (fit->ending == ENDED_BLOCKED)
        NOTE(TRUST_POOR, "It stopped where any further step makes the equation unsolvable; try other starting values, "
                         "a finer mesh, or 'positive' functions.");
    judge_unknowns(arena, fit);
    judge_misfit(arena, fit);
    fit->verdict = arena_format(arena, "%s\n%s", headlines[fit->trust], fit->verdict);
}

static void add_unknowns(json_t *summary, const Fit *fit) {
    json_t *values = json_object(), *errors = json_object(), *intervals = json_object();
    json_t *undetermined = json_array(), *function_errors = json_object();
    for (int s = 0; s < fit->problem->symbol_count; s++) {
        const char *name = fit->problem->symbols[s].name;
        if (fit->uncertainty.undetermined[s])
            json_array_append_new(undetermined, json_string(name));
        if (fit->problem->symbols[s].kind != SYMBOL_PARAMETER)
            continue;
        const double value = fit_parameter(fit, s), reach = fit->uncertainty.quantile * fit->uncertainty.error[s];
        json_object_set_new(values, name, json_number_or_null(value));
        json_object_set_new(errors, name, json_number_or_null(fit->uncertainty.error[s]));
        json_object_set_new(intervals, name,
                            json_pack("[oo]", json_number_or_null(value - reach), json_number_or_null(value + reach)));
    }
    for (const Curve *curve = fit->curves; curve < fit->curves + fit->curve_count; curve++)
        if (curve->truth)
            json_object_set_new(function_errors, fit->problem->symbols[curve->symbol].name,
                                json_number_or_null(curve->error));
    json_object_set_new(summary, "parameters", values);
    json_object_set_new(summary, "standard_errors", errors);
    json_object_set_new(summary, "intervals_95", intervals);
    json_object_set_new(summary, "undetermined", undetermined);
    json_object_set_new(summary, "function_errors", function_errors);
}

Status fit_write_summary(Arena *arena, const Fit *fit, const char *path, Error *error) {
    static const char *const words[] = {"good", "caution", "poor"};
    json_t *summary = json_pack("{sisssbsbsisisisi}", "format", SUMMARY_FORMAT, "version", PIGAN_VERSION, "finished",
                                true, "converged", fit->ending == ENDED_CONVERGED, "iterations", fit->iterations,
                                "steps", fit->iterations, "ranks", fit->ranks, "readings", fit->readings.count);
    json_object_set_new(summary, "seconds", json_real(fit->seconds));
    json_object_set_new(summary, "seconds_per_step", json_real(fit->seconds / fmax(fit->iterations, 1)));
    json_object_set_new(summary, "misfit", json_number_or_null(objective_relative_misfit(&fit->objective)));
    json_object_set_new(summary, "mesh_error", json_number_or_null(fit->mesh_error));
    add_unknowns(summary, fit);
    json_object_set_new(summary, "verdict", json_string(words[fit->trust]));
    json_object_set_new(summary, "verdict_text", json_string(fit->verdict));
    const Status status = json_write(arena, summary, path, error);
    json_decref(summary);
    return status;
}
