#include "race/race.h"

#include "base/clock.h"
#include "model/plan.h"
#include "race/driver.h"
#include "race/judge.h"

#include <math.h>

/* Where the others did no better than a script's own solver, they are unlikely to on its next
 * check. */
#define GRACE_SHRINKS_BY 4

/* Of its own limit. A heat that has had this much when the wall clock ends it has timed out by
 * itself: even on an idle server, the wall clock starts a moment earlier. */
#define NEARLY_ALL 0.95

struct race {
    struct race_setup setup;
    const struct race_events *events;
    void *owner;
    struct track track;
    struct claim claim;
    uv_timer_t timer;
    GHashTable *by_solver; /* of struct entrant: all that have ever taken part */
    double grace_s;        /* for the next check that the script's own solver gives up on */

    /* Of the current heat; times are on the claim's clock. */
    bool under_way;
    GPtrArray *entrants; /* one for each candidate */
    GPtrArray *plans;
    bool plan_asked, in_grace;
    double started_s, earlier_core_s, deadline_s;
    double patience_s; /* when to stop waiting for the others, after one has answered */
    double ends_at_s;  /* this one is by the wall clock */
};

#define RACE_OF(pointer, member) ((struct race *)((char *)(pointer)-offsetof(struct race, member)))

static double now_s(const struct race *race)
{
    return claim_served_s(&race->claim);
}

static double or_never(double limit_s)
{
    return limit_s > 0 ? limit_s : INFINITY;
}

/* Racing must not turn a quick unknown, or a quick error, into a hang. */
static void limit_patience(struct race *race, const struct ruling *ruling)
{
    const struct settings *settings = &race->track.config->settings;
    const struct heat *heat = &race->track.heat;
    double wait_s = INFINITY;
    for (size_t i = 0; i < race->entrants->len; i++) {
        const struct entrant *entrant = race->entrants->pdata[i];
        bool is_author = entrant->solver == heat->author;
        if (!entrant->answer.served)
            continue;
        bool gave_up = heat_is_check(heat) && is_author && entrant->answer.status == RUN_UNKNOWN;
        race->in_grace |= gave_up;
        if (gave_up)
            wait_s = fmin(wait_s, fmin(race->grace_s,
                                       fmax(entrant->used_s, race->grace_s / GRACE_SHRINKS_BY)));
        else if (!heat_is_check(heat) && entrant == ruling->source)
            wait_s = fmin(wait_s, settings->grace_s);
        else if (isinf(race->deadline_s))
            wait_s = fmin(wait_s, settings->horizon_s);
    }
    race->patience_s = fmin(race->patience_s, now_s(race) + wait_s);
}

