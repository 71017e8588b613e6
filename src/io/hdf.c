#include "io/hdf.h"

#include <string.h>

static void release_id(void *id) {
    H5Idec_ref(*(hid_t *)id);
}

hid_t hdf_own(Arena *arena, hid_t id) {
    if (id >= 0)
        arena_defer(arena, release_id, COPY(arena, hid_t, &id, 1));
    return id;
}

typedef struct {
    H5E_auto2_t function;
    void *data;
} Printer;

static void restore_printer(void *saved) {
    const Printer *printer = saved;
    H5Eset_auto2(H5E_DEFAULT, printer->function, printer->data);
}

void hdf_silence(Arena *arena) {
    Printer *printer = NEW(arena, Printer, 1);
    H5Eget_auto2(H5E_DEFAULT, &printer->function, &printer->data);
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    arena_defer(arena, restore_printer, printer);
}

hid_t hdf_access(Arena *arena) {
    const hid_t access = hdf_own(arena, H5Pcreate(H5P_FILE_ACCESS));
#if H5_VERSION_GE(1, 12, 1) || (H5_VERSION_GE(1, 10, 7) && !H5_VERSION_GE(1, 11, 0))
    H5Pset_file_locking(access, false, true);
#endif
    return access;
}

hid_t hdf_timeless(Arena *arena) {
    const hid_t properties = hdf_own(arena, H5Pcreate(H5P_DATASET_CREATE));
    H5Pset_obj_track_times(properties, false);
    return properties;
}

hid_t hdf_text_type(Arena *arena, const char *text) {
    const hid_t type = hdf_own(arena, H5Tcopy(H5T_C_S1));
    H5Tset_size(type, strlen(text) + 1);
    H5Tset_cset(type, H5T_CSET_UTF8);
    return type;
}

static bool put_attribute(Arena *arena, hid_t object, const char *name, hid_t type, const void *value) {
    const hid_t space = hdf_own(arena, H5Screate(H5S_SCALAR));
    const hid_t attribute = hdf_own(arena, H5Acreate2(object, name, type, space, H5P_DEFAULT, H5P_DEFAULT));
    return H5Awrite(attribute, type, value) >= 0;
}

bool hdf_put_text(Arena *arena, hid_t object, const char *name, const char *text) {
    return put_attribute(arena, object, name, hdf_text_type(arena, text), text);
}

bool hdf_put_integer(Arena *arena, hid_t object, const char *name, int64_t value) {
    return put_attribute(arena, object, name, H5T_NATIVE_INT64, &value);
}

bool hdf_mark(Arena *arena, hid_t file, const char *kind, int format) {
    return hdf_put_text(arena, file, "pigan_kind", kind) && hdf_put_integer(arena, file, "pigan_format", format);
}
