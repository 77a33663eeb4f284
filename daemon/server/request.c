#include "server/request.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "server/handlers/handlers.h"

enum { MAX_NAME_BYTES = 4096, SPARE_REQUESTS = 256 };

static const struct handler *const handlers[] = {
    [VSEL__REQUEST__BODY_SOLVE] = &solve_handler,
    [VSEL__REQUEST__BODY_SELECT] = &select_handler,
    [VSEL__REQUEST__BODY_FEATURES] = &features_handler,
    [VSEL__REQUEST__BODY_GRAPH] = &graph_handler,
    [VSEL__REQUEST__BODY_COLLECT] = &solve_handler,
    [VSEL__REQUEST__BODY_IMPORT_INPUT] = &import_input_handler,
    [VSEL__REQUEST__BODY_IMPORT_ROW] = &import_row_handler,
    [VSEL__REQUEST__BODY_IMPORT_COMMIT] = &import_commit_handler,
    [VSEL__REQUEST__BODY_TRAIN] = &trainer_handler,
    [VSEL__REQUEST__BODY_EVALUATE] = &trainer_handler,
    [VSEL__REQUEST__BODY_EXPORT_DATA] = &trainer_handler,
    [VSEL__REQUEST__BODY_REPORT] = &trainer_handler,
    [VSEL__REQUEST__BODY_STATUS] = &status_handler,
    [VSEL__REQUEST__BODY_SOLVERS] = &solvers_handler,
    [VSEL__REQUEST__BODY_HISTORY] = &history_handler,
    [VSEL__REQUEST__BODY_MODELS] = &selectors_handler,
    [VSEL__REQUEST__BODY_IMPORT_MODEL] = &import_selector_handler,
    [VSEL__REQUEST__BODY_CONFLICTS] = &conflicts_handler,
    [VSEL__REQUEST__BODY_MERGE] = &merge_handler,
    [VSEL__REQUEST__BODY_DROP] = &drop_handler,
    [VSEL__REQUEST__BODY_REVOKE] = &revoke_handler,
    [VSEL__REQUEST__BODY_BACKUP] = &trainer_handler,
    [VSEL__REQUEST__BODY_METRICS] = &metrics_handler,
    [VSEL__REQUEST__BODY_STOP] = &stop_handler,
};

struct step {
    uv_work_t on_pool;
    struct request *request;
    int (*work)(struct request *, struct error *);
    int (*store_work)(struct request *, struct database *, struct error *);
    void (*then)(struct request *);
    int result;
    struct error error;
};

static void release(struct request *request)
{
    if (--request->holds)
        return;
    if (request->handler->release)
        request->handler->release(request);
    request->account->requests--;
    request->account->held_bytes -= request->held_bytes;
    smt_script_free(request->script);
    g_clear_pointer(&request->program, text_free);
    c_task_unref(request->task);
    g_clear_pointer(&request->portfolio.configurations, g_ptr_array_unref);
    g_clear_pointer(&request->selector, selector_unref);
    config_unref(request->config);
    frame_free(request->message);
    g_string_free(request->replies, TRUE);
    g_free(request->state);
    server_release(request->server);
    g_free(request);
}

const char *request_name(const Vsel__Request *message)
{
    switch (message->body_case) {
    case VSEL__REQUEST__BODY_SOLVE:
        return message->solve->name;
    case VSEL__REQUEST__BODY_COLLECT:
        return message->collect->name;
    case VSEL__REQUEST__BODY_IMPORT_INPUT:
        return message->import_input->name;
    default:
        return "";
    }
}

const char *request_label(const Vsel__Request *message)
{
    return message->body_case == VSEL__REQUEST__BODY_SOLVE ? message->solve->label : "";
}

struct requester request_requester(const struct request *request)
{
    return (struct requester){&request->account->usage, request->serial};
}

static char *describe_overfull(const struct settings *settings)
{
    return g_strdup_printf(
        "busy: your inputs and unread replies take more than %u MiB (the limit max_held_mib)",
        settings->max_held_mib);
}

static bool is_stream(const Vsel__Request *message)
{
    return !message->task && message->body_case == VSEL__REQUEST__BODY_SOLVE &&
           message->solve->stream;
}

bool request_is_stream(const struct request *request)
{
    return is_stream(request->message);
}

/* A stream has a seat of its own. A connection's other work shares one, since it queues. */
static bool needs_own_seat(const struct connection *connection, const Vsel__Request *message)
{
    return is_stream(message) || !connection->batched;
}

static void take_seat(struct request *request, struct connection *connection)
{
    request->server->seats += needs_own_seat(connection, request->message);
    connection->batched += !request_is_stream(request);
}

