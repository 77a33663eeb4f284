/* A round is one thing that a race asks of the solvers: a verdict on a goal, a reply to a command
 * such as get-model, or only that they accept the input so far. */
#pragma once

#include "schedule/race_plan.h"
#include "trust/decide.h"

struct round {
    const struct eligible_set *eligible;
    const GPtrArray *only; /* of const struct configuration: those that take part; NULL for all */
    const void *input;     /* what the solvers are given; only the driver knows its type */
    struct trust_demands demands;
    bool repeats_check; /* for a reply: a new process must first make the last check again */
    struct opening opening;
    /* The solver that the input was written for, or NULL. If that gives up, the others get only a
     * short grace. */
    const struct configuration *native_solver;

    /* Each is 0 for none: */
    unsigned delay_ms; /* before it starts a solver, unless it is revised sooner */
    double limit_s;
    double ends_at_s; /* by clock_now_s(), however long the round waits for a core */
    double least_s;   /* that it gets whatever the limits */
};

struct round_result {
    struct check_result check; /* if no verdict was asked for, only an error or a conflict */
    const struct configuration *source; /* whose verdict or reply it is, or NULL */
    char *reply, *evidence, *witness;   /* as in the source's answer */
    unsigned safe_iterations;           /* the most of any answer */
    bool timed_out;
};

static inline void round_result_done(struct round_result *result)
{
    check_result_done(&result->check);
    g_clear_pointer(&result->reply, g_free);
    g_clear_pointer(&result->evidence, g_free);
    g_clear_pointer(&result->witness, g_free);
}
