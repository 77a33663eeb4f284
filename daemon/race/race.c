#include "race/race.h"

#include "race/judge.h"

#include <math.h>

/* How long the solver that is likely to win runs alone: the last winner, which has the script's
 * state already, or the solver that the script was written for. */
#define HEAD_START_S 0.25

struct race {
    struct race_setup setup;
    struct track track;
    struct claim claim;
    uv_timer_t timer;
    GPtrArray *plans;
    struct entrant *entrants;
    size_t count;
    size_t step_index;
    bool ended;

    /* Of the current check; times are on the claim's clock. */
    struct check check;
    struct entrant *favourite;
    double started_s;
    double deadline_s;
    double patience_s; /* when to stop waiting for the others, after one has given up */
};

static struct race *race_of_track(struct track *track)
{
    return (struct race *)((char *)track - offsetof(struct race, track));
}

static double now_s(const struct race *race)
{
    return claim_served_s(&race->claim);
}

static bool is_author(const struct race *race, const struct entrant *entrant)
{
    const struct profile *author = race->setup.task->author;
    return author && entrant->candidate->solver == &author->base;
}

static void begin_check(struct race *race)
{
    const struct smt_step *step =
        &g_array_index(race->setup.task->steps, struct smt_step, race->step_index);
    bool same_state = race->track.step && race->track.step->replay_from == step->replay_from;
    race->track.step = step;
    for (size_t i = 0; i < race->count; i++) {
        struct entrant *entrant = &race->entrants[i];
        if (same_state && entrant->answer.state_rejected)
            entrant->begun = false; /* it stays out, and has no run in this check */
        else
            entrant_reset(entrant);
        if (!race->favourite && is_author(race, entrant))
            race->favourite = entrant;
    }

    check_init(&race->check);
    race->started_s = now_s(race);
    race->deadline_s = race->setup.limit_s > 0 ? race->setup.limit_s : INFINITY;
    if (step->limit_s > 0)
        race->deadline_s = fmin(race->deadline_s, race->started_s + step->limit_s);
    race->patience_s = INFINITY;
}

static void retry(struct race *race, struct entrant *entrant)
{
    if (entrant->begun)
        g_array_append_val(race->check.runs, entrant->run);
    entrant_reset(entrant);
}

/* An option that no profile claims and no solver accepts means nothing, and is dropped. */
static void drop_refused_option(struct race *race)
{
    const struct smt_answer *furthest = NULL;
    for (size_t i = 0; i < race->count; i++) {
        const struct smt_answer *answer = &race->entrants[i].answer;
        if (!answer->refused_option)
            return;
        if (!furthest || answer->rejected_line > furthest->rejected_line)
            furthest = answer;
    }
    const struct smt_option *option = furthest ? furthest->refused_option : NULL;
    g_hash_table_add(race->track.dropped_options, (void *)option);
    for (size_t i = 0; i < race->count; i++)
        if (race->entrants[i].answer.refused_option == option)
            retry(race, &race->entrants[i]);
}

static void make_concessions(struct race *race)
{
    for (size_t i = 0; i < race->count; i++) {
        struct entrant *entrant = &race->entrants[i];
        if (entrant->answer.blame_logic) {
            entrant->open_logic = true;
            retry(race, entrant);
        }
    }
    drop_refused_option(race);
}

/* Racing must not turn a quick unknown into a hang. */
static void limit_patience(struct race *race, const struct ruling *ruling)
{
    const struct settings *settings = &race->setup.task->config->settings;
    for (size_t i = 0; i < race->count; i++) {
        const struct entrant *entrant = &race->entrants[i];
        bool gave_up = entrant->answer.status == RUN_UNKNOWN;
        bool answered = gave_up || verdict_is_decided(run_status_verdict(entrant->answer.status));
        bool only_follow_ups_lack = entrant == ruling->source && entrant->over && !gave_up;
        if ((gave_up && is_author(race, entrant)) || only_follow_ups_lack)
            race->patience_s = fmin(race->patience_s, now_s(race) + settings->grace_s);
        else if (answered && race->setup.limit_s <= 0)
            race->patience_s = fmin(race->patience_s, now_s(race) + settings->horizon_s);
    }
}

