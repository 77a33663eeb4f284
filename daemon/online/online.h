/* All that the daemon learns and checks by itself while it serves: it logs each request, audits
 * some, retrains its selectors, tunes, tests new solvers, and quarantines those that are caught
 * wrong. Loop thread only. */
#pragma once

#include "online/core_finder.h"
#include "online/journal.h"
#include "online/recovery.h"
#include "online/selftest.h"
#include "online/tune/auto_tuner.h"

enum online_mode {
    ONLINE_LEARNING,
    ONLINE_RESTING,  /* no review or tuning starts, no core is sought, and no plan explores */
    ONLINE_STOPPING, /* nor is an audit drawn */
};

struct online {
    struct online_context context;
    enum online_mode mode;
    struct run_log log;
    struct selectors selectors;
    struct conflicts conflicts;
    struct auditor auditor;
    struct core_finder core_finder;
    struct retrainer retrainer;
    struct auto_tuner auto_tuner;
    struct selftests selftests;
    struct recovery recovery;
};

/* Reads the selectors, quarantines and self-tests from the database, whose result the caller must
 * check. The context has no store yet. */
void online_init(struct online *online, const struct online_context *context,
                 struct reviewer reviewer, struct database *db);

/* Starts its work, once the store has taken over that database. */
void online_start(struct online *online, struct store *store);

/* The config must last until the next reload. */
void online_reload(struct online *online, struct config *config);

/* A mode other than ONLINE_LEARNING also ends the audits and the review under way. */
void online_set_mode(struct online *online, enum online_mode mode);

/* Whether a request's plan may try out a configuration at random. */
bool online_explores(const struct online *online);

/* For a live report whose verdict has gone into that user's cache. */
void online_consider_core(struct online *online, uint32_t owner, const struct report *report);

/* For a live report that may be audited. */
void online_consider_tuning(struct online *online, const struct journal *journal,
                            const struct report *report);

/* Ends all its work. Call online_done after the loop has ended. */
void online_close(struct online *online);
void online_done(struct online *online);
