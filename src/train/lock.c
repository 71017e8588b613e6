#include "train/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "io/files.h"

/* The ranks of a job that was just killed can outlive their launcher by a second or two. */
enum { ATTEMPTS = 60, PAUSE_MICROSECONDS = 50000 };

typedef struct {
    const char *folder, *path;
    int descriptor; /* -1 unless the lock is held */
    bool created_folder;
} Lock;

static void release(void *resource) {
    const Lock *lock = resource;
    if (lock->descriptor >= 0) {
        unlink(lock->path);
        close(lock->descriptor);
    }
    if (lock->created_folder)
        rmdir(lock->folder);
}

static Status acquire(Lock *lock, Context *context) {
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        TRY(folder_create(lock->folder, &context->error));
        const int descriptor = open(lock->path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
        if (descriptor < 0)
            return BAD_INPUT(&context->error, "%s: cannot write in this folder: %s", lock->folder, strerror(errno));
        const int refusal = flock(descriptor, LOCK_EX | LOCK_NB) == 0 ? 0 : errno;
        /* The last holder may have removed the file between our opening and our locking it. */
        if (refusal != EWOULDBLOCK && file_is_named(descriptor, lock->path)) {
            if (refusal)
                context_notice(context, "%s: this file system has no locks (%s); start no second job in this folder",
                               lock->folder, strerror(refusal));
            lock->descriptor = descriptor;
            return STATUS_OK;
        }
        close(descriptor);
        usleep(PAUSE_MICROSECONDS);
    }
    return BAD_INPUT(&context->error, "%s: another job is writing this folder; wait for it, or choose another --out",
                     lock->folder);
}

Status folder_lock(Arena *arena, Context *context, const char *folder) {
    if (context->rank != 0)
        return context_agree(context, STATUS_OK);
    Lock *lock = NEW(arena, Lock, 1);
    *lock = (Lock){arena_format(arena, "%s", folder), arena_format(arena, "%s/.lock", folder), -1,
                   access(folder, F_OK) != 0};
    arena_defer(arena, release, lock);
    return context_agree(context, acquire(lock, context));
}
