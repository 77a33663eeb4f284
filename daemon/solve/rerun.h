/* Runs solvers on one check for the daemon's own sake, each to its end or its limit. Loop thread
 * only. */
#pragma once

#include "race/race.h"

struct rerun;

/* One of the two. */
struct matter {
    GString *script;           /* with one check; the rerun takes it over */
    const struct c_goal *goal; /* it must outlive the rerun */
};

/* The setup must be exhaustive, and the roster is for a script. `ended` runs once, never from
 * inside this call, and the rerun is still to be closed. */
struct rerun *rerun_start(const struct race_setup *setup, struct config *config,
                          struct portfolio portfolio, struct matter matter,
                          void (*ended)(void *owner), void *owner);

/* Frees it, and returns its runs, of struct run. Those still going on are censored. */
GArray *rerun_close(struct rerun *rerun);
