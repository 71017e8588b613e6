#include "io/table.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/numeric.h"

enum { STRETCH_BYTES = 1 << 18, SAMPLE_BYTES = 1 << 18, SPARE_CELLS = 1024, MAX_ANNOTATIONS = 3 };

struct Cursor {
    const Table *table;
    Records *records;
    Place place; /* of the present row */
    Span row;
    Span *cells;
};

static Status cursor_open(Arena *arena, const Table *table, Cursor **cursor, Error *error) {
    *cursor = NEW(arena, Cursor, 1);
    (*cursor)->table = table;
    (*cursor)->cells = NEW(arena, Span, table->width + SPARE_CELLS);
    return records_open(arena, table->request.path, &(*cursor)->records, error);
}

static bool is_blank(const Table *table, Span record) {
    static const char filler[] = {' ', '\t', '"', '\x1a'};
    for (size_t i = 0; i < record.length; i++)
        if (record.text[i] != table->separator && !memchr(filler, record.text[i], sizeof filler))
            return false;
    return true;
}

/* Blank lines, repeats of the header and comments are not. A full line that starts like #N/A is left to split(). */
static bool is_row(const Table *table, Span record) {
    const Span header = table->header;
    if (is_blank(table, record) ||
        (record.length == header.length && memcmp(record.text, header.text, header.length) == 0))
        return false;
    return record.text[0] != '#' || (record.length > 1 && record.text[1] != ' ' &&
                                     record_split(record, table->separator, NULL, 0) >= table->least);
}

/* Moves to the next row that starts before `limit`; the row's text is NULL if there is none. */
static Status advance(Cursor *cursor, int64_t limit, Error *error) {
    do {
        cursor->place = records_tell(cursor->records);
        cursor->row = (Span){0};
        if (cursor->place.offset < limit)
            TRY(records_next(cursor->records, cursor->table->separator, &cursor->row, error));
    } while (cursor->row.text && !is_row(cursor->table, cursor->row));
    return STATUS_OK;
}

static bool is_total(Span cell) {
    static const char *const words[] = {"total", "totals", "grand total", "subtotal", "sum", "mean", "average"};
    cell.length -= cell.length > 0 && cell.text[cell.length - 1] == ':';
    for (int i = 0; i < COUNT_OF(words); i++)
        if (cell.length == strlen(words[i]) && strncasecmp(cell.text, words[i], cell.length) == 0)
            return true;
    return false;
}

static Status split(Cursor *cursor, Error *error) {
    const Table *table = cursor->table;
    const int room = table->width + SPARE_CELLS;
    int count = record_split(cursor->row, table->separator, cursor->cells, room);
    while (count > table->width && count <= room && cursor->cells[count - 1].length == 0)
        count--;
    if (count < table->least || count > table->width)
        return BAD_INPUT(error, "%s:%" PRId64 ": this row has %d cells and the header has %d; %s", table->request.path,
                         cursor->place.line, count, table->least,
                         count < table->least
                             ? "write NA for a gap, and put '# ' before a note"
                             : "name every column, and put quotes round a cell that holds the separator");
    double gap = 0;
    if (cursor->row.text[0] == '#' && !decimal_parse(cursor->cells[0].text, cursor->cells[0].length, '.', &gap))
        return BAD_INPUT(error,
                         "%s:%" PRId64 ": this starts with '#' and may be a row or a comment; put its first cell in "
                         "quotes, or a space after the '#'",
                         table->request.path, cursor->place.line);
    if (table->request.texts == 0 && is_total(cursor->cells[0]))
        return BAD_INPUT(error, "%s:%" PRId64 ": this row sums up the others ('%.*s'); remove it", table->request.path,
                         cursor->place.line, (int)cursor->cells[0].length, cursor->cells[0].text);
    return STATUS_OK;
}

static Span wanted_cell(const Cursor *cursor, int column) {
    return cursor->cells[cursor->table->columns[column]];
}

static Status refuse_cell(const Cursor *cursor, int column, const char *cause, Error *error) {
    const Span cell = wanted_cell(cursor, column);
    return BAD_INPUT(error, "%s:%" PRId64 ": column '%.80s': '%.*s' %s", cursor->table->request.path,
                     cursor->place.line, cursor->table->request.names[column], min_int((int)cell.length, 60), cell.text,
                     cause);
}

