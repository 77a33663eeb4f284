/* A heat is one thing asked of the solvers: a check, a query, just to accept the state, or a part
 * of a C task. */
#pragma once

#include "c/task.h"
#include "smt/solver_writer.h"

struct round {
    const struct eligible_set *eligible;
    const struct c_goal *goal;                 /* NULL for a script */
    const struct configuration *native_solver; /* that the script was written for, or NULL */
    struct smt_step step;
    double limit_s;   /* or 0 */
    double ends_at_s; /* by clock_now_s(), however long it waits for a core; or 0 */
    double least_s;   /* that it gets whatever the limits */
    const char *only; /* the names of the solvers that may take part, joined by commas; or NULL */
    bool cross_check; /* a verdict needs two programs */

    /* For a follow-up: the check's result, which a solver that repeats the check must reach too,
     * and whether another solver should try if one replies with an error. */
    enum run_status expected;
    bool must_succeed;

    /* The solver that starts, or NULL. No plan is asked for while it has run less than `alone_s`,
     * and whatever the plan, it has a core while it has run less than `lead_s`. */
    const struct configuration *presolver;
    double alone_s, lead_s;
};

struct race_result {
    struct check_result check; /* for a heat without a check, only an error or a conflict */
    const struct configuration *source; /* whose verdict or reply it is, or NULL */
    char *agreed;          /* the solvers behind a verdict, as in a heat's `only`; or NULL */
    char *reply;           /* to the query, or NULL */
    char *place, *witness; /* as in the source's answer */
    bool timed_out;
};

static inline bool round_is_check(const struct round *round)
{
    return round->goal || (round->step.check && !round->step.query);
}
