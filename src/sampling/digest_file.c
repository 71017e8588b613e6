/* A summary as a file, and as lines for people. */
#include <math.h>
#include <string.h>

#include "base/numeric.h"
#include "io/files.h"
#include "io/table.h"
#include "sampling/digest.h"

enum { DIGEST_FORMAT = 1 };

static double mean_error(const Digest *digest, int row) {
    return digest->std[row] / sqrt((double)digest->paths);
}

static double probability_error(const Digest *digest, double probability) {
    return sqrt(probability * (1 - probability) / (double)digest->paths);
}

static const double *probability_errors(Arena *arena, const Digest *digest, const double *probabilities, size_t count) {
    double *errors = NEW(arena, double, count);
    for (size_t i = 0; i < count; i++)
        errors[i] = probability_error(digest, probabilities[i]);
    return errors;
}

static void add_exceedances(Arena *arena, Netcdf *netcdf, FieldGroup group, const Digest *digest, int field) {
    const size_t points = digest->sampler->fields[field].count, most = digest->exceedance_count;
    double *levels = NEW(arena, double, most), *anywhere = NEW(arena, double, most),
           *at = NEW(arena, double, most *points);
    int count = 0;
    for (const Exceedance *event = digest->exceedances; event < digest->exceedances + most; event++)
        if (event->field == field) {
            memcpy(at + count * points, event->at, points * sizeof *at);
            levels[count] = event->level;
            anywhere[count++] = event->anywhere;
        }
    if (count == 0)
        return;
    const hid_t level = netcdf_dimension(netcdf, group.group, "level", count, levels), type = H5T_NATIVE_DOUBLE;
    field_group_add(netcdf, group, "exceedance", level, type, at);
    field_group_add(netcdf, group, "exceedance_error", level, type,
                    probability_errors(arena, digest, at, count * points));
    netcdf_variable(netcdf, group.group, "anywhere", level, -1, type, anywhere);
    netcdf_variable(netcdf, group.group, "anywhere_error", level, -1, type,
                    probability_errors(arena, digest, anywhere, count));
}

static void add_field(Arena *arena, Netcdf *netcdf, const Digest *digest, int field) {
    const Sampler *sampler = digest->sampler;
    const size_t points = sampler->fields[field].count;
    const int row = digest_row(digest, field);
    const FieldGroup group = field_group_create(netcdf, "", sampler->dimension, &sampler->fields[field]);
    double *errors = NEW(arena, double, points), *quantiles = NEW(arena, double, digest->level_count *points);
    for (int i = 0; i < (int)points; i++)
        errors[i] = mean_error(digest, row + i);
    for (size_t l = 0; l < (size_t)digest->level_count; l++)
        memcpy(quantiles + l * points, digest->quantiles + l * sampler->rows + row, points * sizeof *quantiles);
    field_group_add(netcdf, group, "mean", -1, H5T_NATIVE_DOUBLE, digest->mean + row);
    field_group_add(netcdf, group, "mean_error", -1, H5T_NATIVE_DOUBLE, errors);
    field_group_add(netcdf, group, "std", -1, H5T_NATIVE_DOUBLE, digest->std + row);
    if (digest->level_count > 0) {
        const hid_t levels = netcdf_dimension(netcdf, group.group, "probability", digest->level_count, digest->levels);
        field_group_add(netcdf, group, "quantiles", levels, H5T_NATIVE_DOUBLE, quantiles);
    }
    add_exceedances(arena, netcdf, group, digest, field);
}

static double file_bytes(const Digest *digest) {
    return 8.0 * digest->sampler->rows * (7 + digest->level_count + 2 * digest->exceedance_count) +
           32768.0 * digest->sampler->field_count;
}

static Status draft_hdf(Arena *arena, const Digest *digest, const char *path, Error *error) {
    Netcdf *netcdf = netcdf_create(path, "summary", DIGEST_FORMAT);
    netcdf_note(netcdf, "paths", digest->paths);
    for (int field = 0; field < digest->sampler->field_count; field++)
        add_field(arena, netcdf, digest, field);
    return netcdf_close(netcdf, error);
}

