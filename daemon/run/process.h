/* A supervised program on the loop: its pipes, its limits, what it has used. Loop thread only. */
#pragma once

#include "base/outcome.h"
#include "run/spawn.h"

#include <uv.h>

struct process;

/* All of a daemon's processes, which share one budget of memory. Past it, the largest process that
 * yields ends as censored. Failing that, the user who takes most loses one: the largest that is
 * suspended, as censored, or else the largest of all, as a memout. */
struct process_pool {
    uv_timer_t timer;
    char *supervisor;
    char *const *sandbox; /* these two may be changed at any time */
    uint64_t memory_bytes;
    GQueue processes;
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

void process_pool_init(struct process_pool *pool, uv_loop_t *loop, uint64_t memory_bytes);

/* What its processes take, as last reported. */
uint64_t process_pool_bytes(const struct process_pool *pool);

/* Call when every process has been closed; the pool must last until the loop ends. */
void process_pool_close(struct process_pool *pool);

/* No event comes from inside this call or any other here, except `fill` from process_write. */
int process_start(struct process_pool *pool, char *const *command, struct process_limits limits,
                  const struct process_events *events, void *owner, struct process **out,
                  struct error *error);

/* Hands a process to a new owner. */
void process_adopt(struct process *process, const struct process_events *events, void *owner,
                   uint32_t user);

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
