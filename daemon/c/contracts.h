/* Chooses which of a program's contracts is checked, and which are assumed. Any thread. */
#pragma once

#include "c/source.h"

/* The names belong to the source. */
struct c_contracts {
    const char *enforced; /* the function whose contract is checked, or NULL */
    GPtrArray *assumed;   /* the other reachable ones, in the order of the alphabet */
    bool has_loops;       /* a reachable loop has a contract */
};

/* `uses` and `inlined` are as in struct c_task. Returns why the program cannot be verified as
 * asked, or NULL. */
char *c_contracts_choose(struct c_contracts *contracts, const struct c_source *source,
                         GHashTable *uses, GPtrArray *inlined, bool are_asked_for);
