/* How a race uses the cores that it borrows from other daemons.
 *
 * A borrowed core is one more lane of the plan. A race that would have to wait for a core here can
 * also be *away*: a borrowed core is then its first, and its clock runs with that. */
#include "base/clock.h"
#include "race/race_internal.h"
#include "schedule/placement.h"

#include <math.h>

/* A goal borrows one core after this time, and twice as many whenever its time has doubled. */
#define OFFLOAD_AFTER_S 0.05

/* A solver may start again elsewhere if it has had this little time, or this part of the round's.
 */
#define YOUNG_S 0.5
#define MOVABLE_PART 0.5

/* A session keeps a winner on a worker for this long, and for its next check only if the last one
 * took so many round trips. */
#define LINGER_MS 500
#define WORTH_ROUND_TRIPS 20

enum { MOST_LOSSES = 3 }; /* of leases, after which a round stays here */

G_STATIC_ASSERT((int)RACE_MOST_BORROWED < (int)MOST_PLACES);

static struct lease *lease_at(const struct race *race, size_t place)
{
    return place ? g_queue_peek_nth((GQueue *)&race->borrower.leases, (guint)place - 1) : NULL;
}

/* What it would lose with its process. */
static double progress_s(const struct attempt *attempt)
{
    bool is_warm = !(attempt_is_working(attempt) && attempt->fresh);
    return attempt->process ? attempt_used_s(attempt) + (is_warm ? attempt->total_s : 0) : 0;
}

static bool may_start(const struct race *race, const struct attempt *attempt,
                      const struct lease *lease)
{
    bool is_movable =
        race->context.round.demands.is_check && !race_is_exhaustive(race) && !attempt->has_moved &&
        attempt->checked_from_s <= 0 &&
        progress_s(attempt) <= fmax(YOUNG_S, MOVABLE_PART * (clock_now_s() - race->begun_s));
    return (!attempt->process || is_movable) &&
           (!lease ||
            (!attempt->stays_here && lease_has_solver(lease, attempt->configuration->solver)));
}

static bool can_use(struct borrower *borrower, const struct lease *lease)
{
    const struct race *race = RACE_OF(borrower, borrower);
    for (size_t i = 0; i < race->attempts->len; i++) {
        const struct attempt *attempt = race_attempt(race, i);
        if (attempt->state != ATTEMPT_EXCLUDED &&
            lease_has_solver(lease, attempt->configuration->solver))
            return true;
    }
    return false;
}

static void on_granted(struct borrower *borrower)
{
    race_wake(RACE_OF(borrower, borrower));
}

/* Returns the time that is lost. */
static double clear_lease(struct race *race, const struct lease *lease)
{
    double lost_s = 0;
    GHashTableIter all;
    g_hash_table_iter_init(&all, race->by_configuration);
    for (struct attempt *attempt; g_hash_table_iter_next(&all, NULL, (void **)&attempt);) {
        if (attempt->lease != lease)
            continue;
        if (attempt_is_working(attempt))
            lost_s += attempt_evict(attempt, false);
        attempt_kill(attempt);
    }
    return lost_s;
}

static void on_lost(struct borrower *borrower, struct lease *lease)
{
    struct race *race = RACE_OF(borrower, borrower);
    double lost_s = clear_lease(race, lease);
    if (race->state == ROUND_IDLE)
        return;
    offload_refund(race, lost_s, race->cores.is_away && !borrower->first);
    race->lost_leases++;
    race_wake(race);
}

const struct borrower_events offload_events = {can_use, on_granted, on_lost};

static void give_back(struct race *race, struct lease *lease)
{
    clear_lease(race, lease);
    borrower_give_back(&race->borrower, lease);
}

void offload_give_back_all(struct race *race)
{
    while (race->borrower.leases.length)
        give_back(race, race->borrower.leases.head->data);
    if (race->borrower.wanted)
        borrower_want(&race->borrower, 0, false);
}

bool offload_uses(const struct race *race, const struct lease *lease)
{
    for (size_t i = 0; i < race->attempts->len; i++)
        if (race_attempt(race, i)->lease == lease && race_attempt(race, i)->process)
            return true;
    return false;
}

/* Those that have a process stay. */
static void give_back_down_to(struct race *race, size_t count)
{
    for (size_t place = race->borrower.leases.length; place; place--)
        if (race->borrower.leases.length > count && !offload_uses(race, lease_at(race, place)))
            give_back(race, lease_at(race, place));
}

void offload_begin_round(struct race *race, const struct round *round)
{
    double last_round_s = race->round_took_s;
    for (size_t place = race->borrower.leases.length; place; place--) {
        struct lease *lease = lease_at(race, place);
        bool was_slow =
            last_round_s > fmax(2 * OFFLOAD_AFTER_S, WORTH_ROUND_TRIPS * lease->round_trip_s);
        if (round->demands.is_check ? !was_slow : !round->repeats_check)
            give_back(race, lease);
    }
    race->begun_s = clock_now_s();
    race->lost_leases = 0;
    race->made_up_s = 0;
    race->has_widened = race->has_refunded = false;
}

static void on_lingered(uv_timer_t *timer)
{
    offload_give_back_all(timer->data);
}

