/* One configuration's part in a race: its process, its answer and its clocks. Its driver may keep
 * the process from round to round, with all that it has learned. Loop thread only. */
#pragma once

#include "exec/warm_pool.h"
#include "fleet/lease.h"
#include "race/driver.h"

/* What the attempts of a race share. */
struct race_context {
    const struct driver *driver;
    struct executor *executor;
    struct warm_pool *warm_pool; /* or NULL */
    const struct user_usage *usage;
    const GArray *quarantines; /* as in struct race_setup */
    struct process_limits limits;
    struct tenant tenant;
    bool is_timed; /* its runs are made to be measured */

    struct round round;
    GArray *runs; /* of struct run: the tries of this round that failed or were interrupted */
    void (*on_news)(struct race_context *context);
};

/* Takes a process that waits with that command, or else starts one, under the race's limits. */
int race_context_start(const struct race_context *context, char *const *command,
                       const struct process_events *events, void *owner, struct process **out,
                       struct error *error);

/* Within one round. */
enum attempt_state {
    ATTEMPT_EXCLUDED,    /* it does not take part */
    ATTEMPT_WAITING,     /* for the plan to start it */
    ATTEMPT_POSTPONED,   /* its process could not be started, and it will try again */
    ATTEMPT_UNSTARTABLE, /* it has given up trying */
    ATTEMPT_RUNNING,
    ATTEMPT_SUSPENDED,
    ATTEMPT_FINISHED, /* it has answered, failed or been stopped */
};

struct attempt {
    struct race_context *context;
    const struct configuration *configuration;
    struct process *process;        /* this and `work` are NULL unless the solver is alive */
    void *work;                     /* the driver's, for this process */
    const struct executor_ops *ops; /* of the process */
    struct lease *lease;            /* the borrowed core that it runs or will start on, or NULL */
    unsigned notes;                 /* the driver's, kept from one process to the next */
    double earlier_cpu_s;           /* of this process, in earlier rounds */
    double total_s;                 /* in all rounds and tries that are over */

    /* In the current round: */
    enum attempt_state state;
    const struct candidate *candidate;
    struct answer answer;
    bool fresh; /* its process was started for this round */
    unsigned retries;
    bool has_moved;        /* it has started again on another machine */
    bool stays_here;       /* it has failed on another machine */
    const char *failed_on; /* that machine, if it crashed or gave a bad model */
    double used_s, running_since_s;
    double checked_from_s; /* of `used_s`, when the driver began to check its answer; or 0 */
    struct run run;        /* once it has finished */

    /* Also in the current round, about processes that the server took away or could not start: */
    unsigned displacements;
    double displaced_s;     /* lost and not refunded, so the plan counts it as spent */
    double back_at_s;       /* by the wall clock; it is not started before then */
    double refused_since_s; /* when the first try to start it failed, or 0 */
};

void attempt_init(struct attempt *attempt, struct race_context *context,
                  const struct configuration *configuration);
void attempt_done(struct attempt *attempt);

/* Readies it for the context's round. A process that cannot serve that round is killed. */
void attempt_enter(struct attempt *attempt, const struct candidate *candidate, bool excluded);

/* Starts, resumes or suspends its work. If its process cannot be started, it is postponed. */
void attempt_set_running(struct attempt *attempt, bool running);

/* Its solver has answered, and the driver checks that before it stops the attempt. Unless that
 * takes long, the other attempts are suspended meanwhile. Call attempt_announce afterwards. */
void attempt_begin_checking(struct attempt *attempt);

/* Starts its process. If it has one that has ended, the new one goes on with its work, and the run
 * has the CPU time of both. Another solver than its own, which checks its answer, always runs on
 * this machine. */
int attempt_launch(struct attempt *attempt, const struct launch *launch,
                   const struct process_events *events, struct error *error);

/* Says where it runs next: on that borrowed core, or with NULL here. If it has a process elsewhere,
 * it starts again. */
void attempt_place(struct attempt *attempt, struct lease *lease);

/* Forgets a finished run on another machine, and readies the attempt to run here. Returns the time
 * lost. */
double attempt_take_back(struct attempt *attempt);

/* Ends its work on this round. Unless it has answered, `status` says how it ended. */
void attempt_stop(struct attempt *attempt, enum run_status status);

/* Logs the run of a finished attempt as a failed try, and readies the attempt for another. */
void attempt_retry(struct attempt *attempt);

/* Its process could not be started. It tries again soon, unless there is no hope. */
void attempt_postpone(struct attempt *attempt);

/* Kills its process for the server's sake, and readies it to start again. Returns the time lost. */
double attempt_evict(struct attempt *attempt, bool logs_run);

void attempt_kill(struct attempt *attempt);

double attempt_used_s(const struct attempt *attempt);

/* What it has said so far, for trust/decide.h. The opinion borrows from the attempt. */
struct opinion attempt_opinion(const struct attempt *attempt);

static inline bool attempt_is_working(const struct attempt *attempt)
{
    return attempt->state == ATTEMPT_RUNNING || attempt->state == ATTEMPT_SUSPENDED;
}

/* Tells the race that the attempt has finished, or must be started again. The race may be gone
 * when this returns. */
static inline void attempt_announce(struct attempt *attempt)
{
    attempt->context->on_news(attempt->context);
}
