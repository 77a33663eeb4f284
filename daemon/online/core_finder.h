/* Narrows slow proofs down on an idle core, so that they outlive edits to what they do not need.
 * It asks the winner for an unsat core, and then has it solve just that core, into the owner's
 * cache. So a wrong core costs time and nothing else. Loop thread only. */
#pragma once

#include "online/auditor.h"

struct core_finder {
    const struct online_context *context;
    struct auditor *auditor; /* whose budget it shares */

    GQueue jobs; /* the first may be running */
    size_t queued_bytes;
    double spent_s;
    double background_at_start_s; /* the auditor's count */
    struct core_request_group group;
    uv_timer_t timer;
};

/* Set the first two members first, and the rest to zero. */
void core_finder_start(struct core_finder *finder);
void core_finder_close(struct core_finder *finder);

void core_finder_consider(struct core_finder *finder, uint32_t owner, const struct report *report);

/* Each drops work: all of it, or that for one user. */
void core_finder_abandon(struct core_finder *finder);
void core_finder_forget(struct core_finder *finder, uint32_t owner);
