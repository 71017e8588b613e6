#include "parallel/context.h"

#include <stdarg.h>

#include "base/memory.h"

/* MPI counts are ints, so longer buffers go in pieces. */
static const size_t PIECE = (size_t)1 << 27;

static int piece_at(size_t done, size_t total) {
    return (int)(total - done < PIECE ? total - done : PIECE);
}

Context context_of(MPI_Comm comm, FILE *log) {
    Context context = {.comm = comm};
    MPI_Comm_rank(comm, &context.rank);
    MPI_Comm_size(comm, &context.ranks);
    context.log = context.rank == 0 ? log : NULL;
    return context;
}

void context_notice(const Context *context, const char *format, ...) {
    if (!context->log)
        return;
    va_list arguments;
    va_start(arguments, format);
    vfprintf(context->log, format, arguments);
    va_end(arguments);
    fputc('\n', context->log);
    fflush(context->log);
}

Status context_agree(Context *context, Status status) {
    int first = status == STATUS_OK ? context->ranks : context->rank;
    MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, context->comm);
    if (first == context->ranks)
        return STATUS_OK;
    int code = (int)status;
    MPI_Bcast(&code, 1, MPI_INT, first, context->comm);
    MPI_Bcast(context->error.text, sizeof context->error.text, MPI_CHAR, first, context->comm);
    return (Status)code;
}

Status context_require_memory(Context *context, double bytes, const char *what) {
    MPI_Comm node = MPI_COMM_NULL;
    double all = 0;
    MPI_Comm_split_type(context->comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Allreduce(&bytes, &all, 1, MPI_DOUBLE, MPI_SUM, node);
    MPI_Comm_free(&node);
    return context_agree(context, memory_require_shared(bytes, all, what, &context->error));
}

void context_sum(const Context *context, double *values, size_t count) {
    for (size_t done = 0; done < count && context->ranks > 1; done += PIECE)
        MPI_Allreduce(MPI_IN_PLACE, values + done, piece_at(done, count), MPI_DOUBLE, MPI_SUM, context->comm);
}

void context_broadcast(const Context *context, void *data, size_t bytes) {
    for (size_t done = 0; done < bytes; done += PIECE)
        MPI_Bcast((char *)data + done, piece_at(done, bytes), MPI_BYTE, 0, context->comm);
}

void context_pass(const Context *context, int from, void *data, size_t bytes) {
    for (size_t done = 0; done < bytes && from != 0; done += PIECE)
        if (context->rank == 0)
            MPI_Recv((char *)data + done, piece_at(done, bytes), MPI_BYTE, from, 0, context->comm, MPI_STATUS_IGNORE);
        else
            MPI_Send((char *)data + done, piece_at(done, bytes), MPI_BYTE, 0, 0, context->comm);
}

Range range_share(int64_t total, int part, int parts) {
    const int64_t first = total * part / parts;
    return (Range){first, total * (part + 1) / parts - first};
}
