/* A heat is one thing asked of the solvers: a check, a query, just to accept the state, or a part
 * of a C task. */
#pragma once

#include "c/task.h"
#include "smt/feeder.h"

struct heat {
    const struct lineup *lineup;
    const struct c_part *part;   /* NULL for a script */
    const struct solver *author; /* that the script was written for, or NULL */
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
    const struct solver *favourite;
    double alone_s, lead_s;
};

struct result {
    struct check check;          /* for a heat without a check, only an error or a conflict */
    const struct solver *source; /* whose verdict or reply it is, or NULL */
    char *agreed;                /* the solvers behind a verdict, as in a heat's `only`; or NULL */
    char *reply;                 /* to the query, or NULL */
    char *place, *witness;       /* as in the source's answer */
    bool timed_out;
};

static inline bool heat_is_check(const struct heat *heat)
{
    return heat->part || (heat->step.check && !heat->step.query);
}
