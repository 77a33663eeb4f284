#include "race/race_internal.h"

#include "base/clock.h"
#include "base/state_machine.h"

#include <math.h>

/* Where the others did no better than the native solver, they are unlikely to on its next check. */
#define GRACE_SHRINKS_BY 4

/* The others wait for the check of an answer this long, and as long again as the answer took. */
#define CHECKING_S 0.5

static void set_state(struct race *race, enum round_state state)
{
    static const struct state_info states[] = {
        [ROUND_IDLE] = {"idle", TO(ROUND_OPENING) | TO(ROUND_RACING)},
        [ROUND_OPENING] = {"opening", TO(ROUND_PLANNING) | TO(ROUND_IDLE)},
        [ROUND_PLANNING] = {"planning", TO(ROUND_RACING) | TO(ROUND_IDLE)},
        [ROUND_RACING] = {"racing", TO(ROUND_IDLE)},
    };
    static const struct state_machine machine = {"round", states};
    state_move(&machine, race->state, state, race->setup.requester.request, NULL);
    race->state = state;
}

static double or_never(double limit_s)
{
    return limit_s > 0 ? limit_s : INFINITY;
}

struct trust_question race_question(struct race *race)
{
    const struct race_context *context = &race->context;
    struct opinion *opinions = (struct opinion *)(void *)race->opinions->data;
    for (size_t i = 0; i < race->attempts->len; i++)
        opinions[i] = attempt_opinion(race_attempt(race, i));
    if (context->driver->rate_options)
        context->driver->rate_options(&context->round, opinions);
    return (struct trust_question){context->round.eligible, race->setup.quarantines,
                                   context->round.demands, opinions};
}

/* Racing must not turn a quick unknown, or a quick error, into a hang. */
static void limit_patience(struct race *race, const struct trust_decision *decision)
{
    const struct round *round = &race->context.round;
    double wait_s = INFINITY;
    for (size_t i = 0; i < race->attempts->len; i++) {
        const struct attempt *attempt = race_attempt(race, i);
        if (!attempt->answer.served)
            continue;
        bool native_gave_up = round->demands.is_check && attempt->answer.status == RUN_UNKNOWN &&
                              attempt->configuration == round->native_solver;
        race->in_grace |= native_gave_up;
        if (native_gave_up)
            wait_s = fmin(wait_s, fmin(race->grace_s,
                                       fmax(attempt->used_s, race->grace_s / GRACE_SHRINKS_BY)));
        else if (!round->demands.is_check && decision->source &&
                 decision->source->candidate == attempt->candidate)
            wait_s = fmin(wait_s, race->settings->grace_s);
        else if (isinf(race->deadline_s))
            wait_s = fmin(wait_s, race->settings->horizon_s);
    }
    race->patience_s = fmin(race->patience_s, race_now_s(race) + wait_s);
}

/* How long the attempt may run in this round, under an exhaustive plan. */
static double own_limit_s(const struct race *race, const struct attempt *attempt)
{
    double limit_s = or_never(race->setup.limit_s);
    if (race->setup.limits_s) {
        const double *own_s = g_hash_table_lookup(race->setup.limits_s, attempt->configuration);
        limit_s = own_s ? *own_s : 0;
    }
    return fmin(or_never(race->context.round.limit_s), limit_s - attempt->total_s);
}

static double spent_s(const struct attempt *attempt)
{
    return attempt_used_s(attempt) + attempt->displaced_s;
}

/* Under an exhaustive plan, each attempt is needed until it ends or reaches its own limit. */
static void mark_unfinished(struct race *race, double *limits_s, bool *needed)
{
    for (size_t i = 0; i < race->attempts->len; i++) {
        struct attempt *attempt = race_attempt(race, i);
        limits_s[i] = own_limit_s(race, attempt);
        if (spent_s(attempt) >= limits_s[i] && offload_confirms_run(attempt))
            attempt_stop(attempt, RUN_TIMEOUT);
        struct opinion opinion = attempt_opinion(attempt);
        needed[i] = !opinion_is_closed(&opinion);
    }
}

/* Takes out of `needed` the attempts that cannot start yet. One that has made way for the others
 * comes back early if no other is left. */
