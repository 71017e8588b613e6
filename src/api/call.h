/* What every call of the C interface does on entry and on leaving, so that a host program is left as it was. */
#pragma once

#include <locale.h>
#include <pigan/pigan.h>

#include "base/arena.h"
#include "parallel/context.h"

typedef struct {
    Arena *arena;    /* goes when the call ends */
    Context context; /* holds the error; it has ranks only after call_join() */
    locale_t own_locale, host_locale;
    int host_threads;
} Call;

Call call_begin(void);

/* Gives the context a private duplicate of `comm`, unless MPI is not running or `comm` is null. Collective. */
Status call_join(Call *call, MPI_Comm comm, FILE *log);

PiganStatus call_end(Call *call, Status status, PiganError *error);
