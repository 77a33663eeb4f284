/* Reads what vsel-execute has printed of a run of the program, and says what that shows. Any
 * thread. */
#pragma once

#include "c/execution.h"
#include "c/task.h"

struct c_execution {
    enum c_ending ending;
    bool is_exact; /* it has taken just the inputs that it was given */
    char *evidence;
    char *report; /* the sanitizer's, or NULL */
};

/* A bit for each ending that violates the goal. */
unsigned c_goal_wanted_endings(const struct c_goal *goal);

void c_execution_read(struct c_execution *execution, const struct c_task *task, const char *output);
void c_execution_done(struct c_execution *execution);

/* Why the program could not be run, by the output of a run that has not ended. */
char *c_execution_failure(const char *output);

/* Whether it shows that a counterexample with those inputs is none: the run has ended well, and
 * nothing but the inputs could have made it go another way. */
bool c_execution_contradicts(const struct c_execution *execution, const struct c_goal *goal,
                             const char *inputs);