static void hold_back(struct race *race, bool *needed)
{
    double wall_s = clock_now_s();
    bool any_ready = false;
    for (size_t i = 0; i < race->attempts->len; i++)
        any_ready |= needed[i] && race_attempt(race, i)->back_at_s <= wall_s;
    for (size_t i = 0; i < race->attempts->len; i++) {
        struct attempt *attempt = race_attempt(race, i);
        if (!any_ready && attempt->state != ATTEMPT_POSTPONED)
            attempt->back_at_s = 0;
        if (needed[i] && attempt->back_at_s > wall_s) {
            needed[i] = false;
            race->wakes_at_s = fmin(race->wakes_at_s, attempt->back_at_s);
        }
        needed[i] = needed[i] && race->context.tenant.state != TENANT_WAITING;
    }
}

/* Leaves only the attempts whose answers are being checked in `needed`, if there are any. Returns
 * how long that holds. */
static double wait_for_checks(const struct race *race, bool *needed)
{
    double holds_s = 0;
    for (size_t i = 0; i < race->attempts->len; i++) {
        const struct attempt *attempt = race_attempt(race, i);
        if (needed[i] && attempt->checked_from_s > 0)
            holds_s =
                fmax(holds_s, CHECKING_S + 2 * attempt->checked_from_s - attempt_used_s(attempt));
    }
    for (size_t i = 0; holds_s > 0 && i < race->attempts->len; i++)
        needed[i] = needed[i] && race_attempt(race, i)->checked_from_s > 0;
    return holds_s > 0 ? holds_s : INFINITY;
}

/* Runs the assigned attempts and suspends the others. Returns how long that holds. */
static double carry_out(struct race *race, const struct assignment *assignments, size_t count)
{
    g_autofree bool *chosen = g_new0(bool, race->attempts->len);
    for (size_t i = 0; i < count; i++)
        chosen[assignments[i].solver] = true;
    for (size_t i = 0; i < race->attempts->len; i++)
        if (!chosen[i])
            attempt_set_running(race_attempt(race, i), false);
    double holds_s = INFINITY;
    for (size_t i = 0; i < count; i++) {
        struct attempt *attempt = race_attempt(race, assignments[i].solver);
        attempt_set_running(attempt, true);
        bool started = attempt->state == ATTEMPT_RUNNING;
        holds_s = started ? fmin(holds_s, fmax(assignments[i].until_s - spent_s(attempt), 0)) : 0;
    }
    return holds_s;
}

/* Puts the attempts that the plan names on the granted cores, and returns how long that holds. The
 * result is negative if no attempt is left that could help. */
static double follow_plan(struct race *race, const struct trust_question *question)
{
    size_t count = race->attempts->len;
    g_autofree double *used_s = g_new0(double, count), *limits_s = g_new0(double, count);
    g_autofree bool *needed = g_new0(bool, count), *warm = g_new0(bool, count);
    if (race_is_exhaustive(race))
        mark_unfinished(race, limits_s, needed);
    else
        trust_mark_needed(question, needed);
    if (!memchr(needed, true, count))
        return -1;
    if (race->setup.borrowing)
        offload_choose_first_core(race, needed);
    hold_back(race, needed);
    double checking_s = wait_for_checks(race, needed);
    for (size_t i = 0; i < count; i++) {
        const struct attempt *attempt = race_attempt(race, i);
        used_s[i] = spent_s(attempt);
        warm[i] = attempt->process && !(attempt_is_working(attempt) && attempt->fresh);
    }

    g_autofree struct assignment *assignments = g_new0(struct assignment, count);
    struct race_progress progress = {count, race->cores.granted, used_s, limits_s, needed, warm};
    struct race_step step = race->borrower.leases.length
                                ? offload_assign(race, progress, assignments)
                                : race_plan_assign(&race->plan, &progress, assignments);
    if (step.needs_lanes && race->state == ROUND_OPENING) {
        set_state(race, ROUND_PLANNING);
        race->events->needs_lanes(race->owner, 1, race->setup.cores);
    }
    core_request_set_blocked(&race->cores, !step.useful_cores);
    double holds_s = carry_out(race, assignments, step.assignments);
    core_request_want(&race->cores, race->setup.borrowing
                                        ? offload_adjust(race, &step)
                                        : (unsigned)CLAMP(step.useful_cores, 1, race->setup.cores));
    return fmin(checking_s, holds_s);
}

