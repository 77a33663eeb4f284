/* Divides the daemon's cores between core requests. Loop thread only.
 *
 * Every live request gets a first core before any gets a second. Each core goes to the user who has
 * the fewest so far, and among equals to the one with the least recent usage.
 *
 * Among one user's requests, those that have had the least time go first. Time is compared in
 * coarse steps, so a new request gets a short slice at once and long ones are rarely switched.
 * Requests of a lower priority get the remaining cores, oldest first, and run to their end.
 *
 * If that leaves PRIORITY_IDLE less than its share for a while, cores are lent to it in short
 * turns. The last core is never lent. */
#pragma once

#include "exec/user_usage.h"

#include <glib.h>
#include <stdbool.h>
#include <uv.h>

struct core_scheduler {
    uv_timer_t timer;
    unsigned cores;
    struct user_usage own;
    GQueue core_requests; /* oldest first */
    unsigned taken;       /* by requests above PRIORITY_IDLE */
    double calm_from_s;   /* when that will have been so for a while */

    double idle_share;        /* of all core time, that PRIORITY_IDLE is offered at least */
    double owed_s, owed_at_s; /* the core time by which it is behind that; negative if ahead */
    unsigned offered, lent;   /* cores; the first count includes the second */
};

/* The core requests of one client. No more of them start than there are cores, so that a batch
 * queues behind itself. The group must outlive its requests. */
struct core_request_group {
    unsigned started;
};

enum priority {
    PRIORITY_SOLE = -1, /* while there is such a request, no other gets a core */
    PRIORITY_LIVE,
    PRIORITY_COLLECT,
    PRIORITY_GUEST, /* another daemon's */
    PRIORITY_IDLE,
};

struct core_request {
    struct core_request_group *group;
    enum priority priority;
    /* Called when `granted` has changed, never from inside a function of this file. It may release
     * any core request. */
    void (*on_change)(struct core_request *core_request);

    struct requester requester;
    unsigned wanted;
    unsigned granted;
    bool blocked;
    bool is_away;

    struct core_scheduler *scheduler;
    GList link;
    bool started;
    unsigned due;
    double served_s, core_s, served_since_s;
    double forgiven_s; /* time that no longer counts against the request */
};

void core_scheduler_init(struct core_scheduler *scheduler, uv_loop_t *loop, unsigned cores);
void core_scheduler_close(struct core_scheduler *scheduler);
void core_scheduler_set_cores(struct core_scheduler *scheduler, unsigned cores, double idle_share);

/* Set `group`, `priority`, `on_change` and `requester` first; the rest must be zero. */
void core_scheduler_add(struct core_scheduler *scheduler, struct core_request *core_request,
                        unsigned wanted);
void core_request_want(struct core_request *core_request, unsigned wanted);

/* A blocked request waits for something other than a core, and gets no core meanwhile. */
void core_request_set_blocked(struct core_request *core_request, bool blocked);

/* A request that is away has its first core on another machine. Its time runs, and it gets only the
 * cores that are left when all others have their first. */
void core_request_set_away(struct core_request *core_request, bool is_away);

/* Safe to call on a request that is not in the scheduler. */
void core_request_release(struct core_request *core_request);

/* Lets the request queue as a new one would. */
void core_request_renew(struct core_request *core_request);

/* The most cores that PRIORITY_IDLE can have now. */
unsigned core_scheduler_spare_cores(const struct core_scheduler *scheduler);

/* A core that only PRIORITY_IDLE wants counts as idle. */
bool core_scheduler_has_idle_core(const struct core_scheduler *scheduler);

/* Whether one of the daemon's own requests waits for its first core. */
bool core_scheduler_is_contended(const struct core_scheduler *scheduler);

static inline bool core_request_is_served(const struct core_request *core_request)
{
    return core_request->granted || core_request->is_away;
}

/* For how long the request has had at least one core. */
double core_request_served_s(const struct core_request *core_request);

/* The same, summed over its cores. */
double core_request_core_s(const struct core_request *core_request);
