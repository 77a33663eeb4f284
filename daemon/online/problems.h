/* Things that have gone wrong in the daemon. `vselctl status` reports each until it is fixed. Loop
 * thread only. */
#pragma once

#include "base/error.h"

enum problem {
    PROBLEM_CONFIG,
    PROBLEM_SELECTOR,
    PROBLEM_LOG,
    PROBLEM_SIZE,
    PROBLEM_DAMAGE,
    PROBLEM_LEARNING,
    PROBLEM_COUNT
};

/* Initialise it to zeros. */
struct problems {
    char *messages[PROBLEM_COUNT]; /* each NULL while all is well */
};

/* Logs a message that is new. NULL clears the problem. */
void problems_set(struct problems *problems, enum problem problem, const char *message);

/* Sets or clears PROBLEM_LOG by the result of a job that wrote to the run log. */
void problems_note_write(struct problems *problems, int result, const struct error *error);

void problems_done(struct problems *problems);
