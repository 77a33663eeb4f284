/* Starts a supervised program, connected by pipes. Any thread. */
#pragma once

#include "base/error.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct process_limits {
    uint64_t memory_bytes; /* for the whole tree */
    uint64_t output_bytes; /* since the last process_write */
    /* Unless this is NULL, the program's input is files, as exec/stage.h says. Unless it is empty
     * too, it names a file that follows the program's output. */
    const char *stage;
    bool yields;      /* it has the kernel's lowest priority */
    bool is_own;      /* it is vsel's trainer, and runs outside the sandbox */
    uint64_t request; /* that it works for, or 0; only for the debug log */
    uint32_t user;    /* who is charged for its memory */
};

/* The daemon's ends, all non-blocking and the caller's to close. */
struct spawned {
    pid_t pid; /* of the supervisor; the caller reaps it */
    int pidfd;
    int input, output, diagnostics;
    int control_socket;
};

/* `sandbox` is from sandbox_options. `command` starts with the program's full path. Uses
 * posix_spawn, whose cost, unlike that of libuv's fork, does not grow with the daemon's memory. */
int spawn_supervised(const char *supervisor, char *const *sandbox, char *const *command,
                     struct process_limits limits, struct spawned *out, struct error *error);
