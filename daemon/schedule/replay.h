/* Simulates a plan on recorded times, as the race would run it on an otherwise idle machine. */
#pragma once

#include "schedule/dataset.h"
#include "schedule/plan.h"

struct replay_details {
    size_t winner;  /* whose verdict it is */
    double *used_s; /* optional: gets how long each solver ran */
};

/* Takes one observation for each of the plan's solvers. Returns OBSERVATION_SOLVED or
 * OBSERVATION_WRONG with the time of the first verdict, or OBSERVATION_CENSORED if none comes
 * within `limit_s`. `details` may be NULL. */
struct observation replay_plan(const struct plan *plan, size_t cores,
                               const struct observation *observations, size_t solvers,
                               double limit_s, struct replay_details *details);
