#include "model/supply.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/vector.h"

Want *supply_want(Arena *arena, Supply *supply, int count, const Point *points, int jet) {
    Want *want = NEW(arena, Want, 1);
    *want = (Want){count, jet, points, .rows = NEW(arena, int, count)};
    *(supply->last ? &supply->last->next : &supply->first) = want;
    supply->last = want;
    return want;
}

/* One point of one want, numbered in the order of the wants. */
typedef struct {
    double key[MAX_AXES];
    Point point;
    Jets jets;
    size_t number, leader; /* the leader is the first entry at the same place */
    int site, position;
} Entry;

static int compare_places(const Entry *a, const Entry *b) {
    for (int axis = 0; axis < MAX_AXES; axis++)
        if (a->key[axis] != b->key[axis])
            return a->key[axis] < b->key[axis] ? -1 : 1;
    return 0;
}

static int compare_entries(const void *left, const void *right) {
    const Entry *a = *(Entry *const *)left, *b = *(Entry *const *)right;
    const int order = compare_places(a, b);
    return order ? order : (a->number > b->number) - (a->number < b->number);
}

static Entry *list_entries(Arena *arena, const Supply *supply, const Domain *domain, size_t *count) {
    *count = 0;
    for (const Want *want = supply->first; want; want = want->next)
        *count += want->count;
    Entry *entries = NEW(arena, Entry, *count), **sorted = NEW(arena, Entry *, *count);
    size_t n = 0;
    for (const Want *want = supply->first; want; want = want->next)
        for (int p = 0; p < want->count; p++, n++) {
            entries[n] = (Entry){.point = want->points[p], jets_closure(1U << want->jet), n, n};
            for (int a = 0; a < domain->dimension; a++)
                entries[n].key[a] =
                    round(0x1p40 * (want->points[p].x[a] - domain->low[a]) / (domain->high[a] - domain->low[a]));
            sorted[n] = &entries[n];
        }
    qsort(sorted, n, sizeof *sorted, compare_entries);
    for (size_t i = 1; i < n; i++)
        if (compare_places(sorted[i - 1], sorted[i]) == 0) {
            sorted[i]->leader = sorted[i - 1]->leader;
            entries[sorted[i]->leader].jets |= sorted[i]->jets;
        }
    return entries;
}

/* Places that want the same jets form one list of sites, in the order in which they were first wanted. */
static void list_sites(Arena *arena, Supply *supply, Entry *entries, size_t count) {
    enum { MOST_LISTS = 32 }; /* more than there are closed sets of jets in two dimensions */
    Sites *sites = supply->sites = NEW(arena, Sites, MOST_LISTS);
    for (Entry *entry = entries; entry < entries + count; entry++) {
        if (entry->leader != entry->number)
            continue;
        while (entry->site < supply->site_count && sites[entry->site].jets != entry->jets)
            entry->site++;
        supply->site_count += entry->site == supply->site_count;
        sites[entry->site].jets = entry->jets;
        entry->position = sites[entry->site].count++;
    }
    for (int site = 0; site < supply->site_count; site++) {
        Point *points = NEW(arena, Point, sites[site].count);
        for (const Entry *entry = entries; entry < entries + count; entry++)
            if (entry->leader == entry->number && entry->site == site)
                points[entry->position] = entry->point;
        sites[site].points = points;
    }
    supply->rows = sites_rows(sites, supply->site_count);
}

void supply_settle(Arena *arena, Supply *supply, const Domain *domain) {
    Arena *scratch = arena_create();
    size_t count = 0, n = 0;
    Entry *entries = list_entries(scratch, supply, domain, &count);
    list_sites(arena, supply, entries, count);
    for (Want *want = supply->first; want; want = want->next) {
        want->contiguous = want->count > 0;
        for (int p = 0; p < want->count; p++) {
            const Entry *leader = &entries[entries[n++].leader];
            const Sites *sites = &supply->sites[leader->site];
            want->rows[p] = (int)sites_rows(supply->sites, leader->site) +
                            jets_index(sites->jets, want->jet) * sites->count + leader->position;
            want->contiguous &= want->rows[p] == want->rows[0] + p;
        }
    }
    arena_destroy(scratch);
}

void supply_allocate(Arena *arena, Supply *supply, int capacity) {
    supply->values = NEW(arena, double, supply->rows *capacity);
    supply->adjoint = NEW(arena, double, supply->rows *capacity);
    for (Want *want = supply->first; want; want = want->next)
        if (!want->contiguous) {
            want->values = NEW(arena, double, (size_t)want->count *capacity);
            want->adjoint = NEW(arena, double, (size_t)want->count *capacity);
        }
}

double *supply_read(const Supply *supply, const Want *want, int samples) {
    const size_t n = samples;
    if (want->contiguous)
        return supply->values + want->rows[0] * n;
    for (int p = 0; p < want->count; p++)
        memcpy(want->values + p * n, supply->values + want->rows[p] * n, n * sizeof(double));
    return want->values;
}

double *supply_open_adjoint(const Supply *supply, const Want *want, int samples) {
    if (want->contiguous)
        return supply->adjoint + (size_t)want->rows[0] * samples;
    vector_fill((size_t)want->count * samples, 0, want->adjoint);
    return want->adjoint;
}

void supply_close_adjoint(const Supply *supply, const Want *want, int samples) {
    const size_t n = samples;
    for (int p = 0; p < want->count && !want->contiguous; p++)
        vector_add(n, 1, want->adjoint + p * n, supply->adjoint + want->rows[p] * n);
}
