#include "race/race.h"

#include "base/clock.h"
#include "race/driver.h"
#include "schedule/plan.h"
#include "trust/decide.h"

#include <math.h>

/* Where the others did no better than a script's own solver, they are unlikely to on its next
 * check. */
#define GRACE_SHRINKS_BY 4

/* Of its own limit. A heat that has had this much when the wall clock ends it has timed out by
 * itself: even on an idle server, the wall clock starts a moment earlier. */
#define NEARLY_ALL 0.95

#define LEAST_TURN_S 1.0 /* of solvers that do not fit into the memory together */

struct race {
    struct race_setup setup;
    const struct race_events *events;
    void *owner;
    struct race_context context;
    struct core_request core_request;
    uv_timer_t timer;
    GHashTable *by_solver; /* of struct entrant: all that have ever taken part */
    double grace_s;        /* for the next check that the script's own solver gives up on */
    double refunded_s;     /* of the claim's time, which went into runs that the server took */

    /* Of the current heat; times are by now_s. */
    bool under_way;
    GPtrArray *attempts; /* one for each candidate */
    GPtrArray *plans;
    bool plan_asked, in_grace;
    double started_s, earlier_core_s, deadline_s;
    double patience_s;            /* when to stop waiting for the others, after one has answered */
    double ends_at_s, wakes_at_s; /* these two are by the wall clock */
};

#define RACE_OF(pointer, member) ((struct race *)((char *)(pointer)-offsetof(struct race, member)))

static double now_s(const struct race *race)
{
    return core_request_served_s(&race->core_request) - race->refunded_s;
}

static double or_never(double limit_s)
{
    return limit_s > 0 ? limit_s : INFINITY;
}

/* Racing must not turn a quick unknown, or a quick error, into a hang. */
static void limit_patience(struct race *race, const struct ruling *ruling)
{
    const struct settings *settings = &race->context.config->settings;
    const struct round *round = &race->context.round;
    double wait_s = INFINITY;
    for (size_t i = 0; i < race->attempts->len; i++) {
        const struct attempt *attempt = race->attempts->pdata[i];
        bool is_native_solver = attempt->configuration == round->native_solver;
        if (!attempt->answer.served)
            continue;
        bool gave_up =
            round_is_check(round) && is_native_solver && attempt->answer.status == RUN_UNKNOWN;
        race->in_grace |= gave_up;
        if (gave_up)
            wait_s = fmin(wait_s, fmin(race->grace_s,
                                       fmax(attempt->used_s, race->grace_s / GRACE_SHRINKS_BY)));
        else if (!round_is_check(round) && attempt == ruling->source)
            wait_s = fmin(wait_s, settings->grace_s);
        else if (isinf(race->deadline_s))
            wait_s = fmin(wait_s, settings->horizon_s);
    }
    race->patience_s = fmin(race->patience_s, now_s(race) + wait_s);
}

/* The heat's own, or failing that any solver that still has the script's state. */
static size_t find_presolver(const struct race *race, const bool *needed)
{
    size_t found = SIZE_MAX;
    for (size_t i = 0; i < race->attempts->len; i++) {
        const struct attempt *attempt = race->attempts->pdata[i];
        if (needed[i] && attempt->configuration == race->context.round.presolver)
            return i;
        if (needed[i] && attempt->process && !(attempt->begun && attempt->fresh))
            found = i;
    }
    return found;
}

static size_t follow_plans(struct race *race, size_t cores, const double *used_s,
                           const bool *needed, struct assignment *out)
{
    size_t widest = race->plans->len - 1;
    while (widest > 0 && ((struct plan *)race->plans->pdata[widest])->lanes > cores)
        widest--;
    return plan_assign(race->plans->pdata[widest], cores, used_s, needed, race->attempts->len, out);
}

/* Returns the number of assignments, and lowers `wanted` if fewer cores will do. */
static size_t assign_racing(struct race *race, const double *used_s, bool *needed, unsigned *wanted,
                            struct assignment *out)
{
    const struct round *round = &race->context.round;
    size_t presolver = find_presolver(race, needed);
    size_t cores = race->core_request.granted;
    double had_s = presolver == SIZE_MAX ? INFINITY : used_s[presolver];
    bool alone = presolver != SIZE_MAX && (had_s < round->alone_s || *wanted == 1);
    if (!alone && !race->plan_asked) {
        race->plan_asked = true;
        race->events->needs_plan(race->owner);
    }
    if (alone)
        *wanted = 1;

