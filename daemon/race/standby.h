/* Solvers started beforehand, on idle cores, since start-up is most of what a trivial query costs.
 * Each command line that is asked for is started again for the next time. A process that has been
 * taken never comes back.
 *
 * One user must not keep them from the others. So while no core is idle, a place is its asker's
 * alone, and is filled only if that user has no core. Loop thread only. */
#pragma once

#include "race/budget.h"
#include "run/process.h"

struct standby {
    uv_timer_t timer;
    struct budget *budget;
    struct process_pool *processes;
    unsigned capacity;
    GQueue places; /* the one asked for longest ago first */
};

void standby_init(struct standby *standby, struct budget *budget, struct process_pool *processes);
void standby_close(struct standby *standby);

/* Ends those that wait, and keeps up to `capacity` from now on. */
void standby_restart(struct standby *standby, unsigned capacity);

/* A waiting process for the caller to adopt, or NULL. */
struct process *standby_take(struct standby *standby, char *const *command,
                             struct process_limits limits, const struct share *asker);