static void leave_seat(struct request *request, struct connection *connection)
{
    connection->batched -= !request_is_stream(request);
    request->server->seats -= needs_own_seat(connection, request->message);
}

/* Why there is no room, to be freed; or NULL. Someone whose queue is full can still look and
 * cancel. */
static char *find_crowding(struct connection *connection, const Vsel__Request *message,
                           const struct handler *handler)
{
    const struct settings *settings = &connection->server->config->settings;
    const struct account *account = connection->account;
    bool is_work = handler->takes_input;
    if (connection->server->draining && is_work)
        return g_strdup("busy: the daemon is stopping");
    if ((is_work && account->queued >= settings->max_queued) ||
        account->requests >= settings->max_queued + SPARE_REQUESTS)
        return g_strdup_printf("busy: you have %u unfinished requests (the limit max_queued)",
                               account->requests);
    connection->refused =
        is_work && needs_own_seat(connection, message) && !server_has_seat(connection->server);
    if (connection->refused)
        return server_refuse_for_descriptors(connection->server);
    bool is_remedy = handler == &revoke_handler || handler == &stop_handler ||
                     (handler == &status_handler && !connection->unsent_bytes);
    return account_is_overfull(account, settings) && !is_remedy ? describe_overfull(settings)
                                                                : NULL;
}

static bool admit(struct connection *connection, const Vsel__Request *message,
                  const struct handler *handler, enum role role)
{
    enum role needed = role == ROLE_NONE ? ROLE_USER : access_needed(message);
    Vsel__Done__Code code = VSEL__DONE__CODE__BAD_REQUEST;
    g_autofree char *why = NULL;
    if (MAX(strlen(request_name(message)), strlen(request_label(message))) > MAX_NAME_BYTES) {
        why = g_strdup_printf("a name or a label can have at most %d bytes", MAX_NAME_BYTES);
    } else if (role < needed) {
        code = VSEL__DONE__CODE__FORBIDDEN;
        why = access_refusal(&connection->server->config->settings, needed);
    } else {
        code = VSEL__DONE__CODE__BUSY;
        why = find_crowding(connection, message, handler);
    }
    if (why)
        connection_send_done(connection, message->id, code, why);
    return !why;
}

void request_open(struct connection *connection, Vsel__Request *taken)
{
    g_autoptr(Vsel__Request) message = taken;
    struct server *server = connection->server;
    const struct settings *settings = &server->config->settings;
    const struct handler *handler =
        message->body_case < G_N_ELEMENTS(handlers) ? handlers[message->body_case] : NULL;
    bool takes_bytes = handler == &merge_handler || handler == &import_selector_handler;
    enum kind kind = message->task && !takes_bytes ? KIND_C : KIND_SMT;
    const struct active_selectors *active = &server->active[kind];
    if (kind == KIND_C && handler == &solve_handler)
        handler = &verify_handler;
    enum role role = access_role(&server->access, &connection->peer);
    if (!handler)
        connection_send_done(connection, message->id, VSEL__DONE__CODE__BAD_REQUEST,
                             "this daemon does not know that request");
    if (!handler || !admit(connection, message, handler, role))
        return;

    struct request *request = g_new(struct request, 1);
    *request = (struct request){
        .server = server,
        .connection = connection,
        .handler = handler,
        .message = g_steal_pointer(&message),
        .link.data = request,
        .serial = ++server->serial,
        .opened_s = clock_now_s(),
        .owner = connection->peer.user,
        .privileged = role == ROLE_ADMINISTRATOR,
        .account = connection->account,
        .config = config_ref(server->config),
        .kind = kind,
        .selector = active->selectors[0] ? selector_ref(active->selectors[0]) : NULL,
        .selector_id = active_selector_id(active),
        .script =
            handler->takes_input && kind == KIND_SMT ? smt_script_new(settings->max_nesting) : NULL,
        .program = kind == KIND_C ? g_string_new(NULL) : NULL,
        .uploading = handler->takes_input,
        .state = g_malloc0(handler->state_size),
        .replies = g_string_new(NULL),
        .holds = 1,
    };
    server_hold(server);
    request->account->requests++;
    request->account->queued += handler->takes_input;
    if (handler->takes_input)
        take_seat(request, connection);
    g_queue_push_tail_link(&server->requests, &request->link);
    g_hash_table_insert(connection->requests, GUINT_TO_POINTER(request->message->id), request);
    if (!handler->takes_input || request_is_stream(request))
        handler->start(request);
}

void request_resume(struct request *request)
{
    if (request->handler->resume)
        request->handler->resume(request);
}

void request_refuse_overfull(struct request *request)
{
    g_autofree char *why = describe_overfull(&request->config->settings);
    request_finish(request, VSEL__DONE__CODE__BUSY, why);
}