    /* A solver that has learned from earlier checks is not given up while there is a second core.
     */
    const struct attempt *leader = presolver == SIZE_MAX ? NULL : race->attempts->pdata[presolver];
    bool warm = leader && leader->process && !(leader->begun && leader->fresh);
    double until_s = warm && cores > 1 ? INFINITY : round->lead_s;
    size_t count = 0;
    if (leader && cores && (alone || !race->plans || had_s < until_s)) {
        until_s = had_s < round->alone_s ? round->alone_s : had_s < until_s ? until_s : INFINITY;
        out[count++] = (struct assignment){presolver, until_s};
        needed[presolver] = false;
    }
    if (!alone && race->plans)
        count += follow_plans(race, cores - count, used_s, needed, out + count);
    return count;
}

static double own_limit_s(const struct race *race, const struct attempt *attempt)
{
    double limit_s = or_never(race->setup.limit_s);
    if (race->setup.limits_s) {
        const double *own_s =
            g_hash_table_lookup(race->setup.limits_s, attempt->configuration->name);
        limit_s = own_s ? *own_s : 0;
    }
    return fmin(or_never(race->context.round.limit_s), limit_s - attempt->total_s);
}

static size_t assign_exhaustively(const struct race *race, const bool *needed,
                                  struct assignment *out)
{
    size_t count = 0;
    for (size_t i = 0; i < race->attempts->len && count < race->core_request.granted; i++)
        if (needed[i])
            out[count++] = (struct assignment){i, own_limit_s(race, race->attempts->pdata[i])};
    return count;
}

/* Takes out of `needed` the solvers that cannot start yet, and returns how many are left. A solver
 * that has made way for the others comes back early if no other is left. */
static unsigned hold_back(struct race *race, bool *needed)
{
    struct attempt **attempts = (struct attempt **)race->attempts->pdata;
    double wall_s = clock_now_s();
    bool any_ready = false;
    for (size_t i = 0; i < race->attempts->len; i++)
        any_ready |= needed[i] && attempts[i]->back_at_s <= wall_s;
    unsigned ready = 0;
    for (size_t i = 0; i < race->attempts->len; i++) {
        if (!any_ready && !attempts[i]->refused)
            attempts[i]->back_at_s = 0;
        if (needed[i] && attempts[i]->back_at_s > wall_s) {
            needed[i] = false;
            race->wakes_at_s = fmin(race->wakes_at_s, attempts[i]->back_at_s);
        }
        ready += needed[i];
    }
    return race->context.tenant.state == TENANT_WAITING ? 0 : ready;
}

/* Puts the right solvers on the granted cores, and returns how long that holds. It is negative if
 * no solver is left. */
static double assign_cores(struct race *race)
{
    struct attempt **attempts = (struct attempt **)race->attempts->pdata;
    size_t all = race->attempts->len;
    g_autofree double *used_s = g_new0(double, all);
    g_autofree bool *needed = g_new0(bool, all);
    g_autofree bool *chosen = g_new0(bool, all);
    g_autofree struct assignment *assignments = g_new0(struct assignment, all);
    unsigned wanted = 0;
    for (size_t i = 0; i < all; i++) {
        used_s[i] = attempt_used_s(attempts[i]) + attempts[i]->displaced_s;
        if (race->setup.exhaustive && used_s[i] >= own_limit_s(race, attempts[i]))
            attempt_stop(attempts[i], RUN_TIMEOUT);
        needed[i] =
            race->setup.exhaustive ? !attempts[i]->over : judge_needs(attempts[i], race->attempts);
        wanted += needed[i];
    }
    if (!wanted)
        return -1;
    wanted = hold_back(race, needed);
    size_t count = !wanted ? 0
                   : race->setup.exhaustive
                       ? assign_exhaustively(race, needed, assignments)
                       : assign_racing(race, used_s, needed, &wanted, assignments);
    core_request_set_blocked(&race->core_request, !wanted);
    core_request_want(&race->core_request, CLAMP(wanted, 1, race->setup.cores));

    for (size_t i = 0; i < count; i++)
        chosen[assignments[i].solver] = true;
    for (size_t i = 0; i < all; i++)
        if (!chosen[i])
            attempt_set_running(attempts[i], false);
    double holds_s = INFINITY;
    for (size_t i = 0; i < count; i++) {
        size_t s = assignments[i].solver;
        attempt_set_running(attempts[s], true);
        holds_s =
            !attempts[s]->running ? 0 : fmin(holds_s, fmax(assignments[i].until_s - used_s[s], 0));
    }
    return holds_s;
}

