#include "solve/verify/c_verification.h"

#include "c/evidence.h"
#include "c/relocate.h"
#include "solve/entries.h"
#include "solve/planner.h"
#include "solve/verify/c_driver.h"

/* A probe may take as long as the proof did, or this long, within the task's limit. */
#define LEAST_PROBE_S 10.0

/* One goal or probe on its way. */
struct goal_run {
    struct verification *verification;
    const struct c_goal *goal;
    const struct eligible_set *eligible;
    struct goal_result *result;
    struct pipeline *pipeline;       /* NULL unless it is under way */
    struct core_request_group group; /* of its own, or goals would queue behind one another */
    GPtrArray *only;                 /* the configurations that may run; NULL for all */
    struct findings findings;
    double horizon_s;
};

struct verification {
    struct solve_setup setup;
    const struct verification_events *events;
    void *owner;
    struct c_task *task;
    GArray *eligible;
    struct goal_run *runs; /* this and `results` have the task's goals, and then its probes */
    struct goal_result *results;
    size_t probed; /* how many probes have been started */
    uv_timer_t timer;
};

static bool is_exhaustive(const struct verification *v)
{
    return v->setup.race.plan_kind == PLAN_EXHAUSTIVE;
}

static struct check_result *check_at(const struct verification *v, size_t index)
{
    return &v->results[index].round.check;
}

static void report(const struct goal_run *run, bool finished, bool worth_auditing)
{
    const struct verification *v = run->verification;
    const struct check_result *check = &run->result->round.check;
    struct report report = report_of_c_goal(run->goal);
    report.check = check;
    g_autoptr(GArray) refuted = check_result_bad_models(check);
    report.conflicting_runs = check->verdict == VERDICT_CONFLICT ? check->runs : refuted;
    report.limit_s = run->horizon_s;
    report.by_selector = run->result->by_selector;
    report.eligible = worth_auditing && !v->task->unread ? run->eligible : NULL;
    if (!run->goal->probe)
        v->events->report(v->owner, &report, finished);
}

static void stop_races(struct verification *v, bool worth_auditing)
{
    for (struct goal_run *run = v->runs; run < v->runs + v->eligible->len; run++) {
        if (run->pipeline && pipeline_cancel(run->pipeline))
            report(run, false, worth_auditing);
        g_clear_pointer(&run->pipeline, pipeline_close);
    }
}

