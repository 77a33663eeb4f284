/* Keeps a worker's faults out of a goal's verdict. A run that fails there is made again, and time
 * that a worker has not given does not count. */
#include "race/race_internal.h"

#include <math.h>

/* Of a run's time, the part that a worker may fall short by before that counts. */
#define TOLERATED_PART 0.2

/* The first core has gone on beside a further one, so that loss is made up for only in part. */
void offload_refund(struct race *race, double lost_s, bool was_first_core)
{
    if (was_first_core)
        race_refund(race, lost_s);
    else if (!race->has_refunded)
        race_refund(race, lost_s / 2);
    race->has_refunded |= !was_first_core;
}

/* A failure is held against the worker only if the solver then does better here. */
void offload_recall_failures(struct race *race)
{
    struct health *health = race->borrower.borrowing->health;
    for (size_t i = 0; i < race->attempts->len; i++) {
        struct attempt *attempt = race_attempt(race, i);
        if (attempt->state != ATTEMPT_FINISHED)
            continue;
        const char *name = attempt->configuration->name, *host = attempt->run.host;
        enum run_status status = attempt->answer.status;
        if (attempt->failed_on && run_status_solves(status))
            health_report(health, TROUBLE_WORKER, "%s has failed on the worker %s, but works here",
                          name, g_steal_pointer(&attempt->failed_on));
        if (!host || (status != RUN_CRASH && status != RUN_BAD_MODEL))
            continue;
        attempt->failed_on = host;
        offload_refund(race, attempt_take_back(attempt), race->cores.is_away);
    }
}

static double shortfall_s(const struct attempt *attempt)
{
    if (!attempt->lease || !attempt->process || !attempt_is_working(attempt))
        return 0;
    struct process_usage usage = attempt->ops->usage(attempt->process);
    return fmax(attempt_used_s(attempt) - (usage.cpu_s - attempt->earlier_cpu_s) - usage.asleep_s,
                0);
}

bool offload_confirms_timeout(struct race *race)
{
    bool is_confirmed = true;
    for (GList *link = race->borrower.leases.head; link; link = link->next)
        is_confirmed &= !offload_uses(race, link->data) || lease_is_confirmed(link->data);
    if (!is_confirmed || !race->cores.is_away)
        return is_confirmed;
    double owed_s = -race->made_up_s;
    for (size_t i = 0; i < race->attempts->len; i++)
        if (race_attempt(race, i)->lease == race->borrower.first)
            owed_s += shortfall_s(race_attempt(race, i));
    if (owed_s <= TOLERATED_PART * (race_now_s(race) - race->started_s))
        return true;
    race->made_up_s += owed_s;
    race_refund(race, owed_s);
    return false;
}

bool offload_confirms_run(struct attempt *attempt)
{
    if (!attempt->lease || !attempt_is_working(attempt))
        return true;
    if (!lease_is_confirmed(attempt->lease))
        return false;
    if (shortfall_s(attempt) <= TOLERATED_PART * attempt_used_s(attempt))
        return true;
    attempt->stays_here = true;
    attempt_evict(attempt, false);
    return false;
}
