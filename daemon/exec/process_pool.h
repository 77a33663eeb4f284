/* The executor of this machine. All its processes share the daemon's memory and descriptors. Loop
 * thread only.
 *
 * When the memory is full, background processes and those of other daemons are ended first, and
 * then idle ones. After those, the user who takes most memory loses a process: a suspended one if
 * possible, and the largest. If the process has a tenant, the tenant is told and can run it again.
 * Any other process ends as censored, or as a memout if it was working. A process that alone takes
 * more than the total always ends as a memout. */
#pragma once

#include "exec/executor.h"

#include <uv.h>

struct process_pool {
    struct executor executor; /* first member, so a cast gives the pool */
    uv_timer_t timer;
    char *supervisor;
    char *const *sandbox;  /* it may be changed at any time */
    const GQueue *clients; /* each takes a descriptor */
    GQueue processes;
    double quiet_until_s; /* failed starts are not logged until then */
};

/* Afterwards set `sandbox`, the executor's `memory_bytes` and its tenancy's `first_turn_s`. */
void process_pool_init(struct process_pool *pool, uv_loop_t *loop, const GQueue *clients);

/* Call when every process has been closed. The pool must last until the loop ends. */
void process_pool_close(struct process_pool *pool);

/* Whether there are descriptors for one more process. */
bool process_pool_has_room(const struct process_pool *pool);

/* The memory that its processes take, as last reported. */
uint64_t process_pool_bytes(const struct process_pool *pool);

/* These are the pool's operations, which exec/executor.h describes. */
int process_start(struct executor *executor, char *const *command, struct process_limits limits,
                  const struct process_events *events, void *owner, struct process **out,
                  struct error *error);
void process_set_tenant(struct process *process, struct tenant *tenant, unsigned losses);
void process_write(struct process *process);
void process_rest(struct process *process);
void process_set_suspended(struct process *process, bool suspended);
struct process_usage process_usage(struct process *process);
void process_close(struct process *process);
void process_set_heard(struct process *process, bool heard);

/* Hands a process to a new owner, and charges it to the user and request in `limits`. */
void process_adopt(struct process *process, const struct process_events *events, void *owner,
                   struct process_limits limits);

/* Whether a limit or its owner has stopped it. The `ended` event may not have come yet. */
bool process_is_ending(const struct process *process);
