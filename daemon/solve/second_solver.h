/* Has a script with a model's values decided by another solver than the one whose model it is. That
 * solver runs on the first one's core. The solvers that are trusted with the script are tried in
 * turn, until one decides it or the time is up. Loop thread only. */
#pragma once

#include "race/attempt.h"

struct second_order {
    const struct attempt *first; /* must last */
    uv_loop_t *loop;
    const struct config *config;
    const struct portfolio *portfolio;
    const GString *script;
    double limit_s;
};

struct second_solver;

/* NULL if no solver can be started. Otherwise `done` runs once, never from inside this call, unless
 * the work is abandoned first. Its verdict may be unknown. */
struct second_solver *second_solver_start(const struct second_order *order,
                                          void (*done)(void *owner, enum verdict verdict,
                                                       const char *solver),
                                          void *owner);
void second_solver_abandon(struct second_solver *second);
