/* Files that are either whole or absent. Nothing here is collective. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "base/arena.h"

bool file_exists(const char *path);

/* Creates a folder and its parents; bad input if that cannot be done. */
Status folder_create(const char *path, Error *error);

/* The sibling of `path` in which to build its next contents. */
const char *file_draft(Arena *arena, const char *path);

/* Flushes the closed draft to disk, renames it to `path` and flushes the folder. Removes the draft on failure. */
Status file_commit(const char *draft, const char *path, Error *error);

/* Replaces the file at `path` by way of a draft. */
Status file_write(const char *path, const void *bytes, size_t size, Error *error);

/* Reads a whole file of at most `limit` bytes, and puts a zero byte after it. Any failure is bad input. */
Status file_read(Arena *arena, const char *path, size_t limit, char **bytes, size_t *size, Error *error);

/* Bad input, with the cause, unless `path` is an ordinary file that can be read. */
Status file_require(const char *path, Error *error);

/* Whether both paths lead to one existing file. */
bool file_same(const char *a, const char *b);

/* `path` from the root, where a relative one starts in the folder of the file `anchor`. Opens nothing. */
const char *file_resolve(Arena *arena, const char *anchor, const char *path);

/* Whether an open file is still the one at `path`. */
bool file_is_named(int descriptor, const char *path);

/* Prepares to write about `bytes` at `path`: creates its folder and its draft, which is removed when the arena goes
 * unless it has been committed. Bad input if something other than an ordinary file is there, if another job is writing
 * it, or if the disk has too little room. */
Status file_prepare(Arena *arena, const char *path, double bytes, Error *error);

/* Whether the name ends in `ending`, in any letter case. */
bool file_ends_in(const char *path, const char *ending);

/* A stream into the draft of `path`. */
Status text_open(Arena *arena, const char *path, FILE **file, Error *error);

/* Closes that stream. Returns `status` or, if that is good, whether all was written. */
Status text_close(FILE *file, const char *path, Status status, Error *error);

/* The failure to write the draft of `path`, for the system's error number `cause`. */
Status file_failure(const char *path, int cause, Error *error);
