#include "io/records.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "io/files.h"

enum { READ_BYTES = 1 << 16, MAX_RECORD_BYTES = 8 << 20 };

struct Records {
    const char *path;
    int file;
    int64_t size;
    Place next;
    char *buffer;      /* only the pages that the longest record needs are ever touched */
    char *start, *end; /* the bytes from `next` on that have been read */
};

static void close_file(void *records) {
    close(((Records *)records)->file);
}

Status records_open(Arena *arena, const char *path, Records **records, Error *error) {
    TRY(file_require(path, error));
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return BAD_INPUT(error, "%s: cannot read this file: %s", path, strerror(errno));
    *records = NEW(arena, Records, 1);
    **records = (Records){.path = path, .file = file, .size = lseek(file, 0, SEEK_END)};
    (*records)->buffer = NEW(arena, char, (*records)->size < MAX_RECORD_BYTES ? (*records)->size : MAX_RECORD_BYTES);
    arena_defer(arena, close_file, *records);
    records_seek(*records, (Place){0, 1});
    return STATUS_OK;
}

int64_t records_file_size(const Records *records) {
    return records->size;
}

void records_seek(Records *records, Place place) {
    records->next = place;
    records->start = records->end = records->buffer;
}

Place records_tell(const Records *records) {
    return records->next;
}

static bool has_all(const Records *records) {
    return records->next.offset + (records->end - records->start) >= records->size;
}

static Status read_more(Records *records, Error *error) {
    const size_t kept = records->end - records->start, wanted = kept < READ_BYTES ? READ_BYTES : kept;
    if (kept + wanted > MAX_RECORD_BYTES)
        return BAD_INPUT(error,
                         "%s:%" PRId64 ": this row runs on for megabytes; is a quote left open, or is this no table?",
                         records->path, records->next.line);
    records->start = memmove(records->buffer, records->start, kept);
    const int64_t offset = records->next.offset + (int64_t)kept;
    const size_t left = records->size - offset;
    const ssize_t count = pread(records->file, records->start + kept, wanted < left ? wanted : left, offset);
    records->end = records->start + kept + (count > 0 ? count : 0);
    if (count <= 0)
        return BAD_INPUT(error, "%s: cannot read this file: %s", records->path,
                         count ? strerror(errno) : "it has shrunk");
    return STATUS_OK;
}

/* Looks in short stretches, so that a file with only one kind of line end is not searched far for the other. */
static const char *line_end(const char *text, const char *end) {
    while (text < end) {
        const size_t stretch = end - text < 512 ? end - text : 512;
        const char *feed = memchr(text, '\n', stretch);
        const char *back = memchr(text, '\r', feed ? (size_t)(feed - text) : stretch);
        if (back || feed)
            return back ? back : feed;
        text += stretch;
    }
    return end;
}

static bool is_padding(char c, char separator) {
    return c == ' ' || (c == '\t' && separator != '\t');
}

static bool separates(char c, char separator) {
    return c == separator || (separator == BY_BLANKS && c == '\t');
}

/* The quote that closes the one at `text`, or `end`. */
static const char *closing_quote(const char *text, const char *end) {
    for (text++; text < end; text++)
        if (*text == '"' && (++text == end || *text != '"'))
            return text - 1;
    return end;
}

/* The end of a record that holds quotes. Counts the line ends inside them, and says if one is left `open`. */
static const char *quoted_end(const char *text, const char *end, char separator, int64_t *lines, bool *open) {
    for (bool fresh = true; text < end && *text != '\n' && *text != '\r'; text++) {
        if (fresh && *text == '"') {
            const char *close = closing_quote(text, end);
            const int64_t before = *lines;
            for (; text < close; text++)
                *lines += *text == '\n';
            /* Two stray quotes must not swallow the rows between them. */
            *open = close == end || (*lines > before && close + 1 < end && !separates(close[1], separator) &&
                                     !strchr(" \r\n", close[1]));
            if (*open)
                return close;
        }
        fresh = separates(*text, separator) || (fresh && is_padding(*text, separator));
    }
    return text;
}

Status records_next(Records *records, char separator, Span *record, Error *error) {
    const char *stop = NULL;
    int64_t lines = 1;
    bool open = false;
    for (;;) {
        lines = 1;
        open = false;
        stop = line_end(records->start, records->end);
        if (separator != BY_NOTHING && stop > records->start && memchr(records->start, '"', stop - records->start))
            stop = quoted_end(records->start, records->end, separator, &lines, &open);
        if (records->end - stop >= 2 || has_all(records))
            break;
        TRY(read_more(records, error));
    }
    if (open)
        return BAD_INPUT(error, "%s:%" PRId64 ": a quote opens here and is not closed at the end of a cell",
                         records->path, records->next.line);
    *record = (Span){records->start < records->end ? records->start : NULL, stop - records->start};
    const size_t ending = stop == records->end ? 0 : 1 + (records->end - stop >= 2 && memcmp(stop, "\r\n", 2) == 0);
    records->start += record->length + ending;
    records->next.offset += (int64_t)(record->length + ending);
    records->next.line += record->text ? lines : 0;
    return STATUS_OK;
}

static Span trim(const char *text, const char *end) {
    while (text < end && is_padding(*text, BY_BLANKS))
        text++;
    while (text < end && is_padding(end[-1], BY_BLANKS))
        end--;
    return (Span){text, end - text};
}

int record_split(Span record, char separator, Span *cells, int room) {
    const char *text = record.text, *end = text + record.length;
    const char other = separator == BY_BLANKS ? '\t' : separator;
    for (int count = 0;; text++) {
        while (text < end && is_padding(*text, separator))
            text++;
        if (text == end && separator == BY_BLANKS)
            return count;
        const char *first = text, *close = text < end && *text == '"' ? closing_quote(text, end) : NULL;
        for (text = close ? close : text; text < end && *text != separator && *text != other;)
            text++;
        if (count < room) {
            cells[count] = trim(first, text);
            if (close && first + cells[count].length == close + 1)
                cells[count] = trim(first + 1, close);
        }
        count++;
        if (text == end)
            return count;
    }
}

char *cell_copy(Span cell, char *text, size_t size) {
    size_t length = 0;
    for (size_t i = 0; i < cell.length && length < size - 1; i++) {
        text[length++] = cell.text[i];
        i += cell.text[i] == '"' && i + 1 < cell.length && cell.text[i + 1] == '"';
    }
    text[length] = '\0';
    return text;
}
