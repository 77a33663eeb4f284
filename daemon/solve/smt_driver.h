/* Drives an SMT solver in a conversation over pipes. The solver's process lives on from one round
 * to the next, unless it is stopped in the middle of one. After a sat, it asks for the model, and
 * has that checked before the race hears of the answer. */
#pragma once

#include "race/driver.h"
#include "smt/solver_writer.h"
#include "smt/terms/pruning.h"
#include "solve/model_check.h"

/* The `input` of a round. */
struct smt_round {
    const struct smt_state *state;
    struct smt_step step;
    struct model_checks *checks;   /* NULL if a sat is taken on trust */
    bool has_dialect;              /* as in struct smt_eligibility */
    const struct pruning *pruning; /* of the latest check; NULL until that has been worked out */
    bool must_prune;               /* the pruned configurations run even if they gain nothing */
};

extern const struct driver smt_driver;
