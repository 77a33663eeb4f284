#include "solve/pipeline.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/state_machine.h"
#include "solve/entries.h"
#include "solve/flights.h"
#include "solve/history.h"
#include "solve/planner.h"
#include "solve/recheck.h"

#include <math.h>

/* Of its limit, how long a goal waits for an equal one. That may have had to wait for a core. */
#define JOIN_PATIENCE 1.5

/* Unless a hit is expected, a goal that is over sooner is not looked up in the fleet's cache. */
#define FLEET_AFTER_S 0.002

enum stage {
    STAGE_IDLE,
    STAGE_LOOK_UP,
    STAGE_SEARCH,
    STAGE_JOIN,
    STAGE_SELECT,
    STAGE_RACE,
    STAGE_CHECK,
    STAGE_STORE,
};

struct pipeline {
    /* For a late look-up, or the end of a wait for an equal goal. First, so that it leads back
     * here. */
    uv_timer_t timer;
    struct solve_setup setup;
    const struct pipeline_events *events;
    void *owner;
    struct race *race;

    enum stage stage;
    struct goal goal;
    struct goal_result *result;
    struct planning *planning; /* under way on a worker thread, or NULL */
    enum cache_outcome outcome;
    struct recheck recheck;
    struct passenger passenger;
    int64_t joined_at_us; /* 0 unless it has waited for an equal goal */
    bool may_ask_fleet;
    const uint8_t *asked_key; /* the last that the fleet's cache has been asked for, or NULL */
};

static void set_stage(struct pipeline *pipeline, enum stage stage)
{
    static const struct state_info states[] = {
        [STAGE_IDLE] = {"idle", TO(STAGE_LOOK_UP)},
        [STAGE_LOOK_UP] = {"look-up", TO(STAGE_SEARCH) | TO(STAGE_SELECT) | TO(STAGE_IDLE)},
        [STAGE_SEARCH] = {"search", TO(STAGE_JOIN) | TO(STAGE_SELECT) | TO(STAGE_IDLE)},
        [STAGE_JOIN] = {"join", TO(STAGE_SELECT) | TO(STAGE_IDLE)},
        [STAGE_SELECT] = {"select", TO(STAGE_RACE)},
        [STAGE_RACE] = {"race", TO(STAGE_CHECK) | TO(STAGE_SELECT) | TO(STAGE_IDLE)},
        [STAGE_CHECK] = {"check", TO(STAGE_STORE)},
        [STAGE_STORE] = {"store", TO(STAGE_IDLE)},
    };
    static const struct state_machine machine = {"goal", states};
    state_move(&machine, pipeline->stage, stage, pipeline->setup.race.requester.request, NULL);
    pipeline->stage = stage;
}

static bool is_cacheable(const struct pipeline *pipeline)
{
    return pipeline->setup.cache && pipeline->goal.key;
}

static bool may_look_up(const struct pipeline *pipeline)
{
    return is_cacheable(pipeline) && !pipeline->goal.skips_look_up;
}

static bool uses_fleet(const struct pipeline *pipeline)
{
    return pipeline->setup.shared_cache && may_look_up(pipeline) && pipeline->goal.findings &&
           !pipeline->recheck.entry;
}

/* Takes over the entry, which may be NULL. Returns the stage that it leads to, or else `next`. */
static enum stage consider(struct pipeline *pipeline, const uint8_t *key, Cached__Entry *taken,
                           enum stage next)
{
    g_autoptr(Cached__Entry) entry = taken;
    if (!entry)
        return next;
    pipeline->outcome = entry_judge(&pipeline->setup, &pipeline->goal, entry);
    if (pipeline->outcome == CACHE_VOIDED)
        cache_drop(solve_setup_cache(&pipeline->setup), key);
    if (pipeline->outcome != CACHE_HIT && pipeline->outcome != CACHE_HIT_BY_SUBSET)
        return next;
    if (pipeline->events->adopt && !pipeline->events->adopt(pipeline->owner, entry)) {
        pipeline->outcome = CACHE_CHANGED;
        return next;
    }
    if (recheck_begin(&pipeline->recheck, &pipeline->setup, &pipeline->goal, key, &entry)) {
        pipeline->outcome = CACHE_RECHECKED;
        return STAGE_SELECT;
    }
    entry_to_result(&pipeline->setup, entry, pipeline->result);
    return STAGE_IDLE;
}

