#include "report/report.h"

#include <string.h>

#include "report/sections.h"
#include "report/table.h"

enum { MOST_RUNS_IN_VERDICT = 12, MOST_SIDE_BY_SIDE = 12 };

static Tone tone_of(const Result *run) {
    const char *word = result_verdict(run);
    return strcmp(word, "poor") == 0 ? TONE_POOR : strcmp(word, "caution") == 0 ? TONE_CAUTION : TONE_GOOD;
}

static const char *verdict_of(const Result *run) {
    const char *text = archive_text(run->record, "verdict/text");
    return text ? text : "";
}

static void add_verdicts(Arena *arena, Page *page, const Result *runs, int count) {
    int tones[TONE_POOR + 1] = {0}, listed = 0;
    Text reasons = text_create(arena);
    for (int tone = TONE_POOR; tone >= TONE_GOOD; tone--) {
        for (const Result *run = runs; run < runs + count; run++) {
            if (run->is_fit || tone_of(run) != (Tone)tone)
                continue;
            tones[tone]++;
            const char *reason = verdict_of(run) + strcspn(verdict_of(run), "\n");
            reason += strspn(reason, "\n ");
            if (tone != TONE_GOOD && listed++ < MOST_RUNS_IN_VERDICT)
                text_add(&reasons, "%s: %s. %.*s\n", run->name, result_verdict(run), (int)strcspn(reason, "\n"),
                         reason);
        }
    }
    if (listed > MOST_RUNS_IN_VERDICT)
        text_add(&reasons, "The table of all runs has the other %d.\n", listed - MOST_RUNS_IN_VERDICT);
    if (listed + tones[TONE_GOOD] > 0)
        page_verdict(page,
                     tones[TONE_POOR] ? TONE_POOR
                     : listed         ? TONE_CAUTION
                                      : TONE_GOOD,
                     arena_format(arena, "Verdicts: %d good, %d caution, %d poor.\n%s", tones[TONE_GOOD],
                                  tones[TONE_CAUTION], tones[TONE_POOR], reasons.data));
}

static void add_method(const Section *section, const Result *run) {
    const Archive *record = run->record;
    const char *recipe = result_setting(run, "train.recipe"), *physics = result_setting(run, "train.physics");
    const double generators = archive_number(record, "generators", 1);
    const double truth_paths = archive_number(record, "truth_paths", 0);
    Text text = text_create(section->arena);
    text_add(&text, "Recipe: %s. Physics: %s. Steps: %.0f. Statistics come from %.0f Halton paths",
             recipe ? recipe : "", physics ? physics : "", run->steps, archive_number(record, "paths", 0));
    if (generators > 1)
        text_add(&text, " of each of %.0f late generators", generators);
    if (truth_paths > 0)
        text_add(&text, ", and the truth's from %.0f", truth_paths);
    text_add(&text, ". W1 compares sets of %.0f snapshots.", archive_number(record, "group/0/set_size", 0));
    page_paragraph(section->page, text.data);
}

/* A table on the page and, if `plain` is given, in it too. */
static void add_table(const Section *section, Table table, Text *plain) {
    if (table.rows == 0)
        return;
    page_table(section->page, &table);
    if (plain) {
        text_add(plain, "%s", plain->size ? "\n" : "");
        table_to_plain(plain, &table);
    }
}

/* Everything about one cohort. */
static void describe_cohort(const Section *section, Text *plain) {
    const Result *first = section->family.cohorts->runs[0];
    add_table(section, table_of_scores(section), plain);
    if (!first->is_fit) {
        add_method(section, first);
        page_heading(section->page, "Fields");
        draw_fields(section);
        page_heading(section->page, "Generated against measured snapshots");
        if (section->family.cohorts->count > 1)
            page_paragraph(section->page, arena_format(section->arena, "From the run %s.", first->name));
        draw_snapshots(section, false);
        add_table(section, table_of_checks(section), NULL);
        page_heading(section->page, "Training");
        draw_training(section, false);
    }
    page_listing(section->page, "The run file, with every setting resolved", first->run_file);
}

static void compare_scores(const Section *section, Text *plain) {
    add_table(section, table_of_settings(section), NULL);
    add_table(section, table_of_scores(section), plain);
    draw_scores(section);
}

static void compare_cohorts(const Section *whole, const Sweep *sweep, Text *plain) {
    const bool together = sweep->all.count <= MOST_SIDE_BY_SIDE;
    if (together) {
        page_heading(whole->page, "Settings compared");
        compare_scores(whole, plain);
    }
    for (const Family *family = sweep->families; family < sweep->families + sweep->family_count; family++) {
        Section section = {whole->arena, whole->page, *family, sweep->family_count > 1 ? family->cohorts->label : ""};
        if (*section.subject && family->count > 1)
            section.subject = arena_format(whole->arena, "%s and its variants", section.subject);
        if (together && family->cohorts->runs[0]->is_fit)
            continue;
        page_heading(whole->page, *section.subject ? section.subject : "Fields and training");
        if (!together)
            compare_scores(&section, plain);
        draw_fields(&section);
        for (int c = 0; c < family->count; c++) {
            const Section single = section_of_cohort(&section, c);
            draw_snapshots(&single, true);
            draw_training(&single, true);
        }
    }
}

Status report_write(Arena *arena, const Result *runs, int count, const char *folder, FILE *out, Error *error) {
    const Sweep sweep = sweep_create(arena, runs, count);
    const char *title =
        count == 1 ? arena_format(arena, "pigan: %s", runs->name) : arena_format(arena, "pigan: %d runs", count);
    const Section whole = {arena, page_create(arena, title), sweep.all, ""};
    Text plain = text_create(arena);
    if (count == 1 && !runs->is_fit) {
        page_verdict(whole.page, tone_of(runs), verdict_of(runs));
        text_add(&plain, "%s", verdict_of(runs));
    } else {
        add_verdicts(arena, whole.page, runs, count);
    }
    const Table pooled = table_of_pooled(&whole);
    page_numbers(whole.page, &pooled);
    if (sweep.all.count == 1)
        describe_cohort(&whole, &plain);
    else
        compare_cohorts(&whole, &sweep, &plain);
    if (count > 1) {
        page_heading(whole.page, "The runs");
        add_table(&whole, table_of_runs(&whole), &plain);
    }
    TRY(page_write(whole.page, folder, error));
    if (out)
        fprintf(out, "%s\nReport: %s/report.html\n", plain.data, folder);
    return STATUS_OK;
}

static Status report_alone(Arena *arena, const char *folder, Error *error) {
    Result run;
    TRY(result_read(arena, folder, &run, error));
    return report_write(arena, &run, 1, folder, NULL, error);
}

Status report_run(Arena *arena, Context *context, const char *folder) {
    Arena *scratch = arena_child(arena);
    const Status status = context->rank == 0 ? report_alone(scratch, folder, &context->error) : STATUS_OK;
    arena_destroy(scratch);
    /* The files were this run's own, so trouble with them is no fault of the input. */
    return context_agree(context, status == STATUS_OK ? STATUS_OK : STATUS_FAILED);
}
