/* The programs that have been caught in a conflict, and whose verdicts on such inputs count only
 * with a second opinion. */
#pragma once

#include "config/profile.h"

/* All interned. */
struct doubt {
    const char *program, *version;
    const char *logic; /* empty for all */
    /* That version is the one installed, so it also runs for a request from before an upgrade. */
    bool installed;
};

/* `doubts` is an array of them, or NULL. */
static inline bool doubts_hold(const GArray *doubts, const struct profile *profile,
                               const char *logic)
{
    for (size_t i = 0; doubts && i < doubts->len; i++) {
        const struct doubt *doubt = &g_array_index(doubts, struct doubt, i);
        if (doubt->program == profile->base.name &&
            (doubt->installed || doubt->version == profile->version) &&
            (!*doubt->logic || g_str_equal(doubt->logic, logic)))
            return true;
    }
    return false;
}