/* The heat's own, or failing that any solver that still has the script's state. */
static size_t find_favourite(const struct race *race, const bool *needed)
{
    size_t found = SIZE_MAX;
    for (size_t i = 0; i < race->entrants->len; i++) {
        const struct entrant *entrant = race->entrants->pdata[i];
        if (needed[i] && entrant->solver == race->track.heat.favourite)
            return i;
        if (needed[i] && entrant->process && !(entrant->begun && entrant->fresh))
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
    return plan_assign(race->plans->pdata[widest], cores, used_s, needed, race->entrants->len, out);
}

/* Returns the number of assignments, and lowers `wanted` if fewer cores will do. */
static size_t assign_racing(struct race *race, const double *used_s, bool *needed, unsigned *wanted,
                            struct assignment *out)
{
    const struct heat *heat = &race->track.heat;
    size_t favourite = find_favourite(race, needed);
    size_t cores = race->claim.granted;
    double had_s = favourite == SIZE_MAX ? INFINITY : used_s[favourite];
    bool alone = favourite != SIZE_MAX && (had_s < heat->alone_s || *wanted == 1);
    if (!alone && !race->plan_asked) {
        race->plan_asked = true;
        race->events->needs_plan(race->owner);
    }
    if (alone)
        *wanted = 1;

    /* A solver that has learned from earlier checks is not given up while there is a second core.
     */
    const struct entrant *leader = favourite == SIZE_MAX ? NULL : race->entrants->pdata[favourite];
    bool warm = leader && leader->process && !(leader->begun && leader->fresh);
    double until_s = warm && cores > 1 ? INFINITY : heat->lead_s;
    size_t count = 0;
    if (leader && cores && (alone || !race->plans || had_s < until_s)) {
        until_s = had_s < heat->alone_s ? heat->alone_s : had_s < until_s ? until_s : INFINITY;
        out[count++] = (struct assignment){favourite, until_s};
        needed[favourite] = false;
    }
    if (!alone && race->plans)
        count += follow_plans(race, cores - count, used_s, needed, out + count);
    return count;
}

static double own_limit_s(const struct race *race, const struct entrant *entrant)
{
    double limit_s = or_never(race->setup.limit_s);
    if (race->setup.limits_s) {
        const double *own_s = g_hash_table_lookup(race->setup.limits_s, entrant->solver->name);
        limit_s = own_s ? *own_s : 0;
    }
    return fmin(or_never(race->track.heat.limit_s), limit_s - entrant->total_s);
}

static size_t assign_exhaustively(const struct race *race, const bool *needed,
                                  struct assignment *out)
{
    size_t count = 0;
    for (size_t i = 0; i < race->entrants->len && count < race->claim.granted; i++)
        if (needed[i])
            out[count++] = (struct assignment){i, own_limit_s(race, race->entrants->pdata[i])};
    return count;
}

/* Puts the right solvers on the granted cores, and returns how long that holds. It is negative if
 * no solver is left. */
static double assign_cores(struct race *race)
{
    struct entrant **entrants = (struct entrant **)race->entrants->pdata;
    size_t all = race->entrants->len;
    g_autofree double *used_s = g_new0(double, all);
    g_autofree bool *needed = g_new0(bool, all);
    g_autofree bool *chosen = g_new0(bool, all);
    g_autofree struct assignment *assignments = g_new0(struct assignment, all);
    unsigned wanted = 0;
    for (size_t i = 0; i < all; i++) {
        used_s[i] = entrant_used_s(entrants[i]);
        if (race->setup.exhaustive && used_s[i] >= own_limit_s(race, entrants[i]))
            entrant_stop(entrants[i], RUN_TIMEOUT);
        needed[i] =
            race->setup.exhaustive ? !entrants[i]->over : judge_needs(entrants[i], race->entrants);
        wanted += needed[i];
    }
    if (!wanted)
        return -1;
    size_t count = race->setup.exhaustive
                       ? assign_exhaustively(race, needed, assignments)
                       : assign_racing(race, used_s, needed, &wanted, assignments);
    claim_want(&race->claim, MIN(wanted, race->setup.cores));

    for (size_t i = 0; i < count; i++)
        chosen[assignments[i].solver] = true;
    for (size_t i = 0; i < all; i++)
        if (!chosen[i])
            entrant_set_running(entrants[i], false);
    double holds_s = INFINITY;
    for (size_t i = 0; i < count; i++) {
        size_t s = assignments[i].solver;
        entrant_set_running(entrants[s], true);
        holds_s =
            entrants[s]->over ? 0 : fmin(holds_s, fmax(assignments[i].until_s - used_s[s], 0));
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

static void end_heat(struct race *race, enum ending ending, struct result *result)
{
    static const char *const causes[] = {
        [ENDING_TIMEOUT] = "timeout", [ENDING_CANCELLED] = "cancelled"};
    enum run_status unfinished = status_of_unfinished(race, ending);
    const GPtrArray *entrants = race->entrants;
    *result =
        (struct result){.check = {.runs = g_steal_pointer(&race->track.runs),
                                  .wall_s = now_s(race) - race->started_s,
                                  .core_s = claim_core_s(&race->claim) - race->earlier_core_s},
                        .timed_out = ending == ENDING_TIMEOUT};
    struct check *check = &result->check;
    for (size_t i = 0; i < entrants->len; i++) {
        struct entrant *entrant = entrants->pdata[i];
        entrant_stop(entrant, entrant->running ? unfinished : RUN_CENSORED);
    }
    for (size_t i = 0; i < entrants->len; i++) {
        struct entrant *entrant = entrants->pdata[i];
        entrant->run.trusted = judge_trusts(entrant, entrants);
        if (race->plans)
            entrant->run.launch_probability = plan_launch_probability(race->plans->pdata[0], i);
        if (entrant->begun &&
            (heat_is_check(&race->track.heat) || (race->track.heat.step.check && entrant->fresh)))
            g_array_append_val(check->runs, entrant->run);
    }

    struct ruling ruling = judge_rule(entrants);
    const char *rejection = race->track.heat.part ? NULL : judge_rejection(entrants);
    check->verdict = rejection ? VERDICT_ERROR : ruling.verdict;
    result->source = ruling.source ? ruling.source->solver : NULL;
    result->reply = ruling.source ? g_strdup(ruling.source->answer.reply) : NULL;
    if (ruling.source && verdict_is_decided(check->verdict)) {
        check->solver = ruling.source->solver->name;
        result->place = g_strdup(ruling.source->answer.place);
        result->witness = g_strdup(ruling.source->answer.witness);
        result->agreed = judge_witnesses(ruling.source, entrants);
    } else if (rejection) {
        check->reason = g_strconcat(rejection, race->track.heat.lineup->lacking, NULL);
    } else {
        GString *reason = g_string_new(causes[ending]);
        judge_explain(entrants, reason);
        check->reason = g_string_free(reason, FALSE);
    }
    if (race->in_grace)
        race->grace_s =
            check->solver ? race->track.config->settings.grace_s : race->grace_s / GRACE_SHRINKS_BY;
    race->under_way = false;
    uv_timer_stop(&race->timer);
    g_clear_pointer(&race->plans, g_ptr_array_unref);
}

static void on_timer(uv_timer_t *timer);

static void advance(struct race *race)
{
    if (!race->under_way)
        return;
    struct ruling ruling = {0};
    if (!race->setup.exhaustive) {
        ruling = judge_rule(race->entrants);
        limit_patience(race, &ruling);
    }
    bool timed_out =
        !ruling.final && (now_s(race) >= race->deadline_s || clock_now_s() >= race->ends_at_s);
    double holds_s =
        ruling.final || timed_out || now_s(race) >= race->patience_s ? -1 : assign_cores(race);
    if (holds_s < 0) {
        struct result result;
        end_heat(race, timed_out ? ENDING_TIMEOUT : ENDING_SETTLED, &result);
        race->events->ended(race->owner, &result);
        return;
    }

    holds_s = fmin(holds_s, fmin(race->deadline_s, race->patience_s) - now_s(race));
    holds_s = fmin(race->claim.granted ? holds_s : INFINITY, race->ends_at_s - clock_now_s());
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

static void on_news(struct track *track)
{
    advance(RACE_OF(track, track));
}

static void on_grant(struct claim *claim)
{
    advance(RACE_OF(claim, claim));
}

static void free_entrant(void *entrant)
{
    entrant_done(entrant);
    g_free(entrant);
}

struct race *race_new(const struct race_setup *setup, const struct config *config,
                      const struct smt_state *state, const struct race_events *events, void *owner)
{
    struct race *race = g_new(struct race, 1);
    *race = (struct race){
        .setup = *setup,
        .events = events,
        .owner = owner,
        .track = {.config = config,
                  .driver = state ? &talker_driver : &verifier_driver,
                  .state = state,
                  .processes = setup->processes,
                  .standby = setup->exhaustive ? NULL : setup->standby,
                  .limits = {setup->memory_bytes,
                             .output_bytes = config->settings.max_output_mib * MIB,
                             .yields = setup->yields, .user = race_setup_user(setup)},
                  .doubts = setup->doubts,
                  .on_news = on_news},
        .claim = race_setup_claim(setup, on_grant),
        .by_solver = g_hash_table_new_full(NULL, NULL, NULL, free_entrant),
        .grace_s = config->settings.grace_s,
        .entrants = g_ptr_array_new(),
    };
    uv_timer_init(setup->budget->timer.loop, &race->timer);
    race->timer.data = race;
    budget_claim(setup->budget, &race->claim, 0);
    race->track.share = race->claim.party.share;
    return race;
}

void race_begin(struct race *race, const struct heat *heat)
{
    race->track.heat = *heat;
    race->track.runs = g_array_new(FALSE, FALSE, sizeof(struct run));
    g_auto(GStrv) only = heat->only ? g_strsplit(heat->only, ",", -1) : NULL;
    g_ptr_array_set_size(race->entrants, 0);
    for (size_t i = 0; i < heat->lineup->candidates->len; i++) {
        const struct candidate *candidate = lineup_candidate(heat->lineup, i);
        struct entrant *entrant = g_hash_table_lookup(race->by_solver, candidate->solver);
        if (!entrant) {
            entrant = g_new(struct entrant, 1);
            entrant_init(entrant, &race->track, candidate->solver);
            g_hash_table_insert(race->by_solver, (void *)candidate->solver, entrant);
        }
        bool unasked = only && !g_strv_contains((const char *const *)only, candidate->solver->name);
        entrant_enter(entrant, candidate,
                      unasked || (race->setup.exhaustive && own_limit_s(race, entrant) <= 0));
        g_ptr_array_add(race->entrants, entrant);
    }

    race->under_way = true;
    race->plan_asked = race->in_grace = false;
    race->started_s = now_s(race);
    race->earlier_core_s = claim_core_s(&race->claim);
    race->patience_s = INFINITY;
    race->deadline_s = race->setup.exhaustive ? INFINITY
                                              : fmin(or_never(race->setup.limit_s),
                                                     race->started_s + or_never(heat->limit_s));
    race->deadline_s = fmax(race->deadline_s, race->started_s + heat->least_s);
    race->ends_at_s = fmax(or_never(heat->ends_at_s), clock_now_s() + heat->least_s);
    uv_timer_start(&race->timer, on_timer, 0, 0);
}

void race_plan(struct race *race, GPtrArray *plans)
{
    race->plans = plans;
    uv_timer_start(&race->timer, on_timer, 0, 0);
}

void race_rest(struct race *race)
{
    claim_want(&race->claim, 0);
    claim_renew(&race->claim);
}

bool race_has_alive(const struct race *race, const struct solver *solver)
{
    const struct entrant *entrant = g_hash_table_lookup(race->by_solver, solver);
    return entrant && entrant->process;
}

bool race_cancel(struct race *race, struct result *result)
{
    bool started = race->under_way && race->claim.started;
    if (started)
        end_heat(race, ENDING_CANCELLED, result);
    return started;
}

static void on_closed(uv_handle_t *timer)
{
    g_free(timer->data);
}

void race_close(struct race *race)
{
    claim_release(&race->claim);
    g_hash_table_unref(race->by_solver);
    g_ptr_array_unref(race->entrants);
    g_clear_pointer(&race->plans, g_ptr_array_unref);
    g_clear_pointer(&race->track.runs, g_array_unref);
    uv_close((uv_handle_t *)&race->timer, on_closed);
}

void result_done(struct result *result)
{
    check_done(&result->check);
    g_free(result->agreed);
    g_free(result->reply);
    g_free(result->place);
    g_free(result->witness);
}
