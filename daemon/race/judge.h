/* The rules of trust, as plain functions over what the solvers of a race have said so far. */
#pragma once

#include "race/entrant.h"

struct ruling {
    enum verdict verdict;         /* VERDICT_UNKNOWN unless one counts, or two conflict */
    const struct entrant *source; /* whose replies the caller gets; may be NULL */
    bool final;                   /* nothing that another solver could say would improve it */
};

/* A verdict counts if it is trusted, or if two different programs give it. Among those that give
 * it, the first to have answered all its follow-ups is the source. */
struct ruling judge_rule(const struct entrant *entrants, size_t count);

/* Whether running this entrant could still help. */
bool judge_needs(const struct entrant *entrant, const struct entrant *entrants, size_t count);

/* The error of the solvers if every one of them rejected the script, or NULL. */
const char *judge_rejection(const struct entrant *entrants, size_t count);

/* Appends what became of each solver that ran. */
void judge_explain(const struct entrant *entrants, size_t count, GString *out);
