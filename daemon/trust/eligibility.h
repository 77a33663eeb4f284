/* The solvers that may answer an input, and which of their verdicts count alone. The profiles'
 * rules decide this, never the model. A lineup never changes, so any thread may read it. */
#pragma once

#include "config/config.h"

enum { ELIGIBLE_MAX_LOGIC = 64, ELIGIBLE_DIGEST_BYTES = 32 };

/* In a list of constructs, "a b & c" means a or b, and also c. */
#define CONSTRUCT_CONJUNCTION "&"

/* The solvers that a request considers at all. */
struct portfolio {
    GPtrArray *configurations; /* of const struct solver; NULL for all that are in no grid */
    bool named;                /* by the caller, who is owed a reason for each that is out */
    const struct solver *emulated_solver; /* the solver that the caller takes vsel for, or NULL */
};

struct candidate {
    const struct configuration *configuration;
    const char *distrust[VERDICT_COUNT];       /* why that verdict does not count alone, or NULL */
    const char *faulty_library[VERDICT_COUNT]; /* behind that distrust, interned; or NULL */
    bool futile;           /* nothing that it could say would count, so only a collection runs it */
    GPtrArray *suspicions; /* of struct unsoundness: those that depend on what the solver says */
    GPtrArray *command;    /* with the flags that cure its faults on this input */
};

struct eligible_set {
    char logic[ELIGIBLE_MAX_LOGIC]; /* for C, the property */
    GArray *candidates;             /* of struct candidate */
    char *obstacles;                /* why each other program is out */
    char *lacking; /* the same, for only those that are installed and take the logic */
    uint8_t digest[ELIGIBLE_DIGEST_BYTES]; /* of the candidates' versions, commands and trust */
};

/* An input, as the rules see it. Each function gets `input`. */
struct subject {
    enum kind kind;
    const char *logic;
    const void *input;
    bool (*has)(const void *input, const char *construct);
    /* Adds the flags that the input needs. Returns why the solver is out after all, or NULL. */
    char *(*prepare)(const void *input, struct candidate *candidate);
};

void eligible_set_choose(struct eligible_set *eligible, const struct config *config,
                         const struct portfolio *portfolio, const struct subject *subject);
void eligible_set_done(struct eligible_set *eligible);

bool eligible_set_has(const struct eligible_set *eligible,
                      const struct configuration *configuration);

/* Whether `has` holds for a list of constructs. */
bool constructs_hold(const char *constructs, bool (*has)(const void *, const char *),
                     const void *input);

static inline const struct candidate *eligible_set_at(const struct eligible_set *eligible,
                                                      size_t index)
{
    return &g_array_index(eligible->candidates, struct candidate, index);
}
