/* Snapshots in a text table with its sensors table, and tables of points. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "data/reader.h"
#include "io/table.h"
#include "problem/limits.h"

enum { NAME, FIELD, FIRST_AXIS };

static const char *const SENSOR_COLUMNS[] = {"name", "field", "x", "y"};

typedef struct {
    const char *name;
    int symbol;
    Point point;
    int64_t line;
} Sensor;

static Status open_places(Arena *arena, Context *context, const TableRequest *request, int limit, Table **table) {
    TRY(table_open(arena, context, request, table));
    if ((*table)->rows > limit)
        return BAD_INPUT(&context->error, "%s: there are %" PRId64 " rows, and the limit is %d", request->path,
                         (*table)->rows, limit);
    if (strcasestr((*table)->others, "'y'"))
        context_notice(context, "%s: passing over the column 'y', since the domain has no y axis", request->path);
    return STATUS_OK;
}

static Status check_place(const Problem *problem, const Table *table, const Cursor *cursor, int symbol, Point *point,
                          Error *error) {
    const bool given = !isnan(point->x[0]) && !isnan(point->x[1]);
    if (given && problem_place_sensor(problem, symbol, point, error) == STATUS_OK)
        return STATUS_OK;
    return BAD_INPUT(error, "%s:%" PRId64 ": %s", table->request.path, cursor_line(cursor),
                     given ? error->text : "a coordinate is missing; fill it in, or remove the row");
}

static Status read_points(Arena *arena, const Problem *problem, const Table *table, Point *points, Error *error) {
    Cursor *cursor = NULL;
    TRY(cursor_create(arena, table, 0, &cursor, error));
    for (Point *point = points; point < points + table->rows; point++) {
        TRY(cursor_next(cursor, point->x, error));
        TRY(check_place(problem, table, cursor, NO_SYMBOL, point, error));
    }
    return STATUS_OK;
}

Status points_read(Arena *arena, Context *context, const Problem *problem, const char *path, Point **points,
                   int *count) {
    const TableRequest request = {
        .path = path, .count = problem->domain.dimension, .names = SENSOR_COLUMNS + FIRST_AXIS};
    Table *table = NULL;
    TRY(open_places(arena, context, &request, MAX_SAMPLE_POINTS, &table));
    *count = (int)table->rows;
    *points = NEW(arena, Point, *count);
    return context_agree(context, read_points(arena, problem, table, *points, &context->error));
}

/* The symbol of that name or, failing that, the only one that differs from it just in case. */
static int sensed_symbol(const Problem *problem, const char *name) {
    int symbol = problem_symbol(problem, name), matches = 0;
    for (int s = 0; s < problem->symbol_count && problem_symbol(problem, name) == NO_SYMBOL; s++)
        if (strcasecmp(problem->symbols[s].name, name) == 0)
            symbol = matches++ ? NO_SYMBOL : s;
    return symbol != NO_SYMBOL && problem_is_spatial(problem, symbol) ? symbol : NO_SYMBOL;
}

static int by_name(const void *a, const void *b) {
    const Sensor *first = a, *second = b;
    const int order = strcmp(first->name, second->name);
    return order ? order : first->line < second->line ? -1 : 1;
}

static int by_symbol(const void *a, const void *b) {
    const Sensor *first = a, *second = b;
    return first->symbol != second->symbol ? first->symbol - second->symbol : first->line < second->line ? -1 : 1;
}

