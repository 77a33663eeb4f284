/* Shares the daemon's cores between everything that wants them. Loop thread only.
 *
 * Every live claim gets a first core before any gets a second. Each core goes to the user who has
 * fewest so far, and among equals to the one who has used least of late. Of one user's claims,
 * those that have had least time go first, in coarse steps: a new request gets a short slice at
 * once, and long ones are switched only a few times. Claims of a lower priority get what is
 * left, and run to their end, oldest first. */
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
    unsigned taken;       /* by claims above PRIORITY_IDLE */
    double calm_from_s;   /* when that will have been so for a while */
};

/* The claims of one client. No more of them start than there are cores, so that a batch queues
 * behind itself. It must outlive them. */
struct core_request_group {
    unsigned started;
};

enum priority {
    PRIORITY_SOLE = -1, /* while there is such a claim, no other gets a core */
    PRIORITY_LIVE,
    PRIORITY_COLLECT,
    PRIORITY_IDLE,
};

struct core_request {
    struct core_request_group *group;
    enum priority priority;
    /* `granted` has changed. It may release any claims. Never called from inside a function here.
     */
    void (*on_change)(struct core_request *core_request);

    struct requester requester;
    unsigned wanted;
    unsigned granted;
    bool blocked;

    struct core_scheduler *scheduler;
    GList link;
    bool started;
    unsigned due;
    double served_s, core_s, served_since_s;
    double forgiven_s; /* of its time, which no longer counts against it */
};

void core_scheduler_init(struct core_scheduler *scheduler, uv_loop_t *loop, unsigned cores);
void core_scheduler_close(struct core_scheduler *scheduler);
void core_scheduler_set_cores(struct core_scheduler *scheduler, unsigned cores);

/* Set `group`, `priority`, `on_change` and `party` first; the rest must be zero. */
void core_scheduler_add(struct core_scheduler *scheduler, struct core_request *core_request,
                        unsigned wanted);
void core_request_want(struct core_request *core_request, unsigned wanted);

/* A blocked claim waits for something other than a core, and gets none meanwhile. */
void core_request_set_blocked(struct core_request *core_request, bool blocked);

/* Safe to call on a claim that is not held. */
void core_request_release(struct core_request *core_request);

/* Lets the claim queue as a new one would. */
void core_request_renew(struct core_request *core_request);

/* The most that PRIORITY_IDLE can have now. */
unsigned core_scheduler_spare_cores(const struct core_scheduler *scheduler);

/* A core that only PRIORITY_IDLE wants counts as idle. */
bool core_scheduler_has_idle_core(const struct core_scheduler *scheduler);

/* For how long the claim has had at least one core. */
double core_request_served_s(const struct core_request *core_request);

/* The same, summed over its cores. */
double core_request_core_s(const struct core_request *core_request);
