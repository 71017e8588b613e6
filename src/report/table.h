/* A table in the three forms that it is read in. */
#pragma once

#include "report/figure.h"
#include "report/text.h"

/* `value` to `digits` significant digits; a whole number is written in full, and NaN as nothing. */
const char *number_text(Arena *arena, double value, int digits);

void table_to_html(Text *html, const Table *table);
void table_to_csv(Text *csv, const Table *table);

/* Aligned columns for a terminal, which are also Markdown. */
void table_to_plain(Text *plain, const Table *table);
