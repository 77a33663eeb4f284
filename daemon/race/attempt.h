/* One solver's part in a race: its process and its clocks. An SMT solver lives on from
 * heat to heat, with what it has learned, unless it is stopped in the middle of one. Loop thread
 * only. */
#pragma once

#include "base/answer.h"
#include "exec/warm_pool.h"
#include "race/round.h"

/* What the entrants of a race share. */
struct race_context {
    const struct config *config;
    const struct driver *driver;
    const struct smt_state *state; /* NULL for a C task */
    struct round round;
    struct process_pool *processes;
    struct warm_pool *warm_pool; /* may be NULL */
    const struct user_usage *usage;
    struct process_limits limits;
    struct tenant tenant;
    const GArray *quarantines;
    GArray *runs; /* of struct run: the failed tries of this heat */
    void (*on_news)(
        struct race_context *context); /* an entrant is over, or must be started again */
};

struct attempt {
    struct race_context *context;
    const struct configuration *configuration;
    struct process *process; /* both are NULL unless the solver is alive */
    void *work;              /* the driver's */
    bool fresh;              /* the process was started for this heat */
    bool open_logic;         /* it is told ALL, since an inferred logic did not do */
    double earlier_cpu_s;    /* of the same process, in the heats before */
    double total_s;          /* in all the heats before */

    /* In the current heat: */
    const struct candidate *candidate;
    struct answer answer;
    bool excluded;
    bool begun;
    bool over; /* it has nothing more to say */
    bool running;
    unsigned retries;
    double used_s, running_since_s;
    struct run run; /* once it is over, if it has begun */
    double over_at_s;

    /* Also in the current heat, about processes that the server took or could not start: */
    unsigned displacements;
    double displaced_s;     /* lost and not given back, so the plan counts it as spent */
    double back_at_s;       /* by the wall clock; it is not started before then */
    double refused_since_s; /* when the first try to start it failed, or 0 */
    bool refused;           /* the last try failed */
};

void attempt_init(struct attempt *attempt, struct race_context *context,
                  const struct configuration *configuration);
void attempt_done(struct attempt *attempt);

/* Readies it for the track's heat. A process that cannot serve that heat is killed. */
void attempt_enter(struct attempt *attempt, const struct candidate *candidate, bool excluded);

/* Starts, resumes or suspends its work. A failure to start is as attempt_postpone. */
void attempt_set_running(struct attempt *attempt, bool running);
double attempt_used_s(const struct attempt *attempt);

/* Why the verdict that it has given does not count alone, or NULL. */
const char *attempt_distrust(const struct attempt *attempt);

/* Its process could not be started. It tries again soon, or is `over` if there is no hope. */
void attempt_postpone(struct attempt *attempt);

/* Kills its process for the server's sake, and readies it to start again. Returns the time lost. */
double attempt_evict(struct attempt *attempt, bool logs_run);

/* Ends its work on this heat, as `status` if it has not answered. */
void attempt_stop(struct attempt *attempt, enum run_status status);
