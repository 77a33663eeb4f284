/* Which verifiers may answer each goal of a C task, and with which flags. Any thread. */
#pragma once

#include "c/task.h"
#include "trust/eligibility.h"

/* The commands borrow from the goal's task. */
void c_eligibility_choose(struct eligible_set *eligible, const struct c_goal *goal,
                          const struct config *config, const struct portfolio *portfolio);

/* An array that owns a struct eligible_set for each index of c_task_goal. */
GArray *c_eligibility_of_task(const struct c_task *task, const struct config *config,
                              const struct portfolio *portfolio);

/* The solver that can run the goal's program, to confirm a counterexample; or NULL. */
const struct solver *c_eligibility_runner(const struct c_goal *goal, const struct config *config);
