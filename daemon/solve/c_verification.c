#include "solve/c_verification.h"

#include "base/clock.h"
#include "solve/planner.h"

/* A probe may take as long as the proof did, or this long, within the task's limit. */
#define LEAST_PROBE_S 10.0

/* One part or probe on its way. */
struct inquiry {
    uv_work_t work; /* first, so that it leads back here */
    struct verification *verification;
    struct finding *finding;
    struct race *race;
    struct core_request_group group; /* of its own, or parts would queue behind one another */
    uint8_t cache_key[SMT_KEY_BYTES];
    GPtrArray *plans;
    char *only; /* the solvers that may run, or NULL */
};

struct verification {
    struct verification_setup setup;
    const struct verification_events *events;
    void *owner;
    struct c_task *task;
    struct finding *findings;
    struct inquiry *inquiries;
    size_t count;  /* of both: the task's parts, and then its probes */
    size_t probed; /* the probes that have been started */
    uv_timer_t timer;
    unsigned holds; /* the timer's, and one for each job on the worker pool */
};

G_STATIC_ASSERT((int)C_KEY_BYTES == (int)SMT_KEY_BYTES);

static void release(struct verification *v)
{
    if (--v->holds)
        return;
    for (size_t i = 0; i < v->count; i++) {
        race_result_done(&v->findings[i].result);
        g_free(v->inquiries[i].only);
    }
    g_free(v->findings);
    g_free(v->inquiries);
    c_task_unref(v->task);
    g_clear_pointer(&v->setup.selector, selector_unref);
    config_unref(v->setup.config);
    g_free(v);
}

static void stop_races(struct verification *v)
{
    for (size_t i = 0; i < v->count; i++) {
        struct inquiry *inquiry = &v->inquiries[i];
        struct finding *finding = inquiry->finding;
        if (!inquiry->race)
            continue;
        if (race_cancel(inquiry->race, &finding->result) && !finding->goal->probe)
            v->events->raced(v->owner, finding);
        g_clear_pointer(&inquiry->race, race_close);
    }
}

static int weight_of(const struct finding *finding)
{
    return verdict_weight(finding->result.check.verdict);
}

static bool start_probe(struct verification *v, double spent_s);

static bool is_vacuous(const struct verification *v)
{
    for (size_t i = 0; i < v->probed; i++)
        if (v->findings[v->task->goal_count + i].result.check.verdict == VERDICT_TRUE)
            return true;
    return false;
}

static void conclude(struct verification *v)
{
    stop_races(v);
    struct finding *decisive = v->findings;
    g_autoptr(GArray) runs = g_array_new(FALSE, FALSE, sizeof(struct run));
    double wall_s = 0;
    bool cached = true;
    for (struct finding *f = v->findings; f < v->findings + v->task->goal_count; f++) {
        const struct check_result *check = &f->result.check;
        if (check->runs)
            g_array_append_vals(runs, check->runs->data, check->runs->len);
        if (weight_of(f) > weight_of(decisive) ||
            (weight_of(f) == weight_of(decisive) && check->wall_s > decisive->result.check.wall_s))
            decisive = f;
        wall_s = MAX(wall_s, check->wall_s);
        cached = cached && check->cached;
    }
    for (size_t i = 0; i < v->probed; i++)
        wall_s += v->findings[v->task->goal_count + i].result.check.wall_s;
    if (decisive->result.check.verdict == VERDICT_TRUE && start_probe(v, wall_s))
        return;
    decisive->vacuous = is_vacuous(v);
    struct check_result check = decisive->result.check;
    check.runs = runs;
    check.wall_s = wall_s + v->task->features_s;
    check.cached = cached || (check.cached && check.verdict == VERDICT_FALSE);
    v->events->ended(v->owner, &check, decisive, v->findings);
}

static bool is_settled(const struct verification *v)
{
    bool all_over = true;
    for (size_t i = 0; i < v->task->goal_count; i++) {
        const struct finding *finding = &v->findings[i];
        if (finding->result.check.verdict == VERDICT_FALSE && !v->setup.race.exhaustive)
            return true;
        all_over = all_over && finding->over;
    }
    return all_over;
}

