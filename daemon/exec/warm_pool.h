/* Solvers started beforehand, on idle cores, since start-up is most of what a trivial query costs.
 * Each command line that is asked for is started again for the next time. A process that has been
 * taken never comes back.
 *
 * One user must not keep them from the others. So while no core is idle, a place is its asker's
 * alone, and is filled only if that user has no core. Loop thread only. */
#pragma once

#include "exec/core_scheduler.h"
#include "exec/process_pool.h"

struct warm_pool {
    uv_timer_t timer;
    struct core_scheduler *scheduler;
    struct process_pool *processes;
    unsigned capacity;
    GQueue places; /* the one asked for longest ago first */
};

void warm_pool_init(struct warm_pool *warm_pool, struct core_scheduler *scheduler,
                    struct process_pool *processes);
void warm_pool_close(struct warm_pool *warm_pool);

/* Ends those that wait, and keeps up to `capacity` from now on. */
void warm_pool_restart(struct warm_pool *warm_pool, unsigned capacity);

/* A waiting process for the caller to adopt, or NULL. */
struct process *warm_pool_take(struct warm_pool *warm_pool, char *const *command,
                               struct process_limits limits, const struct user_usage *asker);
