/* Tries configurations on the inputs with known answers. Loop thread only. */
#pragma once

#include "solve/rerun.h"

struct tested {
    const struct configuration *configuration;
    unsigned right, wrong;
    bool out; /* it has been wrong, or has hung and is not tuned, and is asked no more */
};

/* No event comes from inside known_run_start. */
struct known_run_events {
    /* Optional. Some of these runs contradict the answer. */
    void (*wrong)(void *owner, const GArray *runs, enum verdict answer, struct goal_input input);
    /* The only event in which the run may be closed. */
    void (*ended)(void *owner);
};

/* `setup` is that of a rerun, with no portfolio. It fills in `tested`, of struct tested, which must
 * not be empty. */
struct known_run *known_run_start(const struct solve_setup *setup, GArray *tested,
                                  const struct known_run_events *events, void *owner);
void known_run_close(struct known_run *test);