static const struct plan *widest_plan(const struct race *race)
{
    size_t i = race->plans->len - 1;
    while (i > 0 && ((struct plan *)race->plans->pdata[i])->lanes > race->claim.granted)
        i--;
    return race->plans->pdata[i];
}

/* A solver with a trusted verdict answers its follow-ups alone. The favourite starts alone. */
static bool find_priority(const struct race *race, const bool *needed, struct assignment *out)
{
    for (size_t i = 0; i < race->count; i++) {
        if (needed[i] && race->entrants[i].measured && race->entrants[i].run.trusted) {
            *out = (struct assignment){i, INFINITY};
            return true;
        }
    }
    if (!race->favourite)
        return false;
    *out = (struct assignment){(size_t)(race->favourite - race->entrants), HEAD_START_S};
    return needed[out->solver] && entrant_used_s(race->favourite) < HEAD_START_S;
}

/* Puts the right solvers on the granted cores, and returns how long that holds. It is negative if
 * no solver is left. */
static double assign_cores(struct race *race)
{
    g_autofree double *used_s = g_new(double, race->count);
    g_autofree bool *needed = g_new(bool, race->count);
    g_autofree bool *chosen = g_new0(bool, race->count);
    g_autofree struct assignment *assignments = g_new(struct assignment, race->count);
    unsigned wanted = 0;
    for (size_t i = 0; i < race->count; i++) {
        used_s[i] = entrant_used_s(&race->entrants[i]);
        needed[i] = judge_needs(&race->entrants[i], race->entrants, race->count);
        wanted += needed[i];
    }
    if (!wanted)
        return -1;

    size_t count = MIN(race->claim.granted, 1);
    if (find_priority(race, needed, assignments))
        wanted = 1;
    else
        count = plan_assign(widest_plan(race), race->claim.granted, used_s, needed, race->count,
                            assignments);
    claim_want(&race->claim, MIN(wanted, race->setup.cores));

    for (size_t i = 0; i < count; i++)
        chosen[assignments[i].solver] = true;
    for (size_t i = 0; i < race->count; i++)
        if (!chosen[i])
            entrant_set_running(&race->entrants[i], false);
    double holds_s = INFINITY;
    for (size_t i = 0; i < count; i++) {
        size_t s = assignments[i].solver;
        entrant_set_running(&race->entrants[s], true);
        holds_s = race->entrants[s].over ? 0 : fmin(holds_s, assignments[i].until_s - used_s[s]);
    }
    return holds_s;
}

/* `cause` says why the check ends without a verdict while solvers are left, or is NULL. */
static void end_check(struct race *race, const char *cause, enum run_status unfinished)
{
    struct check *check = &race->check;
    for (size_t i = 0; i < race->count; i++) {
        struct entrant *entrant = &race->entrants[i];
        entrant_stop(entrant, entrant->running ? unfinished : RUN_CENSORED);
        if (entrant->begun)
            g_array_append_val(check->runs, entrant->run);
    }

    struct ruling ruling = judge_rule(race->entrants, race->count);
    const char *rejection = judge_rejection(race->entrants, race->count);
    check->verdict = rejection ? VERDICT_ERROR : ruling.verdict;
    check->wall_s = now_s(race) - race->started_s;
    if (verdict_is_decided(check->verdict)) {
        check->solver = ruling.source->candidate->solver->name;
        race->favourite = &race->entrants[ruling.source - race->entrants];
    } else if (rejection) {
        check->reason = g_strdup(rejection);
    } else {
        GString *reason = g_string_new(cause);
        judge_explain(race->entrants, race->count, reason);
        check->reason = g_string_free(reason, FALSE);
    }

    g_autoptr(GString) transcript = g_string_new(NULL);
    size_t verdict_at = 0;
    if (!rejection)
        verdict_at = smt_transcript(race->setup.task, race->track.step,
                                    ruling.source ? &ruling.source->answer : NULL, transcript);
    race->ended = rejection || ++race->step_index == race->setup.task->steps->len;
    struct check handed = *check;
    *check = (struct check){0};
    race->setup.on_check(race->setup.owner, &handed, transcript, verdict_at);
}

