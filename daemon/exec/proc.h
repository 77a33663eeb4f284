/* What /proc says about a process. Needs only the C library. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

enum { PROC_TEXT_BYTES = 4096 };

/* One of the kernel's small files, or "" if it cannot be read. `folder` is as for openat. */
void proc_read_text(int folder, const char *path, char text[PROC_TEXT_BYTES]);

struct proc_stat {
    pid_t parent;
    bool is_asleep; /* its first thread waits for something other than a core or the disk */
    uint64_t threads, memory_bytes;
    double reaped_cpu_s; /* of the children that it has waited for */
};

/* False if the process is gone. */
bool proc_read_stat(pid_t pid, struct proc_stat *stat);

/* These give 0 if the process is gone. */
double proc_cpu_s(pid_t pid);
uint64_t proc_peak_bytes(pid_t pid);
uint64_t proc_unlinked_bytes(pid_t pid); /* of the files without a name that it holds open */

/* The id of the process or thread that the system made last. */
pid_t proc_last_pid(void);
