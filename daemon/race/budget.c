#include "race/budget.h"

#include "base/clock.h"

#include <math.h>

#define FIRST_SLICE_S 0.1
#define CALM_S 0.1
#define FADE_S 2.0
#define HEAD_START_S 0.2 /* of a user who has a core, so that equals do not swap at every look */

enum { STEP_FACTOR = 4, CONTENDED_CHECK_MS = 20 };

static void rebalance(uv_timer_t *timer);

static void rebalance_soon(struct budget *budget)
{
    uv_timer_start(&budget->timer, rebalance, 0, 0);
}

double claim_served_s(const struct claim *claim)
{
    return claim->served_s + (claim->granted ? clock_now_s() - claim->served_since_s : 0);
}

double claim_core_s(const struct claim *claim)
{
    return claim->core_s + claim->granted * (clock_now_s() - claim->served_since_s);
}

/* Lower goes first. Only live claims take turns. */
static unsigned rank(const struct claim *claim)
{
    if (claim->priority != PRIORITY_LIVE)
        return G_MAXUINT;
    unsigned steps = 0;
    double served_s = claim_served_s(claim) - claim->forgiven_s;
    for (double bound_s = FIRST_SLICE_S; served_s >= bound_s; steps++)
        bound_s *= STEP_FACTOR;
    return steps;
}

static void charge(struct share *share, double now_s)
{
    if (share->recent_at_s == now_s)
        return;
    double kept = exp((share->recent_at_s - now_s) / FADE_S);
    share->recent_s = share->recent_s * kept + share->granted * FADE_S * (1 - kept);
    share->recent_at_s = now_s;
}

static void set_granted(struct claim *claim, unsigned granted)
{
    struct share *share = claim->party.share;
    claim->served_s = claim_served_s(claim);
    claim->core_s = claim_core_s(claim);
    claim->served_since_s = clock_now_s();
    charge(share, claim->served_since_s);
    share->granted += granted - claim->granted;
    claim->granted = granted;
}

static bool is_owed_more(const struct share *one, const struct share *other)
{
    if (one->due != other->due)
        return one->due < other->due;
    return one->recent_s - (one->granted ? HEAD_START_S : 0) <
           other->recent_s - (other->granted ? HEAD_START_S : 0);
}

static struct claim *next_in_line(const struct budget *budget, enum priority priority)
{
    struct claim *best = NULL;
    unsigned best_rank = 0;
    for (GList *link = budget->claims.head; link; link = link->next) {
        struct claim *claim = link->data;
        if (claim->priority != priority || claim->due || !claim->wanted || claim->blocked ||
            (!claim->started && claim->group->started >= budget->cores))
            continue;
        unsigned claim_rank = rank(claim);
        if (!best || (claim->party.share == best->party.share
                          ? claim_rank < best_rank
                          : is_owed_more(claim->party.share, best->party.share))) {
            best = claim;
            best_rank = claim_rank;
        }
    }
    return best;
}

static unsigned give_first_cores(struct budget *budget, enum priority priority, unsigned idle)
{
    for (struct claim *claim; idle && (claim = next_in_line(budget, priority)); idle--) {
        claim->due = 1;
        claim->party.share->due++;
        claim->group->started += !claim->started;
        claim->started = true;
    }
    return idle;
}

static unsigned give_further_cores(struct budget *budget, enum priority priority, unsigned idle)
{
    for (; idle; idle--) {
        struct claim *best = NULL;
        for (GList *link = budget->claims.head; link; link = link->next) {
            struct claim *claim = link->data;
            if (claim->priority != priority || !claim->due || claim->due >= claim->wanted)
                continue;
            if (!best || (claim->party.share == best->party.share
                              ? claim->due < best->due
                              : claim->party.share->due < best->party.share->due))
                best = claim;
        }
        if (!best)
            break;
        best->due++;
        best->party.share->due++;
    }
    return idle;
}

/* Each notice may change the list, so the search starts over. */
static bool notify_one(struct budget *budget, bool shrinking)
{
    for (GList *link = budget->claims.head; link; link = link->next) {
        struct claim *claim = link->data;
        if (claim->due == claim->granted || (claim->due < claim->granted) != shrinking)
            continue;
        set_granted(claim, claim->due);
        claim->on_change(claim);
        return true;
    }
    return false;
}

