/* One rank's part of a group's snapshots, and the batches drawn from it.
 *
 * Slot j of a batch of B reads row floor((j + U) N / B), so a rank with consecutive slots needs only consecutive rows,
 * and the batch is the same on any number of ranks. */
#pragma once

#include "base/random.h"
#include "data/dataset.h"

typedef struct Pairing Pairing;

typedef struct {
    Context *team;
    int64_t total; /* rows, over the team */
    int batch;
    Range slots;   /* this rank's, of each batch */
    Range rows;    /* those that the slots can read; the last may be the next rank's first */
    int64_t owned; /* so many of them count in sums over the team */
    int columns;
    double *values; /* [rows.count][columns] */
    Pairing *pairing;
} Shard;

/* Reads this rank's part of the first `total` rows. Collective over `team`. */
Status shard_read(Arena *arena, Context *team, const Dataset *dataset, int64_t total, int batch, Shard **created);

/* A hash of the readings and their places, the same for any number of ranks. Collective. */
uint64_t shard_fingerprint(const Shard *shard, const Sensors *sensors);

/* From now on, each symbol marked in independent[symbol] is re-paired. `sensors` describes the present columns.
 * Returns how many numbers a batch then moves. */
size_t shard_pair(Shard *shard, Arena *arena, const Sensors *sensors, const bool *independent);

/* Writes this rank's slots of one batch to rows[slots.count][columns]. Collective. Returns the seconds that it spent
 * communicating. */
double shard_batch(const Shard *shard, Stream stream, double *rows);
