#include "exec/core_scheduler.h"

#include "base/clock.h"

#include <math.h>

#define FIRST_SLICE_S 0.1
#define CALM_S 0.1
#define CONTENDED_CHECK_S 0.02
#define FADE_S 2.0
#define HEAD_START_S 0.2 /* of a user who has a core, so that equals do not swap at every look */

/* In seconds of one core: how far PRIORITY_IDLE can get ahead of its share, which lets a short busy
 * spell pass undisturbed, and how long a core is lent to it. */
#define MOST_AHEAD_S 3.0
#define TURN_S 0.25

enum { STEP_FACTOR = 4 };

static void rebalance(uv_timer_t *timer);

static void rebalance_soon(struct core_scheduler *scheduler)
{
    uv_timer_start(&scheduler->timer, rebalance, 0, 0);
}

double core_request_served_s(const struct core_request *core_request)
{
    return core_request->served_s + (core_request_is_served(core_request)
                                         ? clock_now_s() - core_request->served_since_s
                                         : 0);
}

double core_request_core_s(const struct core_request *core_request)
{
    return core_request->core_s +
           core_request->granted * (clock_now_s() - core_request->served_since_s);
}

/* Lower goes first. Only live requests take turns. */
static unsigned rank(const struct core_request *core_request)
{
    if (core_request->priority != PRIORITY_LIVE)
        return G_MAXUINT;
    unsigned steps = 0;
    double served_s = core_request_served_s(core_request) - core_request->forgiven_s;
    for (double bound_s = FIRST_SLICE_S; served_s >= bound_s; steps++)
        bound_s *= STEP_FACTOR;
    return steps;
}

static void charge(struct user_usage *usage, double now_s)
{
    if (usage->recent_at_s == now_s)
        return;
    double kept = exp((usage->recent_at_s - now_s) / FADE_S);
    usage->recent_s = usage->recent_s * kept + usage->granted * FADE_S * (1 - kept);
    usage->recent_at_s = now_s;
}

static void set_granted(struct core_request *core_request, unsigned granted)
{
    struct user_usage *usage = core_request->requester.usage;
    core_request->served_s = core_request_served_s(core_request);
    core_request->core_s = core_request_core_s(core_request);
    core_request->served_since_s = clock_now_s();
    charge(usage, core_request->served_since_s);
    usage->granted += granted - core_request->granted;
    core_request->granted = granted;
}

static bool is_owed_more(const struct user_usage *one, const struct user_usage *other)
{
    if (one->due != other->due)
        return one->due < other->due;
    return one->recent_s - (one->granted ? HEAD_START_S : 0) <
           other->recent_s - (other->granted ? HEAD_START_S : 0);
}

static struct core_request *next_in_line(const struct core_scheduler *scheduler,
                                         enum priority priority)
{
    struct core_request *best = NULL;
    unsigned best_rank = 0;
    for (GList *link = scheduler->core_requests.head; link; link = link->next) {
        struct core_request *core_request = link->data;
        if (core_request->priority != priority || core_request->due || !core_request->wanted ||
            core_request->blocked || core_request->is_away ||
            (!core_request->started && core_request->group->started >= scheduler->cores))
            continue;
        unsigned request_rank = rank(core_request);
        if (!best || (core_request->requester.usage == best->requester.usage
                          ? request_rank < best_rank
                          : is_owed_more(core_request->requester.usage, best->requester.usage))) {
            best = core_request;
            best_rank = request_rank;
        }
    }
    return best;
}

static unsigned give_first_cores(struct core_scheduler *scheduler, enum priority priority,
                                 unsigned idle)
{
    for (struct core_request *core_request;
         idle && (core_request = next_in_line(scheduler, priority)); idle--) {
        core_request->due = 1;
        core_request->requester.usage->due++;
        core_request->group->started += !core_request->started;
        core_request->started = true;
    }
    return idle;
}

static unsigned give_further_cores(struct core_scheduler *scheduler, enum priority priority,
                                   unsigned idle)
{
    for (; idle; idle--) {
        struct core_request *best = NULL;
        for (GList *link = scheduler->core_requests.head; link; link = link->next) {
            struct core_request *core_request = link->data;
            if (core_request->priority != priority ||
                !(core_request->due || core_request->is_away) ||
                core_request->due >= core_request->wanted)
                continue;
            if (!best || (core_request->requester.usage == best->requester.usage
                              ? core_request->due < best->due
                              : core_request->requester.usage->due < best->requester.usage->due))
                best = core_request;
        }
        if (!best)
            break;
        best->due++;
        best->requester.usage->due++;
    }
    return idle;
}

