/* solve and collect for SMT: a session answers the script, the client is told, and the runs are
 * logged. */
#include "base/clock.h"
#include "online/conflicts.h"
#include "online/journal.h"
#include "server/handlers/collection.h"
#include "server/handlers/handlers.h"
#include "server/handlers/reply_writer.h"
#include "server/input.h"
#include "server/portfolio.h"

enum { MAX_ACKS_OWED = 10000 };

struct solve {
    struct session *session;
    const struct session *audited; /* the same, also while it closes */
    struct reply_writer reply_writer;
    struct journal journal;
    GHashTable *winners;
    unsigned acks_owed;
    size_t told_bytes;
    bool checked, overflowed;
};

/* What the teller holds back counts against the user too. */
static bool holds_too_much(struct request *request)
{
    enum { NEGLIGIBLE_BYTES = 1024 * 1024 };
    struct solve *solve = request->state;
    const struct settings *settings = &request->config->settings;
    size_t bytes = reply_writer_size(&solve->reply_writer);
    request->account->held_bytes += bytes - solve->told_bytes;
    solve->told_bytes = bytes;
    return bytes > settings->max_output_mib * MIB ||
           (bytes > NEGLIGIBLE_BYTES && account_is_overfull(request->account, settings));
}

/* A script can ask for any amount of text, so it waits while the client does not read. */
static void pass_on(struct request *request)
{
    struct solve *solve = request->state;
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
    struct session *session = ((struct solve *)request->state)->session;
    if (session)
        session_resume(session);
}

static void on_text(void *owner, const char *text, size_t length, bool follows)
{
    struct request *request = owner;
    if (is_collection(request))
        return;
    reply_writer_text(&((struct solve *)request->state)->reply_writer, text, length, follows);
    pass_on(request);
}

/* The client hears of a collection's checks only once they are stored. */
static void on_check(void *owner, const struct report *report)
{
    struct request *request = owner;
    struct solve *solve = request->state;
    solve->checked = true;
    if (report->conflicting_runs)
        conflicts_raise(request->server,
                        &(struct accusation){request->config, request->owner, solve->journal.name,
                                             report->logic, report->conflicting_runs,
                                             .script = report->reproducer, .live = true});
    reply_writer_check(&solve->reply_writer, report);
    if (!is_collection(request))
        pass_on(request);
    const struct record *begun = journal_add(&solve->journal, report);
    if (!is_collection(request) &&
        auditor_consider(&request->server->auditor, request, report, begun,
                         (struct origin){.session = solve->audited}))
        journal_flush(&solve->journal);
}

static void on_idle(void *owner)
{
    struct request *request = owner;
    struct solve *solve = request->state;
    for (; solve->acks_owed; solve->acks_owed--)
        request_reply(request, FRAME_REPLY(ACK, ack, &(Vsel__Empty)VSEL__EMPTY__INIT));
    pass_on(request);
    journal_flush_now_and_then(&solve->journal);
}

static void stop(struct request *request)
{
    g_clear_pointer(&((struct solve *)request->state)->session, session_close);
}

static void finish(struct request *request)
{
    struct solve *solve = request->state;
    journal_flush(
        &solve->journal); /* first, so that the client's next request sees it in the log */
    request_finish(request, VSEL__DONE__CODE__OK,
                   solve->checked ? ""
                                  : "the script has no check-sat, so there is nothing to decide");
}

static int store_collection(struct request *request, struct database *db, struct error *error)
{
    struct record *record = g_steal_pointer(&((struct solve *)request->state)->journal.record);
    record->dataset = g_strdup(request->message->collect->dataset);
    int r = record_write(db, record, error);
    record_free(record);
    return r;
}

static void on_ended(void *owner)
{
    struct request *request = owner;
    struct solve *solve = request->state;
    stop(request);
    if (solve->overflowed && solve->told_bytes <= request->config->settings.max_output_mib * MIB) {
        request_refuse_overfull(request);
        return;
    }
    if (solve->overflowed) {
        request_refuse(request,
                       "the replies to one check are longer than the limit max_output_mib");
        return;
    }
    reply_writer_end(&solve->reply_writer);
    if (is_collection(request) && solve->journal.record)
        request_store(request, store_collection, journal_finish);
    else
        finish(request);
}

