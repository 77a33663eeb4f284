/* Keeps the daemon serving when its database is damaged, as store/salvage.h describes, and tells
 * the operator. Loop thread only. */
#pragma once

#include "online/retrainer.h"

/* What must be brought in step with a database that has been replaced. */
struct recovery {
    const struct online_context *context;
    struct selectors *selectors;
    struct conflicts *conflicts;
    struct retrainer *retrainer;
};

/* Opens the database, or a new one if it is damaged where a start reads it. Close it even if this
 * fails. */
int recovery_open(const char *state_dir, struct database *db, struct error *error);

/* Call when the store has started. */
void recovery_start(struct recovery *recovery);

/* Looks through the whole database for damage, without waiting. */
void recovery_check(const struct recovery *recovery);

/* Reports a problem for as long as a database that was set aside is still there. */
void recovery_report(const struct recovery *recovery);
