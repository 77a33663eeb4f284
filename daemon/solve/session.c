#include "solve/session_internal.h"

#include "base/clock.h"
#include "base/text.h"
#include "selector/graph_bytes.h"
#include "solve/planner.h"

/* Reading this much takes about as long as a trip to the worker pool. */
enum { LOOP_BYTES = 16 * 1024 };

struct job {
    uv_work_t work;
    struct session *session;

    /* For planning, which goes on while the session does: */
    uint64_t round;
    struct smt_eligibility *eligibility;
    float *features;
    GString *graph_source; /* or NULL */
    double limit_s;
    GPtrArray *plans;
    bool by_selector;
};

static void release(struct session *session)
{
    if (--session->holds)
        return;
    smt_state_free(session->state);
    g_clear_pointer(&session->eligibility, smt_eligibility_unref);
    g_clear_pointer(&session->setup.selector, selector_unref);
    g_clear_pointer(&session->setup.portfolio.configurations, g_ptr_array_unref);
    config_unref(session->setup.config);
    g_free((float *)session->report.features);
    g_clear_pointer(&session->report.graph, g_bytes_unref);
    g_free(session->last.command);
    g_free(session->last.only);
    text_free(session->last.model_constraints);
    g_ptr_array_unref(session->query.tried);
    g_free(session->query.spare);
    g_free(session->query.only);
    smt_transcripts_free(session->transcripts);
    text_free(session->pending);
    text_free(session->replies);
    g_free(session);
}

static void queue(struct session *session, struct job job, uv_work_cb work, uv_after_work_cb done)
{
    job.session = session;
    session->holds++;
    workers_queue(session->setup.race.workers, session->setup.race.requester.usage,
                  g_memdup2(&job, sizeof job), work, done);
}

/* Carries out commands, and looks at the state where they stop. Any thread. */
static void advance(struct session *session, size_t *allowance)
{
    struct smt_state *state = session->state;
    struct report *report = &session->report;
    double started_s = clock_now_s();
    session->need = smt_state_advance(state, allowance, session->replies);
    if (session->need <= SMT_REFUSED || (session->need == SMT_FINISHED && state->script->fault)) {
        g_free((float *)report->features);
        report->features = smt_features(&state->script->walker.counts);
        struct smt_eligibility *old = session->eligibility;
        session->eligibility =
            smt_eligibility_for(state, report->features, &session->setup.portfolio, old);
        g_clear_pointer(&old, smt_eligibility_unref);
        report->logic = session->eligibility->eligible.logic;
        report->bytes = state->stack.text->len;
        if (session->need != SMT_NEEDS_QUERY && session->need != SMT_NEEDS_ACK)
            smt_state_key(state, report->key);
    }
    report->features_s += clock_now_s() - started_s;
    if (session->setup.takes_graph && session->need == SMT_NEEDS_CHECK && report->graph_s == 0) {
        g_autoptr(graph_t) graph = graph_of_state(state, &report->graph_s);
        report->graph = graph_to_bytes(graph);
    }
}

static void send_replies(struct session *session)
{
    const struct smt_state *state = session->state;
    GString *replies = session->replies;
    bool followed =
        state->moved_on_at != SIZE_MAX || (state->following_up && session->need != SMT_NEEDS_CHECK);
    size_t split = followed ? MIN(state->moved_on_at, replies->len) : 0;
    if (split)
        session->events->text(session->owner, replies->str, split, true);
    if (split < replies->len)
        session->events->text(session->owner, replies->str + split, replies->len - split, false);
    g_string_truncate(replies, 0);
}

static bool has_failed(const struct session *session)
{
    return session->halted || (session->setup.stops_at_error && session->failed);
}

/* Acts on what the last advance found. Returns true if the session can go straight on. */
static bool act(struct session *session)
{
    const struct smt_state *state = session->state;
    session->state_size = state->stack.text->len + state->script->text->len;
    send_replies(session);
    switch (session->need) {
    case SMT_NEEDS_CHECK:
        session->busy = asking_check(session);
        break;
    case SMT_NEEDS_QUERY:
        session->busy = !session->setup.race.exhaustive && follow_up_ask(session);
        break;
    case SMT_NEEDS_ACK:
        session->busy = asking_ack(session);
        break;
    case SMT_REFUSED:
        asking_refuse(session, state->refusal.message);
        break;
    case SMT_FINISHED:
        if (state->script->fault)
            asking_refuse(session, state->script->fault);
        session->events->ended(session->owner);
        return false;
    case SMT_NEEDS_INPUT:
        if (session->pending->len || session->pending_last)
            break;
        race_rest(session->race);
        session->events->idle(session->owner);
        return false;
    case SMT_NEEDS_ALLOWANCE:
        break;
    }
    return !session->busy;
}

static void take_pending(struct session *session)
{
    struct smt_script *script = session->state->script;
    /* Only once the state has used up what it has, so that a long backlog is not copied twice. */
    if (session->need != SMT_NEEDS_INPUT)
        return;
    g_string_append_len(script->text, session->pending->str, (gssize)session->pending->len);
    g_string_truncate(session->pending, 0);
    text_shrink(&session->pending);
    script->complete |= session->pending_last;
}