/* Clients and the loop need cores too, and a trivial request is slower by a seventh if they have to
 * displace even the humblest process. So two are left to them while requests come and go. */
unsigned budget_spare_cores(const struct budget *budget)
{
    bool calm = clock_now_s() >= budget->calm_from_s;
    unsigned kept = calm ? MAX(budget->taken, budget->cores > 1) : budget->taken + 2;
    return budget->cores > kept ? budget->cores - kept : 0;
}

static unsigned leave_for_idle_work(struct budget *budget, unsigned taken)
{
    if (taken != budget->taken)
        budget->calm_from_s = clock_now_s() + CALM_S;
    budget->taken = taken;
    double wait_s = budget->calm_from_s - clock_now_s();
    if (taken < budget->cores && wait_s > 0)
        uv_timer_start(&budget->timer, rebalance, (uint64_t)(1000 * wait_s) + 1, 0);
    return budget_spare_cores(budget);
}

static void rebalance(uv_timer_t *timer)
{
    struct budget *budget = timer->data;
    enum priority last = PRIORITY_IDLE;
    double now_s = clock_now_s();
    for (GList *link = budget->claims.head; link; link = link->next) {
        struct claim *claim = link->data;
        claim->due = claim->party.share->due = 0;
        charge(claim->party.share, now_s);
        last = claim->priority == PRIORITY_SOLE ? PRIORITY_SOLE : last;
    }
    unsigned idle = budget->cores;
    for (enum priority priority = PRIORITY_SOLE; priority <= last; priority++) {
        if (priority == PRIORITY_IDLE)
            idle = leave_for_idle_work(budget, budget->cores - idle);
        idle = give_first_cores(budget, priority, idle);
        if (priority == PRIORITY_LIVE && next_in_line(budget, priority))
            uv_timer_start(timer, rebalance, CONTENDED_CHECK_MS, 0);
        idle = give_further_cores(budget, priority, idle);
    }

    while (notify_one(budget, true) || notify_one(budget, false))
        continue;
}

void budget_init(struct budget *budget, uv_loop_t *loop, unsigned cores)
{
    *budget = (struct budget){.cores = cores, .own.user = DAEMON_USER};
    uv_timer_init(loop, &budget->timer);
    budget->timer.data = budget;
}

void budget_close(struct budget *budget)
{
    uv_close((uv_handle_t *)&budget->timer, NULL);
}

void budget_set_cores(struct budget *budget, unsigned cores)
{
    budget->cores = cores;
    rebalance_soon(budget);
}

void budget_claim(struct budget *budget, struct claim *claim, unsigned wanted)
{
    claim->budget = budget;
    claim->party.share = claim->party.share ? claim->party.share : &budget->own;
    claim->link.data = claim;
    g_queue_push_tail_link(&budget->claims, &claim->link);
    claim_want(claim, wanted);
    if (claim->priority == PRIORITY_SOLE)
        rebalance_soon(budget);
}

void claim_want(struct claim *claim, unsigned wanted)
{
    if (claim->wanted != wanted)
        rebalance_soon(claim->budget);
    claim->wanted = wanted;
}

void claim_set_blocked(struct claim *claim, bool blocked)
{
    if (claim->blocked != blocked)
        rebalance_soon(claim->budget);
    claim->blocked = blocked;
}

void claim_renew(struct claim *claim)
{
    claim->forgiven_s = claim_served_s(claim);
}

bool budget_has_idle_core(const struct budget *budget)
{
    unsigned wanted = 0;
    for (GList *link = budget->claims.head; link; link = link->next) {
        const struct claim *claim = link->data;
        wanted += claim->priority == PRIORITY_IDLE ? 0 : claim->wanted;
    }
    return wanted < budget->cores;
}

void claim_release(struct claim *claim)
{
    struct budget *budget = g_steal_pointer(&claim->budget);
    if (!budget)
        return;
    g_queue_unlink(&budget->claims, &claim->link);
    claim->group->started -= claim->started;
    set_granted(claim, 0);
    rebalance_soon(budget);
}
