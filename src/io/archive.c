/* The file is built in memory and written in one piece, so a full disk never leaves the HDF5 library with a file that
 * it cannot close. The checksum stands in HDF5's user block, so the library never sees a damaged file. */
#include "io/archive.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "io/files.h"
#include "io/hdf.h"

enum { FORMAT = 1, USER_BLOCK = 512, TEXT = -1 };

/* The library insists on a name for a file in memory, and that no real file has it. */
static const char NO_FILE[] = "/dev/null/archive";

typedef struct {
    const char *name;
    int rows, columns; /* a text has TEXT rows, and its bytes as columns */
    size_t capacity;
    void *data;
} Entry;

struct Archive {
    Arena *arena;
    int count;
    Entry *entries; /* in order of name, so that equal archives make equal files */
};

static size_t entry_bytes(const Entry *entry) {
    return (size_t)entry->columns * (entry->rows == TEXT ? 1 : (size_t)entry->rows * sizeof(double));
}

/* Where the entry of this name is, or would go. */
static int place_of(const Archive *archive, const char *name) {
    int low = 0, high = archive->count;
    while (low < high) {
        const int middle = (low + high) / 2;
        if (strcmp(archive->entries[middle].name, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static Entry *find(const Archive *archive, const char *name) {
    const int place = place_of(archive, name);
    return place < archive->count && strcmp(archive->entries[place].name, name) == 0 ? &archive->entries[place] : NULL;
}

static Entry *insert(Archive *archive, const char *name) {
    const int place = place_of(archive, name), count = archive->count++;
    if ((count & (count - 1)) == 0)
        archive->entries = arena_copy(archive->arena, archive->entries, count, 2 * (size_t)count + 1, sizeof(Entry));
    Entry *entry = &archive->entries[place];
    memmove(entry + 1, entry, (count - place) * sizeof *entry);
    *entry = (Entry){.name = arena_format(archive->arena, "%s", name)};
    return entry;
}

/* The entry may move at the next call, but its data do not. */
static Entry *put(Archive *archive, const char *name, int rows, int columns, const void *data) {
    Entry *entry = find(archive, name);
    entry = entry ? entry : insert(archive, name);
    entry->rows = rows;
    entry->columns = columns;
    const size_t bytes = entry_bytes(entry);
    if (!entry->data || bytes > entry->capacity) {
        /* An entry that keeps growing, such as a history, must not leave a block behind each time. */
        entry->capacity = entry->data ? 2 * bytes : bytes;
        entry->data = NEW(archive->arena, char, entry->capacity);
    }
    if (data)
        memmove(entry->data, data, bytes);
    else
        memset(entry->data, 0, bytes);
    return entry;
}

Archive *archive_create(Arena *arena) {
    Archive *archive = NEW(arena, Archive, 1);
    *archive = (Archive){arena, 0, NEW(arena, Entry, 1)};
    return archive;
}

Array archive_put(Archive *archive, const char *name, int rows, int columns, const double *values) {
    return (Array){rows, columns, put(archive, name, rows, columns, values)->data};
}

void archive_lend(Archive *archive, const char *name, Array array) {
    Entry *entry = put(archive, name, 0, 0, NULL);
    *entry = (Entry){entry->name, array.rows, array.columns, 0, array.values ? array.values : entry->data};
}

void archive_put_number(Archive *archive, const char *name, double value) {
    put(archive, name, 1, 1, &value);
}

void archive_put_text(Archive *archive, const char *name, const char *text) {
    put(archive, name, TEXT, (int)strlen(text) + 1, text);
}

void archive_merge(Archive *archive, const Archive *from, const char *prefix) {
    for (const Entry *entry = from->entries; entry < from->entries + from->count; entry++)
        if (strncmp(entry->name, prefix, strlen(prefix)) == 0)
            put(archive, entry->name, entry->rows, entry->columns, entry->data);
}

bool archive_has(const Archive *archive, const char *name) {
    return find(archive, name) != NULL;
}

Array archive_get(const Archive *archive, const char *name) {
    const Entry *entry = find(archive, name);
    return entry && entry->rows != TEXT ? (Array){entry->rows, entry->columns, entry->data} : (Array){0};
}

double archive_number(const Archive *archive, const char *name, double fallback) {
    const Array array = archive_get(archive, name);
    return array.rows > 0 && array.columns > 0 ? array.values[0] : fallback;
}

const char *archive_text(const Archive *archive, const char *name) {
    const Entry *entry = find(archive, name);
    return entry && entry->rows == TEXT ? entry->data : NULL;
}

Status archive_fetch(const Archive *archive, const char *name, size_t count, double *values, Error *error) {
    const Array array = archive_get(archive, name);
    const size_t found = (size_t)array.rows * (size_t)array.columns;
    if (!array.values || found != count)
        return BAD_INPUT(error, "the saved entry '%s' has %zu numbers where %zu are needed; it is from another run",
                         name, found, count);
    if (count > 0)
        memcpy(values, array.values, count * sizeof *values);
    return STATUS_OK;
}

void archive_broadcast(Archive *archive, const Context *context) {
    int count = archive->count;
    context_broadcast(context, &count, sizeof count);
    for (int i = 0; i < count; i++) {
        const bool sends = context->rank == 0;
        const Entry own = sends ? archive->entries[i] : (Entry){.name = ""};
        int shape[3] = {(int)strlen(own.name) + 1, own.rows, own.columns};
        context_broadcast(context, shape, sizeof shape);
        Arena *scratch = arena_create();
        char *name = arena_copy(scratch, own.name, strlen(own.name), shape[0], 1);
        context_broadcast(context, name, shape[0]);
        const Entry *entry = sends ? &own : put(archive, name, shape[1], shape[2], NULL);
        context_broadcast(context, entry->data, entry_bytes(entry));
        arena_destroy(scratch);
    }
}

/* FNV-1a over words, with a rotation so that damage in high bits reaches the low ones. */
static uint64_t checksum(const char *bytes, size_t size) {
    uint64_t sum = 0xcbf29ce484222325U;
    for (size_t at = 0; at < size; at += sizeof sum) {
        uint64_t word = 0;
        memcpy(&word, bytes + at, size - at < sizeof word ? size - at : sizeof word);
        sum = ((sum << 29 | sum >> 35) ^ word) * 0x100000001b3U;
    }
    return sum;
}

static void describe(char block[USER_BLOCK], const char *kind, const char *image, size_t size) {
    memset(block, 0, USER_BLOCK);
    snprintf(block, USER_BLOCK, "pigan %s format %d bytes %zu checksum %016" PRIx64 "\n", kind, FORMAT, size,
             checksum(image, size));
}

static hid_t memory_access(Arena *arena, size_t increment) {
    const hid_t access = hdf_access(arena);
    H5Pset_fapl_core(access, increment, false);
    return access;
}

static bool encode_entry(hid_t file, const Entry *entry) {
    Arena *arena = arena_create();
    const bool text = entry->rows == TEXT;
    const hsize_t shape[2] = {entry->rows, entry->columns};
    const hid_t type = text ? hdf_text_type(arena, entry->data) : H5T_NATIVE_DOUBLE;
    const hid_t space = hdf_own(arena, text ? H5Screate(H5S_SCALAR) : H5Screate_simple(2, shape, NULL));
    const hid_t links = hdf_own(arena, H5Pcreate(H5P_LINK_CREATE));
    H5Pset_create_intermediate_group(links, 1);
    const hid_t set =
        hdf_own(arena, H5Dcreate2(file, entry->name, type, space, links, hdf_timeless(arena), H5P_DEFAULT));
    const bool written = H5Dwrite(set, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, entry->data) >= 0;
    arena_destroy(arena);
    return written;
}

/* The library builds the file in this block, after room for the user block, so that a large one is never copied. */
typedef struct {
    Arena *arena;
    char *bytes;
    size_t size;
} Image;

static void *resize_image(void *old, size_t size, H5FD_file_image_op_t operation, void *state) {
    (void)old, (void)operation;
    Image *image = state;
    if (size > image->size) {
        image->bytes =
            arena_copy(image->arena, image->bytes, image->size ? USER_BLOCK + image->size : 0, USER_BLOCK + size, 1);
        image->size = size;
    }
    return image->bytes + USER_BLOCK;
}

static herr_t keep_image(void *bytes, H5FD_file_image_op_t operation, void *state) {
    (void)bytes, (void)operation, (void)state;
    return 0;
}

static void *share_state(void *state) {
    return state;
}

static herr_t keep_state(void *state) {
    (void)state;
    return 0;
}

/* The size of the file, or -1. It is whole once `arena` has gone. */
static ssize_t build(Arena *arena, const Archive *archive, const char *kind, Image *image) {
    size_t expected = 1 << 16;
    for (const Entry *entry = archive->entries; entry < archive->entries + archive->count; entry++)
        expected += entry_bytes(entry) + 2048;
    const hid_t access = memory_access(arena, expected);
    H5Pset_file_image_callbacks(access, &(H5FD_file_image_callbacks_t){.image_realloc = resize_image,
                                                                       .image_free = keep_image,
                                                                       .udata_copy = share_state,
                                                                       .udata_free = keep_state,
                                                                       .udata = image});
    const hid_t file = hdf_own(arena, H5Fcreate(NO_FILE, H5F_ACC_TRUNC, H5P_DEFAULT, access));
    for (const Entry *entry = archive->entries; entry < archive->entries + archive->count; entry++)
        if (!encode_entry(file, entry))
            return -1;
    const bool ready = hdf_mark(arena, file, kind, FORMAT) && H5Fflush(file, H5F_SCOPE_GLOBAL) >= 0;
    return ready ? H5Fget_file_image(file, NULL, 0) : -1;
}

static Status encode(Arena *arena, const Archive *archive, const char *path, const char *kind, Error *error) {
    hdf_silence(arena);
    Image image = {.arena = arena};
    Arena *library = arena_create();
    const ssize_t size = build(library, archive, kind, &image);
    arena_destroy(library);
    if (size < 0 || (size_t)size > image.size)
        return FAILURE(error, "%s: the HDF5 library cannot build this file", path);
    describe(image.bytes, kind, image.bytes + USER_BLOCK, size);
    return file_write(path, image.bytes, USER_BLOCK + size, error);
}

Status archive_write(const Archive *archive, Context *context, const char *path, const char *kind) {
    Arena *arena = arena_create();
    const Status status = context->rank == 0 ? encode(arena, archive, path, kind, &context->error) : STATUS_OK;
    arena_destroy(arena);
    return context_agree(context, status);
}

static herr_t decode_entry(hid_t file, const char *name, const H5L_info_t *link, void *archive) {
    (void)link;
    Arena *arena = arena_create();
    const hid_t object = hdf_own(arena, H5Oopen(file, name, H5P_DEFAULT));
    herr_t result = object < 0 ? -1 : 0;
    if (H5Iget_type(object) == H5I_DATASET) {
        const hid_t type = hdf_own(arena, H5Dget_type(object)), space = hdf_own(arena, H5Dget_space(object));
        const bool text = H5Tget_class(type) == H5T_STRING;
        hsize_t shape[H5S_MAX_RANK] = {0};
        result = H5Sget_simple_extent_dims(space, shape, NULL) == (text ? 0 : 2) ? 0 : -1;
        if (result == 0) {
            const Entry *entry = text ? put(archive, name, TEXT, (int)H5Tget_size(type), NULL)
                                      : put(archive, name, (int)shape[0], (int)shape[1], NULL);
            result = H5Dread(object, text ? type : H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, entry->data);
        }
    }
    arena_destroy(arena);
    return result;
}

static Status verify(const char *bytes, size_t size, const char *path, const char *kind, Error *error) {
    char expected[USER_BLOCK];
    const int length = snprintf(expected, sizeof expected, "pigan %s format ", kind);
    if (strncmp(bytes, expected, length) != 0)
        return BAD_INPUT(error, "%s: this is not a pigan %s, or it is damaged; restore it or remove it", path, kind);
    const long format = strtol(bytes + length, NULL, 10);
    if (format > FORMAT)
        return BAD_INPUT(error, "%s: this %s has format %ld, and this pigan reads format %d; use a newer pigan", path,
                         kind, format, FORMAT);
    if (size > USER_BLOCK)
        describe(expected, kind, bytes + USER_BLOCK, size - USER_BLOCK);
    if (size <= USER_BLOCK || memcmp(bytes, expected, USER_BLOCK) != 0)
        return BAD_INPUT(error, "%s: this %s is damaged (its checksum is wrong); restore it or remove it", path, kind);
    return STATUS_OK;
}

static Status decode(Arena *arena, Archive *archive, const char *path, const char *kind, Error *error) {
    char *bytes = NULL;
    size_t size = 0;
    TRY(file_read(arena, path, SIZE_MAX, &bytes, &size, error));
    TRY(verify(bytes, size, path, kind, error));
    hdf_silence(arena);
    const hid_t access = memory_access(arena, 1 << 20);
    H5Pset_file_image(access, bytes + USER_BLOCK, size - USER_BLOCK);
    const hid_t file = hdf_own(arena, H5Fopen(NO_FILE, H5F_ACC_RDONLY, access));
    if (H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, decode_entry, archive) < 0)
        return BAD_INPUT(error, "%s: the HDF5 library cannot read this %s", path, kind);
    return STATUS_OK;
}

Status archive_read(Arena *arena, Context *context, const char *path, const char *kind, Archive **archive) {
    *archive = archive_create(arena);
    Arena *scratch = arena_create();
    const Status status = context->rank == 0 ? decode(scratch, *archive, path, kind, &context->error) : STATUS_OK;
    arena_destroy(scratch);
    TRY(context_agree(context, status));
    archive_broadcast(*archive, context);
    return STATUS_OK;
}
