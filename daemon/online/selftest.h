/* Tries each installed configuration that is new, or has a new version, on inputs with known
 * answers. A wrong answer is a conflict. Loop thread only.
 *
 * After a change of solvers, requests wait for the self-test. On a daemon's first start they do
 * not, and it runs on idle cores. */
#pragma once

#include "online/auditor.h"

/* Its owner sets all but `job`. */
struct selftests {
    const struct online_context *context;
    struct conflicts *conflicts;
    struct auditor *auditor;
    GHashTable *results;  /* as selftests_read gives them */
    struct selftest *job; /* under way, or NULL */
};

/* Starts a job if there is something to try, in place of one under way. */
void selftest_start(struct selftests *selftests);

/* What has not been tried to the end will be tried the next time. */
void selftest_abandon(struct selftests *selftests);
