#include "report/fit_files.h"

#include <math.h>

#include "base/numeric.h"
#include "io/files.h"
#include "report/page.h"
#include "report/text.h"

enum { MOST_DRAWN_GROUPS = 8 };

static Status write_history(Arena *arena, const Fit *fit, const char *folder, Error *error) {
    Text text = text_create(arena);
    text_add(&text, "iteration,seconds,loss,misfit");
    for (int s = 0; s < fit->problem->symbol_count; s++)
        if (fit->problem->symbols[s].kind == SYMBOL_PARAMETER) {
            text_add(&text, ",");
            text_add_csv(&text, fit->problem->symbols[s].name);
        }
    for (int i = 0; i < fit->history_rows * fit->history_columns; i++) {
        text_add(&text, i % fit->history_columns ? "," : "\n");
        if (!isnan(fit->history[i]))
            text_add(&text, "%.12g", fit->history[i]);
    }
    text_add(&text, "\n");
    return file_write(arena_format(arena, "%s/history.csv", folder), text.data, text.size, error);
}

static Status write_curve(Arena *arena, const Problem *problem, const Curve *curve, const char *folder, Error *error) {
    const Symbol *own = &problem->symbols[curve->symbol];
    Text text = text_create(arena);
    for (int i = 0; i <= own->arity; i++) {
        text_add_csv(&text, i < own->arity ? problem->symbols[own->arguments[i]].name : own->name);
        text_add(&text, i < own->arity ? "," : "\n");
    }
    for (int p = 0; p < curve->count; p++) {
        for (int i = 0; i < own->arity; i++)
            text_add(&text, "%.12g,", curve->arguments[i][p]);
        text_add(&text, "%.12g\n", curve->values[p]);
    }
    TRY(folder_create(arena_format(arena, "%s/functions", folder), error));
    return file_write(arena_format(arena, "%s/functions/%s.csv", folder, own->name), text.data, text.size, error);
}

Status fit_write_tables(Arena *arena, const Fit *fit, const char *folder, Error *error) {
    for (int c = 0; c < fit->curve_count; c++)
        TRY(write_curve(arena, fit->problem, &fit->curves[c], folder, error));
    return write_history(arena, fit, folder, error);
}

static void add_parameters(Arena *arena, Page *page, const Fit *fit) {
    static const char *const header[] = {"parameter", "value", "standard error", "95% from", "95% to"};
    const int rows = fit->history_columns - HISTORY_PARAMETERS;
    Cell *cells = NEW(arena, Cell, (size_t)rows * COUNT_OF(header)), *next = cells;
    for (int s = 0; s < fit->problem->symbol_count; s++) {
        if (fit->problem->symbols[s].kind != SYMBOL_PARAMETER)
            continue;
        const double value = fit_parameter(fit, s), error = fit->uncertainty.error[s];
        *next++ = (Cell){fit->problem->symbols[s].name, 0};
        *next++ = (Cell){NULL, value};
        *next++ = (Cell){fit->uncertainty.undetermined[s] ? "undetermined" : NULL, error};
        *next++ = (Cell){NULL, value - fit->uncertainty.quantile * error};
        *next++ = (Cell){NULL, value + fit->uncertainty.quantile * error};
    }
    if (rows > 0)
        page_table(page, &(Table){"Parameters", NULL, rows, COUNT_OF(header), header, cells, 6});
}

/* Some readings of one symbol, as columns. */
typedef struct {
    int count;
    double *place[MAX_AXES], *mean, *misfit;
} Marks;

static Marks marks_of(Arena *arena, const Fit *fit, Range rows, int symbol) {
    Marks marks = {0,
                   {NEW(arena, double, rows.count), NEW(arena, double, rows.count)},
                   NEW(arena, double, rows.count),
                   NEW(arena, double, rows.count)};
    for (int64_t r = rows.first; r < rows.first + rows.count; r++) {
        const Reading *reading = &fit->readings.rows[r];
        if (reading->symbol != symbol)
            continue;
        for (int a = 0; a < MAX_AXES; a++)
            marks.place[a][marks.count] = reading->point.x[a];
        marks.mean[marks.count] = reading->mean;
        marks.misfit[marks.count++] = fit->objective.misfits[r];
    }
    return marks;
}

