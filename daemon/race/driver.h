/* How a race talks to one kind of solver. solve/ has a driver for SMT solvers and one for C
 * verifiers. Loop thread only. */
#pragma once

#include "base/error.h"
#include "race/round.h"

struct attempt;

struct driver {
    /* Sets the solver to work on the round, and starts a process if the attempt has none. When the
     * solver has answered, the driver calls attempt_stop and then attempt_announce. */
    int (*begin)(struct attempt *attempt, struct error *error);
    /* Frees the attempt's `work`, when its process goes. */
    void (*forget)(void *work);

    /* For solvers that serve several rounds with one process. Both or neither are NULL. */
    bool (*lives_on)(struct attempt *attempt);  /* is it of use, now that its round is over? */
    bool (*can_serve)(struct attempt *attempt); /* can it take the round that starts now? */

    /* Optional. Whether the attempt takes part in the round, as far as is known by now. */
    bool (*is_of_use)(const struct attempt *attempt);

    /* Optional. Sets `options` and `refused_option` in the round's opinions. */
    void (*rate_options)(const struct round *round, struct opinion *opinions);

    /* Optional. The attempt is being stopped without an answer. The driver may fill one in from
     * what it has found so far. */
    void (*cut_short)(struct attempt *attempt);
};
