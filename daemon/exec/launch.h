/* What to start for one run of a solver. It is kept in parts, so that another daemon can check them
 * and start the same run. Any thread. */
#pragma once

#include "config/solver.h"

/* Of a run on the files of a C program. */
struct launch_files {
    struct texts units; /* their names */
    const char *entry;
    bool ilp32, wants_witness;
    unsigned endings; /* for an execution, as c/execution.h says */

    bool has_contracts;
    const char *enforced; /* or NULL */
    struct texts assumed;
    bool has_loop_contracts;
};

struct launch {
    const struct configuration *configuration;
    char *const *words;               /* its command line, ended by NULL */
    const struct launch_files *files; /* NULL for an SMT solver */
};

/* With the steps that come before the solver. To be freed with g_strfreev. */
char **launch_command(const struct launch *launch);

/* As in struct process_limits. */
const char *launch_stage(const struct launch *launch);
