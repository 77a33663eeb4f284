/* What every client does around solving: it heeds the environment, records and replays winners, and
 * saves the query of a conflict. */
#pragma once

#include "client/lib/channel.h"

#define CALLER_UNRECORDED                                                                          \
    "%zu queries are not in %s, so vsel chose their solvers; use --record to add them"

/* Set the first four, then prepare. Texts are borrowed. */
struct caller {
    Vsel__Solve solve;
    const char *record, *replay; /* files, or NULL */
    bool without_winners;        /* there is nothing to record, whatever the environment says */

    GHashTable *recorded, *replayed;
    size_t unrecorded; /* checks that `replay` lacks */
};

/* Fills in from the environment what has been left unset, and reads the files. */
int caller_prepare(struct caller *caller, struct error *error);
void caller_done(struct caller *caller);

/* Once for each connection, before its first solve. */
void caller_queue_winners(const struct caller *caller, struct channel *channel);

/* Call for each check as it is received. For a conflict, `reproducer` gets the path of a new file.
 */
int caller_note(struct caller *caller, const struct channel *channel, const Vsel__Check *check,
                char **reproducer, struct error *error);
