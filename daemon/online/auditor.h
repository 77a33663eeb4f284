/* Runs some requests again, on idle cores and within a budget, and logs what that shows. Loop
 * thread only. */
#pragma once

#include "online/audit_budget.h"
#include "solve/session.h"
#include "store/record.h"

struct request;
struct server;

struct auditor {
    struct server *server;
    struct audit_budget budget;
    GRand *random;
    GQueue waiting, running; /* of struct ticket, oldest first */
    uint64_t spooled_bytes;
    struct core_request_group group;
    uv_timer_t timer;
    uint64_t finished; /* since the daemon started, as these are: */
    double served_cpu_s, background_cpu_s;
};

/* Where a check's text is to be had: one of the two. */
struct origin {
    const struct session *session;
    const struct c_goal *goal;
};

void auditor_init(struct auditor *auditor, struct server *server, uint64_t audits);
void auditor_close(struct auditor *auditor);

/* For every live check. `record` is the one that it has just begun, or NULL. Returns true if
 * that is to be audited, and so must be logged now. */
bool auditor_consider(struct auditor *auditor, struct request *request, const struct report *report,
                      const struct record *record, struct origin origin);

/* Counts other background work against the budget. */
void auditor_charge(struct auditor *auditor, double cpu_s);

/* Ends all audits, and logs their runs as censored. */
void auditor_abandon(struct auditor *auditor);

/* Starts those that can start now. */
void auditor_wake(struct auditor *auditor);
