/* What an entrant does differently for each kind of solver. Loop thread only. */
#pragma once

#include "race/attempt.h"

struct driver {
    /* Sets the solver to work on the heat, starting a process if it has none. */
    int (*begin)(struct attempt *attempt, struct error *error);
    /* Optional. Whether a solver that has been stopped is of use for later heats. */
    bool (*lives_on)(struct attempt *attempt);
    /* Whether such a solver can take the heat that starts now. */
    bool (*can_serve)(struct attempt *attempt);
    /* Frees the entrant's `work`, when its process goes. */
    void (*forget)(void *work);
};

/* An SMT solver, in a conversation over pipes. */
extern const struct driver smt_driver;

/* A C verifier, run once on files. */
extern const struct driver c_driver;

void attempt_kill(struct attempt *attempt);

/* Notes the run of an entrant that is over as a failed try, and readies it for another. */
void attempt_retry(struct attempt *attempt);
