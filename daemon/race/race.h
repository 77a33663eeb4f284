/* Runs solvers side by side under a plan, one round after another, on the cores that the core
 * scheduler grants. It knows nothing of SMT or C: a driver talks to the solvers, and
 * trust/decide.h says when a round is settled. Loop thread only.
 *
 * The race's clock runs only while it has a core, so a verdict does not depend on how busy the
 * server is. Only a round's `ends_at_s` goes by the wall clock.
 *
 * When the server takes a process away to free memory, the run starts again and its time is
 * refunded. A check whose solvers cannot be started ends as an error that begins with "busy". */
#pragma once

#include "exec/warm_pool.h"
#include "fleet/borrowing.h"
#include "race/driver.h"

enum { RACE_MOST_BORROWED = 16 }; /* cores */

struct race;

struct race_setup {
    struct core_scheduler *scheduler;
    struct executor *executor;
    struct warm_pool *warm_pool; /* or NULL */
    struct borrowing *borrowing; /* NULL if it must stay on this machine */
    struct core_request_group *group;
    struct requester requester;
    enum priority priority;
    bool yields;               /* as in struct process_limits */
    const GArray *quarantines; /* of struct quarantine; it may change at any time, and be NULL */

    enum plan_kind plan_kind;
    unsigned cores;        /* at most, on this machine */
    unsigned width;        /* if it may borrow: the most cores on all machines together */
    uint64_t memory_bytes; /* for each run */
    /* For all rounds together, or 0. Under an exhaustive plan, each configuration has this much. */
    double limit_s;
    /* Optional, for an exhaustive plan: from a configuration to its own limit, a double. Only those
     * configurations run. */
    GHashTable *limits_s;
};

static inline uint32_t race_setup_user(const struct race_setup *setup)
{
    return setup->requester.usage ? setup->requester.usage->user : DAEMON_USER;
}

/* Ready for core_scheduler_add. */
static inline struct core_request race_setup_core_request(const struct race_setup *setup,
                                                          void (*on_change)(struct core_request *))
{
    return (struct core_request){setup->group, setup->priority, on_change,
                                 .requester = setup->requester};
}

struct race_events {
    /* The opening has not settled the round, or the race has borrowed more cores than its plans
     * have lanes. The owner answers later, with race_set_lanes for plans of those widths. */
    void (*needs_lanes)(void *owner, size_t least, size_t most);
    /* The round is over. The owner takes over what `result` holds, and may do anything here. */
    void (*ended)(void *owner, struct round_result *result);
};

/* `settings` must outlive the race. */
struct race *race_new(const struct race_setup *setup, const struct settings *settings,
                      const struct driver *driver, const struct race_events *events, void *owner);

/* The round must have a candidate, and all that it points to must last until it ends. No event
 * comes from inside this call. */
void race_begin(struct race *race, const struct round *round);

/* During a round: changes its opening, and lets in the attempts that have become of use. */
void race_revise(struct race *race, struct opening opening);

/* Ends the round without a result or an event. */
void race_abandon(struct race *race);

/* Takes over `by_width`, which is as in struct race_plan, and adds it to the round's plans. */
void race_set_lanes(struct race *race, GPtrArray *by_width);

/* Between rounds: gives back the cores. The next round queues as a new request would. */
void race_rest(struct race *race);

/* Whether the configuration has a process from an earlier round. */
bool race_has_alive(const struct race *race, const struct configuration *configuration);

/* Ends a round that has had a core as cancelled, into `result`. Returns false if there is none. */
bool race_cancel(struct race *race, struct round_result *result);

/* Kills its solvers and frees the race. */
void race_close(struct race *race);
