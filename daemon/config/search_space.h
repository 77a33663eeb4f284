/* A solver's search space: choices of flags that cannot change the meaning of an input. A few of
 * them, each from another group, make a tuned configuration. Its name lists them, as in
 * SOLVER+simplex+seed1, so it is made when that name is first asked for, and nothing else has to be
 * stored. Any thread. */
#pragma once

#include "base/outcome.h"
#include "config/version.h"

enum { SEARCH_MAX_CHOICES = 4 }; /* of one configuration */

struct search_choice {
    const char *name;
    unsigned line;
    const char *group; /* or NULL, if it goes with any other */
    struct texts flags;
    unsigned prune;
    const char *only; /* the one verdict that it can show, or NULL */
    struct texts logics, lacks;
    struct version_range versions;
    bool in_dialect; /* it leaves the solver's own commands and options in force */
};

struct search_space {
    struct list choices;      /* of struct search_choice */
    struct texts retry_names; /* of choices, joined by + */
    unsigned retry_line;
    /* Those configurations. They race on any script that is written for this solver. */
    GPtrArray *retries;
    GMutex lock;
    GHashTable *made; /* configurations, by name */
    GPtrArray *memory;
};

struct recipe {
    const struct search_choice *choices[SEARCH_MAX_CHOICES];
    size_t count;
    bool only_refutes; /* it is held to sat, or for C to false; its name then ends with that word */
};