static enum stage look_up(struct pipeline *pipeline, const uint8_t *key, enum stage next)
{
    return may_look_up(pipeline) && key
               ? consider(pipeline, key, cache_get(solve_setup_cache(&pipeline->setup), key), next)
               : next;
}

static void search(struct pipeline *pipeline)
{
    if (pipeline->events->search)
        pipeline->events->search(pipeline->owner);
}

static enum stage consider_findings(struct pipeline *pipeline, enum stage next)
{
    struct findings *findings = pipeline->goal.findings;
    return consider(pipeline, findings->entry_key, g_steal_pointer(&findings->entry), next);
}

/* Lets what is known of the goal choose who opens its race. Returns `next`, unless the goal has
 * timed out too often to be raced. */
static enum stage recall(struct pipeline *pipeline, enum stage next)
{
    struct goal *goal = &pipeline->goal;
    eligible_set_find(goal->round.eligible, goal->findings->opener, &goal->round.opening.presolver);
    if (!may_look_up(pipeline))
        return next;
    if (history_recall_winner(&pipeline->setup, goal) && pipeline->outcome == CACHE_NEW)
        pipeline->outcome = CACHE_CHANGED;
    g_autoptr(Cached__Entry) timeouts = history_timeouts(&pipeline->setup, goal);
    if (!timeouts)
        return next;
    pipeline->outcome = CACHE_TIMED_OUT;
    history_try_untried(goal, timeouts);
    if (!history_is_hopeless(goal, timeouts, pipeline->joined_at_us))
        return next;
    history_give_up(timeouts, pipeline->result);
    return STAGE_IDLE;
}

static void on_timer(uv_timer_t *timer);

static void start_timer(struct pipeline *pipeline, double seconds)
{
    uv_update_time(pipeline->timer.loop);
    uv_timer_start(&pipeline->timer, on_timer, (uint64_t)ceil(fmax(seconds, 0) * 1000), 0);
}

/* Returns true if an equal goal is being solved. It is waited for only once. */
static bool join(struct pipeline *pipeline)
{
    const struct goal *goal = &pipeline->goal;
    if (!may_look_up(pipeline))
        return false;
    const uint32_t asker[] = {race_setup_user(&pipeline->setup.race), pipeline->setup.cross_check};
    uint8_t key[KEY_BYTES];
    memcpy(key, goal_widest_key(goal), KEY_BYTES);
    cache_extend_key(key, goal->round.eligible->digest, ELIGIBLE_DIGEST_BYTES);
    cache_extend_key(key, asker, sizeof asker);
    if (flights_board(pipeline->setup.flights, key, &pipeline->passenger))
        return false;
    pipeline->joined_at_us = g_get_real_time();
    race_rest(pipeline->race);
    double patience_s = limit_least(
        goal->is_limited ? JOIN_PATIENCE * goal->horizon_s : 0,
        goal->round.ends_at_s > 0 ? fmax(goal->round.ends_at_s - clock_now_s(), 1e-3) : 0);
    if (patience_s > 0)
        start_timer(pipeline, patience_s);
    return true;
}

static enum stage look_up_again(struct pipeline *pipeline)
{
    flights_leave(&pipeline->passenger);
    enum stage next = consider_findings(pipeline, STAGE_JOIN);
    next = next == STAGE_JOIN ? look_up(pipeline, pipeline->goal.key, next) : next;
    next = next == STAGE_JOIN ? look_up(pipeline, pipeline->goal.findings->key, next) : next;
    return next == STAGE_JOIN ? recall(pipeline, STAGE_SELECT) : next;
}

static void ask_fleet(struct pipeline *pipeline);

/* The race starts with the goal's opening. Only if that does not settle the round is the selector
 * asked for the rest of the plan, in on_needs_lanes.
 *
 * If the fleet's cache is expected to hit, it is asked first: a solver would take the core that the
 * broker's reply needs, and most likely for nothing. */