static struct round_result end_round(struct race *race, enum ending ending)
{
    struct round_result result = race_sum_up(race, ending);
    if (race->in_grace)
        race->grace_s =
            result.check.solver ? race->settings->grace_s : race->grace_s / GRACE_SHRINKS_BY;
    set_state(race, ROUND_IDLE);
    tenant_leave(&race->context.tenant);
    core_request_set_blocked(&race->cores, false);
    uv_timer_stop(&race->timer);
    if (race->setup.borrowing)
        offload_end_round(race);
    g_clear_pointer(&race->plan.by_width, g_ptr_array_unref);
    return result;
}

static void on_timer(uv_timer_t *timer);

/* Sets the timer for the next moment at which something changes by itself. */
static void sleep_for(struct race *race, double holds_s)
{
    holds_s = fmin(holds_s, fmin(race->deadline_s, race->patience_s) - race_now_s(race));
    bool has_core = race->cores.granted || race->borrower.leases.length;
    holds_s = fmin(has_core ? holds_s : INFINITY, race->wakes_at_s - clock_now_s());
    uv_timer_stop(&race->timer);
    if (holds_s < 1e9) {
        uv_update_time(race->timer.loop);
        uv_timer_start(&race->timer, on_timer, (uint64_t)ceil(fmax(holds_s * 1000, 1)), 0);
    }
}

/* Every event leads here: either the round ends, or the plan says who runs next. */
static void advance(struct race *race)
{
    if (race->state == ROUND_IDLE)
        return;
    race->wakes_at_s = race->ends_at_s;
    if (race->setup.borrowing)
        offload_recall_failures(race);
    struct trust_question question = race_question(race);
    struct trust_decision decision = {0};
    if (!race_is_exhaustive(race)) {
        decision = trust_decide(&question);
        limit_patience(race, &decision);
    }
    double now_s = race_now_s(race);
    bool timed_out =
        !decision.final && (clock_now_s() >= race->ends_at_s ||
                            (now_s >= race->deadline_s && offload_confirms_timeout(race)));
    bool over = decision.final || timed_out || now_s >= race->patience_s;
    double holds_s = over ? -1 : follow_plan(race, &question);
    if (holds_s >= 0) {
        sleep_for(race, holds_s);
        return;
    }
    struct round_result result = end_round(race, timed_out ? ENDING_TIMEOUT : ENDING_SETTLED);
    race->events->ended(race->owner, &result);
}

static void on_timer(uv_timer_t *timer)
{
    advance(timer->data);
}

static void on_news(struct race_context *context)
{
    advance(RACE_OF(context, context));
}

static void on_grant(struct core_request *cores)
{
    advance(RACE_OF(cores, cores));
}

void race_wake(struct race *race)
{
    if (race->state != ROUND_IDLE)
        uv_timer_start(&race->timer, on_timer, 0, 0);
}

static void free_attempt(void *attempt)
{
    attempt_done(attempt);
    g_free(attempt);
}

struct race *race_new(const struct race_setup *setup, const struct settings *settings,
                      const struct driver *driver, const struct race_events *events, void *owner)
{
    uint32_t user = race_setup_user(setup);
    struct race *race = g_new(struct race, 1);
    *race = (struct race){
        .setup = *setup,
        .settings = settings,
        .events = events,
        .owner = owner,
        .context = {.driver = driver,
                    .executor = setup->executor,
                    .quarantines = setup->quarantines,
                    /* A data set's times include the solver's start. */
                    .warm_pool = setup->plan_kind == PLAN_RACING ? setup->warm_pool : NULL,
                    .limits = {setup->memory_bytes, .output_bytes = settings->max_output_mib * MIB,
                               .yields = setup->yields, .user = user,
                               .request = setup->requester.request},
                    .tenant = {&setup->executor->tenancy, &race_tenant_events, .user = user},
                    .is_timed = setup->priority != PRIORITY_LIVE,
                    .on_news = on_news},
        .cores = race_setup_core_request(setup, on_grant),
        .by_configuration = g_hash_table_new_full(NULL, NULL, NULL, free_attempt),
        .grace_s = settings->grace_s,
        .attempts = g_ptr_array_new(),
        .opinions = g_array_new(FALSE, FALSE, sizeof(struct opinion)),
        .plan.kind = setup->plan_kind,
        .borrower = {setup->borrowing, &offload_events, .cores = &race->cores},
    };
    uv_timer_init(setup->scheduler->timer.loop, &race->timer);
    race->timer.data = race;
    core_scheduler_add(setup->scheduler, &race->cores, 0);
    race->context.usage = race->cores.requester.usage;
    return race;
}

