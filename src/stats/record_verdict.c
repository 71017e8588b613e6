/* The verdict in words. */
#include <math.h>

#include "stats/study.h"

enum { MOST_LISTED = 8, FEW_ROWS = 50, FEW_PATHS = 5000 };

/* Failed solves past this share of the paths bias the statistics noticeably. */
static const double MANY_FAILURES = 0.01;

typedef struct {
    const Study *study;
    const char *failures, *warnings, *notes; /* lines */
    int failure_count;
    const char *worst[ASPECT_COUNT]; /* of the checks that pass */
    double worst_score[ASPECT_COUNT];
} Draft;

static void add_line(const Draft *draft, const char **lines, const char *line) {
    *lines = arena_format(draft->study->arena, "%s  %s\n", *lines, line);
}

static void add_failure(Draft *draft, const char *line) {
    if (draft->failure_count++ < MOST_LISTED)
        add_line(draft, &draft->failures, line);
}

static const char *check_name(const Study *study, int group, const Check *check) {
    static const char *const aspects[ASPECT_COUNT] = {"Means", "Spreads", "Shapes", "Correlations"};
    const Symbol *symbols = study->gauge->problem->symbols;
    const bool pair = check->other != check->symbol;
    return arena_format(study->arena, "%s of %s%s%s%s", aspects[check->aspect], symbols[check->symbol].name,
                        pair ? " with " : "", pair ? symbols[check->other].name : "", study_in_group(study, group));
}

static const char *describe(const Study *study, int group, const Check *check, const char *name) {
    static const char *const formats[ASPECT_COUNT] = {
        [ASPECT_MEAN] = "%s differ by %.1f%% of a standard deviation (sampling noise %.1f%%)%s.",
        [ASPECT_SPREAD] = "%s differ by %.1f%% (sampling noise %.1f%%)%s.",
        [ASPECT_SHAPE] = "%s differ by %.1f%% in probability (sampling noise %.1f%%)%s.",
        [ASPECT_CORRELATION] = "%s differ by %.3f (sampling noise %.3f)%s.",
    };
    const double unit = check->aspect == ASPECT_CORRELATION ? 1 : 100;
    const char *lone = "";
    if (check->score > 1 && check->worst_sensor >= 0)
        lone = arena_format(study->arena, ", and by far more for %s",
                            study_sensor_name(study, group, check->worst_sensor));
    return arena_format(study->arena, formats[check->aspect], name, unit * check->gap, unit * check->noise, lone);
}

/* Training re-paired these fields' readings, so the model is not meant to correlate them. */
static bool is_repaired(const Group *group, const Check *check) {
    return check->symbol != check->other && (group->independent[check->symbol] || group->independent[check->other]);
}

static void weigh_check(Draft *draft, int group, const Check *check) {
    const Study *study = draft->study;
    const char *name = check_name(study, group, check), *line = describe(study, group, check, name);
    const int item = record_append(study->record, "check", name);
    archive_put(study->record, entry_name("check", item, "values").text, 1, 4,
                (double[]){check->gap, check->noise, check->limit, check->score});
    if (check->score > 1 && is_repaired(&study->gauge->problem->groups[group], check)) {
        add_failure(draft, arena_format(study->arena, "%s Check that these fields are 'independent'.", line));
    } else if (check->score > 1) {
        add_failure(draft, line);
    } else if (check->score >= draft->worst_score[check->aspect]) {
        draft->worst_score[check->aspect] = check->score;
        draft->worst[check->aspect] = line;
    }
}

