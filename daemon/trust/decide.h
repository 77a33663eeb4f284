/* The rules of trust, as plain functions over what the entrants of a heat have said so far. */
#pragma once

#include "race/attempt.h"

struct ruling {
    enum verdict verdict;         /* VERDICT_UNKNOWN unless one counts, or two conflict */
    const struct attempt *source; /* whose verdict or reply the caller gets; may be NULL */
    bool final;                   /* nothing that another solver could say would improve it */
};

/* A verdict counts if it is trusted, or if two different programs give it; when cross-checking
 * or if its program is in doubt, only then. In a heat without a check, the first good reply is
 * final. */
struct ruling judge_rule(const GPtrArray *attempts);

/* Whether its verdict would count without another's. */
bool judge_trusts(const struct attempt *attempt, const GPtrArray *attempts);

/* Whether running this entrant could still help. */
bool judge_needs(const struct attempt *attempt, const GPtrArray *attempts);

/* The solvers that it takes to reach the source's verdict again, joined by commas. */
char *judge_witnesses(const struct attempt *source, const GPtrArray *attempts);

/* The error of the solvers if every one of them rejected the script, or NULL. */
const char *judge_rejection(const GPtrArray *attempts);

/* Appends what became of each solver that ran. */
void judge_explain(const GPtrArray *attempts, GString *out);