static void start_session(struct request *request, struct session_setup *setup,
                          struct smt_state *state, bool talks)
{
    static const struct session_events events = {on_text, on_check, on_idle, on_ended};
    struct solve *solve = request->state;
    setup->config = request->config;
    setup->selector = request->selector;
    setup->user = request->owner;
    setup->stops_at_error = !talks;
    setup->portfolio = request->portfolio;
    solve->journal = journal_for(request, is_collection(request) ? 1 : setup->race.cores);
    reply_writer_init(&solve->reply_writer, request, talks);
    solve->audited = solve->session = session_new(setup, state, &events, request);
    session_begin(solve->session, !is_collection(request));
}

static struct smt_state *take_script(struct request *request)
{
    return smt_state_new(g_steal_pointer(&request->script), request->config, SMT_KEEP_TEXT);
}

static void start_solving(struct request *request)
{
    const Vsel__Solve *asked = request->message->solve;
    const struct settings *settings = &request->config->settings;
    struct solve *solve = request->state;
    if (!input_check_timeout(request, asked->timeout_s) ||
        !input_check_timeout(request, asked->check_timeout_s) ||
        !input_check_timeout(request, asked->wall_timeout_s) ||
        !input_check_timeout(request, asked->wall_check_timeout_s) ||
        !portfolio_make(request, (struct portfolio_wish){.pattern = asked->solver}))
        return;
    solve->winners = g_hash_table_ref(request->connection->winners);
    struct session_setup setup = {
        .race = input_race_setup(request, asked->cores, asked->memory_mib),
        .check_limit_s = input_limit_s(
            request, limit_least(asked->check_timeout_s, asked->wall_check_timeout_s)),
        .ends_at_s = asked->wall_timeout_s > 0 ? clock_now_s() + asked->wall_timeout_s : 0,
        .wall_check_limit_s = asked->wall_check_timeout_s,
        .cross_check = asked->cross_check || settings->cross_check,
        .cache = asked->no_cache ? NULL : &request->server->cache,
        .winners = solve->winners,
        .explores = input_explores(request),
    };
    /* A stream may last all day, so the site's limit holds for each of its checks. */
    double limit_s = limit_least(asked->timeout_s, asked->wall_timeout_s);
    setup.race.limit_s = asked->stream ? limit_s : input_limit_s(request, limit_s);

    struct smt_state *state = take_script(request);
    state->wall_clock = asked->talk || asked->stream;
    request->portfolio.emulated_solver = input_emulated_solver(request->config, asked->persona);
    smt_state_impersonate(state, request->portfolio.emulated_solver);
    struct error error;
    for (size_t i = 0; i < asked->n_options; i++) {
        if (smt_state_preset(state, asked->options[i], &error) < 0) {
            smt_state_free(state);
            request_fail(request, -EINVAL, &error);
            return;
        }
    }
    start_session(request, &setup, state, asked->talk || asked->stream);
}

static void start_collecting(struct request *request)
{
    start_session(request,
                  &(struct session_setup){.race = collection_setup(request), .takes_graph = true},
                  take_script(request), false);
}

static void start(struct request *request)
{
    if (is_collection(request))
        collection_start(request, start_collecting);
    else
        start_solving(request);
}

static void feed(struct request *request, const Vsel__Chunk *chunk)
{
    struct solve *solve = request->state;
    if (!request_check_size(request, session_size(solve->session) + chunk->data.len))
        return;
    solve->acks_owed += chunk->wants_ack != 0;
    if (solve->acks_owed > MAX_ACKS_OWED) {
        request_refuse(request, "a stream can wait for at most %d acks at once", MAX_ACKS_OWED);
        return;
    }
    session_feed(solve->session, (const char *)chunk->data.data, chunk->data.len, chunk->last);
}

/* What a cancelled collection has run is logged too, outside its data set. */
static void release(struct request *request)
{
    struct solve *solve = request->state;
    journal_flush(&solve->journal);
    request->account->held_bytes -= solve->told_bytes;
    reply_writer_done(&solve->reply_writer);
    g_clear_pointer(&solve->winners, g_hash_table_unref);
}

const struct handler solve_handler = {true, sizeof(struct solve), start, stop, release,
                                      feed, .resume = resume};
