/* Starts solvers ahead of time on idle cores, since start-up is most of what a trivial query costs.
 * Whenever a command line is asked for, another process is started for the next time. A process
 * that has been taken never returns to the pool.
 *
 * When all cores are busy, a pre-started solver is reserved for the user whose request created it.
 * It is restarted only while that user has nothing running. Loop thread only. */
#pragma once

#include "exec/core_scheduler.h"
#include "exec/process_pool.h"

struct warm_pool {
    uv_timer_t timer;
    struct core_scheduler *scheduler;
    struct process_pool *processes;
    unsigned capacity;
    GQueue places; /* least recently requested first */
};

void warm_pool_init(struct warm_pool *warm_pool, struct core_scheduler *scheduler,
                    struct process_pool *processes);
void warm_pool_close(struct warm_pool *warm_pool);

/* Kills the waiting processes, and keeps up to `capacity` from now on. */
void warm_pool_restart(struct warm_pool *warm_pool, unsigned capacity);

/* A waiting process for the caller to adopt, or NULL. */
struct process *warm_pool_take(struct warm_pool *warm_pool, char *const *command,
                               struct process_limits limits, const struct user_usage *asker);
