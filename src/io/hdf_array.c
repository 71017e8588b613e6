#include "io/hdf_array.h"

#include <math.h>
#include <string.h>

#include "base/numeric.h"
#include "io/files.h"

enum { SLAB_NUMBERS = 1 << 19, MAX_LISTED = 1000 };

static const char *other_format(const char *path) {
    char start[16] = {0};
    FILE *file = fopen(path, "rbe");
    const size_t size = file ? fread(start, 1, sizeof start - 1, file) : 0;
    if (file)
        fclose(file);
    if (size == 0)
        return "it is empty";
    if (strncmp(start, "CDF", 3) == 0 && start[3] < ' ')
        return "it is classic netCDF; convert it with `nccopy -k nc4`";
    if (strncmp(start, "MATLAB 5", 8) == 0)
        return "it is an older MAT-file; save it with -v7.3";
    return "if it is a text table, add the key 'sensors' to its group";
}

Status hdf_open(Arena *arena, const char *path, MPI_Comm comm, hid_t *file, Error *error) {
    hdf_silence(arena);
    const hid_t access = hdf_access(arena);
    if (comm == MPI_COMM_SELF)
        TRY(file_require(path, error));
    else
        H5Pset_fapl_mpio(access, comm, MPI_INFO_NULL);
    *file = hdf_own(arena, H5Fopen(path, H5F_ACC_RDONLY, access));
    if (*file >= 0)
        return STATUS_OK;
    if (H5Fis_hdf5(path) > 0)
        return BAD_INPUT(error, "%s: cannot open this HDF5 file: it is cut short, damaged, or open in a writer", path);
    return BAD_INPUT(error, "%s: this is not an HDF5 file: %s", path, other_format(path));
}

bool hdf_exists(hid_t file, const char *inside) {
    const hid_t object = H5Oopen(file, inside, H5P_DEFAULT);
    return object >= 0 && H5Oclose(object) >= 0;
}

typedef struct {
    Arena *arena;
    int count;
    const char **names;
} Listing;

static herr_t add_name(hid_t group, const char *name, const H5L_info_t *link, void *state) {
    (void)group, (void)link;
    Listing *listing = state;
    listing->names[listing->count++] = arena_format(listing->arena, "%s", name);
    return listing->count == MAX_LISTED;
}

int hdf_list(Arena *arena, hid_t file, const char *inside, const char ***names) {
    Listing listing = {arena, 0, NEW(arena, const char *, MAX_LISTED)};
    H5Literate_by_name(file, inside, H5_INDEX_NAME, H5_ITER_INC, NULL, add_name, &listing, H5P_DEFAULT);
    *names = listing.names;
    return listing.count;
}

/* Reads a numeric attribute of at most `room` numbers, if there is one, and adds their number to `*count`. */
static Status read_attribute(Arena *arena, const HdfArray *array, const char *name, int room, double *values,
                             int *count, Error *error) {
    if (H5Aexists(array->id, name) <= 0)
        return STATUS_OK;
    const hid_t attribute = hdf_own(arena, H5Aopen(array->id, name, H5P_DEFAULT));
    const hssize_t size = H5Sget_simple_extent_npoints(hdf_own(arena, H5Aget_space(attribute)));
    if (size < 1 || size > room || H5Aread(attribute, H5T_NATIVE_DOUBLE, values) < 0)
        return BAD_INPUT(error, "%s: cannot read the attribute '%s' as a number; correct or remove it", array->name,
                         name);
    *count += (int)size;
    return STATUS_OK;
}

static Status read_packing(Arena *arena, HdfArray *array, hid_t creation, double fill, Error *error) {
    int ignored = 0, *count = &array->fill_count;
    TRY(read_attribute(arena, array, "scale_factor", 1, &array->scale, &ignored, error));
    TRY(read_attribute(arena, array, "add_offset", 1, &array->offset, &ignored, error));
    TRY(read_attribute(arena, array, "valid_range", 2, array->valid, &ignored, error));
    TRY(read_attribute(arena, array, "valid_min", 1, &array->valid[0], &ignored, error));
    TRY(read_attribute(arena, array, "valid_max", 1, &array->valid[1], &ignored, error));
    TRY(read_attribute(arena, array, "_FillValue", 1, array->fills, count, error));
    TRY(read_attribute(arena, array, "missing_value", MAX_FILLS - 3, array->fills + *count, count, error));
    /* netCDF records its default fill only here. Zero is HDF5's own default, and a likely reading. */
    double unwritten = 0;
    if (H5Pget_fill_value(creation, H5T_NATIVE_DOUBLE, &unwritten) >= 0 && unwritten != 0)
        array->fills[(*count)++] = unwritten;
    if (!isnan(fill))
        array->fills[(*count)++] = fill;
    for (int i = 0; i < *count && array->single; i++)
        array->fills[i] = (float)array->fills[i];
    return STATUS_OK;
}

static Status check_storage(const HdfArray *array, hid_t creation, Error *error) {
    for (int i = 0; i < H5Pget_nfilters(creation); i++) {
        char name[64] = "";
        const H5Z_filter_t filter = H5Pget_filter2(creation, i, NULL, NULL, NULL, sizeof name, name, NULL);
        if (H5Zfilter_avail(filter) <= 0)
            return BAD_INPUT(error,
                             "%s: it is compressed with the filter '%s' (%d), which this HDF5 library lacks; save it "
                             "with gzip, or set HDF5_PLUGIN_PATH",
                             array->name, name, filter);
    }
    if (H5Pget_layout(creation) != H5D_VIRTUAL && array->shape[0] > 0 && array->shape[1] > 0 &&
        H5Dget_storage_size(array->id) == 0)
        return BAD_INPUT(error, "%s: this dataset was created but never written", array->name);
    return STATUS_OK;
}