static void on_timer(uv_timer_t *timer);

/* Returns true if the check goes on. */
static bool pursue_check(struct race *race)
{
    make_concessions(race);
    struct ruling ruling = judge_rule(race->entrants, race->count);
    limit_patience(race, &ruling);
    if (!ruling.final && now_s(race) >= race->deadline_s) {
        end_check(race, "timeout", RUN_TIMEOUT);
        return false;
    }
    double holds_s = ruling.final || now_s(race) >= race->patience_s ? -1 : assign_cores(race);
    if (holds_s < 0) {
        end_check(race, NULL, RUN_CENSORED);
        return false;
    }

    holds_s = fmin(holds_s, fmin(race->deadline_s, race->patience_s) - now_s(race));
    uv_timer_stop(&race->timer);
    if (race->claim.granted && isfinite(holds_s)) {
        uv_update_time(race->timer.loop);
        uv_timer_start(&race->timer, on_timer, (uint64_t)ceil(fmax(holds_s * 1000, 1)), 0);
    }
    return true;
}

static void advance(struct race *race)
{
    while (!race->ended && !pursue_check(race)) {
        if (race->ended) {
            uv_timer_stop(&race->timer);
            claim_release(&race->claim);
            race->setup.on_done(race->setup.owner);
            return;
        }
        begin_check(race);
    }
}

static void on_timer(uv_timer_t *timer)
{
    advance(timer->data);
}

static void on_news(struct track *track)
{
    advance(race_of_track(track));
}

static void on_grant(struct claim *claim)
{
    advance((struct race *)((char *)claim - offsetof(struct race, claim)));
}

struct race *race_start(const struct race_setup *setup, GPtrArray *plans)
{
    const struct smt_task *task = setup->task;
    struct race *race = g_new(struct race, 1);
    *race = (struct race){
        .setup = *setup,
        .track = {.task = task,
                  .processes = setup->processes,
                  .limits = {setup->memory_bytes, task->config->settings.max_output_mib * MIB},
                  .dropped_options = g_hash_table_new(NULL, NULL),
                  .on_news = on_news},
        .claim = {.group = setup->group, .background = setup->background, .on_change = on_grant},
        .plans = g_ptr_array_ref(plans),
        .entrants = g_new(struct entrant, setup->candidates),
        .count = setup->candidates,
    };
    for (size_t i = 0; i < race->count; i++)
        entrant_init(
            &race->entrants[i], &race->track,
            &g_array_index(task->candidates, struct smt_candidate, setup->first_candidate + i));
    uv_timer_init(setup->budget->timer.loop, &race->timer);
    race->timer.data = race;
    begin_check(race);
    budget_claim(setup->budget, &race->claim, (unsigned)MIN(race->count, setup->cores));
    return race;
}

void race_replan(struct race *race, GPtrArray *plans)
{
    g_ptr_array_unref(race->plans);
    race->plans = g_ptr_array_ref(plans);
    uv_timer_start(&race->timer, on_timer, 0, 0);
}

static void on_closed(uv_handle_t *timer)
{
    g_free(timer->data);
}

void race_close(struct race *race)
{
    if (!race->ended && race->claim.started)
        end_check(race, "cancelled", RUN_CENSORED);
    claim_release(&race->claim);
    for (size_t i = 0; i < race->count; i++)
        entrant_done(&race->entrants[i]);
    check_done(&race->check);
    g_free(race->entrants);
    g_ptr_array_unref(race->plans);
    g_hash_table_unref(race->track.dropped_options);
    uv_close((uv_handle_t *)&race->timer, on_closed);
}