/* The program is at fault only if Clang says so too. Otherwise the gap is the verifiers'. */
static void blame_program(const struct c_task *task, struct check_result *check)
{
    bool accepted = false;
    for (size_t i = 0; i < check->runs->len; i++) {
        enum run_status status = g_array_index(check->runs, struct run, i).status;
        accepted |= status != RUN_ERROR && status != RUN_CRASH && status != RUN_CENSORED;
    }
    if (!task->is_faulty || accepted)
        return;
    check->verdict = VERDICT_ERROR;
    g_free(check->reason);
    check->reason = g_strdup(task->unread);
}

/* Each of the three is on a line of its own, and the last may have many. */
static void remember(struct inquiry *inquiry)
{
    const struct verification_setup *setup = &inquiry->verification->setup;
    const struct race_result *result = &inquiry->finding->result;
    if (!setup->cache || !verdict_is_decided(result->check.verdict))
        return;
    g_autofree char *text = g_strjoin("\n", result->agreed, result->place ? result->place : "",
                                      result->reply ? result->reply : "", NULL);
    cache_put(setup->cache, setup->user, inquiry->cache_key,
              &(struct cached){result->check.verdict, result->check.solver, .text = text});
}

static bool recall(struct inquiry *inquiry)
{
    const struct verification_setup *setup = &inquiry->verification->setup;
    const struct c_goal *goal = inquiry->finding->goal;
    memcpy(inquiry->cache_key, goal->key, sizeof inquiry->cache_key);
    cache_extend_key(inquiry->cache_key, goal->eligible.digest, sizeof goal->eligible.digest);
    cache_extend_key(inquiry->cache_key, &setup->cross_check, sizeof setup->cross_check);
    if (inquiry->only)
        cache_extend_key(inquiry->cache_key, inquiry->only, strlen(inquiry->only) + 1);
    const struct cached *cached = setup->cache && !goal->task->question.wants_witness
                                      ? cache_get(setup->cache, setup->user, inquiry->cache_key)
                                      : NULL;
    if (!cached)
        return false;
    struct race_result *result = &inquiry->finding->result;
    g_autofree char **texts = g_strsplit(cached->text, "\n", 3);
    *result = (struct race_result){.agreed = texts[0], .place = texts[1], .reply = texts[2]};
    check_result_init(&result->check);
    result->check.verdict = cached->verdict;
    result->check.solver = cached->solver;
    result->check.cached = true;
    return true;
}

static void plan_on_pool(uv_work_t *work)
{
    struct inquiry *inquiry = (struct inquiry *)work;
    const struct verification_setup *setup = &inquiry->verification->setup;
    const struct finding *finding = inquiry->finding;
    inquiry->plans =
        planner_plans(&finding->goal->eligible, (struct looks){.features = finding->goal->features},
                      finding->by_selector ? setup->selector : NULL, setup->race.cores,
                      finding->limit_s, setup->explores);
}

static void on_planned(uv_work_t *work, int status)
{
    (void)status;
    struct inquiry *inquiry = (struct inquiry *)work;
    if (inquiry->race)
        race_plan(inquiry->race, inquiry->plans);
    else
        g_ptr_array_unref(inquiry->plans);
    release(inquiry->verification);
}

static void on_needs_plan(void *owner)
{
    struct inquiry *inquiry = owner;
    struct verification *v = inquiry->verification;
    const struct c_goal *goal = inquiry->finding->goal;
    inquiry->finding->by_selector =
        !v->task->unread && planner_selector_applies(&goal->eligible, v->setup.selector);
    v->holds++;
    workers_queue(v->setup.race.workers, v->setup.race.requester.usage, &inquiry->work,
                  plan_on_pool, on_planned);
}

static void on_race_ended(void *owner, struct race_result *result)
{
    struct inquiry *inquiry = owner;
    struct verification *v = inquiry->verification;
    struct finding *finding = inquiry->finding;
    g_clear_pointer(&inquiry->race, race_close);
    finding->result = *result;
    finding->over = true;
    blame_program(v->task, &finding->result.check);
    remember(inquiry);
    if (!finding->goal->probe)
        v->events->raced(v->owner, finding);
    if (is_settled(v))
        conclude(v);
}

static void refuse(struct finding *finding)
{
    const struct eligible_set *eligible = &finding->goal->eligible;
    struct check_result *check = &finding->result.check;
    check_result_init(check);
    if (finding->goal->task->obstacle) {
        check->reason = g_strdup(finding->goal->task->obstacle);
        return;
    }
    check->reason = g_strconcat(
        "no verifier can take this task", eligible->obstacles,
        eligible->candidates->len ? "; the others gave wrong verdicts in the model's training data"
                                  : NULL,
        NULL);
    blame_program(finding->goal->task, check);
}