static Status read_sensors(Arena *arena, const Problem *problem, const Table *table, Sensor *sensors, Error *error) {
    const char *path = table->request.path;
    Cursor *cursor = NULL;
    TRY(cursor_create(arena, table, 0, &cursor, error));
    for (Sensor *sensor = sensors; sensor < sensors + table->rows; sensor++) {
        TRY(cursor_next(cursor, sensor->point.x, error));
        const char *field = cursor_text(arena, cursor, FIELD);
        sensor->name = cursor_text(arena, cursor, NAME);
        sensor->symbol = sensed_symbol(problem, field);
        sensor->line = cursor_line(cursor);
        if (!*sensor->name)
            return BAD_INPUT(error, "%s:%" PRId64 ": this sensor has no name", path, sensor->line);
        if (sensor->symbol == NO_SYMBOL)
            return BAD_INPUT(error, "%s:%" PRId64 ": '%.80s' is not one of the run file's fields: %s", path,
                             sensor->line, field, problem_names(arena, problem, 1U << SYMBOL_FIELD));
        TRY(check_place(problem, table, cursor, sensor->symbol, &sensor->point, error));
    }
    qsort(sensors, table->rows, sizeof *sensors, by_name);
    for (int i = 1; i < table->rows; i++)
        if (strcmp(sensors[i].name, sensors[i - 1].name) == 0)
            return BAD_INPUT(error,
                             "%s:%" PRId64 ": the name '%.80s' is on line %" PRId64 " too; each sensor needs its own",
                             path, sensors[i].line, sensors[i].name, sensors[i - 1].line);
    qsort(sensors, table->rows, sizeof *sensors, by_symbol);
    return STATUS_OK;
}

static Status parse_rows(Arena *arena, const Dataset *dataset, Range rows, double *values, Error *error) {
    const Reader *reader = dataset->reader;
    const double fill = reader->problem->groups[reader->group].data->fill_value;
    Cursor *cursor = NULL;
    TRY(cursor_create(arena, reader->state, rows.first, &cursor, error));
    for (int64_t row = 0; row < rows.count; row++, values += dataset->sensors.count) {
        TRY(cursor_next(cursor, values, error));
        for (int c = 0; c < dataset->sensors.count && !isnan(fill); c++)
            values[c] = values[c] == fill ? NAN : values[c];
    }
    return STATUS_OK;
}

static Status read_rows(const Dataset *dataset, Context *context, Range rows, double *values) {
    Arena *arena = arena_create();
    const Status status = parse_rows(arena, dataset, rows, values, &context->error);
    arena_destroy(arena);
    return status;
}

static const char *locate(Arena *arena, const Dataset *dataset, int64_t row, int column) {
    const Table *table = dataset->reader->state;
    Cursor *cursor = NULL;
    Error ignored;
    const bool found = cursor_create(arena, table, row, &cursor, &ignored) == STATUS_OK &&
                       cursor_next(cursor, NEW(arena, double, table->request.count), &ignored) == STATUS_OK;
    return arena_format(arena, "%s:%" PRId64 ": column '%.80s'", dataset->name, found ? cursor_line(cursor) : 0,
                        table->request.names[column]);
}

Status table_dataset_open(Arena *arena, Context *context, Dataset *dataset) {
    Reader *reader = dataset->reader;
    const Problem *problem = reader->problem;
    const DataSpec *spec = problem->groups[reader->group].data;
    const TableRequest places = {
        spec->sensors, FIRST_AXIS + problem->domain.dimension, SENSOR_COLUMNS, FIRST_AXIS, spec->decimal, false};
    Table *table = NULL;
    TRY(open_places(arena, context, &places, MAX_SENSORS, &table));
    const int count = (int)table->rows;
    Sensor *sensors = NEW(arena, Sensor, count);
    TRY(context_agree(context, read_sensors(arena, problem, table, sensors, &context->error)));

    const char **names = NEW(arena, const char *, count);
    dataset->sensors = (Sensors){count, NEW(arena, int, count), NEW(arena, Point, count)};
    for (int i = 0; i < count; i++) {
        names[i] = sensors[i].name;
        dataset->sensors.symbol[i] = sensors[i].symbol;
        dataset->sensors.point[i] = sensors[i].point;
    }
    TRY(table_open(arena, context, &(TableRequest){spec->path, count, names, 0, spec->decimal, true}, &table));
    if (*table->others)
        context_notice(context, "%s: passing over the columns that the sensors table does not name: %s", spec->path,
                       table->others);
    if (table->annotations > 0)
        context_notice(context, "%s: passing over the text under the header, up to line %" PRId64, spec->path,
                       table->body.line - 1);
    dataset->name = spec->path;
    dataset->rows = table->rows;
    *reader = (Reader){problem, reader->group, table, read_rows, locate};
    return STATUS_OK;
}
