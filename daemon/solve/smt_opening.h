/* Chooses the solver that starts on an SMT script before the selector is asked. On most checks, a
 * solver's start or its round trip is the whole cost, and planning would only add to that. */
#pragma once

#include "race/round.h"
#include "solve/smt_eligibility.h"

/* `round` has its demands. `last_winner` won the last round and is still alive, or is NULL. */
struct opening smt_opening(const struct round *round, const struct smt_eligibility *eligibility,
                           const struct smt_state *state, const struct configuration *last_winner);