/* Why a heat ends. */
enum ending { ENDING_SETTLED, ENDING_TIMEOUT, ENDING_CANCELLED };

/* A run that the wall clock cut short says only that the solver needs more time than it had. */
static enum run_status status_of_unfinished(const struct race *race, enum ending ending)
{
    bool had_its_time =
        now_s(race) - race->started_s >= NEARLY_ALL * (race->deadline_s - race->started_s);
    return ending == ENDING_TIMEOUT && had_its_time ? RUN_TIMEOUT : RUN_CENSORED;
}

/* Why a solver that might have answered was not started, or NULL. */
static const char *find_refusal(const struct race *race)
{
    for (size_t i = 0; i < race->attempts->len; i++)
        if (((struct attempt *)race->attempts->pdata[i])->refused)
            return race->context.processes->refusal.message;
    return NULL;
}

/* A check that the server kept its solvers from is an error: `unknown` would blame the query. */
static void explain_no_verdict(const struct race *race, enum ending ending,
                               struct check_result *check)
{
    static const char *const causes[] = {
        [ENDING_TIMEOUT] = "timeout", [ENDING_CANCELLED] = "cancelled"};
    const char *refusal = find_refusal(race);
    GString *reason = g_string_new(causes[ending]);
    if (refusal)
        g_string_append_printf(reason, "%s%s", reason->len ? "; " : "", refusal);
    judge_explain(race->attempts, reason);
    check->reason = g_string_free(reason, FALSE);
    if (refusal && ending == ENDING_SETTLED && check->verdict == VERDICT_UNKNOWN &&
        round_is_check(&race->context.round))
        check->verdict = VERDICT_ERROR;
}

static void end_round(struct race *race, enum ending ending, struct race_result *result)
{
    enum run_status unfinished = status_of_unfinished(race, ending);
    const GPtrArray *attempts = race->attempts;
    *result = (struct race_result){
        .check = {.runs = g_steal_pointer(&race->context.runs),
                  .wall_s = now_s(race) - race->started_s,
                  .core_s = core_request_core_s(&race->core_request) - race->earlier_core_s},
        .timed_out = ending == ENDING_TIMEOUT};
    struct check_result *check = &result->check;
    for (size_t i = 0; i < attempts->len; i++) {
        struct attempt *attempt = attempts->pdata[i];
        attempt_stop(attempt, attempt->running ? unfinished : RUN_CENSORED);
    }
    for (size_t i = 0; i < attempts->len; i++) {
        struct attempt *attempt = attempts->pdata[i];
        attempt->run.trusted = judge_trusts(attempt, attempts);
        if (race->plans)
            attempt->run.launch_probability = plan_launch_probability(race->plans->pdata[0], i);
        if (attempt->begun && (round_is_check(&race->context.round) ||
                               (race->context.round.step.check && attempt->fresh)))
            g_array_append_val(check->runs, attempt->run);
    }

    struct ruling ruling = judge_rule(attempts);
    const char *rejection = race->context.round.goal ? NULL : judge_rejection(attempts);
    check->verdict = rejection ? VERDICT_ERROR : ruling.verdict;
    result->source = ruling.source ? ruling.source->configuration : NULL;
    result->reply = ruling.source ? g_strdup(ruling.source->answer.reply) : NULL;
    if (ruling.source && verdict_is_decided(check->verdict)) {
        check->solver = ruling.source->configuration->name;
        result->place = g_strdup(ruling.source->answer.place);
        result->witness = g_strdup(ruling.source->answer.witness);
        result->agreed = judge_witnesses(ruling.source, attempts);
    } else if (rejection) {
        check->reason = g_strconcat(rejection, race->context.round.eligible->lacking, NULL);
    } else {
        explain_no_verdict(race, ending, check);
    }
    if (race->in_grace)
        race->grace_s = check->solver ? race->context.config->settings.grace_s
                                      : race->grace_s / GRACE_SHRINKS_BY;
    race->under_way = false;
    tenant_leave(&race->context.tenant);
    core_request_set_blocked(&race->core_request, false);
    uv_timer_stop(&race->timer);
    g_clear_pointer(&race->plans, g_ptr_array_unref);
}

