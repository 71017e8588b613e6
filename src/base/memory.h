/* Whether a large allocation would fit. */
#pragma once

#include "base/status.h"

/* Bad input, naming `what`, unless `bytes` more fit in the memory that is available now. */
Status memory_require(double bytes, const char *what, Error *error);

/* Likewise, where this process takes `own` bytes of the `all` that the processes on its node take together. */
Status memory_require_shared(double own, double all, const char *what, Error *error);

/* What the limits of a process's control groups leave, or INFINITY. `membership` is a file like /proc/self/cgroup, and
 * `mount` a folder like /sys/fs/cgroup. */
double memory_left_in_cgroups(const char *membership, const char *mount);
