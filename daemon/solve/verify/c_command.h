/* The command lines that verify a C goal, or run its program. Any thread. */
#pragma once

#include "c/task.h"
#include "trust/eligibility.h"

/* Adds the flags and files that the goal needs, which borrow from its task. Returns why the
 * verifier cannot take the goal, or NULL. */
char *c_command_complete(GPtrArray *command, const struct c_goal *goal,
                         const struct verifier *verifier);

/* The bound on loops that the candidate starts with, or 0. */
unsigned c_command_bound(const struct candidate *candidate);

/* What to start for the candidate. Unless `bound` is 0, it replaces the candidate's own. */
char **c_command_for_verifier(const struct candidate *candidate, const struct c_goal *goal,
                              unsigned bound);

/* What to start to run the program, with the compiler of that solver. */
char **c_command_for_execution(const struct solver *runner, const struct c_goal *goal);