static void start_race(struct pipeline *pipeline)
{
    struct round *round = &pipeline->goal.round;
    round->demands.cross_check = round->demands.is_check && pipeline->setup.cross_check;
    bool is_looked_up_late = pipeline->goal.look_up_after_s > 0;
    bool asks_fleet = !is_looked_up_late && uses_fleet(pipeline);
    bool asks_first = asks_fleet && shared_cache_expects_hit(pipeline->setup.shared_cache);
    pipeline->may_ask_fleet = asks_first;
    round->delay_ms = asks_first ? SHARED_CACHE_PROMPT_MS : 0;
    if (asks_first)
        uv_update_time(pipeline->timer.loop);
    race_begin(pipeline->race, round);
    if (asks_first)
        ask_fleet(pipeline);
    else if (asks_fleet)
        start_timer(pipeline, FLEET_AFTER_S);
    else if (is_looked_up_late)
        start_timer(pipeline, pipeline->goal.look_up_after_s);
}

static void check(struct pipeline *pipeline)
{
    struct check_result *check = &pipeline->result->round.check;
    enum verdict recorded = pipeline->goal.recorded;
    if (pipeline->events->review)
        pipeline->events->review(pipeline->owner, &pipeline->result->round);
    if (pipeline->recheck.entry)
        recheck_judge(&pipeline->recheck, &pipeline->setup, pipeline->result);
    if (verdict_is_decided(check->verdict) &&
        verdict_join(check->verdict, recorded) == VERDICT_CONFLICT)
        check_result_contradict(check, "recorded", recorded);
    if (pipeline->goal.round.demands.is_check)
        log_debug(pipeline->setup.race.requester.request,
                  "verdict %s; winner %s; confirmed by %s; checked: %s",
                  verdict_name(check->verdict), check->solver ? check->solver : "none",
                  check->confirmer ? check->confirmer : "none", checked_name(check->checked));
}

static void store(struct pipeline *pipeline)
{
    const struct goal *goal = &pipeline->goal;
    struct goal_result *result = pipeline->result;
    if (result->round.check.cached)
        return;
    result->solved_in_s = result->round.check.wall_s;
    pipeline->outcome = goal->look_up_after_s > 0 ? CACHE_TOO_QUICK : pipeline->outcome;
    if (!is_cacheable(pipeline) || pipeline->outcome == CACHE_TOO_QUICK)
        return;
    if (!verdict_is_decided(result->round.check.verdict)) {
        history_note_timeout(&pipeline->setup, goal, &result->round);
        return;
    }
    g_autoptr(Cached__Entry) entry = entry_of_result(&pipeline->setup, goal, result);
    if (pipeline->recheck.entry)
        entry_take_confirmer(entry, pipeline->recheck.entry);
    result->is_cached = true;
    if (pipeline->events->keep && !pipeline->events->keep(pipeline->owner, entry))
        return;
    cache_put(solve_setup_cache(&pipeline->setup), goal->key, entry);
    /* A model goes under the wider key, and must not be hidden by an entry that has none. */
    if (result->round.check.verdict != VERDICT_SAT || goal_widest_key(goal) == goal->key)
        shared_cache_put(pipeline->setup.shared_cache, pipeline->setup.cache_owner, goal->key,
                         entry);
}

static void let_go(struct pipeline *pipeline)
{
    uv_timer_stop(&pipeline->timer);
    flights_leave(&pipeline->passenger);
    recheck_done(&pipeline->recheck);
    if (pipeline->asked_key)
        shared_cache_forget(pipeline->setup.shared_cache, pipeline);
    pipeline->asked_key = NULL;
    pipeline->may_ask_fleet = false;
}