static Status refuse_number(const Cursor *cursor, int column, Error *error) {
    const Span cell = wanted_cell(cursor, column);
    const bool point = cursor->table->mark == '.';
    if (memchr(cell.text, point ? ',' : '.', cell.length))
        return refuse_cell(cursor, column,
                           point ? "is not a number with a decimal point, which this table uses; use one decimal mark "
                                   "and no thousands separators"
                                 : "is not a number with a decimal comma, which this table uses; use one decimal mark "
                                   "and no thousands separators",
                           error);
    return refuse_cell(cursor, column,
                       "is not a number; write it without units or separators, and leave a gap empty or write NA",
                       error);
}

Status cursor_next(Cursor *cursor, double *numbers, Error *error) {
    const Table *table = cursor->table;
    TRY(advance(cursor, INT64_MAX, error));
    if (!cursor->row.text)
        return BAD_INPUT(error, "%s: this has changed since the run began", table->request.path);
    TRY(split(cursor, error));
    for (int column = table->request.texts; column < table->request.count; column++) {
        const Span cell = wanted_cell(cursor, column);
        if (!decimal_parse(cell.text, cell.length, table->mark, numbers++))
            return refuse_number(cursor, column, error);
    }
    return STATUS_OK;
}

Status cursor_create(Arena *arena, const Table *table, int64_t row, Cursor **cursor, Error *error) {
    TRY(cursor_open(arena, table, cursor, error));
    const Landmark *landmark = table->landmarks;
    while (landmark + 1 < table->landmarks + table->landmark_count && landmark[1].row <= row)
        landmark++;
    records_seek((*cursor)->records, landmark->place);
    for (int64_t skipped = landmark->row; skipped < row; skipped++)
        TRY(advance(*cursor, INT64_MAX, error));
    return STATUS_OK;
}

int64_t cursor_line(const Cursor *cursor) {
    return cursor->place.line;
}

const char *cursor_text(Arena *arena, const Cursor *cursor, int column) {
    const Span cell = wanted_cell(cursor, column);
    return cell_copy(cell, NEW(arena, char, cell.length + 1), cell.length + 1);
}

/* Such as "1,5", "12 m" or "<0.5", and unlike "m2" or "1/s". */
static bool resembles_number(Span cell) {
    size_t i = 0;
    while (i < cell.length && !isalnum((unsigned char)cell.text[i]))
        i++;
    return i < cell.length && isdigit((unsigned char)cell.text[i]) && !memchr(cell.text, '/', cell.length);
}

/* Whether the present row has words, and nothing like a number, in the wanted columns. */
static bool is_annotation(const Cursor *cursor) {
    bool words = false;
    for (int column = 0; column < cursor->table->request.count; column++) {
        const Span cell = wanted_cell(cursor, column);
        double value = NAN;
        const bool parsed = decimal_parse(cell.text, cell.length, '.', &value);
        if (parsed ? !isnan(value) : resembles_number(cell))
            return false;
        words |= !parsed;
    }
    return words;
}

static Status skip_annotations(Table *table, Cursor *cursor, Error *error) {
    records_seek(cursor->records, table->body);
    for (; table->request.annotated && table->annotations < MAX_ANNOTATIONS; table->annotations++) {
        TRY(advance(cursor, INT64_MAX, error));
        if (!cursor->row.text || split(cursor, error) != STATUS_OK || !is_annotation(cursor))
            break;
        table->body = records_tell(cursor->records);
    }
    return STATUS_OK;
}

/* The first number that can be read in only one way decides. Failing that, the request does, or else the separator's
 * custom, unless the numbers go against it. */
static Status choose_mark(Table *table, Cursor *cursor, Error *error) {
    const Decimal given = table->request.decimal;
    const char custom = table->separator == ';' ? ',' : '.', other = custom == ',' ? '.' : ',';
    table->mark = given == DECIMAL_AUTO ? custom : given == DECIMAL_POINT ? '.' : ',';
    Status doubt = STATUS_OK;
    records_seek(cursor->records, table->body);
    for (;;) {
        TRY(advance(cursor, table->body.offset + SAMPLE_BYTES, error));
        if (!cursor->row.text)
            break;
        TRY(split(cursor, error));
        for (int column = table->request.texts; column < table->request.count; column++) {
            const Span cell = wanted_cell(cursor, column);
            double value = 0;
            const bool usual = decimal_parse(cell.text, cell.length, custom, &value);
            if (usual == decimal_parse(cell.text, cell.length, other, &value))
                continue;
            if (!decimal_is_ambiguous(cell.text, cell.length)) {
                table->mark = usual ? custom : other;
                return STATUS_OK;
            }
            if (!usual && given == DECIMAL_AUTO && doubt == STATUS_OK)
                doubt = refuse_cell(cursor, column,
                                    "is ambiguous, since its mark may separate thousands; give the group's 'decimal' "
                                    "as point or comma, or write the number with one more decimal",
                                    error);
        }
    }
    return doubt;
}

