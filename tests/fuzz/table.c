/* Any file is refused, or has as many rows when it is read as when they were counted. */
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "fuzz.h"
#include "io/table.h"

static Status read_all(Arena *arena, Context *context, const TableRequest *request) {
    Table *table = NULL;
    Cursor *cursor = NULL;
    TRY(table_open(arena, context, request, &table));
    TRY(cursor_create(arena, table, 0, &cursor, &context->error));
    for (int64_t row = 0; row < table->rows; row++) {
        double numbers[2];
        TRY(cursor_next(cursor, numbers, &context->error));
        cursor_text(arena, cursor, 0);
    }
    return STATUS_OK;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    int started = 0;
    MPI_Initialized(&started);
    if (!started)
        MPI_Init(NULL, NULL);
    const int file = memfd_create("table", 0);
    if (write(file, bytes, size) != (ssize_t)size)
        abort();
    Arena *arena = arena_create();
    Context context = context_of(MPI_COMM_SELF, NULL);
    const bool texts = size % 2;
    const TableRequest request = {
        arena_format(arena, "/proc/self/fd/%d", file), 2, (const char *[]){"a", "é"}, texts, DECIMAL_AUTO, !texts};
    /* The whole message, since others quote the file's own words. */
    if (read_all(arena, &context, &request) != STATUS_OK &&
        strcmp(context.error.text, arena_format(arena, "%s: this has changed since the run began", request.path)) == 0)
        abort();
    arena_destroy(arena);
    close(file);
    return 0;
}
