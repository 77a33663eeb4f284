/* A control group for each run, if systemd has delegated the daemon's group. The kernel then
 * enforces a run's limits at every moment, not only when the supervisor looks. Needs only the C
 * library. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* Moves the daemon into a leaf group, to make room for the groups of its runs. Call before the
 * daemon has children. Returns the folder for those groups, or NULL if none is available. */
const char *cgroup_claim(void);

struct cgroup {
    int parent, own; /* descriptors, or -1 */
    char name[32];
};

/* If there is no `parent`, or if this fails, the calls below work without a group. */
struct cgroup cgroup_make(const char *parent, uint64_t memory_bytes, uint64_t tasks);

/* Forks directly into the group if the kernel can. The fallback moves the child there afterwards,
 * which takes milliseconds. */
pid_t cgroup_fork(const struct cgroup *group);

bool cgroup_ran_out_of_memory(const struct cgroup *group);

/* The group must be empty. */
void cgroup_remove(const struct cgroup *group);
