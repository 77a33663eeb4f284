/* Where a verdict is decided. These are plain functions of what the solvers have said so far in one
 * round, with no process, clock or database inside. Any thread.
 *
 * A verdict counts if its solver is trusted for it, or if two independent solvers give it. Under
 * cross-checking, and for a solver in quarantine, it always takes two. Outside of cross-checking,
 * the second may be one that has checked the model of a sat. Opposite verdicts that both count, or
 * that both come from trusted solvers, are a conflict. */
#pragma once

#include "base/answer.h"
#include "trust/eligibility.h"

enum opinion_stage {
    OPINION_EXCLUDED,    /* the configuration is not asked in this round */
    OPINION_AWAITED,     /* it has not started */
    OPINION_UNAVAILABLE, /* it could not be started */
    OPINION_FORMING,     /* it has started, and may say more */
    OPINION_FINAL,
};

/* Whether a solver has read the input as its author meant it. A script may set an option that no
 * profile lists. If every solver refuses the option, it means nothing. If one accepts it, it may
 * change the meaning, and a solver that has refused it answers a different question. */
enum option_support {
    OPTIONS_SUPPORTED,
    OPTIONS_UNSETTLED, /* it has refused one, and another solver may yet accept that */
    OPTIONS_MISSED,    /* it has refused one that another solver has accepted */
};

/* What one configuration has said. */
struct opinion {
    const struct candidate *candidate;
    const struct answer *answer;
    enum opinion_stage stage;
    double final_at_s; /* orders the final ones */
    enum option_support options;
    const char *refused_option; /* unless they are supported */
};

/* What a round asks for. */
struct trust_demands {
    bool is_check;    /* a verdict; or else a reply, such as that to get-model */
    bool cross_check; /* a verdict needs two solvers */

    /* For a reply that follows a check: */
    enum run_status expected; /* the check's result, which a solver that repeats it must reach */
    bool constrained;         /* a repeat has further assertions, so it may rightly differ */
    bool must_succeed;        /* if one solver replies with an error, another should try */
};

struct trust_question {
    const struct eligible_set *eligible;
    const GArray *quarantines; /* of struct quarantine, or NULL */
    struct trust_demands demands;
    const struct opinion *opinions; /* one for each of the eligible candidates */
};

struct trust_decision {
    enum verdict verdict;            /* VERDICT_UNKNOWN unless one counts, or two conflict */
    const struct opinion *source;    /* whose verdict or reply the caller gets; or NULL */
    const struct opinion *confirmer; /* without whom the verdict would not count; or NULL */
    bool final;                      /* nothing that another solver could say would improve it */
};

struct trust_decision trust_decide(const struct trust_question *question);

/* Whether the opinion has a verdict that no known fault and no refused option taints. */
bool trust_is_trusted(const struct opinion *opinion);

/* Sets, for each opinion, whether running its configuration any further could help. */
void trust_mark_needed(const struct trust_question *question, bool *needed);

/* The solvers' error if all have rejected the input and that makes it an error; or NULL. */
const char *trust_rejection(const struct trust_question *question);

/* Appends why no verdict counts: what became of each configuration, after "; ". */
void trust_explain(const struct trust_question *question, GString *out);

static inline bool opinion_is_started(const struct opinion *opinion)
{
    return opinion->stage == OPINION_FORMING || opinion->stage == OPINION_FINAL;
}

/* Whether nothing more will come from it. */
static inline bool opinion_is_closed(const struct opinion *opinion)
{
    return opinion->stage != OPINION_AWAITED && opinion->stage != OPINION_FORMING;
}