static void read_on_pool(uv_work_t *work)
{
    advance(((struct job *)work)->session, &(size_t){SIZE_MAX});
}

static void on_read(uv_work_t *work, int status);

static void read_later(struct session *session)
{
    session->busy = true;
    queue(session, (struct job){0}, read_on_pool, on_read);
}

static void go_on(struct session *session)
{
    size_t allowance = session->setup.takes_graph ? 0 : LOOP_BYTES; /* a graph is slow work */
    do {
        if (has_failed(session)) {
            session->events->ended(session->owner);
            return;
        }
        if (session->paused) {
            race_rest(session->race);
            return;
        }
        take_pending(session);
        if (!allowance) {
            read_later(session);
            return;
        }
        advance(session, &allowance);
    } while (act(session));
}

static void on_read(uv_work_t *work, int status)
{
    (void)status;
    struct session *session = ((struct job *)work)->session;
    g_free(work);
    session->busy = false;
    if (!session->closed && act(session))
        go_on(session);
    release(session);
}

static void plan_on_pool(uv_work_t *work)
{
    struct job *job = (struct job *)work;
    const struct session_setup *setup = &job->session->setup;
    job->by_selector = planner_selector_applies(&job->eligibility->eligible, setup->selector);
    g_autoptr(graph_t) graph = graph_build(job->graph_source);
    g_autofree float *view =
        graph
            ? selector_view(selector_part(setup->selector, job->eligibility->eligible.logic), graph)
            : NULL;
    job->plans = planner_plans(&job->eligibility->eligible, (struct looks){job->features, view},
                               job->by_selector ? setup->selector : NULL, setup->race.cores,
                               job->limit_s, setup->explores);
}

static void on_planned(uv_work_t *work, int status)
{
    (void)status;
    g_autofree struct job *job = (struct job *)work;
    struct session *session = job->session;
    if (!session->closed && job->round == session->rounds) {
        session->report.by_selector = job->by_selector;
        race_plan(session->race, job->plans);
    } else {
        g_ptr_array_unref(job->plans);
    }
    smt_eligibility_unref(job->eligibility);
    g_free(job->features);
    text_free(job->graph_source);
    release(session);
}

static void on_needs_plan(void *owner)
{
    struct session *session = owner;
    struct job job = {
        .round = session->rounds,
        .eligibility = smt_eligibility_ref(session->eligibility),
        .features = g_memdup2(session->report.features, smt_feature_count() * sizeof(float)),
        .limit_s = session->report.limit_s,
    };
    if (!session->setup.race.exhaustive &&
        planner_wants_graph(&job.eligibility->eligible, session->setup.selector))
        job.graph_source = graph_source(session->state);
    session->report.planned = true;
    queue(session, job, plan_on_pool, on_planned);
}

static void on_round_ended(void *owner, struct race_result *result)
{
    struct session *session = owner;
    session->rounds++;
    session->busy = asking_conclude(session, result);
    race_result_done(result);
    if (!session->busy)
        go_on(session);
}

struct session *session_new(const struct session_setup *setup, struct smt_state *state,
                            const struct session_events *events, void *owner)
{
    static const struct race_events race_events = {on_needs_plan, on_round_ended};
    struct session *session = g_new(struct session, 1);
    *session = (struct session){
        .setup = *setup,
        .events = events,
        .owner = owner,
        .state = state,
        .race = race_new(&setup->race, setup->config, state, &race_events, session),
        .holds = 1,
        .pending = g_string_new(NULL),
        .replies = g_string_new(NULL),
        .last.model_constraints = g_string_new(NULL),
        .query.tried = g_ptr_array_new(),
        .transcripts = smt_transcripts_new(),
        .report.limit_s = setup->config->settings.horizon_s,
    };
    config_ref(setup->config);
    if (setup->portfolio.configurations)
        g_ptr_array_ref(setup->portfolio.configurations);
    if (setup->selector)
        selector_ref(setup->selector);
    return session;
}

void session_begin(struct session *session, bool at_once)
{
    if (at_once && session->state->script->text->len <= LOOP_BYTES)
        go_on(session);
    else
        read_later(session);
}

void session_feed(struct session *session, const char *bytes, size_t length, bool last)
{
    g_string_append_len(session->pending, bytes, (gssize)length);
    session->pending_last |= last;
    if (!session->busy)
        go_on(session);
}

void session_pause(struct session *session)
{
    session->paused = true;
}

void session_resume(struct session *session)
{
    bool stands = session->paused && !session->busy;
    session->paused = false;
    if (stands)
        go_on(session);
}

void session_halt(struct session *session)
{
    session->halted = true;
}

GString *session_print_check(const struct session *session)
{
    GString *script = g_string_new(NULL);
    smt_state_print(session->state, session->last.command, script);
    return script;
}

size_t session_size(const struct session *session)
{
    return session->state_size + session->pending->len;
}

void session_close(struct session *session)
{
    struct race_result result;
    if (race_cancel(session->race, &result)) {
        if (session->need == SMT_NEEDS_CHECK)
            asking_conclude(session, &result);
        race_result_done(&result);
    }
    race_close(session->race);
    session->closed = true;
    release(session);
}