/* Each notice may change the list, so the search starts over. */
static bool notify_one(struct core_scheduler *scheduler, bool shrinking)
{
    for (GList *link = scheduler->core_requests.head; link; link = link->next) {
        struct core_request *core_request = link->data;
        if (core_request->due == core_request->granted ||
            (core_request->due < core_request->granted) != shrinking)
            continue;
        set_granted(core_request, core_request->due);
        core_request->on_change(core_request);
        return true;
    }
    return false;
}

/* Clients and the loop need cores too, and a trivial request is slower by a seventh if they have to
 * displace even the humblest process. So two are left to them while requests come and go. */
unsigned core_scheduler_spare_cores(const struct core_scheduler *scheduler)
{
    bool calm = clock_now_s() >= scheduler->calm_from_s;
    unsigned kept = calm ? MAX(scheduler->taken, scheduler->cores > 1) : scheduler->taken + 2;
    return MAX(scheduler->cores > kept ? scheduler->cores - kept : 0, scheduler->lent);
}

/* Never postpones a rebalance. */
static void rebalance_within(struct core_scheduler *scheduler, double wait_s)
{
    uint64_t wait_ms = (uint64_t)(1000 * fmin(wait_s, G_MAXINT)) + 1;
    if (!uv_is_active((uv_handle_t *)&scheduler->timer) ||
        wait_ms < uv_timer_get_due_in(&scheduler->timer))
        uv_timer_start(&scheduler->timer, rebalance, wait_ms, 0);
}

/* In core seconds for each second. */
static double debt_rate(const struct core_scheduler *scheduler)
{
    return fmin(scheduler->idle_share * scheduler->cores, scheduler->cores - 1) -
           scheduler->offered;
}

static void decide_loan(struct core_scheduler *scheduler, double now_s)
{
    double owed_s = scheduler->owed_s + debt_rate(scheduler) * (now_s - scheduler->owed_at_s);
    scheduler->owed_s = CLAMP(owed_s, -MOST_AHEAD_S, 0);
    scheduler->owed_at_s = now_s;
    unsigned loan =
        MIN((unsigned)ceil(scheduler->idle_share * scheduler->cores), scheduler->cores - 1);
    scheduler->lent = owed_s >= (scheduler->lent ? -TURN_S : 0) ? loan : 0;
}

static void await_change_of_loan(struct core_scheduler *scheduler)
{
    double rate = debt_rate(scheduler);
    if (scheduler->lent ? rate < 0 : rate > 0)
        rebalance_within(scheduler, ((scheduler->lent ? -TURN_S : 0) - scheduler->owed_s) / rate);
}

static unsigned leave_for_idle_work(struct core_scheduler *scheduler, unsigned taken)
{
    if (taken != scheduler->taken)
        scheduler->calm_from_s = clock_now_s() + CALM_S;
    scheduler->taken = taken;
    double wait_s = scheduler->calm_from_s - clock_now_s();
    if (taken < scheduler->cores && wait_s > 0)
        rebalance_within(scheduler, wait_s);
    scheduler->offered = core_scheduler_spare_cores(scheduler);
    await_change_of_loan(scheduler);
    return scheduler->offered;
}