static void on_timer(uv_timer_t *timer);

static void advance(struct race *race)
{
    if (!race->under_way)
        return;
    race->wakes_at_s = race->ends_at_s;
    struct ruling ruling = {0};
    if (!race->setup.exhaustive) {
        ruling = judge_rule(race->attempts);
        limit_patience(race, &ruling);
    }
    bool timed_out =
        !ruling.final && (now_s(race) >= race->deadline_s || clock_now_s() >= race->ends_at_s);
    double holds_s =
        ruling.final || timed_out || now_s(race) >= race->patience_s ? -1 : assign_cores(race);
    if (holds_s < 0) {
        struct race_result result;
        end_round(race, timed_out ? ENDING_TIMEOUT : ENDING_SETTLED, &result);
        race->events->ended(race->owner, &result);
        return;
    }

    holds_s = fmin(holds_s, fmin(race->deadline_s, race->patience_s) - now_s(race));
    holds_s =
        fmin(race->core_request.granted ? holds_s : INFINITY, race->wakes_at_s - clock_now_s());
    uv_timer_stop(&race->timer);
    if (holds_s < 1e9) {
        uv_update_time(race->timer.loop);
        uv_timer_start(&race->timer, on_timer, (uint64_t)ceil(fmax(holds_s * 1000, 1)), 0);
    }
}

static void on_timer(uv_timer_t *timer)
{
    advance(timer->data);
}

static void on_news(struct race_context *context)
{
    advance(RACE_OF(context, context));
}

static void on_grant(struct core_request *core_request)
{
    advance(RACE_OF(core_request, core_request));
}

static void refund(struct race *race, double lost_s)
{
    race->refunded_s += fmin(lost_s, now_s(race) - race->started_s);
}

/* The heat stands still until there is memory, and the solver then starts as if for the first time.
 */
static void wait_for_memory(struct race *race, double lost_s)
{
    refund(race, lost_s);
    tenant_wait(&race->context.tenant, race->context.processes->memory_bytes);
}

/* The heat goes on with its other solvers. If this one was running, it stays out for longer each
 * time. Only its first loss is refunded, or solvers that displace each other would never time out.
 */
static void make_way(struct race *race, struct attempt *attempt, double lost_s, bool was_running)
{
    double turn_s = LEAST_TURN_S + 2 * (now_s(race) - race->started_s);
    if (was_running)
        attempt->back_at_s = race->setup.exhaustive ? INFINITY : clock_now_s() + turn_s;
    if (!attempt->displacements++)
        refund(race, lost_s);
    else if (!race->setup.exhaustive)
        attempt->displaced_s += lost_s;
}

static void on_lost(struct tenant *tenant, void *owner, enum loss loss)
{
    struct race *race = RACE_OF(tenant, context.tenant);
    struct attempt *attempt = owner;
    if (!attempt->begun || attempt->over) { /* its next heat replays the script */
        attempt_kill(attempt);
        return;
    }
    uv_timer_start(&race->timer, on_timer, 0, 0);
    if (loss == LOSS_UNSTARTED) {
        attempt_postpone(attempt);
        return;
    }
    bool was_running = attempt->running;
    /* A run that the plan has suspended may be a loser, and not worth stopping the heat for. */
    bool was_passed_over = !was_running && race->core_request.granted &&
                           !race->core_request.blocked && !attempt->displacements;
    /* A data set has one run of each solver, which went to its end. */
    double lost_s =
        attempt_evict(attempt, round_is_check(&race->context.round) && !race->setup.exhaustive);
    if (loss == LOSS_EVICTED && !was_passed_over)
        wait_for_memory(race, lost_s);
    else
        make_way(race, attempt, lost_s, was_running);
}

static void on_resumed(struct tenant *tenant)
{
    uv_timer_start(&RACE_OF(tenant, context.tenant)->timer, on_timer, 0, 0);
}

static void free_attempt(void *attempt)
{
    attempt_done(attempt);
    g_free(attempt);
}

