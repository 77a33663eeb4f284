/* The rules of trust, as plain functions over what the entrants of a heat have said so far. */
#pragma once

#include "race/entrant.h"

struct ruling {
    enum verdict verdict;         /* VERDICT_UNKNOWN unless one counts, or two conflict */
    const struct entrant *source; /* whose verdict or reply the caller gets; may be NULL */
    bool final;                   /* nothing that another solver could say would improve it */
};

/* A verdict counts if it is trusted, or if two different programs give it; when cross-checking
 * or if its program is in doubt, only then. In a heat without a check, the first good reply is
 * final. */
struct ruling judge_rule(const GPtrArray *entrants);

/* Whether its verdict would count without another's. */
bool judge_trusts(const struct entrant *entrant, const GPtrArray *entrants);

/* Whether running this entrant could still help. */
bool judge_needs(const struct entrant *entrant, const GPtrArray *entrants);

/* The solvers that it takes to reach the source's verdict again, joined by commas. */
char *judge_witnesses(const struct entrant *source, const GPtrArray *entrants);

/* The error of the solvers if every one of them rejected the script, or NULL. */
const char *judge_rejection(const GPtrArray *entrants);

/* Appends what became of each solver that ran. */
void judge_explain(const GPtrArray *entrants, GString *out);
