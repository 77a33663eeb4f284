#include "fleet/borrowing.h"

#include "base/clock.h"

#include <math.h>

enum { WIDEST_WINDOW = 32, MOST_SHUNNED = 64 };

/* An ask is lost now and then, when it reaches a worker that is just leaving the queue group. */
enum { MOST_UNANSWERED = 3 };

#define FIRST_PAUSE_S 0.01 /* after an ask that has brought nothing */
#define LONGEST_PAUSE_S 0.2
#define ASK_S 0.25   /* an older ask holds up no others */
#define SPARE_S 0.02 /* a lease that is given back waits this long for the next race */
#define TURN_S 10.0  /* an older lease is not passed on, so that other daemons get their turn */
#define SHUN_S 30.0
#define SLOW_ROUND_TRIP_S 0.5

struct shunned {
    double until_s;
    char address[];
};

static void rebalance(uv_timer_t *timer);

static void rebalance_soon(struct borrowing *borrowing)
{
    uv_timer_start(&borrowing->timer, rebalance, 0, 0);
}

static void shun(struct borrowing *borrowing, const char *address)
{
    struct shunned *worker = g_malloc(sizeof *worker + strlen(address) + 1);
    worker->until_s = clock_now_s() + SHUN_S;
    g_stpcpy(worker->address, address);
    g_queue_push_tail(&borrowing->shunned, worker);
    if (borrowing->shunned.length > MOST_SHUNNED)
        g_free(g_queue_pop_head(&borrowing->shunned));
}

static bool is_shunned(const struct borrowing *borrowing, const char *address)
{
    for (GList *link = borrowing->shunned.head; link; link = link->next) {
        const struct shunned *worker = link->data;
        if (worker->until_s > clock_now_s() && link_is_same_daemon(worker->address, address))
            return true;
    }
    return false;
}

static void pause_asking(struct borrowing *borrowing)
{
    borrowing->window = 1;
    borrowing->pause_s = CLAMP(2 * borrowing->pause_s, FIRST_PAUSE_S, LONGEST_PAUSE_S);
    borrowing->ask_at_s = clock_now_s() + borrowing->pause_s;
}

static void update_membership(struct borrower *borrower)
{
    bool belongs = borrower->wanted || borrower->leases.length;
    if (belongs && !borrower->link.data) {
        borrower->link.data = borrower;
        g_queue_push_tail_link(&borrower->borrowing->borrowers, &borrower->link);
    } else if (!belongs && borrower->link.data) {
        g_queue_unlink(&borrower->borrowing->borrowers, &borrower->link);
        borrower->link.data = NULL;
    }
}

static void detach(struct lease *lease)
{
    struct borrower *borrower = g_steal_pointer(&lease->holder);
    g_queue_remove(&borrower->leases, lease);
    borrower->first = borrower->first == lease ? NULL : borrower->first;
    borrower->cores->requester.usage->borrowed--;
    borrower->borrowing->held--;
    update_membership(borrower);
}

static void take_away(struct lease *lease)
{
    struct borrower *borrower = lease->holder;
    detach(lease);
    borrower->events->lost(borrower, lease);
}

/* A race that has a core moves too, if that frees the core for one that cannot. */
static bool needs_first(const struct borrower *borrower, bool is_contended)
{
    return borrower->wanted && borrower->is_young && !borrower->leases.length &&
           (!borrower->cores->granted || is_contended);
}

/* Lower goes first. */
static uint64_t rank(const struct borrower *borrower, bool is_contended)
{
    uint64_t need = !needs_first(borrower, is_contended) ? 2 : borrower->cores->granted > 0;
    return need << 48 | (uint64_t)(borrower->cores->priority != PRIORITY_LIVE) << 40 |
           (uint64_t)borrower->cores->requester.usage->borrowed << 20 | borrower->leases.length;
}

