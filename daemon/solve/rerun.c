#include "solve/rerun.h"

#include "base/text.h"
#include "solve/session.h"
#include "solve/verify/c_driver.h"
#include "solve/verify/c_eligibility.h"

struct rerun {
    bool yields;
    GArray *runs;
    void (*ended)(void *owner);
    void *owner;
    struct rerun_watch watch;

    /* For a script: */
    struct session *session;
    GString *replies;

    /* For a goal of a C task: */
    struct c_task *task;
    const struct c_goal *goal;
    struct eligible_set eligible;
    struct pipeline *pipeline; /* NULL if no configuration is eligible */
    struct goal_result result;
    uv_timer_t timer; /* to end that case from the loop */
};

static void keep_runs(struct rerun *rerun, const struct check_result *check)
{
    for (size_t i = 0; i < check->runs->len; i++) {
        struct run run = g_array_index(check->runs, struct run, i);
        run = rerun->yields ? run_unhindered(run) : run;
        g_array_append_val(rerun->runs, run);
    }
}

static void on_text(void *owner, const char *text, size_t length, bool follows)
{
    (void)follows;
    g_string_append_len(((struct rerun *)owner)->replies, text, (gssize)length);
}

static void on_report(void *owner, const struct report *report)
{
    struct rerun *rerun = owner;
    keep_runs(rerun, report->check);
    if (rerun->watch.report)
        rerun->watch.report(rerun->owner, report);
}

static void on_ended(void *owner)
{
    struct rerun *rerun = owner;
    rerun->ended(rerun->owner);
}

static void on_timer(uv_timer_t *timer)
{
    on_ended(timer->data);
}

static void start_script(struct rerun *rerun, const struct solve_setup *setup, const GString *text)
{
    static const struct session_events events = {on_text, on_report, .ended = on_ended};
    struct smt_script *script = smt_script_of(text, setup->config->settings.max_nesting);
    rerun->replies = g_string_new(NULL);
    rerun->session =
        session_new(&(struct session_setup){*setup, .stops_at_error = true,
                                            .check_limit_s = rerun->watch.check_limit_s},
                    smt_state_new(script, setup->config, SMT_KEEP_TEXT), &events, rerun);
    session_begin(rerun->session, false);
}

static void on_c_goal_solved(void *owner)
{
    struct rerun *rerun = owner;
    struct report report = report_of_c_goal(rerun->goal);
    report.check = &rerun->result.round.check;
    report.eligible = &rerun->eligible;
    report.conflicting_runs = report.check->verdict == VERDICT_CONFLICT ? report.check->runs : NULL;
    if (rerun->watch.report)
        rerun->watch.report(rerun->owner, &report);
    on_ended(rerun);
}

static void start_c_goal(struct rerun *rerun, const struct solve_setup *setup,
                         const struct c_goal *goal)
{
    static const struct pipeline_events events = {.solved = on_c_goal_solved};
    rerun->goal = goal;
    rerun->task = c_task_ref(goal->task);
    c_eligibility_choose(&rerun->eligible, goal, setup->config, &setup->portfolio);
    if (!rerun->eligible.candidates->len) {
        uv_timer_start(&rerun->timer, on_timer, 0, 0);
        return;
    }
    rerun->pipeline = pipeline_new(setup, &c_driver, &events, rerun);
    pipeline_solve(
        rerun->pipeline,
        &(struct goal){.round = {&rerun->eligible, .input = goal, .demands.is_check = true,
                                 .opening.presolver = NO_SOLVER},
                       .features = goal->task->unread ? NULL : goal->features,
                       .horizon_s = setup->race.limit_s},
        &rerun->result);
}

struct rerun *rerun_start(const struct solve_setup *setup, struct goal_input input,
                          void (*ended)(void *owner), void *owner)
{
    return rerun_start_watched(setup, input, (struct rerun_watch){0}, ended, owner);
}

struct rerun *rerun_start_watched(const struct solve_setup *setup, struct goal_input input,
                                  struct rerun_watch watch, void (*ended)(void *owner), void *owner)
{
    struct rerun *rerun = g_new(struct rerun, 1);
    *rerun = (struct rerun){setup->race.yields, g_array_new(FALSE, FALSE, sizeof(struct run)),
                            ended, owner, .watch = watch};
    uv_timer_init(setup->race.scheduler->timer.loop, &rerun->timer);
    rerun->timer.data = rerun;
    if (input.script)
        start_script(rerun, setup, input.script);
    else
        start_c_goal(rerun, setup, input.c_goal);
    return rerun;
}

const char *rerun_replies(const struct rerun *rerun)
{
    return rerun->replies->str;
}

static void on_closed(uv_handle_t *timer)
{
    g_free(timer->data);
}

GArray *rerun_close(struct rerun *rerun)
{
    rerun->watch.report = NULL;
    g_clear_pointer(&rerun->session, session_close);
    text_free(rerun->replies);
    if (rerun->pipeline)
        pipeline_cancel(rerun->pipeline);
    if (rerun->result.round.check.runs)
        keep_runs(rerun, &rerun->result.round.check);
    round_result_done(&rerun->result.round);
    g_clear_pointer(&rerun->pipeline, pipeline_close);
    eligible_set_done(&rerun->eligible);
    c_task_unref(rerun->task);
    uv_close((uv_handle_t *)&rerun->timer, on_closed);
    return rerun->runs;
}
