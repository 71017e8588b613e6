#include "model/basis.h"

#include <string.h>

#include "base/numeric.h"
#include "kernels/product.h"

Basis basis_constant(Arena *arena, double value) {
    return (Basis){.count = 1, .matrix = COPY(arena, double, &value, 1)};
}

Basis basis_mix(Arena *arena, const Basis *basis, int count, const double *mix) {
    Basis mixed = *basis;
    mixed.count = count;
    mixed.matrix = NEW(arena, double, (size_t)(basis->centre_count + 1) * count);
    product_double(0, basis->centre_count + 1, count, basis->count, basis->matrix, mix, mixed.matrix);
    return mixed;
}

void basis_evaluate(const Basis *basis, Sites sites, double *values) {
    enum { BLOCK = 128 };
    if (basis->count == 0)
        return;
    const JetTable table = jets_table(sites.jets);
    const size_t width = basis->centre_count + 1, stride = BLOCK * width;
    Arena *scratch = arena_create();
    double *translates = NEW(scratch, double, table.count *stride);
    for (int first = 0; first < sites.count; first += BLOCK) {
        const int points = min_int(BLOCK, sites.count - first);
        for (int p = 0; p < points; p++) {
            kernel_jets(&basis->kernel, sites.points[first + p], basis->centre_count, basis->centres, &table, stride,
                        translates + p * width);
            translates[p * width + basis->centre_count] = 1;
        }
        for (int j = 0; j < table.count; j++)
            product_double(0, points, basis->count, (int)width, translates + j * stride, basis->matrix,
                           values + ((size_t)j * sites.count + first) * basis->count);
    }
    arena_destroy(scratch);
}

double *basis_values(Arena *arena, const Basis *basis, int count, const Point *points) {
    double *values = NEW(arena, double, (size_t)count * basis->count);
    basis_evaluate(basis, (Sites){count, points, 1U << JET_VALUE}, values);
    return values;
}

enum { KERNEL_NUMBERS = 2 + 2 * MAX_AXES };

void basis_put(Archive *archive, const char *name, const Basis *basis) {
    Arena *scratch = arena_create();
    double numbers[KERNEL_NUMBERS] = {basis->kernel.kind, basis->kernel.nugget};
    memcpy(numbers + 2, basis->kernel.length, sizeof basis->kernel.length);
    memcpy(numbers + 2 + MAX_AXES, basis->kernel.nugget_length, sizeof basis->kernel.nugget_length);
    archive_put(archive, arena_format(scratch, "%s/kernel", name), 1, KERNEL_NUMBERS, numbers);
    archive_put(archive, arena_format(scratch, "%s/centres", name), basis->centre_count, MAX_AXES,
                (const double *)basis->centres);
    archive_put(archive, arena_format(scratch, "%s/matrix", name), basis->centre_count + 1, basis->count,
                basis->matrix);
    arena_destroy(scratch);
}

Status basis_get(const Archive *archive, const char *name, Basis *basis, Error *error) {
    Arena *scratch = arena_create();
    const Array kernel = archive_get(archive, arena_format(scratch, "%s/kernel", name));
    const Array centres = archive_get(archive, arena_format(scratch, "%s/centres", name));
    const Array matrix = archive_get(archive, arena_format(scratch, "%s/matrix", name));
    arena_destroy(scratch);
    if (kernel.rows * kernel.columns != KERNEL_NUMBERS || !(kernel.values[0] >= 0 && kernel.values[0] < KERNEL_COUNT) ||
        centres.columns != MAX_AXES || matrix.rows != centres.rows + 1)
        return BAD_INPUT(error, "%s is missing or damaged; train the model again", name);
    *basis = (Basis){{.kind = (KernelKind)kernel.values[0], .nugget = kernel.values[1]},
                     centres.rows,
                     matrix.columns,
                     (const Point *)centres.values,
                     matrix.values};
    memcpy(basis->kernel.length, kernel.values + 2, sizeof basis->kernel.length);
    memcpy(basis->kernel.nugget_length, kernel.values + 2 + MAX_AXES, sizeof basis->kernel.nugget_length);
    return STATUS_OK;
}
