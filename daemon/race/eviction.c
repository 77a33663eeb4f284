/* What a race does when the server takes one of its processes away, or cannot start one. The
 * solver has not failed, so it runs again. */
#include "base/clock.h"
#include "race/race_internal.h"

#include <math.h>

#define LEAST_TURN_S 1.0 /* of solvers that do not fit into the memory together */

void race_refund(struct race *race, double lost_s)
{
    race->refunded_s += fmin(lost_s, race_now_s(race) - race->started_s);
}

/* Other requests need the memory. The round stands still until its turn comes. */
static void wait_for_memory(struct race *race, double lost_s)
{
    race_refund(race, lost_s);
    tenant_wait(&race->context.tenant, race->context.executor->memory_bytes);
}

/* The round goes on with its other solvers. An attempt that was running stays out for longer each
 * time. Only its first loss is refunded, or solvers that displace each other would never time out.
 */
static void make_way(struct race *race, struct attempt *attempt, double lost_s, bool was_running)
{
    double turn_s = LEAST_TURN_S + 2 * (race_now_s(race) - race->started_s);
    if (was_running)
        attempt->back_at_s = race_is_exhaustive(race) ? INFINITY : clock_now_s() + turn_s;
    if (!attempt->displacements++)
        race_refund(race, lost_s);
    else if (!race_is_exhaustive(race))
        attempt->displaced_s += lost_s;
}

static void on_lost(struct tenant *tenant, void *owner, enum loss loss)
{
    struct race *race = RACE_OF(tenant, context.tenant);
    struct attempt *attempt = owner;
    if (!attempt_is_working(attempt)) { /* a later round starts it afresh */
        attempt_kill(attempt);
        return;
    }
    race_wake(race);
    if (loss == LOSS_UNSTARTED) {
        attempt_postpone(attempt);
        return;
    }
    if (loss == LOSS_FAILED_AWAY) {
        bool was_first = race->cores.is_away && attempt->lease == race->borrower.first;
        attempt->stays_here = true;
        offload_refund(race, attempt_evict(attempt, false), was_first);
        return;
    }
    bool was_running = attempt->state == ATTEMPT_RUNNING;
    /* A run that the plan has suspended may be a loser, and not worth stopping the round for. */
    bool was_passed_over = !was_running && core_request_is_served(&race->cores) &&
                           !race->cores.blocked && !attempt->displacements;
    /* A data set has one run of each configuration, which went to its end. */
    double lost_s =
        attempt_evict(attempt, race->context.round.demands.is_check && !race_is_exhaustive(race));
    if (loss == LOSS_EVICTED && !was_passed_over)
        wait_for_memory(race, lost_s);
    else
        make_way(race, attempt, lost_s, was_running);
}

static void on_resumed(struct tenant *tenant)
{
    race_wake(RACE_OF(tenant, context.tenant));
}

const struct tenant_events race_tenant_events = {on_lost, on_resumed};
