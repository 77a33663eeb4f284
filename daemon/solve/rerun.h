/* Runs configurations on one goal for the daemon's own sake, as audits and self-tests do. Loop
 * thread only. */
#pragma once

#include "solve/pipeline.h"
#include "solve/report.h"

struct rerun;

/* The input is copied. `ended` runs once, never from
 * inside this call, and the rerun must still be closed afterwards. */
struct rerun *rerun_start(const struct solve_setup *setup, struct goal_input input,
                          void (*ended)(void *owner), void *owner);

struct rerun_watch {
    double check_limit_s;                                     /* for each check of a script, or 0 */
    void (*report)(void *owner, const struct report *report); /* or NULL */
};

/* The same, with each report passed on. */
struct rerun *rerun_start_watched(const struct solve_setup *setup, struct goal_input input,
                                  struct rerun_watch watch, void (*ended)(void *owner),
                                  void *owner);

/* Of a script: all but its verdicts, so far. */
const char *rerun_replies(const struct rerun *rerun);

/* Frees the rerun, and returns its runs, of struct run. Those still going on are censored. */
GArray *rerun_close(struct rerun *rerun);
