#include "solve/session_internal.h"

#include "base/clock.h"
#include "base/state_machine.h"
#include "base/text.h"
#include "selector/graph_bytes.h"
#include "smt/graph/builder.h"

/* Reading this much takes about as long as a trip to a worker thread. */
enum { LOOP_BYTES = 16 * 1024 };

static void set_phase(struct session *session, enum session_state phase)
{
    static const struct state_info states[] = {
        [SESSION_WAITING] = {"waiting",
                             TO(SESSION_RUNNING) | TO(SESSION_READING) | TO(SESSION_CLOSED)},
        [SESSION_RUNNING] = {"running", TO(SESSION_WAITING) | TO(SESSION_READING) |
                                            TO(SESSION_SOLVING) | TO(SESSION_ENDED)},
        [SESSION_READING] = {"reading", TO(SESSION_RUNNING) | TO(SESSION_CLOSED)},
        [SESSION_SOLVING] = {"solving", TO(SESSION_RUNNING) | TO(SESSION_CLOSED)},
        [SESSION_ENDED] = {"ended", TO(SESSION_CLOSED)},
        [SESSION_CLOSED] = {"closed", 0},
    };
    static const struct state_machine machine = {"session", states};
    state_move(&machine, session->phase, phase, session->setup.solve.race.requester.request, NULL);
    session->phase = phase;
}

static void free_session(struct session *session)
{
    smt_state_free(session->state);
    g_clear_pointer(&session->eligibility, smt_eligibility_unref);
    solve_setup_done(&session->setup.solve);
    g_free((float *)session->report.features);
    g_clear_pointer(&session->report.graph, g_bytes_unref);
    g_free(session->last.command);
    g_clear_pointer(&session->last.only, g_ptr_array_unref);
    text_free(session->last.model_constraints);
    g_ptr_array_unref(session->follow_up.tried);
    g_ptr_array_unref(session->follow_up.only);
    g_free(session->follow_up.spare);
    smt_transcripts_free(session->transcripts);
    model_checks_done(&session->model_checks);
    text_free(session->pending);
    text_free(session->replies);
    g_free(session);
}

/* Takes the features of the state, and chooses its candidates. */
static void describe_state(struct session *session)
{
    const struct smt_state *state = session->state;
    struct report *report = &session->report;
    g_free((float *)report->features);
    report->features = smt_features(&state->script->walker.counts);
    struct smt_eligibility *old = session->eligibility;
    session->eligibility =
        smt_eligibility_for(state, report->features, &session->setup.solve.portfolio, old);
    g_clear_pointer(&old, smt_eligibility_unref);
    report->logic = session_eligible(session)->logic;
    report->bytes = state->stack.text->len;
    if (session->need != SMT_NEEDS_QUERY && session->need != SMT_NEEDS_ACK)
        smt_state_key(state, report->key);
}