bool request_hold(struct request *request, size_t bytes)
{
    bool grows = bytes > request->held_bytes;
    request->account->held_bytes += bytes - request->held_bytes;
    request->held_bytes = bytes;
    if (!grows || !account_is_overfull(request->account, &request->config->settings))
        return true;
    request_refuse_overfull(request);
    return false;
}

bool request_check_size(struct request *request, size_t bytes)
{
    unsigned max_mib = request->config->settings.max_input_mib;
    if (bytes > max_mib * MIB)
        request_refuse(request, "the input is larger than %u MiB (the limit max_input_mib)",
                       max_mib);
    return bytes <= max_mib * MIB && request_hold(request, bytes);
}

void request_take_chunk(struct request *request, const Vsel__Chunk *chunk)
{
    if (!request->uploading) {
        request_refuse(request, "a chunk came for a request that expects none");
        return;
    }
    request->uploading = !chunk->last;
    if (request_is_stream(request)) {
        request->server->streamed_s = clock_now_s();
        request->handler->feed(request, chunk);
        return;
    }
    GString *text = request->script ? request->script->text : request->program;
    if (!request_check_size(request, text->len + chunk->data.len))
        return;
    g_string_append_len(text, (const char *)chunk->data.data, (gssize)chunk->data.len);
    if (request->script)
        request->script->complete = chunk->last;
    if (chunk->last)
        request->handler->start(request);
}

void request_reply(struct request *request, Vsel__Reply *reply)
{
    reply->id = request->message->id;
    frame_append(request->replies, &reply->base);
}

void request_flush(struct request *request)
{
    if (!request->connection || !request->replies->len)
        return;
    connection_send(request->connection, request->replies);
    request->replies = g_string_new(NULL);
}

void request_finish(struct request *request, Vsel__Done__Code code, const char *message)
{
    struct connection *connection = request->connection;
    if (!connection)
        return;
    if (code == VSEL__DONE__CODE__OK) /* otherwise a step may still be writing replies */
        request_flush(request);
    request->connection = NULL;
    request->account->queued -= request->handler->takes_input;
    if (request->handler->takes_input)
        leave_seat(request, connection);
    g_queue_unlink(&request->server->requests, &request->link);
    g_clear_pointer(&request->extraction, extraction_close);
    if (request->handler->stop)
        request->handler->stop(request);
    g_hash_table_remove(connection->requests, GUINT_TO_POINTER(request->message->id));
    connection_send_done(connection, request->message->id, code, message);
    release(request);
}

void request_succeed(struct request *request)
{
    request_finish(request, VSEL__DONE__CODE__OK, "");
}

void request_fail(struct request *request, int code, const struct error *error)
{
    if (frame_done_code(code) == VSEL__DONE__CODE__FAILED)
        log_line("request %u of user %u: %s", request->message->id, request->owner, error->message);
    request_finish(request, code == -EBUSY ? VSEL__DONE__CODE__BUSY : frame_done_code(code),
                   error->message);
}

void request_refuse(struct request *request, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    request_finish(request, VSEL__DONE__CODE__BAD_REQUEST, message);
}

static void end_step(void *data, int result, const struct error *error)
{
    g_autofree struct step *step = data;
    struct request *request = step->request;
    if (result < 0 && request->handler->outlives_log)
        server_set_problem(request->server, PROBLEM_LOG, error->message);
    if (result < 0 && !request->handler->outlives_log)
        request_fail(request, result, error);
    else if (request->connection || step->store_work)
        step->then(request);
    release(request);
}

static void run_on_pool(uv_work_t *work)
{
    struct step *step = (struct step *)work;
    step->result = step->work(step->request, &step->error);
}

static void end_on_pool(uv_work_t *work, int status)
{
    (void)status;
    struct step *step = (struct step *)work;
    end_step(step, step->result, &step->error);
}

void request_work(struct request *request, int (*work)(struct request *, struct error *),
                  void (*then)(struct request *))
{
    struct step *step = g_new(struct step, 1);
    *step = (struct step){.request = request, .work = work, .then = then};
    request->holds++;
    workers_queue(&request->server->workers, &request->account->usage, &step->on_pool, run_on_pool,
                  end_on_pool);
}

static int run_in_store(struct database *db, void *data, struct error *error)
{
    struct step *step = data;
    return step->store_work(step->request, db, error);
}

void request_store(struct request *request,
                   int (*work)(struct request *, struct database *, struct error *),
                   void (*then)(struct request *))
{
    struct step *step = g_new(struct step, 1);
    *step = (struct step){.request = request, .store_work = work, .then = then};
    request->holds++;
    store_submit(request->server->store, run_in_store, end_step, step);
}