static struct borrower *next_in_line(const struct borrowing *borrowing, const struct lease *lease,
                                     bool is_contended)
{
    struct borrower *best = NULL;
    for (GList *link = borrowing->borrowers.head; link; link = link->next) {
        struct borrower *borrower = link->data;
        if (borrower->wanted > borrower->leases.length &&
            (!best || rank(borrower, is_contended) < rank(best, is_contended)) &&
            borrower->events->can_use(borrower, lease))
            best = borrower;
    }
    return best;
}

static bool hand_out(struct borrowing *borrowing, struct lease *lease)
{
    bool is_contended = core_scheduler_is_contended(borrowing->scheduler);
    struct borrower *borrower = next_in_line(borrowing, lease, is_contended);
    if (!borrower)
        return false;
    if (needs_first(borrower, is_contended))
        borrower->first = lease;
    lease->holder = borrower;
    g_queue_push_tail(&borrower->leases, lease);
    borrower->cores->requester.usage->borrowed++;
    borrowing->held++;
    borrower->events->granted(borrower);
    return true;
}

/* A lease that is some race's further core, and would be another's first. */
static struct lease *find_surplus(const struct borrowing *borrowing, bool is_contended)
{
    for (GList *link = borrowing->borrowers.tail; link; link = link->prev) {
        struct borrower *holder = link->data;
        struct lease *lease = g_queue_peek_tail(&holder->leases);
        const struct borrower *next =
            lease && lease != holder->first ? next_in_line(borrowing, lease, is_contended) : NULL;
        if (next && needs_first(next, is_contended) &&
            next->cores->priority <= holder->cores->priority)
            return lease;
    }
    return NULL;
}

static unsigned count_need(const struct borrowing *borrowing)
{
    unsigned need = 0;
    for (GList *link = borrowing->borrowers.head; link; link = link->next) {
        const struct borrower *borrower = link->data;
        need += borrower->wanted - MIN(borrower->wanted, borrower->leases.length);
    }
    return need;
}

static void on_granted(void *owner, struct lease *lease)
{
    struct borrowing *borrowing = owner;
    g_queue_remove(&borrowing->asks, lease);
    borrowing->unanswered = 0;
    rebalance_soon(borrowing);
    if (lease->round_trip_s > SLOW_ROUND_TRIP_S)
        health_report(borrowing->health, TROUBLE_WORKER,
                      "the worker %s or the broker is slow: a reply took %.1f s", lease->link.host,
                      lease->round_trip_s);
    bool is_welcome = !is_shunned(borrowing, lease->link.peer);
    if (is_welcome && hand_out(borrowing, lease)) {
        borrowing->health->counts[FLEET_BORROWED]++;
        borrowing->window = MIN(borrowing->window + 1, WIDEST_WINDOW);
        borrowing->ask_at_s = borrowing->pause_s = 0;
        return;
    }
    if (is_welcome && count_need(borrowing)) {
        g_autofree char *solvers = g_strjoinv(", ", lease->solvers);
        health_report(borrowing->health, TROUBLE_WORKER,
                      "the worker %s lacks the solvers that a request needs, in the versions that "
                      "are installed here; it has: %s",
                      lease->link.host, solvers);
    }
    pause_asking(borrowing);
    lease_close(lease);
}

static void on_ended(void *owner, struct lease *lease, const char *why)
{
    struct borrowing *borrowing = owner;
    borrowing->unanswered = why && !lease->link.peer ? borrowing->unanswered + 1 : 0;
    if (why && (lease->link.peer || borrowing->unanswered >= MOST_UNANSWERED))
        health_report(borrowing->health, TROUBLE_WORKER, "the worker %s %s", lease->link.host, why);
    if (why && lease->holder && lease->link.peer) {
        borrowing->health->counts[FLEET_LOST]++;
        shun(borrowing, lease->link.peer);
    }
    bool is_only_busy = !why && lease->link.peer; /* then another worker may be idle */
    if (g_queue_remove(&borrowing->asks, lease) && !is_only_busy)
        pause_asking(borrowing);
    borrowing->ask_at_s = fmax(borrowing->ask_at_s, clock_now_s() + FIRST_PAUSE_S);
    g_queue_remove(&borrowing->spares, lease);
    if (lease->holder)
        take_away(lease);
    lease_close(lease);
    rebalance_soon(borrowing);
}

