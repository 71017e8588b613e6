#include "report/table.h"

#include <math.h>

#include "base/numeric.h"

enum { HEADER = -1 };

const char *number_text(Arena *arena, double value, int digits) {
    if (isnan(value))
        return "";
    const bool whole = fabs(value) < 1e12 && (value == round(value) || fabs(value) >= pow(10, digits) - 0.5);
    return whole ? arena_format(arena, "%.0f", value + 0.0) : arena_format(arena, "%.*g", digits, value);
}

static Cell cell_at(const Table *table, int row, int column) {
    return row == HEADER ? (Cell){.text = table->header[column]} : table->cells[row * table->columns + column];
}

static const char *text_at(Arena *arena, const Table *table, int row, int column) {
    const Cell cell = cell_at(table, row, column);
    return cell.text ? cell.text : number_text(arena, cell.number, table->digits ? table->digits : 3);
}

void table_to_html(Text *html, const Table *table) {
    text_add(html, "<table>");
    for (int row = HEADER; row < table->rows; row++) {
        const char *tag = row == HEADER ? "th" : "td";
        text_add(html, "<tr>");
        for (int column = 0; column < table->columns; column++) {
            text_add(html, "<%s>", tag);
            text_add_escaped(html, text_at(html->arena, table, row, column));
            text_add(html, "</%s>", tag);
        }
        text_add(html, "</tr>\n");
    }
    text_add(html, "</table>\n");
}

void table_to_csv(Text *csv, const Table *table) {
    for (int row = HEADER; row < table->rows; row++) {
        for (int column = 0; column < table->columns; column++) {
            const Cell cell = cell_at(table, row, column);
            if (cell.text)
                text_add_csv(csv, cell.text);
            else
                text_add_csv_number(csv, cell.number);
            text_add(csv, column + 1 < table->columns ? "," : "\n");
        }
    }
}

/* Control characters would move the cursor or break the row. */
static const char *printable(Arena *arena, const char *text) {
    char *copy = arena_format(arena, "%s", text);
    for (char *at = copy; *at; at++)
        if ((unsigned char)*at < ' ')
            *at = '?';
    return copy;
}

void table_to_plain(Text *plain, const Table *table) {
    int *widths = NEW(plain->arena, int, table->columns);
    for (int row = HEADER; row < table->rows; row++)
        for (int column = 0; column < table->columns; column++)
            widths[column] = max_int(widths[column], text_length(text_at(plain->arena, table, row, column)));
    for (int row = HEADER; row < table->rows; row++) {
        for (int column = 0; column < table->columns; column++) {
            const char *text = printable(plain->arena, text_at(plain->arena, table, row, column));
            text_add(plain, "| %s%*s ", text, widths[column] - text_length(text), "");
        }
        text_add(plain, "|\n");
        for (int column = 0; column < table->columns && row == HEADER; column++) {
            text_add(plain, "| ");
            for (int i = 0; i < widths[column]; i++)
                text_add(plain, "-");
            text_add(plain, column + 1 < table->columns ? " " : " |\n");
        }
    }
}
