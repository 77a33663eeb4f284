/* How the daemon's limit on open files is divided between its clients and its processes. */
#pragma once

#include <stdbool.h>
#include <sys/resource.h>

enum {
    DESCRIPTORS_PER_PROCESS = 5, /* those of struct spawned */
    DESCRIPTORS_OWN = 40,        /* for the loop, the log, and files that are open for a moment */
    DESCRIPTORS_SPARE = 16,      /* for connections that bring no work, such as that of `status` */
};

static inline rlim_t descriptors_limit(void)
{
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    return limit.rlim_cur;
}

/* Whether that many clients and processes fit, with `spare` descriptors left over. */
static inline bool descriptors_suffice(rlim_t connections, rlim_t processes, rlim_t spare)
{
    return DESCRIPTORS_OWN + connections + DESCRIPTORS_PER_PROCESS * processes + spare <=
           descriptors_limit();
}

/* For messages; its argument is descriptors_limit(), as a uintmax_t. */
#define DESCRIPTORS_FULL                                                                           \
    "the daemon is at its limit of %ju open files (`ulimit -n`, or LimitNOFILE in its unit)"