static void weigh_group(Draft *draft, int group) {
    const Study *study = draft->study;
    const Comparison *comparison = &study->comparisons[group];
    const char *place = study_in_group(study, group);
    const int rows = study->gauge->groups[group].training.rows;
    if (!comparison->complete)
        add_failure(draft, arena_format(study->arena, "The model gives no finite value for some snapshots%s.", place));
    for (int i = 0; i < comparison->check_count; i++)
        weigh_check(draft, group, &comparison->checks[i]);
    if (comparison->check_count == 0 || rows < FEW_ROWS)
        add_line(draft, &draft->warnings,
                 arena_format(study->arena, "Warning: the readings%s are too few to test the model against.", place));
    else if (comparison->serial)
        add_line(
            draft, &draft->notes,
            arena_format(study->arena,
                         "Successive rows%s are correlated: the %d compared are worth about %.0f independent ones.",
                         place, rows, comparison->independent_rows));
}

static void weigh_failed_paths(Draft *draft) {
    const Survey *survey = &draft->study->delivered;
    const char *line = arena_format(draft->study->arena, "the equation could not be solved for %d of %d paths, %s",
                                    survey->failed, survey->paths, "which the statistics leave out.");
    if (survey->failed > MANY_FAILURES * survey->paths)
        add_failure(draft, arena_format(draft->study->arena, "Too many failures: %s", line));
    else if (survey->failed > 0)
        add_line(draft, &draft->warnings, arena_format(draft->study->arena, "Warning: %s", line));
}

static const char *error_lines(const Study *study, const Outcome *outcome) {
    Arena *arena = study->arena;
    if (outcome->error_count == 0)
        return "";
    const int paths = study->delivered.paths;
    const char *lines = arena_format(arena, "Relative L2 errors against the truth%s:\n",
                                     paths < FEW_PATHS ? arena_format(arena, ", from only %d paths", paths) : "");
    for (const FieldError *error = outcome->errors; error < outcome->errors + outcome->error_count; error++)
        lines = isnan(error->std) ? arena_format(arena, "%s  %s: %.3g%%\n", lines, error->name, 100 * error->mean)
                                  : arena_format(arena, "%s  %s: mean %.3g%%, std %.3g%%\n", lines, error->name,
                                                 100 * error->mean, 100 * error->std);
    return lines;
}

void record_verdict(const Study *study, const char *const *warnings, int warning_count, Outcome *outcome) {
    static const char *const words[] = {"good", "caution", "poor"};
    static const char *const headlines[] = {
        [VERDICT_GOOD] = "Generated and measured snapshots agree within sampling noise and a tolerance. At worst:",
        [VERDICT_CAUTION] = "The snapshots show no fault, but the result may be wrong in ways that they cannot show.",
        [VERDICT_POOR] = "Generated and measured snapshots differ by more than sampling noise explains.",
    };
    Draft draft = {.study = study, .failures = "", .warnings = "", .notes = ""};
    for (int i = 0; i < warning_count; i++)
        add_line(&draft, &draft.warnings, arena_format(study->arena, "Warning: %s", warnings[i]));
    weigh_failed_paths(&draft);
    for (int group = 0; group < study->gauge->problem->group_count; group++)
        weigh_group(&draft, group);
    if (draft.failure_count > MOST_LISTED)
        add_line(&draft, &draft.failures,
                 arena_format(study->arena, "%d more checks fail.", draft.failure_count - MOST_LISTED));
    if (draft.failure_count > 0)
        add_line(&draft, &draft.failures, "Do not rely on this model: train for more steps, or check the run file.");
    const char *passed = "";
    for (int aspect = 0; aspect < ASPECT_COUNT && draft.failure_count == 0; aspect++)
        if (draft.worst[aspect])
            add_line(&draft, &passed, draft.worst[aspect]);

    outcome->verdict = draft.failure_count > 0 ? VERDICT_POOR : *draft.warnings ? VERDICT_CAUTION : VERDICT_GOOD;
    outcome->word = words[outcome->verdict];
    const char *text = arena_format(study->arena, "Verdict: %s. %s\n%s%s%s%s", outcome->word,
                                    headlines[outcome->verdict], draft.failures, draft.warnings, passed, draft.notes);
    archive_put_text(study->record, "verdict/text", text);
    archive_put_text(study->record, "verdict/word", outcome->word);
    outcome->text = arena_format(study->arena, "%s%s", text, error_lines(study, outcome));
}
