#include "io/netcdf.h"

#include <hdf5_hl.h>
#include <inttypes.h>

#include "io/files.h"

struct Netcdf {
    Arena *arena;
    const char *path;
    hid_t file;
    bool failed;
};

static hid_t own(Netcdf *netcdf, hid_t id) {
    netcdf->failed |= id < 0;
    return hdf_own(netcdf->arena, id);
}

Netcdf *netcdf_create(const char *path, const char *kind, int format) {
    Arena *arena = arena_create();
    hdf_silence(arena);
    Netcdf *netcdf = COPY(arena, Netcdf, (&(Netcdf){.arena = arena, .path = path}), 1);
    netcdf->file = own(netcdf, H5Fcreate(file_draft(arena, path), H5F_ACC_TRUNC, H5P_DEFAULT, hdf_access(arena)));
    netcdf->failed |= !hdf_mark(arena, netcdf->file, kind, format);
    return netcdf;
}

Status netcdf_close(Netcdf *netcdf, Error *error) {
    const bool whole = !netcdf->failed && H5Fflush(netcdf->file, H5F_SCOPE_GLOBAL) >= 0;
    const char *path = netcdf->path;
    arena_destroy(netcdf->arena);
    return whole ? STATUS_OK : FAILURE(error, "%s: the HDF5 library cannot write this file; is the disk full?", path);
}

hid_t netcdf_group(Netcdf *netcdf, const char *inside) {
    const hid_t links = own(netcdf, H5Pcreate(H5P_LINK_CREATE));
    H5Pset_create_intermediate_group(links, 1);
    return own(netcdf, H5Gcreate2(netcdf->file, inside, links, H5P_DEFAULT, H5P_DEFAULT));
}

static hid_t create(Netcdf *netcdf, hid_t group, const char *name, int rank, const hsize_t *shape, hid_t type,
                    H5D_alloc_time_t allocation, const double *values) {
    const hid_t creation = hdf_timeless(netcdf->arena), space = own(netcdf, H5Screate_simple(rank, shape, NULL));
    H5Pset_alloc_time(creation, allocation);
    H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER);
    const hid_t set = own(netcdf, H5Dcreate2(group, name, type, space, H5P_DEFAULT, creation, H5P_DEFAULT));
    netcdf->failed |= values && H5Dwrite(set, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) < 0;
    return set;
}

hid_t netcdf_dimension(Netcdf *netcdf, hid_t group, const char *name, int64_t size, const double *values) {
    const hid_t set = create(netcdf, group, name, 1, &(hsize_t){size}, H5T_NATIVE_DOUBLE, H5D_ALLOC_TIME_LATE, values);
    /* These words are part of the netCDF-4 format. */
    const char *bare =
        arena_format(netcdf->arena, "This is a netCDF dimension but not a netCDF variable.%10" PRId64, size);
    netcdf->failed |= H5DSset_scale(set, values ? name : bare) < 0;
    return set;
}

hid_t netcdf_variable(Netcdf *netcdf, hid_t group, const char *name, hid_t first, hid_t second, hid_t type,
                      const double *values) {
    const hid_t dimensions[2] = {first, second};
    const int rank = second < 0 ? 1 : 2;
    hsize_t shape[2] = {0};
    for (int a = 0; a < rank; a++)
        shape[a] = H5Sget_simple_extent_npoints(own(netcdf, H5Dget_space(dimensions[a])));
    const hid_t set = create(netcdf, group, name, rank, shape, type, H5D_ALLOC_TIME_EARLY, values);
    for (int a = 0; a < rank; a++)
        netcdf->failed |= H5DSattach_scale(set, dimensions[a], a) < 0;
    return set;
}

void netcdf_label(Netcdf *netcdf, hid_t object, const char *name, const char *text) {
    netcdf->failed |= !hdf_put_text(netcdf->arena, object, name, text);
}

void netcdf_note(Netcdf *netcdf, const char *name, int64_t value) {
    netcdf->failed |= !hdf_put_integer(netcdf->arena, netcdf->file, name, value);
}
