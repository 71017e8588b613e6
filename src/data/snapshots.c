#include "data/snapshots.h"

#include <string.h>

#include "io/decimal.h"
#include "io/files.h"
#include "io/table.h"

bool output_is_table(const char *path) {
    return file_ends_in(path, ".csv");
}

const char *output_sensors_path(Arena *arena, const char *path) {
    return arena_format(arena, "%.*s.sensors.csv", (int)(strlen(path) - strlen(".csv")), path);
}

Status output_spares(Arena *arena, const char *path, const char *input, Error *error) {
    if (input &&
        (file_same(path, input) || (output_is_table(path) && file_same(output_sensors_path(arena, path), input))))
        return BAD_INPUT(error, "--out %s would replace %s, which belongs to the run; choose another name", path,
                         input);
    return STATUS_OK;
}

Status output_spares_problem(Arena *arena, const char *path, const Problem *problem, Error *error) {
    for (int g = 0; g < problem->group_count; g++) {
        const DataSpec *data = problem->groups[g].data;
        TRY(output_spares(arena, path, data ? data->path : NULL, error));
        TRY(output_spares(arena, path, data ? data->sensors : NULL, error));
    }
    return output_spares(arena, path, problem->path, error);
}

Status output_finish(Arena *arena, Context *context, const char *path, Status status) {
    TRY(context_agree(context, status));
    return context_agree(context,
                         context->rank == 0 ? file_commit(file_draft(arena, path), path, &context->error) : STATUS_OK);
}

int snapshots_width(const Snapshots *set) {
    int width = 0;
    for (int f = 0; f < set->field_count; f++)
        width += set->fields[f].count;
    return width;
}

/* A number as text, with a comma before it and none of the digits lost that its precision holds. */
enum { CELL_BYTES = 26 };

static char *print_row(const Snapshots *set, const double *values, char *text) {
    char *start = text;
    for (const OutputField *field = set->fields; field < set->fields + set->field_count; field++)
        for (int i = 0; i < field->count; i++, values++) {
            if (text > start)
                *text++ = ',';
            text = field->single ? decimal_print_float((float)*values, text)
                                 : text + snprintf(text, CELL_BYTES, "%.17g", *values);
        }
    *text++ = '\n';
    return text;
}

static const char *column_name(Arena *arena, const OutputField *field, int index) {
    return table_quote(arena, arena_format(arena, "%s_%d", field->name, index));
}

static void print_header(FILE *file, const Snapshots *set) {
    for (int f = 0; f < set->field_count; f++)
        for (int i = 0; i < set->fields[f].count; i++) {
            Arena *arena = arena_create();
            fprintf(file, "%s%s", f + i > 0 ? "," : "", column_name(arena, &set->fields[f], i));
            arena_destroy(arena);
        }
    fputc('\n', file);
}

/* In each round every rank prints one batch, and rank 0 writes them in order. */
static Status print_rows(Arena *arena, Context *context, const Snapshots *set, FILE *file) {
    const size_t width = snapshots_width(set), room = set->batch * width * CELL_BYTES + 1;
    double *values = NEW(arena, double, set->batch *width);
    char *text = NEW(arena, char, room);
    for (int64_t first = 0; first < set->rows; first += (int64_t)set->batch * context->ranks) {
        Range rows = {first + (int64_t)context->rank * set->batch, 0};
        rows.count = rows.first + set->batch <= set->rows ? set->batch : set->rows - rows.first;
        TRY(context_agree(context, rows.count > 0 ? set->make(set->state, rows, values, &context->error) : STATUS_OK));
        char *end = text;
        for (int64_t row = 0; row < rows.count; row++)
            end = print_row(set, values + row * width, end);
        int size = (int)(end - text);
        if (context->rank != 0)
            MPI_Send(text, size, MPI_CHAR, 0, 0, context->comm);
        for (int rank = 0; context->rank == 0 && rank < context->ranks; rank++) {
            MPI_Status received;
            if (rank > 0) {
                MPI_Recv(text, (int)room, MPI_CHAR, rank, 0, context->comm, &received);
                MPI_Get_count(&received, MPI_CHAR, &size);
            }
            fwrite(text, 1, size, file);
        }
    }
    return STATUS_OK;
}

static Status start_table(Arena *arena, const char *path, double bytes, FILE **file, Error *error) {
    TRY(file_prepare(arena, path, bytes, error));
    return text_open(arena, path, file, error);
}

static Status draft_table(Arena *arena, Context *context, const char *path, const Snapshots *set) {
    FILE *file = NULL;
    const double bytes = 12.0 * (double)set->rows * snapshots_width(set);
    TRY(context_agree(context,
                      context->rank == 0 ? start_table(arena, path, bytes, &file, &context->error) : STATUS_OK));
    if (file)
        print_header(file, set);
    const Status status = print_rows(arena, context, set, file);
    return file ? text_close(file, path, status, &context->error) : status;
}

static Status draft_sensors(Arena *arena, const char *path, int dimension, const Snapshots *set, Error *error) {
    FILE *file = NULL;
    TRY(start_table(arena, path, 0, &file, error));
    fprintf(file, "name,field,x%s,pigan_format\n", dimension > 1 ? ",y" : "");
    for (const OutputField *field = set->fields; field < set->fields + set->field_count; field++)
        for (int i = 0; i < field->count; i++) {
            Arena *scratch = arena_create();
            fprintf(file, "%s,%s", column_name(scratch, field, i), table_quote(scratch, field->name));
            for (int a = 0; a < dimension; a++)
                fprintf(file, ",%s", decimal_text(scratch, field->points[i].x[a]));
            fprintf(file, ",%d\n", SNAPSHOTS_FORMAT);
            arena_destroy(scratch);
        }
    return text_close(file, path, STATUS_OK, error);
}

static Status write_tables(Arena *arena, Context *context, const char *path, int dimension, const Snapshots *set) {
    const char *sensors = output_sensors_path(arena, path);
    Status status = draft_table(arena, context, path, set);
    if (status == STATUS_OK && context->rank == 0)
        status = draft_sensors(arena, sensors, dimension, set, &context->error);
    return output_finish(arena, context, path, output_finish(arena, context, sensors, status));
}

Status snapshots_write(Context *context, const char *path, int dimension, const Snapshots *sets, int count) {
    Arena *arena = arena_create();
    const Status status =
        output_is_table(path)
            ? write_tables(arena, context, path, dimension, sets)
            : output_finish(arena, context, path, snapshots_draft_hdf(arena, context, path, dimension, sets, count));
    arena_destroy(arena);
    return context_agree(context, status);
}
