/* Asks the fleet for idle cores, and divides those that it gets between the daemon's races. Loop
 * thread only.
 *
 * As with the daemon's own cores, every race gets a first core before any gets a second, and the
 * user who has borrowed least goes first. There is no list of workers: the broker hands each ask to
 * a daemon that is idle, or says at once that there is none. */
#pragma once

#include "exec/core_scheduler.h"
#include "fleet/lease.h"

struct borrowing {
    uv_timer_t timer; /* first, so that it leads back here */
    struct broker *broker;
    struct health *health;
    const struct core_scheduler *scheduler;
    unsigned most; /* cores at once; it may be changed at any time */

    GQueue borrowers; /* those that want or have a lease, oldest first */
    GQueue asks, spares;
    unsigned held;
    unsigned window;     /* how many asks may be under way */
    unsigned unanswered; /* asks in a row */
    double ask_at_s, pause_s, spares_until_s;
    GQueue shunned; /* workers that have failed */
};

/* None of these comes from inside a call of the borrower, and none may end a request. */
struct borrower_events {
    bool (*can_use)(struct borrower *borrower, const struct lease *lease);
    void (*granted)(struct borrower *borrower);
    /* The borrower must close its processes there. */
    void (*lost)(struct borrower *borrower, struct lease *lease);
};

/* Set the first three members, and the rest to zero. */
struct borrower {
    struct borrowing *borrowing;
    const struct borrower_events *events;
    const struct core_request *cores;

    GQueue leases;
    struct lease *first; /* the one that stands in for a core here, or NULL; it is never taken away
                            for another borrower */
    unsigned wanted;     /* leases in all */
    bool is_young;       /* it would lose little by starting again on another machine */
    GList link;
};

void borrowing_init(struct borrowing *borrowing, struct broker *broker, struct health *health,
                    const struct core_scheduler *scheduler);

/* Call when no borrower is left. */
void borrowing_close(struct borrowing *borrowing);

void borrower_want(struct borrower *borrower, unsigned wanted, bool is_young);

/* Its processes there must have been closed. */
void borrower_give_back(struct borrower *borrower, struct lease *lease);
