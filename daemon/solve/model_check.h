/* Checks one solver's `sat` against its model. The evaluator goes first, on a worker thread unless
 * it is quick. Where it cannot tell, a second solver gets the query with the model's values fixed.
 * Loop thread only. */
#pragma once

#include "exec/workers.h"
#include "race/attempt.h"
#include "smt/terms/checker.h"

/* What the checks of one session share. */
struct model_checks {
    struct workers *workers;
    const struct portfolio *portfolio;
    double solving_s, second_solvers_s; /* so far */

    /* It holds the model that `source` gave for the check with that serial. NULL before the first
     * check, and while a check has it. */
    struct model_checker *checker;
    const struct configuration *source; /* NULL if that model is broken or missing */
    uint64_t check_serial;
};

struct model_order {
    struct model_checks *checks;
    const struct attempt *attempt; /* that has answered sat */
    const struct smt_state *state;
    const struct smt_command *check;
    uint64_t check_serial;
    const char *model; /* NULL if the solver gave none */
    /* The script may not mean what SMT-LIB says, so a model can pass but cannot be broken. */
    bool has_dialect;
};

struct model_result {
    enum checked checked;
    char *fault; /* what is wrong with the model, for the receiver to free; or NULL */
};

struct model_check;

/* Returns NULL if `result` has been filled at once. Otherwise `done` follows, unless the check is
 * abandoned first, and until then all of the order but its model must last. */
struct model_check *model_check_start(const struct model_order *order, struct model_result *result,
                                      void (*done)(void *owner, struct model_result result),
                                      void *owner);
void model_check_abandon(struct model_check *check);

void model_checks_done(struct model_checks *checks);
