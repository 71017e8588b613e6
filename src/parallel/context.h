/* A set of ranks, with their log and their error message. */
#pragma once

#include <mpi.h>
#include <stdint.h>
#include <stdio.h>

#include "base/status.h"

typedef struct {
    MPI_Comm comm;
    int rank, ranks;
    FILE *log; /* progress and notices; NULL on all ranks but one, and when silent */
    Error error;
} Context;

/* A context over `comm` whose rank 0 writes notices to `log` (NULL for silence). */
Context context_of(MPI_Comm comm, FILE *log);

/* Writes one line to the log, if this rank has it. */
void context_notice(const Context *context, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Gives every rank the status and message of the lowest rank that failed. Collective. */
Status context_agree(Context *context, Status status);

/* memory_require() for `bytes` on each rank, added up over the ranks that share a node. Collective. */
Status context_require_memory(Context *context, double bytes, const char *what);

/* Replaces `values` by their sums over the ranks. Collective. */
void context_sum(const Context *context, double *values, size_t count);

/* Copies rank 0's `bytes` at `data` to all ranks. Collective. */
void context_broadcast(const Context *context, void *data, size_t bytes);

/* Copies rank `from`'s `bytes` at `data` to rank 0. Those two ranks call it. */
void context_pass(const Context *context, int from, void *data, size_t bytes);

typedef struct {
    int64_t first, count;
} Range;

/* Share `part` of `total` items that are split, in order and as evenly as can be, into `parts`. */
Range range_share(int64_t total, int part, int parts);
