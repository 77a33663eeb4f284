/* What race.c, which carries out the plan, shares with eviction.c, which deals with processes that
 * the server takes away, offload.c and offload_faults.c, which use other machines, and result.c,
 * which sums up a round.
 */
#pragma once

#include "race/attempt.h"
#include "race/race.h"

enum round_state {
    ROUND_IDLE,     /* between rounds */
    ROUND_OPENING,  /* only the presolver runs */
    ROUND_PLANNING, /* the lanes have been asked for */
    ROUND_RACING,   /* the whole plan is there */
};

struct race {
    struct race_setup setup;
    const struct settings *settings;
    const struct race_events *events;
    void *owner;
    struct race_context context;
    struct core_request cores;
    uv_timer_t timer;
    GHashTable *by_configuration; /* of struct attempt: all that have ever taken part */
    double grace_s;               /* for the next check that the native solver gives up on */
    double refunded_s;            /* of its time, which went into runs that the server took */

    /* Of the current round. Times are by race_now_s. */
    enum round_state state;
    GPtrArray *attempts; /* one for each candidate */
    GArray *opinions;    /* the same, as of the last race_question */
    struct race_plan plan;
    bool in_grace; /* the native solver has given up */
    double started_s, earlier_core_s, deadline_s;
    double patience_s;            /* when to stop waiting for the others, after one has answered */
    double ends_at_s, wakes_at_s; /* these two are by the wall clock */

    /* Only if it may borrow: */
    struct borrower borrower;
    double begun_s;      /* the current round, by the wall clock */
    double round_took_s; /* the last check, by the wall clock */
    unsigned lost_leases;
    double made_up_s;  /* refunded for a worker that gave less than a core */
    bool has_refunded; /* for the loss of a further core */
    bool has_widened;  /* it has asked for wider plans */
};

#define RACE_OF(pointer, member) ((struct race *)((char *)(pointer)-offsetof(struct race, member)))

static inline double race_now_s(const struct race *race)
{
    return core_request_served_s(&race->cores) - race->refunded_s;
}

static inline struct attempt *race_attempt(const struct race *race, size_t index)
{
    return race->attempts->pdata[index];
}

static inline bool race_is_exhaustive(const struct race *race)
{
    return race->plan.kind == PLAN_EXHAUSTIVE;
}

/* What the attempts have said by now. It is valid until one of them changes. */
struct trust_question race_question(struct race *race);

/* Looks at the round again, on the loop's next turn. */
void race_wake(struct race *race);

/* Gives back time that went into runs which the server or a worker has taken away. */
void race_refund(struct race *race, double lost_s);

extern const struct tenant_events race_tenant_events;

/* These are for a race that may borrow. The first two come around each round. */
extern const struct borrower_events offload_events;
void offload_begin_round(struct race *race, const struct round *round);
void offload_end_round(struct race *race);

/* A crash or a bad model on a worker may be that machine's fault, so the run is repeated here. */
void offload_recall_failures(struct race *race);

/* Refunds for runs on a worker that were lost. */
void offload_refund(struct race *race, double lost_s, bool was_first_core);

/* Nothing times out for a worker's fault. So the time is up only when the workers have confirmed
 * what their runs have had. The first is for a round, and may refund time. The second is for one
 * run of an exhaustive plan, and may take it back. */
bool offload_confirms_timeout(struct race *race);
bool offload_confirms_run(struct attempt *attempt);

/* Whether one of the round's attempts has a process there. */
bool offload_uses(const struct race *race, const struct lease *lease);

/* Decides whether the race is away. */
void offload_choose_first_core(struct race *race, const bool *needed);

/* As race_plan_assign, with the borrowed cores. It also tells each attempt where it runs. */
struct race_step offload_assign(struct race *race, struct race_progress progress,
                                struct assignment *out);

/* Borrows or gives back, after a step has been carried out. Returns the cores wanted here. */
unsigned offload_adjust(struct race *race, const struct race_step *step);

/* Kills the processes that it has on other machines. */
void offload_give_back_all(struct race *race);

enum ending { ENDING_SETTLED, ENDING_TIMEOUT, ENDING_CANCELLED };

/* Stops every attempt, and says how the round went. */
struct round_result race_sum_up(struct race *race, enum ending ending);
