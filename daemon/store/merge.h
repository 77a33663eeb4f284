/* Adds another daemon's run log to this one. Requests that are here already are skipped, so merging
 * again, or in a circle, adds nothing twice. */
#pragma once

#include "store/database.h"

struct merging {
    struct database source;
    uint32_t owner; /* of the requests from now on */
    int64_t at;     /* the source's last request that has been dealt with */
    uint64_t added, known, runs;
    bool finished;
};

/* Fails if the source is damaged, or a data set of its cannot join the one of that name here. */
int merge_check(struct merging *merging, struct database *db, struct error *error);

/* Adds the next few hundred requests. */
int merge_some(struct merging *merging, struct database *db, struct error *error);
