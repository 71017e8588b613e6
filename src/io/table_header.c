/* Finding a table's header and separator from the names that it must hold. */
#include <ctype.h>
#include <iconv.h>
#include <inttypes.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

#include "base/numeric.h"
#include "io/table.h"

enum { NAME_BYTES = 256, FOLDED_BYTES = 4 * NAME_BYTES + 1 };
enum { SEARCH_LINES = 2000, SEARCH_BYTES = 4 << 20, MAX_COLUMNS = 100000, ABSENT = -1 };

static const char SEPARATORS[] = {'\t', ';', ',', '|', BY_BLANKS};

typedef struct {
    const char *folded;
    int index;
} Wanted;

typedef struct {
    Arena *arena;
    const TableRequest *request;
    Wanted *sorted;
    int room;
    Span *cells; /* [room] */
    int *columns;
    bool *exact; /* [wanted]: its column has the same spelling */
    iconv_t to_ascii;
} Matcher;

/* One line, read with one separator. */
typedef struct {
    Place place;
    char separator;
    int width, found;
    int repeated; /* a wanted name that two columns have, or ABSENT */
    int score;
} Candidate;

/* The plain letter under an accented Latin one, or 0. */
static wchar_t base_letter(iconv_t to_ascii, wchar_t letter) {
    char plain[8] = "", *in = (char *)&letter, *out = plain;
    size_t left = sizeof letter, room = sizeof plain;
    const bool latin = letter >= L'\u00e0' && letter <= L'\u024f';
    return latin && iconv(to_ascii, &in, &left, &out, &room) != (size_t)-1 && out == plain + 1 && isalpha(*plain)
               ? *plain
               : 0;
}

/* Lower case, without the invisible characters that spreadsheets leave, and with an accent spelt the same whether it
 * was part of its letter or followed it. Bytes that are not UTF-8 stay. */
static void fold(const Matcher *matcher, const char *name, char folded[FOLDED_BYTES]) {
    static const wchar_t first_accent = L'\u0300', last_accent = L'\u036f';
    wchar_t given[NAME_BYTES], wide[2 * NAME_BYTES + 1];
    const size_t count = mbstowcs(given, name, NAME_BYTES);
    snprintf(folded, FOLDED_BYTES, "%s", name);
    if (count == (size_t)-1)
        return;
    size_t length = 0;
    for (size_t i = 0; i < count; i++) {
        const wchar_t c = given[i] == L'\u00a0' ? L' ' : (wchar_t)towlower(given[i]);
        const wchar_t base = base_letter(matcher->to_ascii, c);
        if (base)
            wide[length++] = base;
        if (c != L'\ufeff' && c != L'\u200b' && (c != L' ' || length > 0))
            wide[length++] = base || (c >= first_accent && c <= last_accent) ? first_accent : c;
    }
    while (length > 0 && wide[length - 1] == L' ')
        length--;
    wide[length] = L'\0';
    wcstombs(folded, wide, FOLDED_BYTES);
}

static int compare_wanted(const void *a, const void *b) {
    return strcmp(((const Wanted *)a)->folded, ((const Wanted *)b)->folded);
}

static Matcher matcher_create(Arena *arena, const TableRequest *request, int64_t file_size) {
    const int room = file_size < MAX_COLUMNS ? (int)file_size + 1 : MAX_COLUMNS;
    const Matcher matcher = {arena,
                             request,
                             NEW(arena, Wanted, request->count),
                             room,
                             NEW(arena, Span, room),
                             NEW(arena, int, request->count),
                             NEW(arena, bool, request->count),
                             iconv_open("ASCII//TRANSLIT", "WCHAR_T")};
    for (int i = 0; i < request->count; i++) {
        char folded[FOLDED_BYTES];
        fold(&matcher, request->names[i], folded);
        matcher.sorted[i] = (Wanted){arena_format(arena, "%s", folded), i};
    }
    qsort(matcher.sorted, request->count, sizeof(Wanted), compare_wanted);
    return matcher;
}

/* The wanted name that `name` stands for, or ABSENT. Case counts only between names that differ in nothing else. */
static int look_up(const Matcher *matcher, const char *name, bool *exact) {
    char folded[FOLDED_BYTES];
    fold(matcher, name, folded);
    const Wanted key = {folded, 0}, *end = matcher->sorted + matcher->request->count;
    const Wanted *first = bsearch(&key, matcher->sorted, matcher->request->count, sizeof key, compare_wanted);
    if (!first)
        return ABSENT;
    while (first > matcher->sorted && compare_wanted(first - 1, &key) == 0)
        first--;
    const Wanted *wanted = first;
    for (; wanted < end && compare_wanted(wanted, &key) == 0; wanted++) {
        *exact = strcmp(matcher->request->names[wanted->index], name) == 0;
        if (*exact)
            return wanted->index;
    }
    return wanted == first + 1 ? first->index : ABSENT;
}

static Span without_prefix(Span line, const char *prefix) {
    const size_t length = strlen(prefix);
    const bool has = line.length >= length && memcmp(line.text, prefix, length) == 0;
    return has ? (Span){line.text + length, line.length - length} : line;
}

