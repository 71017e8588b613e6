#include "base/memory.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* The number after `key` at the start of a line of the file, or NaN, which fmin() passes over. */
static double number_in(const char *folder, const char *name, const char *key) {
    char text[2 * PATH_MAX];
    snprintf(text, sizeof text, "%s/%s", folder, name);
    FILE *file = fopen(text, "r");
    if (!file)
        return NAN;
    double number = NAN;
    while (isnan(number) && fgets(text, sizeof text, file))
        if (strncmp(text, key, strlen(key)) == 0) {
            char *end = NULL;
            const double found = strtod(text + strlen(key), &end);
            number = end > text + strlen(key) ? found : NAN;
        }
    fclose(file);
    return number;
}

/* Cached files do not count as used, since the kernel gives them up. Version 2 names no controller, and any group above
 * the process's own may hold the limit. */
double memory_left_in_cgroups(const char *membership, const char *mount) {
    FILE *file = fopen(membership, "r");
    if (!file)
        return INFINITY;
    double left = INFINITY;
    for (char line[PATH_MAX], folder[PATH_MAX + 64]; fgets(line, sizeof line, file);) {
        line[strcspn(line, "\n")] = 0;
        const char *first_version = strstr(line, ":memory:");
        if (first_version) {
            snprintf(folder, sizeof folder, "%s/memory%s", mount, first_version + strlen(":memory:"));
            left = fmin(left, number_in(folder, "memory.stat", "hierarchical_memory_limit ") -
                                  number_in(folder, "memory.stat", "total_rss "));
        }
        for (char *end = strchr(line, 0); end && strncmp(line, "0::", 3) == 0; end = strrchr(line, '/')) {
            *end = 0;
            snprintf(folder, sizeof folder, "%s%s", mount, line + 3);
            left = fmin(left, number_in(folder, "memory.max", "") - number_in(folder, "memory.stat", "anon "));
        }
    }
    fclose(file);
    return left;
}

static double left_on_node(void) {
    const double installed = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    return fmin(fmin(installed, 1024 * number_in("/proc", "meminfo", "MemAvailable:")),
                memory_left_in_cgroups("/proc/self/cgroup", "/sys/fs/cgroup"));
}

static double left_in_process(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
        return INFINITY;
    return (double)limit.rlim_cur - fmax(1024 * number_in("/proc/self", "status", "VmSize:"), 0);
}

static Status require(double bytes, double left, const char *what, Error *error) {
    if (bytes <= left)
        return STATUS_OK;
    return BAD_INPUT(error, "%s needs %.3g GB of memory and %.3g GB is available; make it smaller or use more nodes",
                     what, bytes / 1e9, fmax(left, 0) / 1e9);
}

Status memory_require_shared(double own, double all, const char *what, Error *error) {
    if (all < 1e6) /* not worth the files that would be read */
        return STATUS_OK;
    TRY(require(own, left_in_process(), what, error));
    return require(all, left_on_node(), what, error);
}

Status memory_require(double bytes, const char *what, Error *error) {
    return memory_require_shared(bytes, bytes, what, error);
}
