/* Divides libuv's worker pool between users. A job starts only while its user has fewer threads
 * than are free. So one user gets at most half of the threads, and the next user finds a free one.
 * Loop thread only. */
#pragma once

#include "exec/user_usage.h"

#include <glib.h>
#include <uv.h>

struct workers {
    uv_loop_t *loop;
    unsigned running;
    GQueue waiting;
    struct user_usage own; /* the daemon's */
};

/* Call before anything uses the pool, and before there are other threads. */
void workers_size_pool(void);

/* As uv_queue_work. Work that is charged to no user is the daemon's own. */
void workers_queue(struct workers *workers, struct user_usage *usage, uv_work_t *work,
                   uv_work_cb run, uv_after_work_cb done);
