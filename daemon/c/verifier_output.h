/* Turns a verifier's output into an answer. Verifiers echo the program's text, which could imitate
 * a verdict. So the exit status, the last verdict line and the failed check must all agree. Any
 * thread. */
#pragma once

#include "base/answer.h"
#include "c/task.h"

struct c_output {
    const char *text; /* standard output and error together */
    int exit_status;  /* -1 after a signal */
    const char *mark; /* the secret that this run's violations carry */
};

/* Fills in an empty answer. Its status is RUN_CRASH if nothing in the output is recognised. Returns
 * true if the only failure is that a loop or a recursion has reached the bound. */
bool c_read_output(const struct c_goal *goal, const struct verifier *verifier,
                   const struct c_output *output, struct answer *answer);