static void print_header(Arena *arena, const Digest *digest, FILE *file) {
    fprintf(file, "field,x%s,mean,mean_error,std", digest->sampler->dimension > 1 ? ",y" : "");
    for (int l = 0; l < digest->level_count; l++)
        fprintf(file, ",q%s", decimal_text(arena, digest->levels[l]));
    static const char *const endings[] = {"", "_error", "_anywhere", "_anywhere_error"};
    for (const Exceedance *event = digest->exceedances; event < digest->exceedances + digest->exceedance_count; event++)
        for (int i = 0; i < COUNT_OF(endings); i++)
            fprintf(file, ",%s",
                    table_quote(arena, arena_format(arena, "%s>%s%s", digest->sampler->fields[event->field].name,
                                                    decimal_text(arena, event->level), endings[i])));
    fputs(",pigan_format\n", file);
}

static void print_row(const Digest *digest, int field, int point, FILE *file) {
    const Sampler *sampler = digest->sampler;
    const int row = digest_row(digest, field) + point;
    for (int a = 0; a < sampler->dimension; a++)
        fprintf(file, ",%.15g", sampler->fields[field].points[point].x[a]);
    fprintf(file, ",%.15g,%.15g,%.15g", digest->mean[row], mean_error(digest, row), digest->std[row]);
    for (size_t l = 0; l < (size_t)digest->level_count; l++)
        fprintf(file, ",%.15g", digest->quantiles[l * sampler->rows + row]);
    for (const Exceedance *event = digest->exceedances; event < digest->exceedances + digest->exceedance_count; event++)
        if (event->field == field)
            fprintf(file, ",%.15g,%.15g,%.15g,%.15g", event->at[point], probability_error(digest, event->at[point]),
                    event->anywhere, probability_error(digest, event->anywhere));
        else
            fputs(",,,,", file);
    fprintf(file, ",%d\n", DIGEST_FORMAT);
}

static Status draft_table(Arena *arena, const Digest *digest, const char *path, Error *error) {
    FILE *file = NULL;
    TRY(text_open(arena, path, &file, error));
    print_header(arena, digest, file);
    for (int field = 0; field < digest->sampler->field_count; field++) {
        const char *name = table_quote(arena, digest->sampler->fields[field].name);
        for (int point = 0; point < digest->sampler->fields[field].count; point++) {
            fputs(name, file);
            print_row(digest, field, point, file);
        }
    }
    return text_close(file, path, STATUS_OK, error);
}

Status digest_write(Arena *arena, Context *context, Sampler *sampler, int64_t paths, Digest *digest, const char *path) {
    const bool writer = context->rank == 0;
    Error *error = &context->error;
    TRY(context_agree(context, writer ? file_prepare(arena, path, file_bytes(digest), error) : STATUS_OK));
    TRY(digest_compute(arena, context, sampler, paths, digest));
    const Status status =
        writer ? (output_is_table(path) ? draft_table : draft_hdf)(arena, digest, path, error) : STATUS_OK;
    return output_finish(arena, context, path, status);
}

void digest_print(const Digest *digest, FILE *out) {
    for (const Exceedance *event = digest->exceedances; event < digest->exceedances + digest->exceedance_count;
         event++) {
        /* Wilson's interval stays honest when no path, or every path, exceeds the level. */
        const double z = 1.959964, share = z * z / (double)digest->paths;
        const double middle = (event->anywhere + share / 2) / (1 + share);
        const double half =
            sqrt(square(z * probability_error(digest, event->anywhere)) + square(share / 2)) / (1 + share);
        fprintf(out, "P(%s > %g at any of the points) = %.4g (95%% interval %.4g to %.4g)\n",
                digest->sampler->fields[event->field].name, event->level, event->anywhere, fmax(0, middle - half),
                fmin(1, middle + half));
    }
}
