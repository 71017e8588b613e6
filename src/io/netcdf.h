/* Builds HDF5 files with the dimension scales of netCDF-4, so that xarray opens them with their coordinates.
 * Nothing here is collective. A call that fails is remembered, and netcdf_close() reports it. */
#pragma once

#include "io/hdf.h"

typedef struct Netcdf Netcdf;

/* Starts the draft of `path`, marked with `kind` and `format`. */
Netcdf *netcdf_create(const char *path, const char *kind, int format);

/* Closes the draft and frees `netcdf`. */
Status netcdf_close(Netcdf *netcdf, Error *error);

/* Creates the group at the path `inside`, and its parents. */
hid_t netcdf_group(Netcdf *netcdf, const char *inside);

/* A dimension with values[size] as its coordinate, or with none if that is NULL. */
hid_t netcdf_dimension(Netcdf *netcdf, hid_t group, const char *name, int64_t size, const double *values);

/* A variable over one dimension, or over two unless `second` is negative. If `values` is NULL its room in the file is
 * only set aside: a block of numbers of that native `type`, which starts at H5Dget_offset(). */
hid_t netcdf_variable(Netcdf *netcdf, hid_t group, const char *name, hid_t first, hid_t second, hid_t type,
                      const double *values);

void netcdf_label(Netcdf *netcdf, hid_t object, const char *name, const char *text);

/* An attribute of the file. */
void netcdf_note(Netcdf *netcdf, const char *name, int64_t value);
