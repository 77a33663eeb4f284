/* A supervised program on the loop: its pipes, its limits, what it has used. Loop thread only. */
#pragma once

#include "base/outcome.h"
#include "exec/spawn.h"
#include "exec/tenant.h"

#include <uv.h>

struct process;

/* All of a daemon's processes, which share its memory and its descriptors.
 *
 * When the memory is full, processes that yield are taken first, and then those that are idle.
 * After them, the user who takes most loses one: a suspended one if there is any, and the largest.
 * A tenant is told, and can run it again. Any other process ends as censored, or as a memout if it
 * was at work. A process that alone takes more than the total always ends as a memout. */
struct process_pool {
    uv_timer_t timer;
    char *supervisor;
    char *const *sandbox; /* these two may be changed at any time */
    uint64_t memory_bytes;
    const GQueue *clients; /* each takes a descriptor */
    GQueue processes;
    struct tenancy tenancy;
    struct error refusal; /* why the last process that could not be started could not */
    double quiet_until_s; /* refusals are not logged until then */
};

struct process_end {
    /* An exit of any kind is RUN_CRASH: only the owner knows if it came too soon. */
    enum run_status status;
    bool killed; /* from outside, so another try may well succeed */
    const char *detail, *diagnostics;
    int exit_status;          /* -1 unless it exited */
    uint64_t collected_bytes; /* at the end of its output, from the file that `stage` names */
};

/* The owner may close the process from inside any of these but `fill`. */
struct process_events {
    /* Appends about `bytes` for the program's input. With fewer added, it is not asked again
     * until process_write. */
    void (*fill)(void *owner, GString *out, size_t bytes);
    void (*output)(void *owner, const char *bytes, size_t length);
    void (*ended)(void *owner, const struct process_end *end); /* the last event */
};

struct process_usage {
    double cpu_s;
    uint64_t peak_bytes;
};

enum { PROCESS_RETRY_MS = 20 }; /* between two tries to start a process */

/* Set `sandbox`, `memory_bytes` and the tenancy's `first_turn_s` afterwards. */
void process_pool_init(struct process_pool *pool, uv_loop_t *loop, const GQueue *clients);

/* Whether there are descriptors for one more process. */
bool process_pool_has_room(const struct process_pool *pool);

/* For a tenant that could not start a process: takes one that can be spared, if there is any. Its
 * tenant hears of that from inside this call. */
void process_pool_make_room(struct process_pool *pool, const struct tenant *tenant);

/* Whether to try again to start a process that has been refused since `since_s`. Patience is short
 * if there is no other process whose end could help. */
bool process_pool_is_worth_waiting(const struct process_pool *pool, double since_s);

/* What its processes take, as last reported. */
uint64_t process_pool_bytes(const struct process_pool *pool);

/* Call when every process has been closed; the pool must last until the loop ends. */
void process_pool_close(struct process_pool *pool);

/* Fails with -EBUSY. No event comes from inside this call or any below, except `fill` from
 * process_write. */
int process_start(struct process_pool *pool, char *const *command, struct process_limits limits,
                  const struct process_events *events, void *owner, struct process **out,
                  struct error *error);

/* Hands a process to a new owner. */
void process_adopt(struct process *process, const struct process_events *events, void *owner,
                   uint32_t user);

/* The tenant must outlive the process's close. `losses` says how often this work has been displaced
 * before: among equals, the process with fewer goes first. */
void process_set_tenant(struct process *process, struct tenant *tenant, unsigned losses);

/* Whether it has been stopped, though its owner may not have heard yet. */
bool process_is_ending(const struct process *process);

/* Says that it has nothing to do for now. If that lasts, it is suspended, and then costs nothing.
 */
void process_rest(struct process *process);

/* Says that `fill` has something new. This ends a rest. */
void process_write(struct process *process);

/* While its output is not read, it waits once the pipe is full. */
void process_set_heard(struct process *process, bool heard);

void process_set_suspended(struct process *process, bool suspended);
struct process_usage process_usage(struct process *process);

/* Kills the whole tree. No event follows, and the process frees itself once it has been reaped. */
void process_close(struct process *process);