struct race *race_new(const struct race_setup *setup, const struct config *config,
                      const struct smt_state *state, const struct race_events *events, void *owner)
{
    static const struct tenant_events tenant_events = {on_lost, on_resumed};
    struct race *race = g_new(struct race, 1);
    *race = (struct race){
        .setup = *setup,
        .events = events,
        .owner = owner,
        .context = {.config = config,
                    .driver = state ? &smt_driver : &c_driver,
                    .state = state,
                    .processes = setup->processes,
                    .warm_pool = setup->exhaustive ? NULL : setup->warm_pool,
                    .limits = {setup->memory_bytes,
                               .output_bytes = config->settings.max_output_mib * MIB,
                               .yields = setup->yields, .user = race_setup_user(setup)},
                    .tenant = {&setup->processes->tenancy, &tenant_events,
                               .user = race_setup_user(setup)},
                    .quarantines = setup->quarantines,
                    .on_news = on_news},
        .core_request = race_setup_core_request(setup, on_grant),
        .by_solver = g_hash_table_new_full(NULL, NULL, NULL, free_attempt),
        .grace_s = config->settings.grace_s,
        .attempts = g_ptr_array_new(),
    };
    uv_timer_init(setup->scheduler->timer.loop, &race->timer);
    race->timer.data = race;
    core_scheduler_add(setup->scheduler, &race->core_request, 0);
    race->context.usage = race->core_request.requester.usage;
    return race;
}

void race_begin(struct race *race, const struct round *round)
{
    race->context.round = *round;
    race->context.runs = g_array_new(FALSE, FALSE, sizeof(struct run));
    g_auto(GStrv) only = round->only ? g_strsplit(round->only, ",", -1) : NULL;
    g_ptr_array_set_size(race->attempts, 0);
    for (size_t i = 0; i < round->eligible->candidates->len; i++) {
        const struct candidate *candidate = eligible_set_at(round->eligible, i);
        struct attempt *attempt = g_hash_table_lookup(race->by_solver, candidate->configuration);
        if (!attempt) {
            attempt = g_new(struct attempt, 1);
            attempt_init(attempt, &race->context, candidate->configuration);
            g_hash_table_insert(race->by_solver, (void *)candidate->configuration, attempt);
        }
        bool unasked =
            only && !g_strv_contains((const char *const *)only, candidate->configuration->name);
        attempt_enter(attempt, candidate,
                      unasked || (race->setup.exhaustive && own_limit_s(race, attempt) <= 0));
        g_ptr_array_add(race->attempts, attempt);
    }

    if (!race->setup.yields) /* nobody waits for the turn of background work */
        tenant_enter(&race->context.tenant);
    race->under_way = true;
    race->plan_asked = race->in_grace = false;
    race->started_s = now_s(race);
    race->earlier_core_s = core_request_core_s(&race->core_request);
    race->patience_s = INFINITY;
    race->deadline_s = race->setup.exhaustive ? INFINITY
                                              : fmin(or_never(race->setup.limit_s),
                                                     race->started_s + or_never(round->limit_s));
    race->deadline_s = fmax(race->deadline_s, race->started_s + round->least_s);
    race->ends_at_s = fmax(or_never(round->ends_at_s), clock_now_s() + round->least_s);
    uv_timer_start(&race->timer, on_timer, 0, 0);
}

void race_plan(struct race *race, GPtrArray *plans)
{
    race->plans = plans;
    uv_timer_start(&race->timer, on_timer, 0, 0);
}

void race_rest(struct race *race)
{
    core_request_want(&race->core_request, 0);
    core_request_renew(&race->core_request);
}

bool race_has_alive(const struct race *race, const struct configuration *configuration)
{
    const struct attempt *attempt = g_hash_table_lookup(race->by_solver, configuration);
    return attempt && attempt->process;
}

bool race_cancel(struct race *race, struct race_result *result)
{
    bool started = race->under_way && race->core_request.started;
    if (started)
        end_round(race, ENDING_CANCELLED, result);
    return started;
}

static void on_closed(uv_handle_t *timer)
{
    g_free(timer->data);
}

void race_close(struct race *race)
{
    core_request_release(&race->core_request);
    tenant_leave(&race->context.tenant);
    g_hash_table_unref(race->by_solver);
    g_ptr_array_unref(race->attempts);
    g_clear_pointer(&race->plans, g_ptr_array_unref);
    g_clear_pointer(&race->context.runs, g_array_unref);
    uv_close((uv_handle_t *)&race->timer, on_closed);
}

void race_result_done(struct race_result *result)
{
    check_result_done(&result->check);
    g_free(result->agreed);
    g_free(result->reply);
    g_free(result->place);
    g_free(result->witness);
}
