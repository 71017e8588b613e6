/* What all users of the HDF5 library share. */
#pragma once

#include <hdf5.h>
#include <stdbool.h>

#include "base/arena.h"

/* Returns `id`, which is closed when the arena goes. A negative one, from a call that failed, passes through. */
hid_t hdf_own(Arena *arena, hid_t id);

/* Keeps the library from printing its own errors until the arena goes. */
void hdf_silence(Arena *arena);

/* Properties for opening a file without a lock, which some Lustre and NFS mounts refuse. */
hid_t hdf_access(Arena *arena);

/* Properties for creating a dataset without time stamps, so that equal contents give equal files. */
hid_t hdf_timeless(Arena *arena);

/* The type of a UTF-8 string of fixed length that holds `text`. */
hid_t hdf_text_type(Arena *arena, const char *text);

/* These write an attribute of `object`, and return whether that worked. */
bool hdf_put_text(Arena *arena, hid_t object, const char *name, const char *text);
bool hdf_put_integer(Arena *arena, hid_t object, const char *name, int64_t value);

/* Writes the attributes `pigan_kind` and `pigan_format`, which every HDF5 file of ours has. */
bool hdf_mark(Arena *arena, hid_t file, const char *kind, int format);