/* What one stretch of the file holds. They are summed over the ranks as doubles. */
typedef struct {
    double start, end, rows, lines;
} Stretch;

static Status count_stretches(Cursor *cursor, Range share, Stretch *stretches, Error *error) {
    const Place body = cursor->table->body;
    records_seek(cursor->records, body);
    if (share.first > 0 && share.count > 0) {
        Span rest;
        records_seek(cursor->records, (Place){body.offset + share.first * STRETCH_BYTES - 1, 0});
        TRY(records_next(cursor->records, BY_NOTHING, &rest, error));
    }
    for (int64_t i = share.first; i < share.first + share.count; i++) {
        const Place start = records_tell(cursor->records);
        int64_t rows = -1;
        do {
            TRY(advance(cursor, body.offset + (i + 1) * STRETCH_BYTES, error));
            rows++;
        } while (cursor->row.text);
        const Place end = records_tell(cursor->records);
        stretches[i] = (Stretch){start.offset, end.offset, rows, end.line - start.line};
    }
    return STATUS_OK;
}

static Status index_rows(Arena *arena, Context *context, Table *table, Cursor *cursor) {
    int64_t size = records_file_size(cursor->records);
    context_broadcast(context, &size, sizeof size);
    const int count = table->landmark_count = (int)((size - table->body.offset) / STRETCH_BYTES + 1);
    Stretch *stretches = NEW(arena, Stretch, count);
    const Range share = range_share(count, context->rank, context->ranks);
    bool joined = context_agree(context, count_stretches(cursor, share, stretches, &context->error)) == STATUS_OK;
    context_sum(context, (double *)stretches, count * sizeof(Stretch) / sizeof(double));
    for (int i = 1; i < count; i++)
        joined &= stretches[i].start == stretches[i - 1].end;
    /* A rank may have started inside a quoted cell, and only a count from the top can tell. */
    if (!joined) {
        const Range all = {0, context->rank == 0 ? count : 0};
        TRY(context_agree(context, count_stretches(cursor, all, stretches, &context->error)));
        context_broadcast(context, stretches, count * sizeof(Stretch));
    }
    table->landmarks = NEW(arena, Landmark, count);
    for (int64_t i = 0, line = table->body.line; i < count; i++) {
        table->landmarks[i] = (Landmark){{(int64_t)stretches[i].start, line}, table->rows};
        table->rows += (int64_t)stretches[i].rows;
        line += (int64_t)stretches[i].lines;
    }
    return STATUS_OK;
}

static Status read_top(Arena *arena, Arena *scratch, Table *table, Cursor **cursor, Error *error) {
    Records *records = NULL;
    TRY(records_open(scratch, table->request.path, &records, error));
    TRY(table_find_header(arena, records, table, error));
    TRY(cursor_open(scratch, table, cursor, error));
    TRY(skip_annotations(table, *cursor, error));
    return choose_mark(table, *cursor, error);
}

Status table_open(Arena *arena, Context *context, const TableRequest *request, Table **table) {
    *table = NEW(arena, Table, 1);
    (*table)->request = *request;
    Arena *scratch = arena_create();
    Cursor *cursor = NULL;
    Status status = context_agree(context, read_top(arena, scratch, *table, &cursor, &context->error));
    if (status == STATUS_OK && cursor)
        status = index_rows(arena, context, *table, cursor);
    arena_destroy(scratch);
    if (status == STATUS_OK && (*table)->rows == 0)
        return BAD_INPUT(&context->error, "%s: there are no rows under the header", request->path);
    return status;
}

const char *table_quote(Arena *arena, const char *text) {
    if (!strpbrk(text, ",;\"#\t\r\n "))
        return text;
    char *quoted = NEW(arena, char, 2 * strlen(text) + 3), *end = quoted;
    *end++ = '"';
    for (; *text; text++) {
        *end++ = *text;
        if (*text == '"')
            *end++ = '"';
    }
    *end = '"';
    return quoted;
}
