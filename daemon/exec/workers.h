/* Shares libuv's worker pool between users. A job starts only while its user has fewer threads than
 * are free, so a user alone has half of them, and a newcomer finds one. Loop thread only. */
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

/* As uv_queue_work. `share` may be NULL. */
void workers_queue(struct workers *workers, struct user_usage *usage, uv_work_t *work,
                   uv_work_cb run, uv_after_work_cb done);
