#include "report/page.h"

#include <string.h>

#include "io/files.h"
#include "report/svg.h"
#include "report/table.h"

static const char STYLE[] =
    "body{font:15px/1.45 system-ui,Helvetica,Arial,sans-serif;color:#111;background:#fff;max-width:1380px;"
    "margin:0 auto;padding:1em 1.5em;overflow-wrap:break-word}\n"
    "h1{font-size:1.6em}h2{font-size:1.25em;margin-top:1.6em;border-bottom:1px solid #bbb;break-after:avoid}\n"
    "p{max-width:60em}\n"
    ".verdict{border:2px solid;border-left-width:12px;padding:.6em 1em}.verdict ul{margin:.4em 0 0}\n"
    ".good{border-color:#0072b2}.caution{border-color:#e69f00}.poor{border-color:#d55e00}\n"
    "figure{display:inline-block;vertical-align:top;width:440px;max-width:100%;margin:.7em 14px .7em 0;"
    "break-inside:avoid}\n"
    "figure svg{display:block;max-width:100%;height:auto}figcaption{font-size:13px;color:#333}\n"
    "figure.table{display:block;width:auto;overflow-x:auto;break-inside:auto}\n"
    "table{border-collapse:collapse;font-size:13px;font-variant-numeric:tabular-nums;margin-top:.4em}\n"
    "th,td{text-align:left;padding:.2em .9em .2em 0;border-bottom:1px solid #ddd}\n"
    "th{border-color:#111;vertical-align:bottom}tr{break-inside:avoid}td:first-child{white-space:nowrap}\n"
    "pre{background:#f4f4f4;padding:.8em;white-space:pre-wrap}\n"
    "@media print{body{font-size:12px;padding:0}figure{width:47%}figcaption{font-size:10px}table{font-size:8px}"
    "th,td{padding-right:.4em}th{overflow-wrap:anywhere}}\n";

enum { LONGEST_NAME = 80 };

typedef struct Attachment {
    struct Attachment *next;
    const char *name;
    Text svg, csv; /* a table has no picture */
} Attachment;

struct Page {
    Arena *arena;
    Text html;
    Attachment *attachments;
};

static void add_element(Page *page, const char *tag, const char *text) {
    text_add(&page->html, "<%s>", tag);
    text_add_escaped(&page->html, text);
    text_add(&page->html, "</%s>\n", tag);
}

Page *page_create(Arena *arena, const char *title) {
    Page *page = NEW(arena, Page, 1);
    *page = (Page){.arena = arena, .html = text_create(arena)};
    text_add(&page->html, "<!DOCTYPE html>\n<html lang=\"en\" data-pigan-format=\"1\"><head><meta charset=\"utf-8\">\n"
                          "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n"
                          "<meta name=\"generator\" content=\"pigan " PIGAN_VERSION "\">\n");
    add_element(page, "title", title);
    text_add(&page->html, "<style>\n%s</style></head><body>\n", STYLE);
    add_element(page, "h1", title);
    return page;
}

void page_verdict(Page *page, Tone tone, const char *text) {
    static const char *const classes[] = {"good", "caution", "poor"};
    text_add(&page->html, "<div class=\"verdict %s\">", classes[tone]);
    for (const char *line = text; *line; line += strspn(line, "\n ")) {
        const int length = (int)strcspn(line, "\n");
        add_element(page, line == text ? "strong" : "li", arena_format(page->arena, "%.*s", length, line));
        if (line == text)
            text_add(&page->html, "<ul>");
        line += length;
    }
    text_add(&page->html, "</ul></div>\n");
}

void page_heading(Page *page, const char *text) {
    add_element(page, "h2", text);
}

void page_paragraph(Page *page, const char *text) {
    add_element(page, "p", text);
}

void page_listing(Page *page, const char *title, const char *text) {
    text_add(&page->html, "<details>");
    add_element(page, "summary", title);
    add_element(page, "pre", text);
    text_add(&page->html, "</details>\n");
}

static bool is_taken(const Page *page, const char *name) {
    const Attachment *other = page->attachments;
    while (other && strcmp(other->name, name) != 0)
        other = other->next;
    return other != NULL;
}

/* Lower-case letters, digits and hyphens, so that a title can name nothing but a file in the folder. */
static const char *file_name(const Page *page, const char *title) {
    char stem[LONGEST_NAME + 2] = "";
    int length = 0;
    for (bool parted = false; *title && length < LONGEST_NAME; title++) {
        const char letter = (char)(*title >= 'A' && *title <= 'Z' ? *title - 'A' + 'a' : *title);
        const bool kept = (letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9');
        if (kept && parted && length > 0)
            stem[length++] = '-';
        if (kept)
            stem[length++] = letter;
        parted = !kept;
    }
    const char *name = arena_format(page->arena, "%s", length ? stem : "figure");
    for (int copy = 2; is_taken(page, name); copy++)
        name = arena_format(page->arena, "%s-%d", length ? stem : "figure", copy);
    return name;
}

static Attachment *attach(Page *page, const char *title) {
    Attachment *made = NEW(page->arena, Attachment, 1);
    *made = (Attachment){page->attachments, file_name(page, title), text_create(page->arena), text_create(page->arena)};
    return page->attachments = made;
}

static void add_caption(Page *page, const char *title, const char *caption) {
    text_add(&page->html, "<figcaption>");
    add_element(page, "strong", arena_format(page->arena, "%s.", title));
    text_add_escaped(&page->html, caption ? caption : "");
    text_add(&page->html, "</figcaption>\n");
}

static void add_figure(Page *page, const Attachment *figure, const char *title, const char *caption) {
    text_add(&page->html, "<figure id=\"%s\">%s", figure->name, figure->svg.data);
    add_caption(page, title, caption);
    text_add(&page->html, "</figure>");
}

void page_chart(Page *page, const Chart *chart) {
    Attachment *figure = attach(page, chart->title);
    chart_to_svg(&figure->svg, chart);
    chart_to_csv(&figure->csv, chart);
    add_figure(page, figure, chart->title, chart->caption);
}

void page_map(Page *page, const Map *map) {
    Attachment *figure = attach(page, map->title);
    map_to_svg(&figure->svg, map);
    map_to_csv(&figure->csv, map);
    add_figure(page, figure, map->title, map->caption);
}

void page_numbers(Page *page, const Table *table) {
    table_to_csv(&attach(page, table->title)->csv, table);
}

void page_table(Page *page, const Table *table) {
    page_numbers(page, table);
    text_add(&page->html, "<figure class=\"table\" id=\"%s\">", page->attachments->name);
    add_caption(page, table->title, table->caption);
    table_to_html(&page->html, table);
    text_add(&page->html, "</figure>\n");
}

static Status write_text(const Text *text, const char *folder, const char *name, const char *ending, Error *error) {
    if (text->size == 0)
        return STATUS_OK;
    return file_write(arena_format(text->arena, "%s/%s.%s", folder, name, ending), text->data, text->size, error);
}

Status page_write(Page *page, const char *folder, Error *error) {
    const char *figures = arena_format(page->arena, "%s/figures", folder);
    TRY(folder_create(figures, error));
    for (const Attachment *figure = page->attachments; figure; figure = figure->next) {
        TRY(write_text(&figure->svg, figures, figure->name, "svg", error));
        TRY(write_text(&figure->csv, figures, figure->name, "csv", error));
    }
    page_paragraph(page, "The folder 'figures' beside this page has each figure as SVG, and its numbers as CSV.");
    text_add(&page->html, "</body></html>\n");
    return write_text(&page->html, folder, "report", "html", error);
}