void offload_end_round(struct race *race)
{
    if (race->context.round.demands.is_check)
        race->round_took_s = clock_now_s() - race->begun_s;
    core_request_set_away(&race->cores, false);
    borrower_want(&race->borrower, 0, false);
    give_back_down_to(race, 0);
    if (race->borrower.leases.length)
        uv_timer_start(&race->timer, on_lingered, LINGER_MS, 0);
}

void offload_choose_first_core(struct race *race, const bool *needed)
{
    struct borrower *borrower = &race->borrower;
    struct lease *host = NULL;
    bool all_there = true, all_could_be = borrower->first;
    for (size_t i = 0; borrower->leases.length && i < race->attempts->len; i++) {
        const struct attempt *attempt = race_attempt(race, i);
        bool is_there = attempt->process && attempt->lease;
        host = needed[i] && is_there ? attempt->lease : host;
        all_there &= !needed[i] || is_there;
        all_could_be =
            all_could_be && (!needed[i] || is_there || may_start(race, attempt, borrower->first));
    }
    if (host && all_there && !borrower->first)
        borrower->first = host;
    core_request_set_away(&race->cores, borrower->first && (all_there || all_could_be));
}

static bool is_young(const struct race *race)
{
    for (size_t i = 0; i < race->attempts->len; i++)
        if (!race_attempt(race, i)->lease && progress_s(race_attempt(race, i)) > YOUNG_S)
            return false;
    return true;
}

static struct whereabouts locate(const struct race *race, const struct attempt *attempt)
{
    struct whereabouts where = {.place = NO_PLACE};
    for (size_t place = 0; place <= race->borrower.leases.length; place++) {
        const struct lease *lease = lease_at(race, place);
        where.place = attempt->process && attempt->lease == lease ? place : where.place;
        where.may_start |= (uint32_t)may_start(race, attempt, lease) << place;
    }
    return where;
}

/* Such a race keeps a lane free for the core that it will have here again. */
static bool waits_for_turn(const struct race *race)
{
    return !core_request_is_served(&race->cores) && !is_young(race);
}

struct race_step offload_assign(struct race *race, struct race_progress progress,
                                struct assignment *out)
{
    g_autofree struct whereabouts *solvers = g_new0(struct whereabouts, progress.solvers);
    g_autofree size_t *places = g_new0(size_t, progress.solvers);
    for (size_t i = 0; i < progress.solvers; i++)
        solvers[i] = locate(race, race_attempt(race, i));
    bool waits = waits_for_turn(race);
    progress.cores += waits;
    struct race_step step = placement_assign(
        &race->plan, &progress, 1 + race->borrower.leases.length, solvers, out, places);
    size_t kept = 0;
    for (size_t i = 0; i < step.assignments; i++) {
        if (waits && !places[i])
            continue;
        attempt_place(race_attempt(race, out[i].solver), lease_at(race, places[i]));
        out[kept++] = out[i];
    }
    step.assignments = kept;
    return step;
}

/* How many cores the round may have borrowed by now. It sets the time at which that grows. */
static size_t allowance(struct race *race)
{
    if (!race->context.round.demands.is_check || race->lost_leases >= MOST_LOSSES)
        return 0;
    if (race->setup.priority != PRIORITY_LIVE)
        return RACE_MOST_BORROWED;
    size_t allowed = 0;
    double next_s = OFFLOAD_AFTER_S;
    while (allowed < RACE_MOST_BORROWED && clock_now_s() >= race->begun_s + next_s) {
        allowed = MAX(2 * allowed, 1);
        next_s *= 2;
    }
    if (allowed < RACE_MOST_BORROWED)
        race->wakes_at_s = fmin(race->wakes_at_s, race->begun_s + next_s);
    return MIN(allowed, RACE_MOST_BORROWED);
}

unsigned offload_adjust(struct race *race, const struct race_step *step)
{
    size_t usable = MIN(step->useful_cores, race->setup.width);
    size_t here = race->cores.granted + waits_for_turn(race);
    while (!race->cores.is_away && race->borrower.leases.length &&
           here + race->borrower.leases.length > race->setup.width)
        give_back(race, race->borrower.leases.tail->data);
    size_t useful_away = usable - MIN(usable, race->cores.is_away ? 0 : here);
    give_back_down_to(race, useful_away);
    size_t borrowed = race->borrower.leases.length, cores = race->cores.granted + borrowed;
    size_t allowed = allowance(race);
    size_t wanted = step->assignments >= cores ? MIN(usable - MIN(usable, here), allowed) : 0;
    borrower_want(&race->borrower, (unsigned)wanted, wanted && is_young(race));

    if (cores > race->setup.cores && race->state == ROUND_RACING && !race_is_exhaustive(race) &&
        race->attempts->len > race->setup.cores && !race->has_widened) {
        race->has_widened = true;
        race->events->needs_lanes(race->owner, race->setup.cores + 1, race->setup.width);
    }
    size_t room = race->cores.is_away ? usable : race->setup.width;
    size_t wanted_here = MIN(MIN(usable, room - MIN(room, borrowed)), race->setup.cores);
    return (unsigned)MAX(wanted_here, !race->cores.is_away);
}
