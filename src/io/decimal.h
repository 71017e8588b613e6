/* Numbers as people write them in tables. */
#pragma once

#include <stdbool.h>

#include "base/arena.h"

typedef enum { DECIMAL_AUTO, DECIMAL_POINT, DECIMAL_COMMA } Decimal;

/* Reads the whole of text[length] as a number whose decimal mark is `mark`, rounded as by strtod(). Also takes a
 * Fortran exponent, a typographic minus and "inf", and gives NaN for an empty text and words such as NA. Returns false
 * for anything else. */
bool decimal_parse(const char *text, size_t length, char mark, double *value);

/* Whether a number's one mark could as well separate thousands, as in 1,234 or 12.500. */
bool decimal_is_ambiguous(const char *text, size_t length);

/* The shortest text that reads back as `value`. */
const char *decimal_text(Arena *arena, double value);

/* Writes nine digits as "%.9g" does, several times as fast, and returns their end. The text is not terminated. */
enum { DECIMAL_FLOAT_BYTES = 16 };
char *decimal_print_float(float value, char *text);
