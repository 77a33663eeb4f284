/* Which configurations may answer a goal, and which of their verdicts count alone. The solvers'
 * profiles decide this, never the selector. An eligible set does not change once it is chosen, so
 * any thread may read it. */
#pragma once

#include "base/answer.h"
#include "config/config.h"

enum { ELIGIBLE_DIGEST_BYTES = 32 };

/* The configurations that a request considers at all. */
struct portfolio {
    GPtrArray *configurations; /* of const struct configuration; NULL for all outside of grids */
    bool named;                /* the caller chose them, and is told why any of them is left out */
    /* Optional. A tuned configuration takes part only in the logics for which this holds, or as a
     * retry. */
    bool (*is_chosen)(const struct portfolio *portfolio, const struct configuration *configuration,
                      const char *logic);
    const void *choosers[2]; /* for that function */
};

/* An eligible configuration, with its known faults on this goal. */
struct candidate {
    const struct configuration *configuration;
    const char *distrust[VERDICT_COUNT];       /* why that verdict does not count alone, or NULL */
    const char *faulty_library[VERDICT_COUNT]; /* behind that distrust, interned; or NULL */
    enum verdict only;     /* the one verdict that it may give, or VERDICT_UNKNOWN */
    bool futile;           /* nothing that it could say would count, so only a collection runs it */
    GPtrArray *suspicions; /* of struct known_fault: those that show only in the solver's output */
    GPtrArray *command;    /* with the flags that cure its faults on this goal */
    GPtrArray *rewrites;   /* the equations that cure others, ended by NULL */
};

struct eligible_set {
    enum kind kind;
    char logic[CONFIG_MAX_LOGIC]; /* for C, the property */
    GArray *candidates;           /* of struct candidate */
    char *obstacles;              /* why each other solver is out, each after "; " */
    char *lacking; /* the same, for only those that are installed and take the logic */
    uint8_t digest[ELIGIBLE_DIGEST_BYTES]; /* of the candidates' versions, commands and trust */
    const struct config *config;
};

/* A goal, as the profiles' rules see it. Each function gets `input`. */
struct subject {
    enum kind kind;
    const char *logic;
    const void *input;
    bool (*has)(const void *input, const char *construct);
    /* Adds the flags that the goal needs. Returns why the candidate is out after all, or NULL. */
    char *(*prepare)(const void *input, struct candidate *candidate);
    const struct solver *native; /* that it is written for, or NULL */
};

void eligible_set_choose(struct eligible_set *eligible, const struct config *config,
                         const struct portfolio *portfolio, const struct subject *subject);
void eligible_set_done(struct eligible_set *eligible);

/* Finds a configuration among the candidates. `index` may be NULL. */
bool eligible_set_find(const struct eligible_set *eligible,
                       const struct configuration *configuration, size_t *index);

static inline const struct candidate *eligible_set_at(const struct eligible_set *eligible,
                                                      size_t index)
{
    return &g_array_index(eligible->candidates, struct candidate, index);
}

/* The known fault that the solver's output betrays, if that taints its verdict; or NULL. */
const char *candidate_distrust_by_output(const struct candidate *candidate, const char *output,
                                         enum verdict verdict);

/* Turns any verdict that the candidate may not give into an unknown with no reply. */
void candidate_hold(const struct candidate *candidate, struct answer *answer);