static void ask(struct borrowing *borrowing, unsigned need)
{
    static const struct lease_events events = {on_granted, on_ended};
    double now_s = clock_now_s();
    unsigned fresh = 0;
    for (GList *link = borrowing->asks.head; link; link = link->next)
        fresh += ((struct lease *)link->data)->asked_s + ASK_S > now_s;
    for (; now_s >= borrowing->ask_at_s && broker_is_connected(borrowing->broker) &&
           fresh < MIN(need, borrowing->window) &&
           borrowing->held + borrowing->asks.length < borrowing->most;
         fresh++)
        g_queue_push_tail(&borrowing->asks, lease_ask(borrowing->timer.loop, borrowing->broker,
                                                      borrowing->health, &events, borrowing));
}

static void pass_on_spares(struct borrowing *borrowing)
{
    double now_s = clock_now_s();
    for (unsigned left = borrowing->spares.length; left; left--) {
        struct lease *lease = g_queue_pop_head(&borrowing->spares);
        bool has_had_turn = now_s > lease->asked_s + TURN_S;
        if (!has_had_turn && hand_out(borrowing, lease))
            continue;
        if (has_had_turn || now_s >= borrowing->spares_until_s)
            lease_close(lease);
        else
            g_queue_push_tail(&borrowing->spares, lease);
    }
}

static void rebalance(uv_timer_t *timer)
{
    struct borrowing *borrowing = (struct borrowing *)timer;
    pass_on_spares(borrowing);
    bool is_fleet_full = borrowing->pause_s > 0 || borrowing->held >= borrowing->most;
    struct lease *surplus =
        is_fleet_full ? find_surplus(borrowing, core_scheduler_is_contended(borrowing->scheduler))
                      : NULL;
    if (surplus) {
        take_away(surplus);
        g_queue_push_tail(&borrowing->spares, surplus);
        pass_on_spares(borrowing);
    }
    unsigned need = count_need(borrowing);
    ask(borrowing, need);
    double pause_s = borrowing->ask_at_s - clock_now_s();
    double wait_s = borrowing->spares.length || surplus ? SPARE_S
                    : pause_s > 0                       ? pause_s
                                                        : LONGEST_PAUSE_S;
    if (need || borrowing->spares.length)
        uv_timer_start(timer, rebalance, (uint64_t)ceil(1000 * wait_s), 0);
}

void borrower_want(struct borrower *borrower, unsigned wanted, bool is_young)
{
    if (wanted > borrower->wanted)
        rebalance_soon(borrower->borrowing);
    borrower->wanted = wanted;
    borrower->is_young = is_young;
    update_membership(borrower);
}

void borrower_give_back(struct borrower *borrower, struct lease *lease)
{
    struct borrowing *borrowing = borrower->borrowing;
    detach(lease);
    g_queue_push_tail(&borrowing->spares, lease);
    borrowing->spares_until_s = clock_now_s() + SPARE_S;
    rebalance_soon(borrowing);
}

void borrowing_init(struct borrowing *borrowing, struct broker *broker, struct health *health,
                    const struct core_scheduler *scheduler)
{
    *borrowing =
        (struct borrowing){.broker = broker, .health = health, .scheduler = scheduler, .window = 1};
    uv_timer_init(scheduler->timer.loop, &borrowing->timer);
}

void borrowing_close(struct borrowing *borrowing)
{
    g_queue_clear_full(&borrowing->asks, (GDestroyNotify)lease_close);
    g_queue_clear_full(&borrowing->spares, (GDestroyNotify)lease_close);
    g_queue_clear_full(&borrowing->shunned, g_free);
    uv_close((uv_handle_t *)&borrowing->timer, NULL);
}