static void rebalance(uv_timer_t *timer)
{
    struct core_scheduler *scheduler = timer->data;
    enum priority last = PRIORITY_IDLE;
    double now_s = clock_now_s();
    bool has_guest = false;
    for (GList *link = scheduler->core_requests.head; link; link = link->next) {
        struct core_request *core_request = link->data;
        core_request->due = core_request->requester.usage->due = 0;
        charge(core_request->requester.usage, now_s);
        last = core_request->priority == PRIORITY_SOLE ? PRIORITY_SOLE : last;
        has_guest |= core_request->priority == PRIORITY_GUEST;
    }
    decide_loan(scheduler, now_s);
    unsigned loan = last == PRIORITY_IDLE && !has_guest ? scheduler->lent : 0;
    unsigned borrowed = loan - give_first_cores(scheduler, PRIORITY_IDLE, loan);
    unsigned idle = scheduler->cores - borrowed;
    for (enum priority priority = PRIORITY_SOLE; priority <= last; priority++) {
        if (priority == PRIORITY_IDLE)
            idle = leave_for_idle_work(scheduler, scheduler->cores - borrowed - idle) - borrowed;
        idle = give_first_cores(scheduler, priority, idle);
        if (priority == PRIORITY_LIVE && next_in_line(scheduler, priority))
            rebalance_within(scheduler, CONTENDED_CHECK_S);
        idle = give_further_cores(scheduler, priority, idle);
    }

    while (notify_one(scheduler, true) || notify_one(scheduler, false))
        continue;
}

void core_scheduler_init(struct core_scheduler *scheduler, uv_loop_t *loop, unsigned cores)
{
    *scheduler = (struct core_scheduler){.cores = cores,
                                         .own.user = DAEMON_USER,
                                         .owed_s = -MOST_AHEAD_S,
                                         .owed_at_s = clock_now_s()};
    uv_timer_init(loop, &scheduler->timer);
    scheduler->timer.data = scheduler;
}

void core_scheduler_close(struct core_scheduler *scheduler)
{
    uv_close((uv_handle_t *)&scheduler->timer, NULL);
}

void core_scheduler_set_cores(struct core_scheduler *scheduler, unsigned cores, double idle_share)
{
    scheduler->cores = cores;
    scheduler->idle_share = idle_share;
    rebalance_soon(scheduler);
}

void core_scheduler_add(struct core_scheduler *scheduler, struct core_request *core_request,
                        unsigned wanted)
{
    core_request->scheduler = scheduler;
    core_request->requester.usage =
        core_request->requester.usage ? core_request->requester.usage : &scheduler->own;
    core_request->link.data = core_request;
    g_queue_push_tail_link(&scheduler->core_requests, &core_request->link);
    core_request_want(core_request, wanted);
    if (core_request->priority == PRIORITY_SOLE)
        rebalance_soon(scheduler);
}

void core_request_want(struct core_request *core_request, unsigned wanted)
{
    if (core_request->wanted != wanted)
        rebalance_soon(core_request->scheduler);
    core_request->wanted = wanted;
}

void core_request_set_blocked(struct core_request *core_request, bool blocked)
{
    if (core_request->blocked != blocked)
        rebalance_soon(core_request->scheduler);
    core_request->blocked = blocked;
}

/* One that comes back has started, so it does not queue behind the rest of its batch. */
void core_request_set_away(struct core_request *core_request, bool is_away)
{
    if (core_request->is_away == is_away)
        return;
    set_granted(core_request, core_request->granted);
    core_request->is_away = is_away;
    core_request->group->started -= core_request->started;
    core_request->started = !is_away;
    core_request->group->started += core_request->started;
    rebalance_soon(core_request->scheduler);
}

bool core_scheduler_is_contended(const struct core_scheduler *scheduler)
{
    for (GList *link = scheduler->core_requests.head; link; link = link->next) {
        const struct core_request *core_request = link->data;
        if (core_request->priority < PRIORITY_GUEST && core_request->wanted &&
            !core_request->blocked && !core_request_is_served(core_request))
            return true;
    }
    return false;
}

void core_request_renew(struct core_request *core_request)
{
    core_request->forgiven_s = core_request_served_s(core_request);
}

bool core_scheduler_has_idle_core(const struct core_scheduler *scheduler)
{
    unsigned wanted = 0;
    for (GList *link = scheduler->core_requests.head; link; link = link->next) {
        const struct core_request *core_request = link->data;
        wanted += core_request->priority == PRIORITY_IDLE ? 0 : core_request->wanted;
    }
    return wanted < scheduler->cores;
}

void core_request_release(struct core_request *core_request)
{
    struct core_scheduler *scheduler = g_steal_pointer(&core_request->scheduler);
    if (!scheduler)
        return;
    g_queue_unlink(&scheduler->core_requests, &core_request->link);
    core_request->group->started -= core_request->started;
    set_granted(core_request, 0);
    rebalance_soon(scheduler);
}
