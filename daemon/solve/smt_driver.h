/* Drives an SMT solver in a conversation over pipes. The solver's process lives on from one round
 * to the next, unless it is stopped in the middle of one. */
#pragma once

#include "race/driver.h"
#include "smt/solver_writer.h"

/* The `input` of a round. */
struct smt_round {
    const struct smt_state *state;
    struct smt_step step;
};

extern const struct driver smt_driver;