/* A function of one argument as lines, and of two as maps; one of three is left to its table. */
static void draw_curve(Arena *arena, Page *page, const Problem *problem, const Curve *curve, const char *title,
                       Marks marks) {
    const Symbol *own = &problem->symbols[curve->symbol];
    const char *across = problem->symbols[own->arguments[0]].name;
    if (own->arity == 1) {
        Series series[3] = {{"fitted", MARK_LINE, 0, curve->count, curve->arguments[0], curve->values, NULL}};
        int count = 1;
        if (curve->truth)
            series[count++] =
                (Series){"truth", MARK_LINE, STYLE_REFERENCE, curve->count, curve->arguments[0], curve->truth, NULL};
        if (marks.count > 0)
            series[count++] =
                (Series){"readings", MARK_POINTS, 1, marks.count, marks.place[own->arguments[0]], marks.mean, NULL};
        page_chart(
            page,
            &(Chart){.title = title, .x_label = across, .y_label = own->name, .series_count = count, .series = series});
    }
    for (int m = 0; own->arity == 2 && m < (curve->truth ? 2 : 1); m++)
        page_map(page, &(Map){.title = m ? arena_format(arena, "True %s", own->name) : title,
                              .x_label = across,
                              .y_label = problem->symbols[own->arguments[1]].name,
                              .value_label = own->name,
                              .low = {curve->arguments[0][0], curve->arguments[1][0]},
                              .high = {curve->arguments[0][curve->count - 1], curve->arguments[1][curve->count - 1]},
                              .nodes = {curve->nodes[0], curve->nodes[1]},
                              .values = m ? curve->truth : curve->values,
                              .sensor_count = marks.count,
                              .sensor_x = marks.place[0],
                              .sensor_y = marks.place[1]});
}

static void draw_solutions(Arena *arena, Page *page, const Fit *fit) {
    const Problem *problem = fit->problem;
    const Mesh *mesh = &fit->mesh;
    Curve curve = {.symbol = problem->unknown, .count = mesh->count, .nodes = {mesh->nodes[0], mesh->nodes[1]}};
    for (int a = 0; a < MAX_AXES; a++) {
        curve.arguments[a] = NEW(arena, double, mesh->count);
        for (int n = 0; n < mesh->count; n++)
            curve.arguments[a][n] = domain_grid_point(&mesh->domain, mesh->nodes, n).x[a];
    }
    page_heading(page, "Solutions");
    for (int g = 0; g < min_int(problem->group_count, MOST_DRAWN_GROUPS); g++) {
        curve.values = fit->u + (size_t)g * mesh->count;
        draw_curve(arena, page, problem, &curve,
                   arena_format(arena, "%s in group %d", problem->symbols[problem->unknown].name, g),
                   marks_of(arena, fit, fit->readings.groups[g], problem->unknown));
    }
}

static void draw_misfits(Arena *arena, Page *page, const Fit *fit) {
    const char *name = fit->problem->symbols[fit->problem->unknown].name;
    const Marks marks = marks_of(arena, fit, (Range){0, fit->readings.count}, fit->problem->unknown);
    page_heading(page, "Misfit");
    page_chart(page,
               &(Chart){.title = "Misfit of each reading",
                        .caption = "A pattern, in place of an even scatter, is something that the fit has missed.",
                        .x_label = arena_format(arena, "reading of %s", name),
                        .y_label = "fitted minus read",
                        .series_count = 1,
                        .series = &(Series){NULL, MARK_POINTS, 0, marks.count, marks.mean, marks.misfit, NULL}});
    double *x = NEW(arena, double, fit->history_rows), *y = NEW(arena, double, fit->history_rows);
    for (int row = 0; row < fit->history_rows; row++) {
        x[row] = fit->history[row * fit->history_columns + HISTORY_ITERATION];
        y[row] = fit->history[row * fit->history_columns + HISTORY_MISFIT];
    }
    page_chart(page, &(Chart){.title = "Convergence",
                              .x_label = "iteration",
                              .y_label = "misfit over the readings' spread",
                              .log_y = true,
                              .series_count = 1,
                              .series = &(Series){NULL, MARK_LINE, 0, fit->history_rows, x, y, NULL}});
}

Status fit_write_page(Arena *arena, const Fit *fit, const char *folder, Error *error) {
    static const Tone tones[] = {[TRUST_GOOD] = TONE_GOOD, [TRUST_CAUTION] = TONE_CAUTION, [TRUST_POOR] = TONE_POOR};
    const Problem *problem = fit->problem;
    Page *page =
        page_create(arena, arena_format(arena, "Fit of %s",
                                        problem_names(arena, problem, 1U << SYMBOL_PARAMETER | 1U << SYMBOL_FUNCTION)));
    page_verdict(page, tones[fit->trust], fit->verdict);
    page_paragraph(page, arena_format(arena, "%d iterations of %s.", fit->iterations, fit_method_name(problem)));
    add_parameters(arena, page, fit);
    if (fit->curve_count > 0)
        page_heading(page, "Functions");
    for (const Curve *curve = fit->curves; curve < fit->curves + fit->curve_count; curve++)
        draw_curve(arena, page, problem, curve, arena_format(arena, "Fitted %s", problem->symbols[curve->symbol].name),
                   marks_of(arena, fit, (Range){0, fit->readings.count}, curve->symbol));
    draw_solutions(arena, page, fit);
    draw_misfits(arena, page, fit);
    page_listing(page, "Run file", problem_to_yaml(arena, problem));
    return page_write(page, folder, error);
}
