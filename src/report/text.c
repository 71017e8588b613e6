#include "report/text.h"

#include <math.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

Text text_create(Arena *arena) {
    return (Text){.arena = arena, .data = NEW(arena, char, 256), .capacity = 256};
}

void text_add(Text *text, const char *format, ...) {
    for (;;) {
        va_list arguments;
        va_start(arguments, format);
        const size_t added = (size_t)vsnprintf(text->data + text->size, text->capacity - text->size, format, arguments);
        va_end(arguments);
        if (text->size + added < text->capacity) {
            text->size += added;
            return;
        }
        text->capacity = 2 * (text->size + added + 1);
        text->data = arena_copy(text->arena, text->data, text->size, text->capacity, 1);
    }
}

static bool continues(char byte) {
    return (byte & 0xC0) == 0x80;
}

/* The bytes of the character at `at`, or 0 if it is a control character or not UTF-8, as a folder's name may be. */
static int character_size(const char *at) {
    const unsigned char first = (unsigned char)*at;
    if (first < 0x80)
        return first >= ' ' || first == '\n' || first == '\t';
    const int size = first < 0xC2 || first > 0xF4 ? 0 : 2 + (first >= 0xE0) + (first >= 0xF0);
    for (int i = 1; i < size; i++)
        if (!continues(at[i]))
            return 0;
    return size;
}

void text_add_escaped(Text *text, const char *plain) {
    while (*plain) {
        const int size = character_size(plain);
        if (size == 0)
            text_add(text, "\uFFFD");
        else if (strchr("<>&\"'", *plain))
            text_add(text, "&#%d;", *plain);
        else
            text_add(text, "%.*s", size, plain);
        plain += size ? size : 1;
    }
}

void text_add_csv(Text *text, const char *plain) {
    const char first = plain[strspn(plain, " \t\r\n")];
    text_add(text, first && strchr("=+-@", first) ? "\"'" : "\"");
    for (; *plain; plain++)
        text_add(text, *plain == '"' ? "\"%c" : "%c", *plain);
    text_add(text, "\"");
}

void text_add_csv_number(Text *text, double value) {
    if (!isnan(value))
        text_add(text, "%.10g", value);
}

int text_length(const char *plain) {
    int length = 0;
    for (; *plain; plain++)
        length += !continues(*plain);
    return length;
}

static const char *after_characters(const char *plain, int count) {
    while (*plain && (count > 0 || continues(*plain)))
        count -= !continues(*plain++);
    return plain;
}

const char *text_shortened(Arena *arena, const char *plain, int length) {
    const int whole = text_length(plain), tail = (length - 1) / 2;
    if (whole <= length)
        return plain;
    return arena_format(arena, "%.*s…%s", (int)(after_characters(plain, length - 1 - tail) - plain), plain,
                        after_characters(plain, whole - tail));
}
