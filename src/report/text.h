/* Text that grows, with the escaping that keeps users' words from becoming markup or formulas. */
#pragma once

#include "base/arena.h"

typedef struct {
    Arena *arena;
    char *data; /* ends in a zero byte */
    size_t size, capacity;
} Text;

Text text_create(Arena *arena);

void text_add(Text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* For HTML and SVG. Bytes that XML does not allow become the replacement character. */
void text_add_escaped(Text *text, const char *plain);

/* One quoted CSV cell. Text that a spreadsheet would run as a formula gets an apostrophe before it. */
void text_add_csv(Text *text, const char *plain);

/* One CSV cell, empty for NaN. */
void text_add_csv_number(Text *text, double value);

/* The number of characters in UTF-8 text. */
int text_length(const char *plain);

/* `plain` in at most `length` characters, with an ellipsis in its middle if some had to go. */
const char *text_shortened(Arena *arena, const char *plain, int length);
