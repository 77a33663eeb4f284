/* Runs the heats of a script or of a task's part, one after another, within the daemon's budget.
 * Loop thread only.
 *
 * Its clock runs only while it has a core, so a verdict does not depend on how busy the server is.
 * Only a heat's `ends_at_s` goes by the wall clock.
 *
 * A run that the server takes for its memory starts again, and the time that it had is given back.
 * A check whose solvers cannot be started ends as an error whose reason begins with "busy". */
#pragma once

#include "exec/warm_pool.h"
#include "exec/workers.h"
#include "race/round.h"

struct race;

struct race_setup {
    struct core_scheduler *scheduler;
    struct process_pool *processes;
    struct warm_pool *warm_pool;
    struct workers *workers;
    struct core_request_group *group;
    struct requester requester;
    unsigned cores;        /* at most */
    double limit_s;        /* for all heats together, or 0 */
    uint64_t memory_bytes; /* for each run */
    enum priority priority;
    bool yields;               /* as in struct process_limits */
    const GArray *quarantines; /* of struct doubt; it may change at any time, and may be NULL */
    /* Every solver runs to its own end, and the limits hold for each by itself. */
    bool exhaustive;
    /* Optional, for those: from a solver's name to its own limit, a double. Only they run. */
    GHashTable *limits_s;
};

static inline uint32_t race_setup_user(const struct race_setup *setup)
{
    return setup->requester.usage ? setup->requester.usage->user : DAEMON_USER;
}

/* A claim for it, ready for core_scheduler_add. */
static inline struct core_request race_setup_core_request(const struct race_setup *setup,
                                                          void (*on_change)(struct core_request *))
{
    return (struct core_request){setup->group, setup->priority, on_change,
                                 .requester = setup->requester};
}

struct race_events {
    /* The favourite is not enough. The owner answers with race_plan, at its leisure. */
    void (*needs_plan)(void *owner);
    /* The heat is over. The owner takes over what `result` holds, and may do anything here. */
    void (*ended)(void *owner, struct race_result *result);
};

/* `state` is NULL for a C task. */
struct race *race_new(const struct race_setup *setup, const struct config *config,
                      const struct smt_state *state, const struct race_events *events, void *owner);

/* The heat's lineup must have a candidate, and all that it points to must last until it ends. No
 * event comes from inside this call. */
void race_begin(struct race *race, const struct round *round);

/* `plans` are over the heat's candidates and of rising width, the first with one lane; the race
 * follows the widest that fits its cores at each moment. It takes them over. */
void race_plan(struct race *race, GPtrArray *plans);

/* Between heats: gives back its cores. The next heat queues as a new request would. */
void race_rest(struct race *race);

/* Whether the solver's process is alive. */
bool race_has_alive(const struct race *race, const struct configuration *configuration);

/* Ends a heat that has started as cancelled, into `result`. Returns false if there is none. */
bool race_cancel(struct race *race, struct race_result *result);

/* Kills its solvers and frees the race. */
void race_close(struct race *race);

void race_result_done(struct race_result *result);
