/* The programs that have been caught in a conflict, and whose verdicts on such inputs count only
 * with a second opinion. */
#pragma once

#include "config/solver.h"

/* All interned. */
struct quarantine {
    const char *program, *version;
    const char *logic; /* empty for all */
    /* That version is the one installed, so it also runs for a request from before an upgrade. */
    bool installed;
};

/* `doubts` is an array of them, or NULL. */
static inline bool quarantine_applies(const GArray *quarantines, const struct solver *solver,
                                      const char *logic)
{
    for (size_t i = 0; quarantines && i < quarantines->len; i++) {
        const struct quarantine *quarantine = &g_array_index(quarantines, struct quarantine, i);
        if (quarantine->program == solver->base.name &&
            (quarantine->installed || quarantine->version == solver->version) &&
            (!*quarantine->logic || g_str_equal(quarantine->logic, logic)))
            return true;
    }
    return false;
}
