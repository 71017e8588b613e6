#include "api/call.h"

#include "kernels/product.h"

_Static_assert((int)PIGAN_FAILED == STATUS_FAILED && (int)PIGAN_BAD_INPUT == STATUS_BAD_INPUT &&
                   (int)PIGAN_STOPPED == STATUS_STOPPED,
               "statuses cross the interface unchanged");

Call call_begin(void) {
    /* Numbers in run files and tables must not follow the host's decimal mark. */
    const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return (Call){arena_create(), {.comm = MPI_COMM_NULL}, plain, uselocale(plain), product_use_one_thread()};
}

Status call_join(Call *call, MPI_Comm comm, FILE *log) {
    int started = 0, ended = 0;
    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    if (!started || ended)
        return BAD_INPUT(&call->context.error, "MPI is not running; call pigan between MPI_Init and MPI_Finalize");
    if (comm == MPI_COMM_NULL)
        return BAD_INPUT(&call->context.error, "the communicator is MPI_COMM_NULL; call pigan only on its members");
    MPI_Comm own = MPI_COMM_NULL;
    MPI_Comm_dup(comm, &own);
    MPI_Comm_set_errhandler(own, MPI_ERRORS_ARE_FATAL);
    call->context = context_of(own, log);
    return STATUS_OK;
}

PiganStatus call_end(Call *call, Status status, PiganError *error) {
    arena_destroy(call->arena);
    if (call->context.comm != MPI_COMM_NULL)
        MPI_Comm_free(&call->context.comm);
    product_restore_threads(call->host_threads);
    uselocale(call->host_locale);
    if (call->own_locale)
        freelocale(call->own_locale);
    if (error)
        snprintf(error->text, sizeof error->text, "%s", status == STATUS_OK ? "" : call->context.error.text);
    return (PiganStatus)status;
}