/* The life of a goal. Returns true once it is solved, and false while a stage has to wait. */
static bool advance(struct pipeline *pipeline)
{
    const struct goal *goal = &pipeline->goal;
    for (;;) {
        enum stage next = STAGE_IDLE;
        switch (pipeline->stage) {
        case STAGE_LOOK_UP:
            next = goal->findings && goal->look_up_after_s <= 0
                       ? look_up(pipeline, goal->key, STAGE_SEARCH)
                       : STAGE_SELECT;
            if (next == STAGE_SEARCH)
                search(pipeline);
            break;
        case STAGE_SEARCH:
            if (goal->findings->holds_race) /* until pipeline_take_findings */
                return false;
            next = consider_findings(pipeline, STAGE_JOIN);
            next = next == STAGE_JOIN ? recall(pipeline, next) : next;
            break;
        case STAGE_JOIN:
            if (!pipeline->joined_at_us && join(pipeline)) /* until on_timer */
                return false;
            next = pipeline->joined_at_us ? look_up_again(pipeline) : STAGE_SELECT;
            break;
        case STAGE_SELECT:
            start_race(pipeline);
            next = STAGE_RACE;
            break;
        case STAGE_RACE:
            if (!pipeline->result->round.check.runs) /* until on_round_ended or reconsider */
                return false;
            next = STAGE_CHECK;
            break;
        case STAGE_CHECK:
            check(pipeline);
            next = STAGE_STORE;
            break;
        case STAGE_STORE:
            store(pipeline);
            next = STAGE_IDLE;
            break;
        case STAGE_IDLE:
            if (may_look_up(pipeline))
                cache_count(solve_setup_cache(&pipeline->setup), pipeline->outcome,
                            pipeline->result->round.check.saved_s);
            let_go(pipeline);
            return true;
        }
        set_stage(pipeline, next);
    }
}

/* The owner may be gone when this returns. */
static void go_on(struct pipeline *pipeline)
{
    if (advance(pipeline))
        pipeline->events->solved(pipeline->owner);
}

static void leave_race(struct pipeline *pipeline, enum stage next)
{
    g_clear_pointer(&pipeline->planning, planning_abandon);
    race_abandon(pipeline->race);
    set_stage(pipeline, next);
    go_on(pipeline);
}

/* The entry is judged as one of the daemon's own would be, and then becomes one. */
static void on_found_in_fleet(void *owner, const uint8_t *key, Cached__Entry *taken)
{
    struct pipeline *pipeline = owner;
    g_autoptr(Cached__Entry) entry = taken;
    if (pipeline->stage != STAGE_RACE || !uses_fleet(pipeline))
        return;
    if (!entry || entry_judge(&pipeline->setup, &pipeline->goal, entry) != CACHE_HIT ||
        (pipeline->events->vet && !pipeline->events->vet(pipeline->owner, entry))) {
        race_revise(pipeline->race, pipeline->goal.round.opening);
        return;
    }
    cache_put(solve_setup_cache(&pipeline->setup), key, entry);
    enum stage next = consider(pipeline, key, g_steal_pointer(&entry), STAGE_RACE);
    if (next != STAGE_RACE)
        leave_race(pipeline, next);
}

static void ask_fleet(struct pipeline *pipeline)
{
    if (!pipeline->may_ask_fleet || !uses_fleet(pipeline) ||
        pipeline->asked_key == goal_widest_key(&pipeline->goal))
        return;
    pipeline->asked_key = goal_widest_key(&pipeline->goal);
    shared_cache_get(pipeline->setup.shared_cache, pipeline->setup.cache_owner, pipeline->asked_key,
                     on_found_in_fleet, pipeline);
}

/* A look-up that has gone on beside the race leads to `next`. */
static void reconsider(struct pipeline *pipeline, enum stage next)
{
    next = next == STAGE_RACE ? consider_findings(pipeline, next) : next;
    next = next == STAGE_RACE ? recall(pipeline, next) : next;
    if (next != STAGE_RACE) {
        leave_race(pipeline, next);
        return;
    }
    race_revise(pipeline->race, pipeline->goal.round.opening);
    ask_fleet(pipeline);
}

void pipeline_take_findings(struct pipeline *pipeline)
{
    if (pipeline->stage == STAGE_SEARCH)
        go_on(pipeline);
    else if (pipeline->stage == STAGE_RACE && !pipeline->recheck.entry)
        reconsider(pipeline, STAGE_RACE);
}

