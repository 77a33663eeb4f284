#include "solve/pipeline.h"

#include "base/log.h"
#include "base/state_machine.h"
#include "solve/planner.h"

#include <sodium.h>

enum stage { STAGE_IDLE, STAGE_LOOK_UP, STAGE_SELECT, STAGE_RACE, STAGE_CHECK, STAGE_STORE };

struct pipeline {
    struct solve_setup setup;
    const struct pipeline_events *events;
    void *owner;
    struct race *race;

    enum stage stage;
    struct goal goal;
    struct goal_result *result;
    struct planning *planning; /* under way on a worker thread, or NULL */
};

static void set_stage(struct pipeline *pipeline, enum stage stage)
{
    static const struct state_info states[] = {
        [STAGE_IDLE] = {"idle", TO(STAGE_LOOK_UP)},
        [STAGE_LOOK_UP] = {"look-up", TO(STAGE_SELECT) | TO(STAGE_IDLE)},
        [STAGE_SELECT] = {"select", TO(STAGE_RACE)},
        [STAGE_RACE] = {"race", TO(STAGE_CHECK) | TO(STAGE_IDLE)},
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

/* A result is reused only under the same solvers and the same rules of trust. */
static bool look_up(struct pipeline *pipeline)
{
    const struct solve_setup *setup = &pipeline->setup;
    const struct goal *goal = &pipeline->goal;
    struct goal_result *result = pipeline->result;
    if (!is_cacheable(pipeline))
        return false;
    memcpy(result->cache_key, goal->key, KEY_BYTES);
    cache_extend_key(result->cache_key, goal->round.eligible->digest, ELIGIBLE_DIGEST_BYTES);
    cache_extend_key(result->cache_key, &setup->cross_check, sizeof setup->cross_check);
    const struct cached *cached =
        goal->skips_look_up
            ? NULL
            : cache_get(setup->cache, race_setup_user(&setup->race), result->cache_key);
    if (!cached)
        return false;

    struct check_result *check = &result->round.check;
    check_result_init(check);
    check->verdict = cached->verdict;
    check->solver = cached->solver;
    check->confirmer = cached->confirmer;
    check->checked = cached->checked;
    check->cached = true;
    result->round.source = configuration_find(setup->config, cached->solver);
    result->round.reply = g_strdup(cached->reply);
    result->round.place = g_strdup(cached->place);
    result->solved_in_s = cached->wall_s;
    memcpy(result->seed, cached->seed, KEY_BYTES);
    return true;
}

/* The race starts at once with the goal's opening. Only if that does not settle the round is the
 * selector asked for the rest of the plan, in on_needs_lanes. */
static void start_race(struct pipeline *pipeline)
{
    struct round *round = &pipeline->goal.round;
    round->demands.cross_check = round->demands.is_check && pipeline->setup.cross_check;
    race_begin(pipeline->race, round);
}

static void check(struct pipeline *pipeline)
{
    struct check_result *check = &pipeline->result->round.check;
    enum verdict recorded = pipeline->goal.recorded;
    if (pipeline->events->review)
        pipeline->events->review(pipeline->owner, &pipeline->result->round);
    if (verdict_is_decided(check->verdict) &&
        verdict_join(check->verdict, recorded) == VERDICT_CONFLICT) {
        check->reason = g_strdup_printf("%s: %s; recorded: %s", check->solver,
                                        verdict_name(check->verdict), verdict_name(recorded));
        check->verdict = VERDICT_CONFLICT;
        check->solver = check->confirmer = NULL;
        check->checked = CHECKED_NO;
    }
    if (pipeline->goal.round.demands.is_check)
        log_debug(pipeline->setup.race.requester.request,
                  "verdict %s; winner %s; confirmed by %s; checked: %s",
                  verdict_name(check->verdict), check->solver ? check->solver : "none",
                  check->confirmer ? check->confirmer : "none", checked_name(check->checked));
}

static void store(struct pipeline *pipeline)
{
    struct goal_result *result = pipeline->result;
    const struct check_result *check = &result->round.check;
    result->solved_in_s = check->wall_s;
    if (!is_cacheable(pipeline) || !verdict_is_decided(check->verdict))
        return;
    /* Replies kept for an earlier model of this goal must not be mixed with this one's. */
    randombytes_buf(result->seed, KEY_BYTES);
    struct cached cached = {check->verdict,
                            check->solver,
                            check->confirmer,
                            check->wall_s,
                            check->checked,
                            .reply = result->round.reply,
                            .place = result->round.place};
    memcpy(cached.seed, result->seed, KEY_BYTES);
    cache_put(pipeline->setup.cache, race_setup_user(&pipeline->setup.race), result->cache_key,
              &cached);
}

/* The life of a goal. Returns true once it is solved, and false while a stage has to wait. */
static bool advance(struct pipeline *pipeline)
{
    for (;;) {
        switch (pipeline->stage) {
        case STAGE_LOOK_UP:
            set_stage(pipeline, look_up(pipeline) ? STAGE_IDLE : STAGE_SELECT);
            break;
        case STAGE_SELECT:
            start_race(pipeline);
            set_stage(pipeline, STAGE_RACE);
            break;
        case STAGE_RACE:
            if (!pipeline->result->round.check.runs) /* until on_round_ended */
                return false;
            set_stage(pipeline, STAGE_CHECK);
            break;
        case STAGE_CHECK:
            check(pipeline);
            set_stage(pipeline, STAGE_STORE);
            break;
        case STAGE_STORE:
            store(pipeline);
            set_stage(pipeline, STAGE_IDLE);
            break;
        case STAGE_IDLE:
            return true;
        }
    }
}

static void on_planned(void *owner, GPtrArray *by_width, bool by_selector)
{
    struct pipeline *pipeline = owner;
    pipeline->planning = NULL;
    pipeline->result->by_selector = by_selector;
    race_set_lanes(pipeline->race, by_width);
}

static void on_needs_lanes(void *owner)
{
    struct pipeline *pipeline = owner;
    const struct solve_setup *setup = &pipeline->setup;
    const struct goal *goal = &pipeline->goal;
    struct planning_order order = {planner_input(goal->round.eligible, goal->features),
                                   goal->features ? setup->selector : NULL, setup->race.cores,
                                   goal->horizon_s, .explores = setup->explores};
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
    if (advance(pipeline))
        pipeline->events->solved(pipeline->owner);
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
        solve_setup_copy(setup), events, owner,
        .race = race_new(&setup->race, &setup->config->settings, driver, &race_events, pipeline)};
    return pipeline;
}

bool pipeline_solve(struct pipeline *pipeline, const struct goal *goal, struct goal_result *result)
{
    set_stage(pipeline, STAGE_LOOK_UP);
    pipeline->goal = *goal;
    pipeline->result = result;
    *result = (struct goal_result){0};
    return advance(pipeline);
}

bool pipeline_cancel(struct pipeline *pipeline)
{
    if (pipeline->stage != STAGE_RACE)
        return false;
    set_stage(pipeline, STAGE_IDLE);
    return race_cancel(pipeline->race, &pipeline->result->round);
}

struct race *pipeline_race(const struct pipeline *pipeline)
{
    return pipeline->race;
}

void pipeline_close(struct pipeline *pipeline)
{
    g_clear_pointer(&pipeline->planning, planning_abandon);
    race_close(pipeline->race);
    solve_setup_done(&pipeline->setup);
    g_free(pipeline);
}
