/* An audit runs a past request again with more solvers or more time, to learn what its race did not
 * show, and to catch a wrong verdict. The auditor draws requests for that, runs them on idle cores
 * within a budget, and logs the runs. Loop thread only. */
#pragma once

#include "online/active_selectors.h"
#include "online/audit_budget.h"
#include "online/conflicts.h"

struct auditor {
    const struct online_context *context;
    const struct selectors *selectors;
    struct conflicts *conflicts;
    /* Enough audits are new for the selectors of that kind to be reviewed. */
    void (*on_review_due)(struct auditor *auditor, enum kind kind);

    struct audit_budget budget;
    GRand *random;
    GQueue waiting, running; /* of struct audit_job, oldest first */
    GHashTable *owed;        /* as in online/owed_audits.h */
    uint64_t spooled_bytes;
    unsigned pauses;
    struct core_request_group group;
    uv_timer_t timer;

    /* Over all runs of the daemon that have ended in order: */
    uint64_t finished;
    double served_cpu_s, background_cpu_s;
};

/* What an audit needs to know of the request that a goal came in. */
struct audited_request {
    struct config *config;
    uint64_t memory_bytes; /* for each run */
    bool cancelled;
};

/* Set the first four members first, and the rest to zero. It goes on from where it was closed. */
void auditor_start(struct auditor *auditor, struct database *db);
void auditor_close(struct auditor *auditor);

/* Call for every live report, since the budget grows with the work served. `record` is the one that
 * the report has just begun, or NULL if it must not be audited. Returns true if it will be, and so
 * the record must be logged now. */
bool auditor_consider(struct auditor *auditor, struct audited_request request,
                      const struct report *report, const struct record *record);

/* Counts other background work against the budget. */
void auditor_charge(struct auditor *auditor, double cpu_s);

/* No audit starts until every pause has been ended. */
void auditor_pause(struct auditor *auditor);
void auditor_resume(struct auditor *auditor);

/* Ends all audits, and logs their runs as censored. Those that have not started are owed. */
void auditor_abandon(struct auditor *auditor);
