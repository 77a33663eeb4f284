/* `solve` and `collect` for SMT: a session answers the script, and the client is told. */
#include "base/clock.h"
#include "server/handlers/collection.h"
#include "server/handlers/handlers.h"
#include "server/handlers/reply_writer.h"
#include "server/handlers/solving.h"
#include "server/input.h"

enum { MAX_ACKS_OWED = 10000 };

struct solve_smt {
    struct solving solving;
    struct session *session;
    struct reply_writer writer;
    GHashTable *winners;
    unsigned acks_owed;
    size_t held_back_bytes; /* by the writer, as last charged to the user */
    bool has_checked, overflowed;
};

/* What the writer holds back counts against the user too. */
static bool holds_too_much(struct request *request)
{
    enum { NEGLIGIBLE_BYTES = 1024 * 1024 };
    struct solve_smt *solve = request->state;
    const struct settings *settings = &request->config->settings;
    size_t bytes = reply_writer_size(&solve->writer);
    request->account->held_bytes += bytes - solve->held_back_bytes;
    solve->held_back_bytes = bytes;
    return bytes > settings->max_output_mib * MIB ||
           (bytes > NEGLIGIBLE_BYTES && account_is_overfull(request->account, settings));
}

/* A script can ask for any amount of text, so it waits while the client does not read. */
static void pass_on(struct request *request)
{
    struct solve_smt *solve = request->state;
    request_flush(request);
    if (!solve->session)
        return;
    solve->overflowed = solve->overflowed || holds_too_much(request);
    if (solve->overflowed)
        session_halt(solve->session);
    else if (connection_is_behind(request->connection))
        session_pause(solve->session);
}

static void resume(struct request *request)
{
    struct session *session = ((struct solve_smt *)request->state)->session;
    if (session)
        session_resume(session);
}

static void on_text(void *owner, const char *text, size_t length, bool follows)
{
    struct request *request = owner;
    if (is_collection(request))
        return;
    reply_writer_text(&((struct solve_smt *)request->state)->writer, text, length, follows);
    pass_on(request);
}

/* The client hears of a collection's checks only once they are stored. */
static void on_report(void *owner, const struct report *report)
{
    struct request *request = owner;
    struct solve_smt *solve = request->state;
    solve->has_checked = true;
    reply_writer_check(&solve->writer, report);
    if (!is_collection(request))
        pass_on(request);
    solving_record(request, report);
}

static void on_idle(void *owner)
{
    struct request *request = owner;
    struct solve_smt *solve = request->state;
    for (; solve->acks_owed; solve->acks_owed--)
        request_reply(request, FRAME_REPLY(ACK, ack, &(Vsel__Empty)VSEL__EMPTY__INIT));
    pass_on(request);
    journal_flush_now_and_then(&solve->solving.journal);
}

static void stop(struct request *request)
{
    g_clear_pointer(&((struct solve_smt *)request->state)->session, session_close);
}

static void on_ended(void *owner)
{
    struct request *request = owner;
    struct solve_smt *solve = request->state;
    stop(request);
    if (!solve->overflowed) {
        reply_writer_end(&solve->writer);
        solving_finish(request, solve->has_checked
                                    ? ""
                                    : "the script has no check-sat, so there is nothing to decide");
    } else if (solve->held_back_bytes <= request->config->settings.max_output_mib * MIB) {
        request_refuse_overfull(request);
    } else {
        request_refuse(request,
                       "the replies to one check are longer than the limit max_output_mib");
    }
}

static void set_limits(const struct request *request, struct session_setup *setup)
{
    const Vsel__Solve *asked = request->message->solve;
    setup->check_limit_s =
        input_limit_s(request, limit_least(asked->check_timeout_s, asked->wall_check_timeout_s));
    setup->wall_check_limit_s = asked->wall_check_timeout_s;
    setup->ends_at_s = asked->wall_timeout_s > 0 ? clock_now_s() + asked->wall_timeout_s : 0;
    /* A stream may last all day, so the site's limit holds for each of its checks. */
    double limit_s = limit_least(asked->timeout_s, asked->wall_timeout_s);
    setup->solve.race.limit_s = asked->stream ? limit_s : input_limit_s(request, limit_s);
}

/* Makes the state behave as the solver that the caller expects, with the caller's options. */
static int emulate(struct request *request, struct smt_state *state, struct error *error)
{
    const Vsel__Solve *asked = request->message->solve;
    state->wall_clock = asked->talk || asked->stream;
    smt_state_impersonate(state, input_emulated_solver(request->config, asked->persona));
    for (size_t i = 0; i < asked->n_options; i++)
        if (smt_state_preset(state, asked->options[i], error) < 0)
            return -EINVAL;
    return 0;
}

static void start_session(struct request *request)
{
    static const struct session_events events = {on_text, on_report, on_idle, on_ended};
    struct solve_smt *solve = request->state;
    bool collects = is_collection(request);
    struct smt_state *state =
        smt_state_new(g_steal_pointer(&request->script), request->config, SMT_KEEP_TEXT);
    struct error error;
    if (!collects && emulate(request, state, &error) < 0) {
        smt_state_free(state);
        request_fail(request, -EINVAL, &error);
        return;
    }
    bool talks = !collects && (request->message->solve->talk || request->message->solve->stream);
    struct session_setup setup = {solving_begin(request), .stops_at_error = !talks,
                                  .takes_graph = collects};
    if (!collects) {
        set_limits(request, &setup);
        setup.winners = solve->winners = g_hash_table_ref(request->connection->winners);
    }
    reply_writer_init(&solve->writer, request, talks);
    solve->session = session_new(&setup, state, &events, request);
    session_begin(solve->session, !collects);
}

static void start(struct request *request)
{
    solving_start(request, start_session);
}

static void feed(struct request *request, const Vsel__Chunk *chunk)
{
    struct solve_smt *solve = request->state;
    if (!request_check_size(request, session_size(solve->session) + chunk->data.len))
        return;
    solve->acks_owed += chunk->wants_ack != 0;
    if (solve->acks_owed > MAX_ACKS_OWED) {
        request_refuse(request, "a stream can wait for at most %d acks at once", MAX_ACKS_OWED);
        return;
    }
    session_feed(solve->session, (const char *)chunk->data.data, chunk->data.len, chunk->last);
}

static void release(struct request *request)
{
    struct solve_smt *solve = request->state;
    solving_release(request);
    request->account->held_bytes -= solve->held_back_bytes;
    reply_writer_done(&solve->writer);
    g_clear_pointer(&solve->winners, g_hash_table_unref);
}

const struct handler solve_smt_handler = {true, sizeof(struct solve_smt), start, stop, release,
                                          feed, .resume = resume};
