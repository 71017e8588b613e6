#include "data/shard.h"

#include <math.h>
#include <string.h>

struct Pairing {
    int count;
    Range *columns; /* [count]: of each independent symbol */
    int *order;     /* [count][batch]: the slot from which each slot takes that symbol's readings */
    int *owner;     /* [batch] */
    int *send_counts, *send_starts, *receive_counts, *receive_starts;
    double *sent, *received;
};

Status shard_read(Arena *arena, Context *team, const Dataset *dataset, int64_t total, int batch, Shard **created) {
    const Range slots = range_share(batch, team->rank, team->ranks);
    const int64_t first = slots.first * total / batch, end = (slots.first + slots.count) * total;
    const Range rows = {first, slots.count > 0 ? (end + batch - 1) / batch - first : 0};
    const size_t count = (size_t)rows.count * dataset->sensors.count;
    TRY(context_require_memory(team, 8.0 * (double)count, dataset->name));
    Shard *shard = *created = NEW(arena, Shard, 1);
    *shard = (Shard){team,
                     total,
                     batch,
                     slots,
                     rows,
                     end / batch - first,
                     dataset->sensors.count,
                     .values = NEW(arena, double, count)};
    return dataset_read(dataset, team, rows, shard->values);
}

static uint64_t hash(uint64_t place, double value) {
    uint64_t bits = 0;
    value = isnan(value) ? NAN : value;
    memcpy(&bits, &value, sizeof bits);
    bits = (bits ^ bits >> 32 ^ (place + 1) * 0x9e3779b97f4a7c15) * 0xd6e8feb86659fd93;
    return bits ^ bits >> 29;
}

uint64_t shard_fingerprint(const Shard *shard, const Sensors *sensors) {
    uint64_t sum = 0;
    for (int64_t i = 0; i < shard->owned * shard->columns; i++)
        sum += hash(shard->rows.first * shard->columns + i, shard->values[i]);
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_UINT64_T, MPI_SUM, shard->team->comm);
    for (int c = 0; c < sensors->count; c++)
        for (int a = 0; a < MAX_AXES; a++)
            sum = hash(sum + sensors->symbol[c], sensors->point[c].x[a]);
    return sum;
}

size_t shard_pair(Shard *shard, Arena *arena, const Sensors *sensors, const bool *independent) {
    Pairing *pairing = NEW(arena, Pairing, 1);
    pairing->columns = NEW(arena, Range, sensors->count);
    size_t moved = 0;
    for (int c = 0; c < sensors->count;) {
        const Range columns = sensors_of(sensors, sensors->symbol[c]);
        /* One symbol may stay where it is, if all the others move. */
        const bool last_of_all = moved + columns.count == (size_t)sensors->count;
        if (independent[sensors->symbol[c]] && !last_of_all) {
            pairing->columns[pairing->count++] = columns;
            moved += columns.count;
        }
        c += (int)columns.count;
    }
    const int ranks = shard->team->ranks;
    pairing->order = NEW(arena, int, (size_t)pairing->count * shard->batch);
    pairing->owner = NEW(arena, int, shard->batch);
    for (int rank = 0; rank < ranks; rank++) {
        const Range slots = range_share(shard->batch, rank, ranks);
        for (int64_t slot = slots.first; slot < slots.first + slots.count; slot++)
            pairing->owner[slot] = rank;
    }
    pairing->send_counts = NEW(arena, int, ranks), pairing->send_starts = NEW(arena, int, ranks);
    pairing->receive_counts = NEW(arena, int, ranks), pairing->receive_starts = NEW(arena, int, ranks);
    pairing->sent = NEW(arena, double, moved * shard->slots.count);
    pairing->received = NEW(arena, double, moved * shard->slots.count);
    shard->pairing = pairing->count > 0 ? pairing : NULL;
    return moved * shard->batch;
}

/* Both ends list what passes between two ranks by slot, then by symbol. */
static void pack(const Shard *shard, const double *rows) {
    const Pairing *pairing = shard->pairing;
    const int rank = shard->team->rank, ranks = shard->team->ranks;
    memset(pairing->send_counts, 0, ranks * sizeof(int));
    memset(pairing->receive_counts, 0, ranks * sizeof(int));
    double *next = pairing->sent;
    for (int slot = 0; slot < shard->batch; slot++)
        for (int i = 0; i < pairing->count; i++) {
            const int from = pairing->order[(size_t)i * shard->batch + slot], width = (int)pairing->columns[i].count;
            if (pairing->owner[slot] == rank)
                pairing->receive_counts[pairing->owner[from]] += width;
            if (pairing->owner[from] != rank)
                continue;
            memcpy(next, rows + (from - shard->slots.first) * shard->columns + pairing->columns[i].first,
                   width * sizeof *next);
            next += width;
            pairing->send_counts[pairing->owner[slot]] += width;
        }
    pairing->send_starts[0] = pairing->receive_starts[0] = 0;
    for (int r = 1; r < ranks; r++) {
        pairing->send_starts[r] = pairing->send_starts[r - 1] + pairing->send_counts[r - 1];
        pairing->receive_starts[r] = pairing->receive_starts[r - 1] + pairing->receive_counts[r - 1];
    }
}

static void unpack(const Shard *shard, double *rows) {
    const Pairing *pairing = shard->pairing;
    for (int64_t j = 0; j < shard->slots.count; j++)
        for (int i = 0; i < pairing->count; i++) {
            const int from = pairing->order[(size_t)i * shard->batch + shard->slots.first + j];
            int *start = &pairing->receive_starts[pairing->owner[from]];
            memcpy(rows + j * shard->columns + pairing->columns[i].first, pairing->received + *start,
                   pairing->columns[i].count * sizeof *rows);
            *start += (int)pairing->columns[i].count;
        }
}

double shard_batch(const Shard *shard, Stream stream, double *rows) {
    stream.purpose = PURPOSE_ROWS;
    for (int64_t j = 0; j < shard->slots.count; j++) {
        const int64_t slot = shard->slots.first + j;
        const int64_t offset = (int64_t)(random_uniform(stream, slot, 0) * (double)shard->total);
        const int64_t row = (slot * shard->total + offset) / shard->batch - shard->rows.first;
        memcpy(rows + j * shard->columns, shard->values + row * shard->columns, shard->columns * sizeof *rows);
    }
    const Pairing *pairing = shard->pairing;
    if (!pairing)
        return 0;
    stream.purpose = PURPOSE_PAIRING;
    for (int i = 0; i < pairing->count; i++)
        random_permutation(stream, i, shard->batch, pairing->order + (size_t)i * shard->batch);
    pack(shard, rows);
    const double start = MPI_Wtime();
    MPI_Alltoallv(pairing->sent, pairing->send_counts, pairing->send_starts, MPI_DOUBLE, pairing->received,
                  pairing->receive_counts, pairing->receive_starts, MPI_DOUBLE, shard->team->comm);
    const double seconds = MPI_Wtime() - start;
    unpack(shard, rows);
    return seconds;
}
