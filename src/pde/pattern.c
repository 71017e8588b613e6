#include "pde/pattern.h"

#include "base/numeric.h"

static void choose_planes(Pattern *pattern, const Scheme *scheme) {
    unsigned read = 0;
    for (int r = 0; r < scheme->region_count; r++)
        read |= scheme->regions[r].outputs;
    pattern->plane_count = 1;
    for (int n = 0; n < NEIGHBOURS; n++)
        if (n != CENTRE)
            pattern->plane[n] = (read >> n | read >> (NEIGHBOURS - 1 - n)) & 1 ? pattern->plane_count++ : -1;
}

/* Writes number[node], which is -1 for a fixed node. */
static void number_nodes(Pattern *pattern, const Scheme *scheme, int *number) {
    const int *nodes = scheme->mesh.nodes;
    for (const Region *region = scheme->regions; region < scheme->regions + scheme->region_count; region++)
        for (int i = region->first[0]; i <= region->last[0]; i++)
            for (int j = region->first[1]; j <= region->last[1]; j++)
                number[i * nodes[1] + j] = -region->fixed;
    for (int n = 0; n < scheme->mesh.count; n++) {
        const int node = nodes[1] <= nodes[0] ? n : n % nodes[0] * nodes[1] + n / nodes[0];
        if (number[node] < 0) {
            pattern->fixed[pattern->fixed_count++] = node;
        } else {
            number[node] = pattern->free_count;
            pattern->free[pattern->free_count++] = node;
        }
    }
}

static void add_entries(Pattern *pattern, const int *number, int node) {
    const Mesh *mesh = pattern->mesh;
    for (int n = 0; n < NEIGHBOURS; n++) {
        const int i = node / mesh->nodes[1] + neighbour_step(n, 0), j = node % mesh->nodes[1] + neighbour_step(n, 1);
        if (pattern->plane[n] <= 0 || i < 0 || j < 0 || i >= mesh->nodes[0] || j >= mesh->nodes[1])
            continue;
        const int other = i * mesh->nodes[1] + j;
        const int at = pattern->plane[n] * mesh->count + node;
        const int mirror = pattern->plane[NEIGHBOURS - 1 - n] * mesh->count + other;
        if (number[other] < 0) {
            pattern->links[pattern->link_count++] = (Entry){node, other, at, mirror};
        } else if (number[other] < number[node]) {
            pattern->entries[pattern->entry_count++] = (Entry){number[node], number[other], at, mirror};
            pattern->band = max_int(pattern->band, number[node] - number[other]);
        }
    }
}

Pattern pattern_of(Arena *arena, const Scheme *scheme) {
    const int count = scheme->mesh.count;
    Pattern pattern = {
        .mesh = &scheme->mesh, .band = 1, .free = NEW(arena, int, count), .fixed = NEW(arena, int, count)};
    Arena *scratch = arena_create();
    int *number = NEW(scratch, int, count);
    choose_planes(&pattern, scheme);
    number_nodes(&pattern, scheme, number);
    pattern.entries = NEW(arena, Entry, (size_t)pattern.free_count * (pattern.plane_count / 2));
    pattern.links = NEW(arena, Entry, (size_t)pattern.fixed_count * pattern.plane_count);
    for (int row = 0; row < pattern.free_count; row++)
        add_entries(&pattern, number, pattern.free[row]);
    arena_destroy(scratch);
    return pattern;
}