static Status refuse_missing(Arena *arena, hid_t file, const HdfArray *array, const char *inside, Error *error) {
    const char *slash = strrchr(inside, '/'), **names = NULL, *list = "";
    const char *parent = slash && slash > inside ? arena_format(arena, "%.*s", (int)(slash - inside), inside) : "/";
    const int count = hdf_list(arena, file, parent, &names);
    for (int i = 0; i < min_int(count, 20); i++)
        list = arena_format(arena, "%s%s%s", list, i ? ", " : "", names[i]);
    return BAD_INPUT(error, "%s: there is no such dataset; %s holds %s", array->name, parent, count ? list : "nothing");
}

Status hdf_array_open(Arena *arena, hid_t file, const char *path, const char *inside, double fill, HdfArray *array,
                      Error *error) {
    *array = (HdfArray){.name = arena_format(arena, "%s:%s", path, inside),
                        .id = hdf_own(arena, H5Dopen2(file, inside, H5P_DEFAULT)),
                        .scale = 1,
                        .valid = {-INFINITY, INFINITY}};
    if (array->id < 0)
        return refuse_missing(arena, file, array, inside, error);
    const hid_t type = hdf_own(arena, H5Dget_type(array->id)), space = hdf_own(arena, H5Dget_space(array->id));
    if ((H5Tget_class(type) != H5T_FLOAT && H5Tget_class(type) != H5T_INTEGER) ||
        H5Sget_simple_extent_type(space) == H5S_NULL || H5Aexists(array->id, "MATLAB_empty") > 0)
        return BAD_INPUT(error, "%s: this does not hold real numbers; save it as floats or integers", array->name);
    hsize_t shape[H5S_MAX_RANK] = {1, 1};
    array->rank = H5Sget_simple_extent_dims(space, shape, NULL);
    if (array->rank < 0 || array->rank > 2)
        return BAD_INPUT(error, "%s: this has %d axes; reshape it to two, with one place for each sensor", array->name,
                         array->rank);
    for (int a = 0; a < 2; a++)
        array->shape[a] = shape[a] > INT64_MAX ? INT64_MAX : (int64_t)shape[a];
    array->single = H5Tget_class(type) == H5T_FLOAT && H5Tget_size(type) == sizeof(float);
    const hid_t creation = hdf_own(arena, H5Dget_create_plist(array->id));
    TRY(check_storage(array, creation, error));
    return read_packing(arena, array, creation, fill, error);
}

static double unpack(const HdfArray *array, double stored) {
    bool missing = stored < array->valid[0] || stored > array->valid[1];
    for (int i = 0; i < array->fill_count; i++)
        missing |= stored == array->fills[i];
    return missing ? NAN : stored * array->scale + array->offset;
}

/* How many items to read at once: whole chunks, so that none is decompressed again and again. */
static int64_t slab_length(Arena *arena, const HdfArray *array, int axis) {
    const hid_t creation = hdf_own(arena, H5Dget_create_plist(array->id));
    hsize_t chunk[2] = {1, 1};
    if (H5Pget_layout(creation) == H5D_CHUNKED)
        H5Pget_chunk(creation, 2, chunk);
    return (int64_t)chunk[axis] * (1 + SLAB_NUMBERS / array->shape[!axis] / (int64_t)chunk[axis]);
}

static bool read_slab(const HdfArray *array, int axis, Range along, double *slab) {
    hsize_t start[2] = {0}, shape[2] = {array->shape[0], array->shape[1]};
    start[axis] = along.first;
    shape[axis] = along.count;
    Arena *arena = arena_create();
    const hid_t stored = hdf_own(arena, H5Dget_space(array->id));
    const hid_t memory = hdf_own(arena, H5Screate_simple(max_int(array->rank, 1), shape, NULL));
    const bool read =
        (array->rank == 0 || H5Sselect_hyperslab(stored, H5S_SELECT_SET, start, NULL, shape, NULL) >= 0) &&
        H5Dread(array->id, H5T_NATIVE_DOUBLE, memory, stored, H5P_DEFAULT, slab) >= 0;
    arena_destroy(arena);
    return read;
}

Status hdf_array_read(const HdfArray *array, int axis, Range along, size_t stride, double *values, Error *error) {
    const int64_t width = array->shape[!axis];
    if (along.count == 0 || width == 0)
        return STATUS_OK;
    Arena *arena = arena_create();
    const int64_t length = slab_length(arena, array, axis);
    double *slab = NEW(arena, double, (length < along.count ? length : along.count) * width);
    bool read = true;
    for (int64_t done = 0, count = 0; done < along.count && read; done += count) {
        count = length - (along.first + done) % length;
        count = count < along.count - done ? count : along.count - done;
        read = read_slab(array, axis, (Range){along.first + done, count}, slab);
        for (int64_t i = 0; i < count; i++)
            for (int64_t j = 0; j < width; j++)
                values[(done + i) * stride + j] = unpack(array, slab[axis == 0 ? i * width + j : j * count + i]);
    }
    arena_destroy(arena);
    return read ? STATUS_OK : BAD_INPUT(error, "%s: cannot read these numbers; the file is damaged", array->name);
}