/* Carries out commands up to the next one that needs something. Any thread. */
static void read_commands(struct session *session, size_t *allowance)
{
    struct smt_state *state = session->state;
    struct report *report = &session->report;
    double started_s = clock_now_s();
    session->need = smt_state_advance(state, allowance, session->replies);
    if (session->need <= SMT_REFUSED || (session->need == SMT_FINISHED && state->script->fault))
        describe_state(session);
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

/* The session may be gone when this returns. */
static void end(struct session *session)
{
    set_phase(session, SESSION_ENDED);
    session->events->ended(session->owner);
}

static void wait_without_cores(struct session *session)
{
    set_phase(session, SESSION_WAITING);
    race_rest(pipeline_race(session->pipeline));
}

/* Gives the state what it has stopped for. Returns true if the session can go straight on. */
static bool meet_need(struct session *session)
{
    const struct smt_state *state = session->state;
    session->state_size = state->stack.text->len + state->script->text->len;
    send_replies(session);
    bool solving = false;
    switch (session->need) {
    case SMT_NEEDS_CHECK:
        solving = session_check(session);
        break;
    case SMT_NEEDS_QUERY: /* a data set has only checks */
        solving = session->setup.solve.race.plan_kind != PLAN_EXHAUSTIVE && follow_up_ask(session);
        break;
    case SMT_NEEDS_ACK:
        solving = session_ack(session);
        break;
    case SMT_REFUSED:
        session_refuse(session, state->refusal.message);
        break;
    case SMT_FINISHED:
        if (state->script->fault)
            session_refuse(session, state->script->fault);
        end(session);
        return false;
    case SMT_NEEDS_INPUT:
        if (session->pending->len || session->pending_last)
            break;
        wait_without_cores(session);
        session->events->idle(session->owner);
        return false;
    case SMT_NEEDS_ALLOWANCE:
        break;
    }
    if (solving)
        set_phase(session, SESSION_SOLVING);
    return !solving;
}

/* Only once the state has used up what it has, so that a long backlog is not copied twice. */
static void take_pending(struct session *session)
{
    struct smt_script *script = session->state->script;
    if (session->need != SMT_NEEDS_INPUT)
        return;
    g_string_append_len(script->text, session->pending->str, (gssize)session->pending->len);
    g_string_truncate(session->pending, 0);
    text_shrink(&session->pending);
    script->complete |= session->pending_last;
}

static void read_on_worker(uv_work_t *work)
{
    read_commands(work->data, &(size_t){SIZE_MAX});
}

static void on_read(uv_work_t *work, int status);

static void start_reading(struct session *session)
{
    const struct solve_setup *setup = &session->setup.solve;
    set_phase(session, SESSION_READING);
    workers_queue(setup->workers, setup->race.requester.usage, &session->reading, read_on_worker,
                  on_read);
}

/* Carries out commands until the session has to wait. It may be gone when this returns. */
static void run(struct session *session)
{
    size_t allowance = session->setup.takes_graph ? 0 : LOOP_BYTES; /* a graph is slow work */
    set_phase(session, SESSION_RUNNING);
    do {
        if (session->flow == FLOW_HALT) {
            end(session);
            return;
        }
        if (session->flow == FLOW_PAUSE) {
            wait_without_cores(session);
            return;
        }
        take_pending(session);
        if (!allowance) {
            start_reading(session);
            return;
        }
        read_commands(session, &allowance);
    } while (meet_need(session));
}

static void on_read(uv_work_t *work, int status)
{
    (void)status;
    struct session *session = work->data;
    if (session->phase == SESSION_CLOSED) {
        free_session(session);
        return;
    }
    set_phase(session, SESSION_RUNNING);
    if (meet_need(session))
        run(session);
}

static void on_solved(void *owner)
{
    if (!session_conclude(owner))
        run(owner);
}

static GString *on_graph_source(void *owner)
{
    return graph_source(((struct session *)owner)->state);
}

struct session *session_new(const struct session_setup *setup, struct smt_state *state,
                            const struct session_events *events, void *owner)
{
    static const struct pipeline_events pipeline_events = {
        on_solved,      session_review,       on_graph_source,
        session_search, .keep = session_keep, .vet = session_vet};
    struct session *session = g_new(struct session, 1);
    *session = (struct session){
        .setup = *setup,
        .events = events,
        .owner = owner,
        .reading.data = session,
        .state = state,
        .pending = g_string_new(NULL),
        .replies = g_string_new(NULL),
        .report = {.session = session, .limit_s = setup->solve.config->settings.horizon_s},
        .pipeline = pipeline_new(&setup->solve, &smt_driver, &pipeline_events, session),
        .last.model_constraints = g_string_new(NULL),
        .follow_up = {g_ptr_array_new(), .only = g_ptr_array_new()},
        .transcripts = smt_transcripts_new(),
    };
    session->setup.solve = solve_setup_copy(&setup->solve);
    session->model_checks =
        (struct model_checks){setup->solve.workers, .portfolio = &session->setup.solve.portfolio};
    if (session_checks_models(session))
        smt_state_require_models(state);
    return session;
}

void session_begin(struct session *session, bool at_once)
{
    if (at_once && session->state->script->text->len <= LOOP_BYTES)
        run(session);
    else
        start_reading(session);
}

void session_feed(struct session *session, const char *bytes, size_t length, bool last)
{
    g_string_append_len(session->pending, bytes, (gssize)length);
    session->pending_last |= last;
    if (session->phase == SESSION_WAITING)
        run(session);
}

void session_pause(struct session *session)
{
    session->flow = MAX(session->flow, FLOW_PAUSE);
}

void session_halt(struct session *session)
{
    session->flow = FLOW_HALT;
}

void session_resume(struct session *session)
{
    if (session->flow == FLOW_GO)
        return;
    session->flow = session->flow == FLOW_PAUSE ? FLOW_GO : FLOW_HALT;
    if (session->phase == SESSION_WAITING)
        run(session);
}

GString *session_print_check(const struct session *session)
{
    GString *script = g_string_new(NULL);
    smt_state_print(session->state, session->last.command, script);
    return script;
}

bool session_has_dialect(const struct session *session)
{
    return session->eligibility->has_dialect;
}

size_t session_size(const struct session *session)
{
    return session->state_size + session->pending->len;
}

void session_close(struct session *session)
{
    if (pipeline_cancel(session->pipeline) && session->need == SMT_NEEDS_CHECK)
        session_conclude(session);
    round_result_done(&session->result.round);
    pipeline_close(session->pipeline);
    session_end_look_up(session);
    bool is_on_worker = session->phase == SESSION_READING;
    set_phase(session, SESSION_CLOSED);
    if (!is_on_worker)
        free_session(session);
}
