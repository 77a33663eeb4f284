/* The work that every client does around a solve request: it applies the VSEL_* variables of the
 * environment, handles --record and --replay, saves the query when solvers disagree, and reports to
 * `vselctl run`. */
#pragma once

#include "client/lib/channel.h"

#include <stdio.h>

/* A notice for the user. Its arguments are `unrecorded` and `replay`. */
#define CALLER_UNRECORDED                                                                          \
    "%zu queries are not in %s, so vsel chose their solvers; use --record to add them"

/* Fill in the first four members, and then call caller_prepare. All strings are borrowed. */
struct caller {
    Vsel__Solve solve;
    const char *record, *replay; /* paths of winners files (see winners.h), or NULL */
    bool without_winners;        /* ignore $VSEL_RECORD and $VSEL_REPLAY, as for C */

    GHashTable *recorded, *replayed; /* the contents of those files */
    size_t unrecorded;               /* how many checks were missing from the replay file */
    const char *keep;                /* the folder for slow and unknown queries, or NULL */
    FILE *tally;                     /* of `vselctl run`, or NULL */
    size_t checks;
};

/* Takes each unset option from the environment, and reads the record and replay files. */
int caller_prepare(struct caller *caller, struct error *error);
void caller_done(struct caller *caller);

/* Queues the replay file's entries for the daemon. Call it once for each connection, before the
 * first solve request. */
void caller_queue_winners(const struct caller *caller, struct channel *channel);

/* Call this for each check as it is received; `name` is that of its input. It adds the winner to
 * the record file. If solvers disagreed, it saves the query instead, and sets `*reproducer` to the
 * path, which the caller frees. */
int caller_note(struct caller *caller, const struct channel *channel, const Vsel__Check *check,
                const char *name, char **reproducer, struct error *error);