/* The program is at fault only if Clang says so too. Otherwise the gap is the verifiers'. */
static void blame_program(void *owner, struct round_result *result)
{
    const struct c_task *task = ((struct goal_run *)owner)->goal->task;
    struct check_result *check = &result->check;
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

static void refuse(struct goal_run *run)
{
    struct check_result *check = &run->result->round.check;
    check_result_init(check);
    if (run->goal->task->obstacle) {
        check->reason = g_strdup(run->goal->task->obstacle);
        return;
    }
    check->reason = g_strconcat("no verifier can take this task", run->eligible->obstacles,
                                run->eligible->candidates->len
                                    ? "; the others gave wrong verdicts in the selector's training"
                                    : NULL,
                                NULL);
    blame_program(run, &run->result->round);
}

static ProtobufCBinaryData copy_bytes(const void *bytes, size_t length)
{
    return (ProtobufCBinaryData){length, g_memdup2(bytes, length)};
}

/* A counterexample is kept with the lines that it refers to. */
static bool keep(void *owner, Cached__Entry *entry)
{
    const struct goal_run *run = owner;
    const struct c_reach *reach = &run->goal->task->reach;
    Cached__Entry winner = *entry;
    winner.reply = winner.evidence = NULL;
    cache_put(solve_setup_cache(&run->verification->setup), run->goal->entry_key, &winner);
    if (*entry->reply || *entry->evidence) {
        entry->layout = copy_bytes(reach->layout, KEY_BYTES);
        entry->lines = copy_bytes(reach->lines->data, reach->lines->len * sizeof(struct c_line));
    }
    return true;
}

/* Moves a counterexample to today's lines. */
static bool adopt(void *owner, Cached__Entry *entry)
{
    const struct goal_run *run = owner;
    const struct c_reach *reach = &run->goal->task->reach;
    if (!*entry->reply && !*entry->evidence)
        return true;
    if (entry->layout.len != KEY_BYTES ||
        memcmp(entry->layout.data, reach->layout, KEY_BYTES) != 0 ||
        entry->lines.len != reach->lines->len * sizeof(struct c_line))
        return false;
    if (!entry->lines.len || memcmp(entry->lines.data, reach->lines->data, entry->lines.len) == 0)
        return true;
    const struct c_line *before = (const void *)entry->lines.data;
    const struct solver *solver = entry_source(&run->verification->setup, entry)->solver;
    const GRegex *in_trace = solver->verifier.patterns[OUTPUT_LINES].regex;
    g_autoptr(GRegex) in_evidence = g_regex_new(C_EVIDENCE_PLACES, G_REGEX_RAW, 0, NULL);
    char *trace = in_trace        ? c_relocate(entry->reply, in_trace, before, reach->lines)
                  : *entry->reply ? NULL
                                  : g_strdup("");
    char *evidence = c_relocate(entry->evidence, in_evidence, before, reach->lines);
    entry_set_text(&entry->reply, trace);
    entry_set_text(&entry->evidence, evidence);
    return trace && evidence;
}

static void on_solved(void *owner);

/* Returns true if the result is there at once. */
static bool solve(struct goal_run *run, double limit_s)
{
    static const struct pipeline_events events = {on_solved, .review = blame_program,
                                                  .adopt = adopt, .keep = keep};
    struct verification *v = run->verification;
    struct solve_setup setup = v->setup;
    setup.race.limit_s = limit_s;
    if (run != v->runs && !run->goal->probe && !is_exhaustive(v))
        setup.race.group = &run->group;
    run->horizon_s = limit_s > 0 ? limit_s : setup.config->settings.horizon_s;

    run->findings = (struct findings){.near_key = run->goal->entry_key};
    struct goal goal = {
        .round = {run->eligible, run->only, run->goal, .demands.is_check = true,
                  .opening.presolver = NO_SOLVER},
        .features = v->task->unread ? NULL : run->goal->features,
        .horizon_s = run->horizon_s,
        .is_limited = limit_s > 0,
        .key = run->goal->reach_key,

        .findings = &run->findings,
        .skips_look_up = v->task->question.wants_witness,
    };
    run->pipeline = pipeline_new(&setup, &c_driver, &events, run);
    if (!pipeline_solve(run->pipeline, &goal, run->result))
        return false;
    g_clear_pointer(&run->pipeline, pipeline_close);
    return true;
}

static bool is_vacuous(const struct verification *v)
{
    for (size_t i = 0; i < v->probed; i++)
        if (check_at(v, v->task->goal_count + i)->verdict == VERDICT_TRUE)
            return true;
    return false;
}

/* Returns false if there is nothing more to find out. A collection has no use for probes. */
static bool start_probe(struct verification *v, double spent_s)
{
    double limit_s = MAX(spent_s, LEAST_PROBE_S);
    if (v->setup.race.limit_s > 0)
        limit_s = MIN(limit_s, v->setup.race.limit_s - v->task->features_s - spent_s);
    while (!is_exhaustive(v) && limit_s > 0 && v->probed < v->task->probe_count && !is_vacuous(v)) {
        struct goal_run *run = &v->runs[v->task->goal_count + v->probed++];
        if (run->eligible->candidates->len && !solve(run, limit_s))
            return true;
    }
    return false;
}

/* Among equal verdicts, the one that took longest. */
static bool outweighs(const struct check_result *one, const struct check_result *other)
{
    int lead = verdict_weight(one->verdict) - verdict_weight(other->verdict);
    return lead > 0 || (lead == 0 && one->wall_s > other->wall_s);
}

static void conclude(struct verification *v)
{
    stop_races(v, false); /* another goal has settled the task */
    g_autoptr(GArray) runs = g_array_new(FALSE, FALSE, sizeof(struct run));
    size_t decisive = 0;
    double wall_s = 0, saved_s = 0;
    bool all_cached = true;
    for (size_t i = 0; i < v->task->goal_count; i++) {
        const struct check_result *check = check_at(v, i);
        if (check->runs)
            g_array_append_vals(runs, check->runs->data, check->runs->len);
        decisive = outweighs(check, check_at(v, decisive)) ? i : decisive;
        wall_s = MAX(wall_s, check->wall_s);
        saved_s = MAX(saved_s, check->saved_s);
        all_cached = all_cached && check->cached;
    }
    for (size_t i = 0; i < v->probed; i++)
        wall_s += check_at(v, v->task->goal_count + i)->wall_s;
    struct check_result check = *check_at(v, decisive);
    if (check.verdict == VERDICT_TRUE && start_probe(v, wall_s))
        return;
    check.runs = runs;
    check.saved_s = MAX(saved_s - wall_s, 0);
    check.wall_s = wall_s + v->task->features_s;
    check.cached = all_cached || (check.cached && check.verdict == VERDICT_FALSE);
    v->events->ended(v->owner,
                     &(struct task_result){v->task, check, v->results, decisive, is_vacuous(v)});
}

/* One violation settles a task, and a proof needs all its goals. */
static bool is_settled(const struct verification *v)
{
    bool all_over = true;
    for (size_t i = 0; i < v->task->goal_count; i++) {
        if (check_at(v, i)->verdict == VERDICT_FALSE && !is_exhaustive(v))
            return true;
        all_over = all_over && !v->runs[i].pipeline;
    }
    return all_over;
}

static void on_solved(void *owner)
{
    struct goal_run *run = owner;
    g_clear_pointer(&run->pipeline, pipeline_close);
    report(run, true, true);
    if (is_settled(run->verification))
        conclude(run->verification);
}

/* Goals that must share a core share the limit too. */
static double limit_for_goal(const struct verification *v)
{
    const struct race_setup *race = &v->setup.race;
    if (is_exhaustive(v) || race->limit_s <= 0)
        return race->limit_s;
    double left_s = MAX(race->limit_s - v->task->features_s, race->limit_s / 4);
    return left_s * MIN((double)race->scheduler->cores / (double)v->task->goal_count, 1);
}

static void on_start(uv_timer_t *timer)
{
    struct verification *v = timer->data;
    for (struct goal_run *run = v->runs; run < v->runs + v->task->goal_count; run++) {
        run->only = is_exhaustive(v) ? NULL : planner_cleared(run->eligible, v->setup.selector);
        if (!run->eligible->candidates->len || (run->only && !run->only->len))
            refuse(run);
        else if (solve(run, limit_for_goal(v)))
            report(run, true, true);
    }
    if (is_settled(v))
        conclude(v);
}

struct verification *verification_start(const struct solve_setup *setup, struct c_task *task,
                                        GArray *eligible, const struct verification_events *events,
                                        void *owner)
{
    struct verification *v = g_new(struct verification, 1);
    *v = (struct verification){.setup = solve_setup_copy(setup),
                               .events = events,
                               .owner = owner,
                               .task = task,
                               .eligible = eligible,
                               .runs = g_new(struct goal_run, eligible->len),
                               .results = g_new0(struct goal_result, eligible->len)};
    for (size_t i = 0; i < eligible->len; i++)
        v->runs[i] = (struct goal_run){v, c_task_goal(task, i),
                                       &g_array_index(eligible, struct eligible_set, i),
                                       .result = &v->results[i]};
    uv_timer_init(setup->race.scheduler->timer.loop, &v->timer);
    v->timer.data = v;
    uv_timer_start(&v->timer, on_start, 0, 0);
    return v;
}

static void on_closed(uv_handle_t *timer)
{
    g_autofree struct verification *v = timer->data;
    for (size_t i = 0; i < v->eligible->len; i++) {
        round_result_done(&v->results[i].round);
        g_clear_pointer(&v->runs[i].only, g_ptr_array_unref);
    }
    g_free(v->results);
    g_free(v->runs);
    g_array_unref(v->eligible);
    c_task_unref(v->task);
    solve_setup_done(&v->setup);
}

void verification_close(struct verification *verification)
{
    stop_races(verification, true);
    uv_close((uv_handle_t *)&verification->timer, on_closed);
}