static void on_timer(uv_timer_t *timer)
{
    struct pipeline *pipeline = (struct pipeline *)timer;
    if (pipeline->stage == STAGE_JOIN) {
        go_on(pipeline);
        return;
    }
    pipeline->may_ask_fleet = true;
    if (pipeline->goal.look_up_after_s <= 0) {
        ask_fleet(pipeline);
        return;
    }
    pipeline->goal.look_up_after_s = 0;
    enum stage next = look_up(pipeline, pipeline->goal.key, STAGE_RACE);
    if (next == STAGE_RACE)
        search(pipeline);
    reconsider(pipeline, next);
}

static void on_landed(void *pipeline)
{
    start_timer(pipeline, 0);
}

static void on_planned(void *owner, GPtrArray *by_width, bool by_selector)
{
    struct pipeline *pipeline = owner;
    pipeline->planning = NULL;
    pipeline->result->by_selector = by_selector;
    race_set_lanes(pipeline->race, by_width);
}

static void on_needs_lanes(void *owner, size_t least, size_t most)
{
    struct pipeline *pipeline = owner;
    const struct solve_setup *setup = &pipeline->setup;
    const struct goal *goal = &pipeline->goal;
    struct planning_order order = {planner_input(goal->round.eligible, goal->features),
                                   goal->features ? setup->selector : NULL,
                                   least,
                                   most,
                                   goal->horizon_s,
                                   .explores = setup->explores && least == 1};
    if (pipeline->events->graph_source && planner_wants_graph(order.selector, &order.input))
        order.graph_source = pipeline->events->graph_source(pipeline->owner);
    pipeline->result->planned = true;
    pipeline->planning =
        planning_start(setup->workers, setup->race.requester.usage, order, on_planned, pipeline);
}

static void on_round_ended(void *owner, struct round_result *result)
{
    struct pipeline *pipeline = owner;
    g_clear_pointer(&pipeline->planning, planning_abandon);
    pipeline->result->round = *result;
    go_on(pipeline);
}

struct solve_setup solve_setup_copy(const struct solve_setup *setup)
{
    config_ref(setup->config);
    if (setup->selector)
        selector_ref(setup->selector);
    if (setup->portfolio.configurations)
        g_ptr_array_ref(setup->portfolio.configurations);
    return *setup;
}

void solve_setup_done(struct solve_setup *setup)
{
    g_clear_pointer(&setup->portfolio.configurations, g_ptr_array_unref);
    g_clear_pointer(&setup->selector, selector_unref);
    g_clear_pointer(&setup->config, config_unref);
}

struct pipeline *pipeline_new(const struct solve_setup *setup, const struct driver *driver,
                              const struct pipeline_events *events, void *owner)
{
    static const struct race_events race_events = {on_needs_lanes, on_round_ended};
    struct pipeline *pipeline = g_new(struct pipeline, 1);
    *pipeline = (struct pipeline){
        .setup = solve_setup_copy(setup),
        events,
        owner,
        .race = race_new(&setup->race, &setup->config->settings, driver, &race_events, pipeline),
        .passenger = {.on_landed = on_landed, .owner = pipeline}};
    uv_timer_init(setup->race.scheduler->timer.loop, &pipeline->timer);
    return pipeline;
}

bool pipeline_solve(struct pipeline *pipeline, const struct goal *goal, struct goal_result *result)
{
    set_stage(pipeline, STAGE_LOOK_UP);
    pipeline->goal = *goal;
    pipeline->result = result;
    *result = (struct goal_result){0};
    pipeline->outcome = CACHE_NEW;
    pipeline->joined_at_us = 0;
    return advance(pipeline);
}

bool pipeline_cancel(struct pipeline *pipeline)
{
    if (pipeline->stage == STAGE_IDLE)
        return false;
    set_stage(pipeline, STAGE_IDLE);
    return race_cancel(pipeline->race, &pipeline->result->round);
}

struct race *pipeline_race(const struct pipeline *pipeline)
{
    return pipeline->race;
}

static void on_closed(uv_handle_t *timer)
{
    g_free(timer);
}

void pipeline_close(struct pipeline *pipeline)
{
    let_go(pipeline);
    g_clear_pointer(&pipeline->planning, planning_abandon);
    race_close(pipeline->race);
    solve_setup_done(&pipeline->setup);
    uv_close((uv_handle_t *)&pipeline->timer, on_closed);
}
