#include "io/files.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/memory.h"

bool file_exists(const char *path) {
    return access(path, F_OK) == 0;
}

Status folder_create(const char *path, Error *error) {
    char part[PATH_MAX];
    const size_t length = strlen(path);
    if (length == 0 || length >= sizeof part)
        return BAD_INPUT(error, "'%.200s' cannot name a folder: it is empty or too long", path);
    for (size_t end = 1; end <= length; end++) {
        if (end < length && path[end] != '/')
            continue;
        snprintf(part, end + 1, "%s", path);
        const int cause = mkdir(part, 0777) == 0 ? 0 : errno;
        struct stat status;
        if (stat(part, &status) != 0 || !S_ISDIR(status.st_mode))
            return BAD_INPUT(error, "%s: cannot create this folder: %s", part,
                             cause == EEXIST ? "a file of that name is in the way" : strerror(cause));
    }
    return STATUS_OK;
}

const char *file_draft(Arena *arena, const char *path) {
    return arena_format(arena, "%s.partial", path);
}

/* Returns 0 or the system's error number. */
static int flush(const char *path) {
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return errno;
    const int cause = fsync(file) == 0 ? 0 : errno;
    close(file);
    return cause;
}

Status file_failure(const char *path, int cause, Error *error) {
    return FAILURE(error, "%s: cannot write this file: %s; any earlier one is unchanged", path, strerror(cause));
}

static Status abandon(const char *draft, const char *path, int cause, Error *error) {
    unlink(draft);
    return file_failure(path, cause, error);
}

Status file_commit(const char *draft, const char *path, Error *error) {
    const int cause = flush(draft);
    if (cause != 0 || rename(draft, path) != 0)
        return abandon(draft, path, cause != 0 ? cause : errno, error);
    /* Some file systems cannot flush a folder, and the file is whole either way. */
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    flush(dirname(copy));
    return STATUS_OK;
}

Status file_write(const char *path, const void *bytes, size_t size, Error *error) {
    Arena *arena = arena_create();
    const char *draft = file_draft(arena, path);
    FILE *file = fopen(draft, "wbe");
    int cause = file && fwrite(bytes, 1, size, file) == size ? 0 : errno;
    if (file && fclose(file) != 0)
        cause = errno;
    const Status status = cause == 0 ? file_commit(draft, path, error) : abandon(draft, path, cause, error);
    arena_destroy(arena);
    return status;
}

Status file_require(const char *path, Error *error) {
    struct stat status;
    if (stat(path, &status) != 0 || access(path, R_OK) != 0)
        return BAD_INPUT(error, "%s: cannot read this file: %s", path, strerror(errno));
    if (!S_ISREG(status.st_mode))
        return BAD_INPUT(error, "%s: this is %s; name an ordinary file", path,
                         S_ISDIR(status.st_mode) ? "a folder" : "a pipe or a device");
    return STATUS_OK;
}

Status file_read(Arena *arena, const char *path, size_t limit, char **bytes, size_t *size, Error *error) {
    TRY(file_require(path, error));
    struct stat status;
    *size = stat(path, &status) == 0 ? (size_t)status.st_size : 0;
    if (*size > limit)
        return BAD_INPUT(error, "%s: this file has %zu bytes and the limit is %zu; is it the right one?", path, *size,
                         limit);
    TRY(memory_require((double)*size, path, error));
    *bytes = NEW(arena, char, *size + 1);
    FILE *file = fopen(path, "rbe");
    const bool whole = file && fread(*bytes, 1, *size, file) == *size;
    if (file)
        fclose(file);
    return whole ? STATUS_OK : BAD_INPUT(error, "%s: cannot read this file to its end", path);
}

bool file_same(const char *a, const char *b) {
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

const char *file_resolve(Arena *arena, const char *anchor, const char *path) {
    if (path[0] == '/')
        return arena_format(arena, "%s", path);
    const char *slash = strrchr(anchor, '/');
    const char *joined = arena_format(arena, "%.*s%s", slash ? (int)(slash - anchor) + 1 : 0, anchor, path);
    char here[PATH_MAX];
    if (joined[0] == '/' || !getcwd(here, sizeof here))
        return joined;
    return arena_format(arena, "%s/%s", strcmp(here, "/") == 0 ? "" : here, joined);
}

bool file_is_named(int descriptor, const char *path) {
    struct stat opened, named;
    return fstat(descriptor, &opened) == 0 && stat(path, &named) == 0 && opened.st_ino == named.st_ino;
}

typedef struct {
    const char *path;
    int descriptor;
} Draft;

static void release_draft(void *resource) {
    const Draft *draft = resource;
    if (file_is_named(draft->descriptor, draft->path))
        unlink(draft->path);
    close(draft->descriptor);
}

/* Two jobs with one output would mix their rows in one draft. A file system without locks goes unguarded. */
static Status claim_draft(Arena *arena, const char *path, Draft *draft, Error *error) {
    draft->path = file_draft(arena, path);
    draft->descriptor = open(draft->path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (draft->descriptor < 0)
        return BAD_INPUT(error, "%s: cannot write this file: %s", path, strerror(errno));
    const bool held = fcntl(draft->descriptor, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK}) != 0 && errno == EAGAIN;
    if (held || !file_is_named(draft->descriptor, draft->path)) {
        close(draft->descriptor);
        return BAD_INPUT(error, "%s: another job is writing this file; wait for it, or choose another name", path);
    }
    arena_defer(arena, release_draft, draft);
    return STATUS_OK;
}

Status file_prepare(Arena *arena, const char *path, double bytes, Error *error) {
    struct stat status;
    if (!*path || file_ends_in(path, "/") || (lstat(path, &status) == 0 && !S_ISREG(status.st_mode)))
        return BAD_INPUT(error, "'%s' is a folder, a link, a pipe or a device; name an ordinary file to write", path);
    const char *folder = dirname(arena_format(arena, "%s", path));
    TRY(folder_create(folder, error));
    Draft *draft = NEW(arena, Draft, 1);
    TRY(claim_draft(arena, path, draft, error));
    if (ftruncate(draft->descriptor, 0) != 0)
        return file_failure(path, errno, error);
    struct statvfs disk;
    const bool known = statvfs(folder, &disk) == 0 && disk.f_blocks > 0;
    const double room = known ? (double)disk.f_bavail * (double)disk.f_frsize : 0x1p62;
    if (bytes > room)
        return BAD_INPUT(error, "%s: this needs %.3g GB and the disk has %.3g GB free; write less, or elsewhere", path,
                         bytes / 1e9, room / 1e9);
    /* A limit on the size of files shows here, before any work is done. */
    if (ftruncate(draft->descriptor, (off_t)bytes) != 0)
        return file_failure(path, errno, error);
    return STATUS_OK;
}

bool file_ends_in(const char *path, const char *ending) {
    const size_t length = strlen(path), wanted = strlen(ending);
    return length >= wanted && strcasecmp(path + length - wanted, ending) == 0;
}

Status text_open(Arena *arena, const char *path, FILE **file, Error *error) {
    *file = fopen(file_draft(arena, path), "we");
    return *file ? STATUS_OK : file_failure(path, errno, error);
}

Status text_close(FILE *file, const char *path, Status status, Error *error) {
    const bool failed = ferror(file);
    if ((fclose(file) != 0 || failed) && status == STATUS_OK)
        return file_failure(path, errno, error);
    return status;
}
