#include "io/json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/files.h"

json_t *json_number_or_null(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}

Status json_write(Arena *arena, const json_t *json, const char *path, Error *error) {
    char *text = json_dumps(json, JSON_INDENT(2) | JSON_REAL_PRECISION(14));
    if (!text)
        return FAILURE(error, "%s: out of memory", path);
    arena_defer(arena, free, text);
    const char *lines = arena_format(arena, "%s\n", text);
    return file_write(path, lines, strlen(lines), error);
}
