#include "solve/rerun.h"

#include "solve/session.h"

struct rerun {
    struct session *session; /* one of these two */
    struct race *race;
    bool yields;
    GArray *runs;
    void (*ended)(void *owner);
    void *owner;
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
    (void)owner, (void)text, (void)length, (void)follows;
}

static void on_check(void *owner, const struct report *report)
{
    keep_runs(owner, report->check);
}

static void on_session_ended(void *owner)
{
    struct rerun *rerun = owner;
    rerun->ended(rerun->owner);
}

static void on_race_ended(void *owner, struct race_result *result)
{
    struct rerun *rerun = owner;
    keep_runs(rerun, &result->check);
    race_result_done(result);
    rerun->ended(rerun->owner);
}

struct rerun *rerun_start(const struct race_setup *setup, struct config *config,
                          struct portfolio portfolio, struct matter matter,
                          void (*ended)(void *owner), void *owner)
{
    static const struct session_events session_events = {on_text, on_check,
                                                         .ended = on_session_ended};
    static const struct race_events race_events = {.ended = on_race_ended};
    struct rerun *rerun = g_new(struct rerun, 1);
    *rerun = (struct rerun){
        .yields = setup->yields, g_array_new(FALSE, FALSE, sizeof(struct run)), ended, owner};
    if (matter.goal) {
        rerun->race = race_new(setup, config, NULL, &race_events, rerun);
        race_begin(rerun->race,
                   &(struct round){.eligible = &matter.goal->eligible, .goal = matter.goal});
        return rerun;
    }
    struct smt_script *script = smt_script_new(config->settings.max_nesting);
    g_string_free(script->text, TRUE);
    script->text = matter.script;
    script->complete = true;
    struct session_setup session = {*setup, config, .portfolio = portfolio, .stops_at_error = true};
    rerun->session =
        session_new(&session, smt_state_new(script, config, SMT_KEEP_TEXT), &session_events, rerun);
    session_begin(rerun->session, false);
    return rerun;
}

GArray *rerun_close(struct rerun *rerun)
{
    struct race_result result;
    if (rerun->race && race_cancel(rerun->race, &result)) {
        keep_runs(rerun, &result.check);
        race_result_done(&result);
    }
    g_clear_pointer(&rerun->race, race_close);
    g_clear_pointer(&rerun->session, session_close);
    GArray *runs = rerun->runs;
    g_free(rerun);
    return runs;
}
