/* What one solver said in one round of a race. */
#pragma once

#include "base/outcome.h"

struct answer {
    /* RUN_CENSORED until the solver has replied to a check or failed. A round without a check does
     * not change it. */
    enum run_status status;
    bool served;          /* the solver has replied to every command */
    char *reply;          /* to a command such as get-model; for a verifier, its counterexample */
    bool reply_failed;    /* the reply is an error, or `unsupported` */
    char *detail;         /* of an error, a crash or an unknown */
    const char *distrust; /* why this verdict does not count, judging by the solver's output */

    enum checked checked; /* of a sat or a false */

    /* Of an SMT solver: */
    uint32_t rejected_line;
    bool quit_on_option; /* it will not be sent that option again */

    /* Of a verifier; each may be NULL or 0: */
    char *evidence; /* of the violation, as c/evidence.h prints it */
    char *witness;
    unsigned safe_iterations; /* there is no violation unless some loop runs more often */
};

/* Frees what the answer holds, and resets it for the next round. */
static inline void answer_clear(struct answer *answer)
{
    g_free(answer->reply);
    g_free(answer->detail);
    g_free(answer->evidence);
    g_free(answer->witness);
    *answer = (struct answer){.status = RUN_CENSORED};
}
