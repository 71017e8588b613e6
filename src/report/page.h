/* A self-contained HTML page, built from top to bottom. Each call copies what it needs. Nothing here is collective. */
#pragma once

#include "base/arena.h"
#include "report/figure.h"

typedef struct Page Page;

Page *page_create(Arena *arena, const char *title);

typedef enum { TONE_GOOD, TONE_CAUTION, TONE_POOR } Tone;

/* A box, meant to come first. The first line of `text` is its headline, and each further line an item below it. */
void page_verdict(Page *page, Tone tone, const char *text);

void page_heading(Page *page, const char *text);
void page_paragraph(Page *page, const char *text);

/* Folded text in a fixed-width font, such as a run file. */
void page_listing(Page *page, const char *title, const char *text);

/* Figures that follow one another stand side by side. */
void page_chart(Page *page, const Chart *chart);
void page_map(Page *page, const Map *map);
void page_table(Page *page, const Table *table);

/* A table that goes only into its CSV file. */
void page_numbers(Page *page, const Table *table);

/* Writes folder/report.html and, in folder/figures/, each figure as SVG and the numbers of each figure and table as
 * CSV. Creates the folders. */
Status page_write(Page *page, const char *folder, Error *error);
