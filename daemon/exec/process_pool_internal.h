/* What process.c, which runs one process, shares with process_pool.c, which looks after all of
 * them. */
#pragma once

#include "exec/control_socket.h"
#include "exec/process_pool.h"

enum watch { WATCH_INPUT, WATCH_OUTPUT, WATCH_DIAGNOSTICS, WATCH_EXIT, WATCH_COUNT };

enum process_state {
    PROCESS_STARTING,
    PROCESS_RUNNING,
    PROCESS_SUSPENDED,
    PROCESS_ENDING,    /* it has been killed or has exited, and its owner will be told */
    PROCESS_ENDED,     /* it has been reaped, and waits for its owner to close it */
    PROCESS_ABANDONED, /* its owner has closed it, and it waits to be reaped */
    PROCESS_GONE,
};

struct process {
    enum process_state state;
    const char *name; /* of the program; interned */
    struct process_pool *pool;
    GList link;
    const struct process_events *events; /* NULL once closed or ended */
    void *owner;
    struct process_limits limits;
    struct tenant *tenant; /* or NULL */
    unsigned losses;       /* as given to process_set_tenant */

    struct spawned spawned;
    uv_poll_t watches[WATCH_COUNT];
    unsigned open_watches;
    bool measured;           /* its peak memory has been read from /proc */
    bool has_backlog;        /* of input */
    unsigned resting_checks; /* how many it has been resting for, from 1; or 0 */

    GString *unwritten;
    GString *diagnostics;
    uint64_t output_bytes, peak_bytes;
    struct control_report report;
    int start_error;       /* from any of its reports */
    enum run_status cause; /* RUN_CRASH unless a limit ended it */
};

/* Kills it. Its owner is told `cause` once it has ended. */
void process_stop(struct process *process, enum run_status cause);
void process_read_reports(struct process *process);

void pool_watch_memory(struct process_pool *pool);

/* Keeps and logs why a process could not be started, given as an errno value. */
void pool_note_refusal(struct process_pool *pool, int code);
