/* Shares the daemon's cores between everything that wants them. Loop thread only.
 *
 * Every live claim gets a first core before any gets a second. Each core goes to the user who has
 * fewest so far, and among equals to the one who has used least of late. Of one user's claims,
 * those that have had least time go first, in coarse steps: a new request gets a short slice at
 * once, and long ones are switched only a few times. Claims of a lower priority get what is
 * left, and run to their end, oldest first. */
#pragma once

#include "race/share.h"

#include <glib.h>
#include <stdbool.h>
#include <uv.h>

struct budget {
    uv_timer_t timer;
    unsigned cores;
    struct share own;
    GQueue claims;      /* oldest first */
    unsigned taken;     /* by claims above PRIORITY_IDLE */
    double calm_from_s; /* when that will have been so for a while */
};

/* The claims of one client. No more of them start than there are cores, so that a batch queues
 * behind itself. It must outlive them. */
struct claim_group {
    unsigned started;
};

enum priority {
    PRIORITY_SOLE = -1, /* while there is such a claim, no other gets a core */
    PRIORITY_LIVE,
    PRIORITY_COLLECT,
    PRIORITY_IDLE,
};

struct claim {
    struct claim_group *group;
    enum priority priority;
    /* `granted` has changed. It may release any claims. Never called from inside a function here.
     */
    void (*on_change)(struct claim *claim);

    struct party party;
    unsigned wanted;
    unsigned granted;
    bool blocked;

    struct budget *budget;
    GList link;
    bool started;
    unsigned due;
    double served_s, core_s, served_since_s;
    double forgiven_s; /* of its time, which no longer counts against it */
};

void budget_init(struct budget *budget, uv_loop_t *loop, unsigned cores);
void budget_close(struct budget *budget);
void budget_set_cores(struct budget *budget, unsigned cores);

/* Set `group`, `priority`, `on_change` and `party` first; the rest must be zero. */
void budget_claim(struct budget *budget, struct claim *claim, unsigned wanted);
void claim_want(struct claim *claim, unsigned wanted);

/* A blocked claim waits for something other than a core, and gets none meanwhile. */
void claim_set_blocked(struct claim *claim, bool blocked);

/* Safe to call on a claim that is not held. */
void claim_release(struct claim *claim);

/* Lets the claim queue as a new one would. */
void claim_renew(struct claim *claim);

/* The most that PRIORITY_IDLE can have now. */
unsigned budget_spare_cores(const struct budget *budget);

/* A core that only PRIORITY_IDLE wants counts as idle. */
bool budget_has_idle_core(const struct budget *budget);

/* For how long the claim has had at least one core. */
double claim_served_s(const struct claim *claim);

/* The same, summed over its cores. */
double claim_core_s(const struct claim *claim);
