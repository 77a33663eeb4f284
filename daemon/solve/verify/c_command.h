/* The command lines that verify a C goal. Any thread. */
#pragma once

#include "c/task.h"
#include "exec/launch.h"
#include "trust/eligibility.h"

/* Adds the flags and files that the goal needs, which borrow from its task. Returns why the
 * verifier cannot take the goal, or NULL. */
char *c_command_complete(GPtrArray *command, const struct c_goal *goal,
                         const struct verifier *verifier);

/* The bound on loops that the candidate starts with, or 0. */
unsigned c_command_bound(const struct candidate *candidate);

/* The candidate's command line. Unless `bound` is 0, it replaces the candidate's own. */
char **c_command_with_bound(const struct candidate *candidate, unsigned bound);

/* The result borrows from the goal's task, and from `units`, which must be empty. */
struct launch_files c_command_files(const struct c_goal *goal, GPtrArray *units);
