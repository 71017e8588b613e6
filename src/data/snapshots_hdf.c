/* Rank 0 lays the file out and closes it. Then every rank writes its own rows straight into the arrays' blocks, so no
 * rank waits for another, and a full disk is an ordinary error on the rank that meets it. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "data/snapshots.h"
#include "io/files.h"

enum { STAGE_NUMBERS = 1 << 19 };

FieldGroup field_group_create(Netcdf *netcdf, const char *inside, int dimension, const OutputField *field) {
    Arena *arena = arena_create();
    FieldGroup made = {netcdf_group(netcdf, arena_format(arena, "%s/%s", inside, field->name)), -1, dimension > 1};
    double *axes[MAX_AXES];
    for (int a = 0; a < MAX_AXES; a++) {
        axes[a] = NEW(arena, double, field->count);
        for (int i = 0; i < field->count; i++)
            axes[a][i] = field->points[i].x[a];
    }
    made.points =
        netcdf_dimension(netcdf, made.group, made.plane ? "point" : "x", field->count, made.plane ? NULL : axes[0]);
    if (made.plane) {
        const hid_t axis = netcdf_dimension(netcdf, made.group, "axis", MAX_AXES, NULL);
        netcdf_variable(netcdf, made.group, "x", made.points, axis, H5T_NATIVE_DOUBLE, (const double *)field->points);
        netcdf_variable(netcdf, made.group, "point_x", made.points, -1, H5T_NATIVE_DOUBLE, axes[0]);
        netcdf_variable(netcdf, made.group, "point_y", made.points, -1, H5T_NATIVE_DOUBLE, axes[1]);
    }
    arena_destroy(arena);
    return made;
}

hid_t field_group_add(Netcdf *netcdf, FieldGroup field, const char *name, hid_t first, hid_t type,
                      const double *values) {
    const hid_t set = netcdf_variable(netcdf, field.group, name, first < 0 ? field.points : first,
                                      first < 0 ? -1 : field.points, type, values);
    if (field.plane)
        netcdf_label(netcdf, set, "coordinates", "x point_x point_y");
    return set;
}

static size_t row_bytes(const OutputField *field) {
    return field->count * (field->single ? sizeof(float) : sizeof(double));
}

/* Writes where each field's values start, set after set. */
static Status lay_out(Arena *arena, const char *path, int dimension, const Snapshots *sets, int count, int64_t *offsets,
                      Error *error) {
    double bytes = 0;
    for (const Snapshots *set = sets; set < sets + count; set++)
        for (const OutputField *field = set->fields; field < set->fields + set->field_count; field++)
            bytes += (double)set->rows * (double)row_bytes(field) + 32.0 * field->count + 16384;
    TRY(file_prepare(arena, path, bytes, error));
    Netcdf *netcdf = netcdf_create(path, "snapshots", SNAPSHOTS_FORMAT);
    for (const Snapshots *set = sets; set < sets + count; set++)
        for (const OutputField *field = set->fields; field < set->fields + set->field_count; field++) {
            const FieldGroup group = field_group_create(netcdf, set->inside, dimension, field);
            const hid_t paths = netcdf_dimension(netcdf, group.group, "path", set->rows, NULL);
            const hid_t type = field->single ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE;
            *offsets++ = (int64_t)H5Dget_offset(field_group_add(netcdf, group, "values", paths, type, NULL));
        }
    return netcdf_close(netcdf, error);
}

static bool write_at(int file, const char *bytes, size_t size, int64_t offset) {
    for (size_t done = 0; done < size;) {
        const ssize_t written = pwrite(file, bytes + done, size - done, offset + (off_t)done);
        if (written < 0 && errno != EINTR)
            return false;
        done += written > 0 ? written : 0;
    }
#ifdef SYNC_FILE_RANGE_WRITE
    /* The disk can work while the next rows are made, which leaves little for the last flush. */
    sync_file_range(file, offset, (off_t)size, SYNC_FILE_RANGE_WRITE);
#endif
    return true;
}

/* Copies `count` rows of each field's columns to row `at` of its stage. */
static void stage_rows(const Snapshots *set, const double *values, int64_t count, char *const *stages, int64_t at) {
    for (int64_t row = at; row < at + count; row++)
        for (int f = 0; f < set->field_count; f++) {
            const OutputField *field = &set->fields[f];
            float *singles = (float *)(stages[f] + row * row_bytes(field));
            if (field->single)
                for (int i = 0; i < field->count; i++)
                    singles[i] = (float)values[i];
            else
                memcpy(singles, values, row_bytes(field));
            values += field->count;
        }
}

static Status write_rows(Arena *arena, const Snapshots *set, Range rows, int file, const int64_t *offsets,
                         const char *path, Error *error) {
    const size_t width = snapshots_width(set);
    const int64_t room = set->batch * (int64_t)(1 + STAGE_NUMBERS / (set->batch * width));
    double *values = NEW(arena, double, set->batch *width);
    char **stages = NEW(arena, char *, set->field_count);
    for (int f = 0; f < set->field_count; f++)
        stages[f] = NEW(arena, char, room *row_bytes(&set->fields[f]));
    for (int64_t next = rows.first, end = rows.first + rows.count, staged = 0; next < end;) {
        const Range batch = {next, end - next < set->batch ? end - next : set->batch};
        TRY(set->make(set->state, batch, values, error));
        stage_rows(set, values, batch.count, stages, staged);
        staged += batch.count;
        next += batch.count;
        if (staged < room && next < end)
            continue;
        for (int f = 0; f < set->field_count; f++) {
            const int64_t size = (int64_t)row_bytes(&set->fields[f]);
            if (!write_at(file, stages[f], staged * size, offsets[f] + (next - staged) * size))
                return file_failure(path, errno, error);
        }
        staged = 0;
    }
    return STATUS_OK;
}

Status snapshots_draft_hdf(Arena *arena, Context *context, const char *path, int dimension, const Snapshots *sets,
                           int count) {
    Error *error = &context->error;
    int fields = 0;
    for (int s = 0; s < count; s++)
        fields += sets[s].field_count;
    int64_t *offsets = NEW(arena, int64_t, fields);
    TRY(context_agree(context,
                      context->rank == 0 ? lay_out(arena, path, dimension, sets, count, offsets, error) : STATUS_OK));
    context_broadcast(context, offsets, fields * sizeof *offsets);
    const int file = open(file_draft(arena, path), O_WRONLY | O_CLOEXEC);
    if (file < 0)
        return FAILURE(error, "%s: rank %d cannot open this file: %s; write to a folder that all ranks share", path,
                       context->rank, strerror(errno));
    Status status = STATUS_OK;
    for (const Snapshots *set = sets; set < sets + count && status == STATUS_OK; offsets += set++->field_count) {
        Arena *scratch = arena_create();
        status =
            write_rows(scratch, set, range_share(set->rows, context->rank, context->ranks), file, offsets, path, error);
        arena_destroy(scratch);
    }
    if (status == STATUS_OK && fsync(file) != 0)
        status = file_failure(path, errno, error);
    close(file);
    return status;
}
