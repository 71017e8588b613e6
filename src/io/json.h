/* Writing JSON. */
#pragma once

#include <jansson.h>

#include "base/arena.h"

/* null for a number that is not finite. */
json_t *json_number_or_null(double value);

/* Replaces the file at `path` atomically. Not collective. */
Status json_write(Arena *arena, const json_t *json, const char *path, Error *error);
