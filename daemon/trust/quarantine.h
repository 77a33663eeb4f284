/* A solver that has been caught in a conflict is quarantined: in that logic, its verdicts count
 * only when another solver gives them too. */
#pragma once

#include "config/solver.h"

/* All texts are interned. */
struct quarantine {
    const char *program, *version;
    const char *logic; /* empty for all logics */
    /* That version is the one installed, so it also runs for a request from before an upgrade. */
    bool installed;
};

/* `quarantines` is an array of them, or NULL. */
bool quarantine_applies(const GArray *quarantines, const struct solver *solver, const char *logic);

/* Whether runs of the same check contradict each other, or the verdict that is known to be right,
 * or one has a bad model. `expected` may be VERDICT_UNKNOWN. */
bool quarantine_is_warranted(const GArray *runs, enum verdict expected);

/* Whether `run`, one of those runs, puts its solver under suspicion. It does if its model is bad,
 * or if its verdict counted, alone or together with another's, and is not known to be right. */
bool quarantine_suspects(enum kind kind, const GArray *runs, const struct run *run,
                         enum verdict expected);
