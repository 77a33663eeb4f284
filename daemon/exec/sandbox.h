/* Chooses the sandbox's options, from the kernel's features, the settings and the installed
 * solvers. */
#pragma once

#include "config/config.h"

/* What the kernel offers. */
struct protections {
    int landlock; /* its version, or 0 */
    bool seccomp;
    const char *cgroup; /* the folder for the runs' groups, or NULL */
};

/* Call once, before the daemon has children. */
struct protections protections_find(void);

/* Why runs are not isolated from each other and from the daemon, or NULL if they are. */
const char *sandbox_gap(const struct protections *protections, const struct settings *settings);

/* The supervisor's options for every solver and extractor. `programs` are their paths. Nothing
 * below `state_dir` can be read, even if it lies among them. Blocks on the disk. */
char **sandbox_options(const struct protections *protections, const struct config *config,
                       const GPtrArray *programs, const char *state_dir);