static bool is_excluded(const struct race *race, const struct attempt *attempt)
{
    const struct round *round = &race->context.round;
    const struct driver *driver = race->context.driver;
    return (round->only &&
            !g_ptr_array_find((GPtrArray *)round->only, attempt->configuration, NULL)) ||
           (race_is_exhaustive(race) && own_limit_s(race, attempt) <= 0) ||
           (driver->is_of_use && !driver->is_of_use(attempt));
}

static void enter_attempts(struct race *race, const struct round *round)
{
    g_ptr_array_set_size(race->attempts, 0);
    for (size_t i = 0; i < round->eligible->candidates->len; i++) {
        const struct candidate *candidate = eligible_set_at(round->eligible, i);
        void *configuration = (void *)candidate->configuration;
        struct attempt *attempt = g_hash_table_lookup(race->by_configuration, configuration);
        if (!attempt) {
            attempt = g_new(struct attempt, 1);
            attempt_init(attempt, &race->context, configuration);
            g_hash_table_insert(race->by_configuration, configuration, attempt);
        }
        attempt_enter(attempt, candidate, is_excluded(race, attempt));
        g_ptr_array_add(race->attempts, attempt);
    }
    g_array_set_size(race->opinions, race->attempts->len);
}

void race_begin(struct race *race, const struct round *round)
{
    g_assert(race->state == ROUND_IDLE);
    if (race->setup.borrowing)
        offload_begin_round(race, round);
    set_state(race, race_is_exhaustive(race) ? ROUND_RACING : ROUND_OPENING);
    race->context.round = *round;
    race->context.runs = g_array_new(FALSE, FALSE, sizeof(struct run));
    race->plan.opening = round->opening;
    enter_attempts(race, round);
    if (!race->setup.yields) /* nobody waits for the memory of background work */
        tenant_enter(&race->context.tenant);

    race->in_grace = false;
    race->started_s = race_now_s(race);
    race->earlier_core_s = core_request_core_s(&race->cores);
    race->patience_s = INFINITY;
    double limit_s =
        fmin(or_never(race->setup.limit_s), race->started_s + or_never(round->limit_s));
    race->deadline_s =
        race_is_exhaustive(race) ? INFINITY : fmax(limit_s, race->started_s + round->least_s);
    race->ends_at_s = fmax(or_never(round->ends_at_s), clock_now_s() + round->least_s);
    uv_timer_start(&race->timer, on_timer, round->delay_ms, 0);
}

void race_revise(struct race *race, struct opening opening)
{
    race->plan.opening = opening;
    for (size_t i = 0; i < race->attempts->len; i++) {
        struct attempt *attempt = race_attempt(race, i);
        if (attempt->state == ATTEMPT_EXCLUDED && !is_excluded(race, attempt))
            attempt_enter(attempt, attempt->candidate, false);
    }
    race_wake(race);
}

void race_abandon(struct race *race)
{
    struct round_result result = end_round(race, ENDING_CANCELLED);
    round_result_done(&result);
}

void race_set_lanes(struct race *race, GPtrArray *by_width)
{
    set_state(race, ROUND_RACING);
    if (race->plan.by_width)
        g_ptr_array_extend_and_steal(race->plan.by_width, by_width);
    else
        race->plan.by_width = by_width;
    race_wake(race);
}

void race_rest(struct race *race)
{
    core_request_want(&race->cores, 0);
    core_request_renew(&race->cores);
}

bool race_has_alive(const struct race *race, const struct configuration *configuration)
{
    const struct attempt *attempt = g_hash_table_lookup(race->by_configuration, configuration);
    return attempt && attempt->process;
}

bool race_cancel(struct race *race, struct round_result *result)
{
    bool started = race->state != ROUND_IDLE && (race->cores.started || race->cores.is_away);
    if (started)
        *result = end_round(race, ENDING_CANCELLED);
    return started;
}

static void on_closed(uv_handle_t *timer)
{
    g_free(timer->data);
}

void race_close(struct race *race)
{
    offload_give_back_all(race);
    core_request_release(&race->cores);
    tenant_leave(&race->context.tenant);
    g_hash_table_unref(race->by_configuration);
    g_ptr_array_unref(race->attempts);
    g_array_unref(race->opinions);
    g_clear_pointer(&race->plan.by_width, g_ptr_array_unref);
    g_clear_pointer(&race->context.runs, g_array_unref);
    uv_close((uv_handle_t *)&race->timer, on_closed);
}