/* Parts that must share a core share the limit too. */
static double limit_for_part(const struct verification *v)
{
    const struct race_setup *race = &v->setup.race;
    if (race->exhaustive || race->limit_s <= 0)
        return race->limit_s;
    double left_s = MAX(race->limit_s - v->task->features_s, race->limit_s / 4);
    return left_s * MIN((double)race->scheduler->cores / (double)v->task->goal_count, 1);
}

static void start_race(struct inquiry *inquiry, double limit_s)
{
    static const struct race_events events = {on_needs_plan, on_race_ended};
    struct verification *v = inquiry->verification;
    const struct c_goal *goal = inquiry->finding->goal;
    struct race_setup setup = v->setup.race;
    setup.limit_s = limit_s;
    if (inquiry != v->inquiries && !goal->probe && !setup.exhaustive)
        setup.group = &inquiry->group;
    if (setup.limit_s > 0)
        inquiry->finding->limit_s = setup.limit_s;
    inquiry->race = race_new(&setup, v->setup.config, NULL, &events, inquiry);
    race_begin(inquiry->race, &(struct round){.eligible = &goal->eligible,
                                              .goal = goal,
                                              .only = inquiry->only,
                                              .cross_check = v->setup.cross_check});
}

/* Returns false if there is nothing more to find out. A collection has no use for probes. */
static bool start_probe(struct verification *v, double spent_s)
{
    double limit_s = MAX(spent_s, LEAST_PROBE_S);
    if (v->setup.race.limit_s > 0)
        limit_s = MIN(limit_s, v->setup.race.limit_s - v->task->features_s - spent_s);
    while (!v->setup.race.exhaustive && limit_s > 0 && v->probed < v->task->probe_count &&
           !is_vacuous(v)) {
        struct inquiry *inquiry = &v->inquiries[v->task->goal_count + v->probed++];
        if (inquiry->finding->goal->eligible.candidates->len && !recall(inquiry)) {
            start_race(inquiry, limit_s);
            return true;
        }
    }
    return false;
}

static void on_start(uv_timer_t *timer)
{
    struct verification *v = timer->data;
    for (size_t i = 0; i < v->task->goal_count; i++) {
        struct finding *finding = &v->findings[i];
        char *only = v->inquiries[i].only =
            v->setup.race.exhaustive
                ? NULL
                : planner_sound_solvers(&finding->goal->eligible, v->setup.selector);
        finding->over = true;
        if (!finding->goal->eligible.candidates->len || (only && !*only))
            refuse(finding);
        else if (recall(&v->inquiries[i]))
            v->events->raced(v->owner, finding);
        else
            finding->over = false;
    }
    if (is_settled(v)) {
        conclude(v);
        return;
    }
    for (size_t i = 0; i < v->task->goal_count; i++)
        if (!v->findings[i].over)
            start_race(&v->inquiries[i], limit_for_part(v));
}

struct verification *verification_start(const struct verification_setup *setup, struct c_task *task,
                                        const struct verification_events *events, void *owner)
{
    size_t count = task->goal_count + task->probe_count;
    struct verification *v = g_new(struct verification, 1);
    *v = (struct verification){*setup,
                               events,
                               owner,
                               task,
                               g_new0(struct finding, count),
                               g_new0(struct inquiry, count),
                               count,
                               .holds = 1};
    config_ref(setup->config);
    if (setup->selector)
        selector_ref(setup->selector);
    for (size_t i = 0; i < count; i++) {
        v->findings[i].goal =
            i < task->goal_count ? &task->goals[i] : &task->probes[i - task->goal_count];
        v->findings[i].limit_s = setup->config->settings.horizon_s;
        v->inquiries[i] = (struct inquiry){.verification = v, .finding = &v->findings[i]};
    }
    uv_timer_init(setup->race.scheduler->timer.loop, &v->timer);
    v->timer.data = v;
    uv_timer_start(&v->timer, on_start, 0, 0);
    return v;
}

static void on_closed(uv_handle_t *timer)
{
    release(timer->data);
}

void verification_close(struct verification *verification)
{
    stop_races(verification);
    uv_close((uv_handle_t *)&verification->timer, on_closed);
}
