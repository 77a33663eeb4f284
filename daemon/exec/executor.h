/* Runs programs for a race. The daemon's executor is exec/process_pool.h, which starts supervised
 * processes on this machine. fleet/lease.h has the processes on other machines. Loop thread only.
 */
#pragma once

#include "base/outcome.h"
#include "exec/spawn.h"
#include "exec/tenant.h"

struct executor;
struct process; /* each executor has its own kind */

enum { PROCESS_RETRY_MS = 20 }; /* between two tries to start a process */

struct process_end {
    /* Any exit is RUN_CRASH, because only the owner knows whether it came too soon. */
    enum run_status status;
    bool killed; /* from outside, so another try may well succeed */
    const char *detail, *diagnostics;
    int exit_status;          /* -1 unless the program exited by itself */
    uint64_t collected_bytes; /* at the end of its output, from the file that `stage` names */
};

/* The owner may close the process from inside any of these but `fill`. */
struct process_events {
    /* Appends about `bytes` for the program's input. If it adds fewer, it is not called again
     * until the next `write`. */
    void (*fill)(void *owner, GString *out, size_t bytes);
    void (*output)(void *owner, const char *bytes, size_t length);
    void (*ended)(void *owner, const struct process_end *end); /* the last event */
};

struct process_usage {
    double cpu_s;
    uint64_t peak_bytes;
    double asleep_s; /* for which it was not suspended, and had no use for a core */
};

/* No process event comes from inside one of these calls, except `fill` from `write`. */
struct executor_ops {
    /* Fails with -EBUSY if there is no room for another process. */
    int (*start)(struct executor *executor, char *const *command, struct process_limits limits,
                 const struct process_events *events, void *owner, struct process **out,
                 struct error *error);
    /* Ends a process that can be spared, if there is one, for a tenant whose start has failed. The
     * tenant of the ended process is told from inside this call. */
    void (*make_room)(struct executor *executor, const struct tenant *tenant);
    /* Whether to keep trying a start that has failed since `since_s`. */
    bool (*is_worth_waiting)(const struct executor *executor, double since_s);

    /* The tenant must last until the process is closed. `losses` counts how often this work has
     * lost its process before. Among equals, the process with fewer losses is taken first. */
    void (*set_tenant)(struct process *process, struct tenant *tenant, unsigned losses);
    /* Says that `fill` has something new. This ends a rest. */
    void (*write)(struct process *process);
    /* Says that the process has nothing to do for now. After a while it is suspended. */
    void (*rest)(struct process *process);
    void (*set_suspended)(struct process *process, bool suspended);
    struct process_usage (*usage)(struct process *process);
    /* Kills the program and all that it has started. No event follows. */
    void (*close)(struct process *process);
    /* Pauses or resumes reading its output. While paused, the program blocks once the pipe is full.
     */
    void (*set_heard)(struct process *process, bool heard);
};

struct executor {
    const struct executor_ops *ops;
    uint64_t memory_bytes; /* for all processes together; it may be changed at any time */
    struct tenancy tenancy;
    struct error refusal; /* why the last start that failed did so */
};