/* Leaves the line's cells and the wanted names' columns in the matcher. NumPy writes "# " before a header. */
static void match(const Matcher *matcher, Span line, Candidate *candidate) {
    line = without_prefix(without_prefix(line, "\ufeff"), "# ");
    candidate->width = min_int(record_split(line, candidate->separator, matcher->cells, matcher->room), matcher->room);
    candidate->found = 0;
    candidate->repeated = ABSENT;
    for (int i = 0; i < matcher->request->count; i++)
        matcher->columns[i] = ABSENT;
    for (int column = 0; column < candidate->width; column++) {
        char name[NAME_BYTES];
        bool exact = false;
        cell_copy(matcher->cells[column], name, sizeof name);
        const int i = look_up(matcher, name, &exact);
        if (i == ABSENT)
            continue;
        const bool taken = matcher->columns[i] != ABSENT;
        candidate->found += !taken;
        if (taken && exact == matcher->exact[i])
            candidate->repeated = i;
        if (!taken || exact) {
            matcher->columns[i] = column;
            matcher->exact[i] = exact;
        }
    }
}

/* Whether the first line with anything on it, from the present place on, has `width` cells. */
static bool next_line_fits(Records *records, char separator, int width) {
    const Place place = records_tell(records);
    Span line = {0};
    Error ignored;
    while (records_next(records, separator, &line, &ignored) == STATUS_OK && line.text && line.length == 0)
        continue;
    const bool fits = line.text && record_split(line, separator, NULL, 0) == width;
    records_seek(records, place);
    return fits;
}

/* A title may hold the names too, so a line that the next one fits is preferred. */
static Status search(const Matcher *matcher, Records *records, Candidate *best, Error *error) {
    const int count = matcher->request->count;
    *best = (Candidate){.place = {0, 1}, .separator = ','};
    for (Place place = {0, 1}; place.line <= SEARCH_LINES && place.offset < SEARCH_BYTES && best->score <= count;
         place = records_tell(records)) {
        Span line;
        TRY(records_next(records, BY_NOTHING, &line, error));
        if (!line.text)
            break;
        if (memchr(line.text, 0, line.length))
            return BAD_INPUT(error, "%s: this is UTF-16, a workbook or another binary file; save it as CSV in UTF-8",
                             matcher->request->path);
        line.text = COPY(matcher->arena, char, line.text, line.length);
        for (int i = 0; i < COUNT_OF(SEPARATORS); i++) {
            Candidate candidate = {.place = place, .separator = SEPARATORS[i]};
            match(matcher, line, &candidate);
            candidate.score = candidate.found + (candidate.found == count &&
                                                 next_line_fits(records, candidate.separator, candidate.width));
            if (candidate.score > best->score)
                *best = candidate;
        }
    }
    return STATUS_OK;
}

static bool is_ascii(const char *text) {
    while (*text && !(*text & 0x80))
        text++;
    return !*text;
}

static Status refuse_missing(const Matcher *matcher, const Candidate *best, const char *others, Error *error) {
    const TableRequest *request = matcher->request;
    int missing = 0;
    while (matcher->columns[missing] != ABSENT)
        missing++;
    const char *name = request->names[missing];
    const char *hint = is_ascii(name) && is_ascii(others) ? "" : "; if accents differ, save every table as UTF-8";
    if (best->found == 0)
        return BAD_INPUT(error, "%s: found no header: no line near the top has a column named '%.80s'%s", request->path,
                         name, hint);
    return BAD_INPUT(error,
                     "%s:%" PRId64 ": the header has no column named '%.80s' (%d of the %d names are missing); %s%s%s",
                     request->path, best->place.line, name, request->count - best->found, request->count,
                     *others ? "its other columns are " : "it has no other columns", others, hint);
}

static const char *list_others(Arena *arena, const Matcher *matcher, int width) {
    bool *wanted = NEW(matcher->arena, bool, width);
    for (int i = 0; i < matcher->request->count; i++)
        if (matcher->columns[i] != ABSENT)
            wanted[matcher->columns[i]] = true;
    const char *list = "";
    for (int column = 0; column < width; column++) {
        const Span cell = matcher->cells[column];
        if (wanted[column] || cell.length == 0)
            continue;
        if (strlen(list) > 200)
            return arena_format(arena, "%s and more", list);
        list = arena_format(arena, "%s%s'%.*s'", list, *list ? ", " : "", min_int((int)cell.length, 60), cell.text);
    }
    return list;
}

static Status adopt_best(Arena *arena, const Matcher *matcher, Records *records, Table *table, Error *error) {
    const TableRequest *request = &table->request;
    Candidate best;
    TRY(search(matcher, records, &best, error));
    records_seek(records, best.place);
    Span line;
    TRY(records_next(records, BY_NOTHING, &line, error));
    if (!line.text)
        return BAD_INPUT(error, "%s: this file is empty", request->path);
    match(matcher, line, &best);
    table->others = list_others(arena, matcher, best.width);
    if (best.found < request->count)
        return refuse_missing(matcher, &best, table->others, error);
    if (best.repeated != ABSENT)
        return BAD_INPUT(error, "%s:%" PRId64 ": two columns are named '%.80s'; rename or remove one", request->path,
                         best.place.line, request->names[best.repeated]);
    line = without_prefix(line, "\ufeff");
    table->header = (Span){COPY(arena, char, line.text, line.length), line.length};
    table->separator = best.separator;
    table->least = table->width = best.width;
    while (table->least > 1 && matcher->cells[table->least - 1].length == 0)
        table->least--;
    table->columns = COPY(arena, int, matcher->columns, request->count);
    table->body = records_tell(records);
    return STATUS_OK;
}

Status table_find_header(Arena *arena, Records *records, Table *table, Error *error) {
    const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL), before = uselocale(utf8);
    Arena *scratch = arena_create();
    const Matcher matcher = matcher_create(scratch, &table->request, records_file_size(records));
    const Status status = adopt_best(arena, &matcher, records, table, error);
    iconv_close(matcher.to_ascii);
    arena_destroy(scratch);
    uselocale(before);
    if (utf8)
        freelocale(utf8);
    return status;
}
