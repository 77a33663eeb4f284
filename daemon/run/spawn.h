/* Starts a supervised program, connected by pipes. Any thread. */
#pragma once

#include "base/error.h"

#include <stdint.h>
#include <sys/types.h>

/* The daemon's ends, all non-blocking and the caller's to close. */
struct spawned {
    pid_t pid; /* of the supervisor; the caller reaps it */
    int pidfd;
    int input, output, diagnostics;
    int lifeline;
};

/* `command` starts with the program's full path. Uses posix_spawn, whose cost, unlike that of
 * libuv's fork, does not grow with the daemon's memory. `stage` is as in struct process_limits. */
int spawn_supervised(const char *supervisor, char *const *command, uint64_t memory_bytes,
                     const char *stage, struct spawned *out, struct error *error);
