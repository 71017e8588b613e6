#include "model/blueprint.h"

#include <string.h>

#include "kernels/jets.h"

enum { NUMBERS = 14 };

static const char *entry(Arena *arena, const char *symbol, const char *part) {
    return arena_format(arena, "design/%s/%s", symbol, part);
}

Blueprint blueprint_constant(Arena *arena, double offset, double scale) {
    return (Blueprint){offset, scale, .centre = basis_constant(arena, offset), .envelope = basis_constant(arena, 0)};
}

void blueprint_put(Archive *design, const char *symbol, const Blueprint *b) {
    Arena *scratch = arena_create();
    const double numbers[NUMBERS] = {b->offset, b->scale,  b->low,        b->high,        b->induced,
                                     b->guided, b->learnt, b->local_from, b->noise_first, b->detail_first,
                                     b->width,  b->depth,  b->gated,      b->stiffness};
    archive_put(design, entry(scratch, symbol, "numbers"), 1, NUMBERS, numbers);
    archive_put(design, entry(scratch, symbol, "start"), 1, b->start.columns, b->start.values);
    archive_put(design, entry(scratch, symbol, "linear"), b->noise_count, b->learnt, b->linear);
    basis_put(design, entry(scratch, symbol, "centre"), &b->centre);
    basis_put(design, entry(scratch, symbol, "shifts"), &b->shifts);
    basis_put(design, entry(scratch, symbol, "modes"), &b->modes);
    basis_put(design, entry(scratch, symbol, "envelope"), &b->envelope);
    arena_destroy(scratch);
}

static Status get(Arena *scratch, const Archive *design, const char *symbol, Blueprint *b, Error *error) {
    double n[NUMBERS];
    TRY(archive_fetch(design, entry(scratch, symbol, "numbers"), NUMBERS, n, error));
    const Array start = archive_get(design, entry(scratch, symbol, "start"));
    const Array linear = archive_get(design, entry(scratch, symbol, "linear"));
    *b = (Blueprint){n[0],
                     n[1],
                     n[2],
                     n[3],
                     start,
                     n[4] != 0,
                     n[5] != 0,
                     .learnt = (int)n[6],
                     .local_from = (int)n[7],
                     .noise_first = (int)n[8],
                     .noise_count = linear.rows,
                     .detail_first = (int)n[9],
                     .linear = linear.values,
                     .width = (int)n[10],
                     .depth = (int)n[11],
                     .gated = n[12] != 0,
                     .stiffness = n[13]};
    TRY(basis_get(design, entry(scratch, symbol, "centre"), &b->centre, error));
    TRY(basis_get(design, entry(scratch, symbol, "shifts"), &b->shifts, error));
    TRY(basis_get(design, entry(scratch, symbol, "modes"), &b->modes, error));
    TRY(basis_get(design, entry(scratch, symbol, "envelope"), &b->envelope, error));
    if ((start.columns > 0 && b->shifts.count > 0 && start.columns != b->shifts.count) || linear.columns != b->learnt ||
        b->learnt > b->modes.count || b->centre.count != 1 || b->envelope.count != 1)
        return BAD_INPUT(error, "the design of %s is damaged; train the model again", symbol);
    return STATUS_OK;
}

Status blueprint_get(const Archive *design, const char *symbol, Blueprint *blueprint, Error *error) {
    Arena *scratch = arena_create();
    const Status status = get(scratch, design, symbol, blueprint, error);
    arena_destroy(scratch);
    return status;
}

void blueprint_modes(const Blueprint *blueprint, Sites sites, double *values) {
    basis_evaluate(&blueprint->modes, sites, values);
    const size_t modes = blueprint->modes.count, from = blueprint->local_from;
    if (from >= modes)
        return;
    Arena *scratch = arena_create();
    const JetTable table = jets_table(sites.jets);
    const size_t rows = (size_t)table.count * sites.count;
    double *envelope = NEW(scratch, double, rows), *local = NEW(scratch, double, (table.count * modes));
    basis_evaluate(&blueprint->envelope, sites, envelope);
    jets_exp(&table, sites.count, envelope);
    const size_t width = modes - from;
    for (size_t p = 0; p < (size_t)sites.count; p++) {
        double factor[JET_COUNT];
        for (size_t j = 0; j < (size_t)table.count; j++) {
            factor[j] = envelope[j * sites.count + p];
            memcpy(local + j * width, values + (j * sites.count + p) * modes + from, width * sizeof *values);
        }
        jets_multiply(&table, 1, width, factor, local);
        for (size_t j = 0; j < (size_t)table.count; j++)
            memcpy(values + (j * sites.count + p) * modes + from, local + j * width, width * sizeof *values);
    }
    arena_destroy(scratch);
}
