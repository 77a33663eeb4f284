/* How much of the cores and of the worker pool one user is using. Loop thread only. */
#pragma once

#include <stdint.h>

#define DAEMON_USER UINT32_MAX      /* the user that the daemon's own work is charged to */
#define GUEST_USER (UINT32_MAX - 1) /* and the work that it does for other daemons */

/* Set `user`, and the rest to zero. It must outlive all work that is charged to it. */
struct user_usage {
    uint32_t user;

    /* For exec/core_scheduler.c: */
    double recent_s, recent_at_s; /* its use of cores, which fades */
    unsigned granted, due;

    /* For exec/workers.c: */
    unsigned jobs;

    /* For fleet/borrowing.c: */
    unsigned borrowed;
};

/* Whom some work is for. All zeros means the daemon itself. */
struct requester {
    struct user_usage *usage;
    uint64_t request;
};
