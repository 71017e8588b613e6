#include "report/result.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/files.h"
#include "problem/document.h"
#include "report/text.h"
#include "stats/record.h"

enum { LARGEST_FILE = 64 << 20 };

static const char *path_of(Arena *arena, const char *folder, const char *name) {
    return arena_format(arena, "%s/%s", folder, name);
}

static void release_json(void *json) {
    json_decref(json);
}

static Status read_summary(Arena *arena, const char *folder, json_t **summary, Error *error) {
    const char *path = path_of(arena, folder, "summary.json");
    TRY(file_require(path, error));
    json_error_t cause;
    *summary = json_load_file(path, 0, &cause);
    if (!*summary)
        return BAD_INPUT(error, "%s: line %d: %s; run the command that wrote it again", path, cause.line, cause.text);
    arena_defer(arena, release_json, *summary);
    return STATUS_OK;
}

bool result_is_finished(Arena *arena, const char *folder) {
    json_t *summary;
    Error error;
    if (read_summary(arena, folder, &summary, &error) != STATUS_OK)
        return file_exists(path_of(arena, folder, "summary.json"));
    return !json_is_false(json_object_get(summary, "finished"));
}

static double number_in(const json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

static Status read_measures(Arena *arena, Result *result, Error *error) {
    json_t *summary, *value;
    TRY(read_summary(arena, result->folder, &summary, error));
    result->is_fit = json_object_get(summary, "iterations") != NULL;
    result->steps = number_in(summary, result->is_fit ? "iterations" : "steps");
    result->seconds = number_in(summary, "seconds");
    if (result->is_fit) {
        result->record = archive_create(arena);
        const char *name;
        json_object_foreach(json_object_get(summary, "parameters"), name, value) {
            const double number = json_is_number(value) ? json_number_value(value) : NAN;
            record_score(result->record, arena_format(arena, "value of %s", name), 1, &number, NAN);
        }
        return STATUS_OK;
    }
    Context alone = context_of(MPI_COMM_SELF, NULL);
    const Status status =
        archive_read(arena, &alone, path_of(arena, result->folder, "measures.h5"), "measures", &result->record);
    *error = alone.error;
    return status;
}

static void add_value(Text *text, const Node *node) {
    if (node->kind == NODE_TEXT) {
        text_add(text, "%s", node->text);
        return;
    }
    text_add(text, "[");
    FOR_CHILDREN (child, node) {
        add_value(text, child);
        text_add(text, child->next ? ", " : "");
    }
    text_add(text, "]");
}

/* A list of plain values is one setting. Only counts them if there is no room for them yet. */
static void add_settings(Arena *arena, const Node *node, Result *result) {
    if (node->kind == NODE_MAP || (node->first && node->first->kind == NODE_MAP)) {
        FOR_CHILDREN (child, node)
            add_settings(arena, child, result);
    } else if (node->kind != NODE_EMPTY && result->settings) {
        Text value = text_create(arena);
        add_value(&value, node);
        result->settings[result->setting_count++] = (Setting){node_path(arena, node), value.data};
    } else if (node->kind != NODE_EMPTY) {
        result->setting_count++;
    }
}

static Status read_settings(Arena *arena, Result *result, Error *error) {
    const char *path = path_of(arena, result->folder, "run.yaml");
    char *text;
    size_t size;
    Node *root;
    TRY(file_read(arena, path, LARGEST_FILE, &text, &size, error));
    TRY(document_parse(arena, text, size, path, &root, error));
    result->run_file = text;
    add_settings(arena, root, result);
    result->settings = NEW(arena, Setting, result->setting_count);
    result->setting_count = 0;
    add_settings(arena, root, result);
    return STATUS_OK;
}

static size_t occurrences(const char *text, char wanted) {
    size_t count = 0;
    for (; *text; text++)
        count += *text == wanted;
    return count;
}

static Status read_history(Arena *arena, Result *result, Error *error) {
    const char *path = path_of(arena, result->folder, "history.csv");
    char *rest;
    size_t size;
    TRY(file_read(arena, path, LARGEST_FILE, &rest, &size, error));
    char *header = strsep(&rest, "\n");
    const int columns = result->history_columns = (int)occurrences(header, ',') + 1;
    result->history_names = NEW(arena, const char *, columns);
    for (int column = 0; column < columns; column++)
        result->history_names[column] = strsep(&header, ",\r");
    /* Every cell ends in a byte of its own. */
    result->history = NEW(arena, double, size + 1);
    for (char *line; (line = strsep(&rest, "\n")) && *line; result->history_rows++) {
        if (occurrences(line, ',') + 1 != (size_t)columns)
            return BAD_INPUT(error, "%s: line %d does not have the header's %d columns; the file is damaged", path,
                             result->history_rows + 2, columns);
        for (int column = 0; column < columns; column++) {
            char *cell = strsep(&line, ","), *end;
            const double value = strtod(cell, &end);
            result->history[(size_t)result->history_rows * columns + column] = end == cell ? NAN : value;
        }
    }
    return STATUS_OK;
}

/* The critics are gone when a model is measured, so their last losses come from the history. */
static void score_critic(Result *result, const char *name, const char *column_name) {
    const int column = result_history_column(result, column_name);
    if (column >= 0 && result->history_rows > 0) {
        const double loss = result->history[(size_t)(result->history_rows - 1) * result->history_columns + column];
        record_score(result->record, name, 1, &(double){-loss}, NAN);
    }
}

Status result_read(Arena *arena, const char *folder, Result *result, Error *error) {
    char *whole = realpath(folder, NULL);
    *result = (Result){.folder = folder, .name = arena_format(arena, "%s", whole ? strrchr(whole, '/') + 1 : folder)};
    free(whole);
    result->items = archive_create(arena);
    TRY(read_settings(arena, result, error));
    TRY(read_measures(arena, result, error));
    if (result->is_fit)
        return STATUS_OK;
    TRY(read_history(arena, result, error));
    score_critic(result, "negative critic loss, training", "critic_loss_training");
    score_critic(result, "negative critic loss, validation", "critic_loss_validation");
    return STATUS_OK;
}

const char *result_setting(const Result *result, const char *key) {
    for (int i = 0; i < result->setting_count; i++)
        if (strcmp(result->settings[i].key, key) == 0)
            return result->settings[i].value;
    return NULL;
}

int result_history_column(const Result *result, const char *name) {
    int column = result->history_columns - 1;
    while (column >= 0 && strcmp(result->history_names[column], name) != 0)
        column--;
    return column;
}

typedef struct {
    char text[512];
} ItemKey;

static ItemKey item_key(const char *list, const char *name) {
    ItemKey key;
    snprintf(key.text, sizeof key.text, "%s/%s", list, name);
    return key;
}

int result_item(const Result *result, const char *list, const char *name) {
    if (!archive_has(result->items, list)) {
        archive_put_text(result->items, list, "indexed");
        for (int item = 0; item < record_count(result->record, list); item++)
            archive_put_number(result->items, item_key(list, result_text(result, list, item, "name")).text, item);
    }
    return (int)archive_number(result->items, item_key(list, name).text, -1);
}

Array result_array(const Result *result, const char *list, int item, const char *part) {
    return archive_get(result->record, entry_name(list, item, part).text);
}

const char *result_text(const Result *result, const char *list, int item, const char *part) {
    const char *text = archive_text(result->record, entry_name(list, item, part).text);
    return text ? text : "";
}

const char *result_verdict(const Result *result) {
    const char *word = archive_text(result->record, "verdict/word");
    return word ? word : "";
}
