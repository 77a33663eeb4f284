#include "server/request.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/state_machine.h"
#include "base/text.h"
#include "server/wire_values.h"

struct step {
    uv_work_t on_pool;
    struct request *request;
    int (*work)(struct request *, struct error *);
    int (*store_work)(struct request *, struct database *, struct error *);
    void (*then)(struct request *);
    int result;
    struct error error;
};

static void set_phase(struct request *request, enum request_state phase)
{
    static const struct state_info states[] = {
        [REQUEST_NEW] = {"new", TO(REQUEST_RECEIVING) | TO(REQUEST_WORKING)},
        [REQUEST_RECEIVING] = {"receiving", TO(REQUEST_WORKING) | TO(REQUEST_DONE)},
        [REQUEST_WORKING] = {"working", TO(REQUEST_DONE)},
        [REQUEST_DONE] = {"done", 0},
    };
    static const struct state_machine machine = {"request", states};
    state_move(&machine, request->phase, phase, request->serial, request_type(request));
    request->phase = phase;
}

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
    g_clear_pointer(&request->eligible, g_array_unref);
    c_task_unref(request->task);
    g_clear_pointer(&request->portfolio.configurations, g_ptr_array_unref);
    g_clear_pointer(&request->selector, selector_unref);
    config_unref(request->config);
    frame_free(request->message);
    g_string_free(request->replies, TRUE);
    g_free(request->state);
    store_release(request->server->store);
    g_free(request);
}

const char *request_name(const Vsel__Request *message)
{
    switch (message->body_case) {
    case VSEL__REQUEST__BODY_SOLVE:
        return message->solve->name;
    case VSEL__REQUEST__BODY_COLLECT:
        return message->collect->name;
    case VSEL__REQUEST__BODY_TUNE_INPUT:
        return message->tune_input->name;
    case VSEL__REQUEST__BODY_IMPORT_INPUT:
        return message->import_input->name;
    default:
        return "";
    }
}

const char *request_type(const struct request *request)
{
    Vsel__Request__BodyCase body = request->message->body_case;
    if (body == VSEL__REQUEST__BODY_SOLVE && request->kind == KIND_C)
        return "verify";
    return request_is_stream(request)
               ? "session"
               : protobuf_c_message_descriptor_get_field(&vsel__request__descriptor, body)->name;
}

const char *request_label(const Vsel__Request *message)
{
    return message->body_case == VSEL__REQUEST__BODY_SOLVE ? message->solve->label : "";
}

struct requester request_requester(const struct request *request)
{
    return (struct requester){&request->account->usage, request->serial};
}

char *request_overfull_message(const struct settings *settings)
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
bool request_needs_seat(const struct connection *connection, const Vsel__Request *message)
{
    return is_stream(message) || !connection->batched;
}

static void take_seat(struct request *request, struct connection *connection)
{
    request->server->seats += request_needs_seat(connection, request->message);
    connection->batched += !request_is_stream(request);
}

static void leave_seat(struct request *request, struct connection *connection)
{
    connection->batched -= !request_is_stream(request);
    request->server->seats -= request_needs_seat(connection, request->message);
}

void request_open(struct connection *connection, Vsel__Request *message,
                  const struct handler *handler, enum kind kind, enum role role)
{
    struct server *server = connection->server;
    const struct settings *settings = &server->setup.config->settings;
    const struct active_selectors *active = &server->online.selectors.active[kind];
    struct request *request = g_new(struct request, 1);
    *request = (struct request){
        .server = server,
        .connection = connection,
        .handler = handler,
        .message = message,
        .link.data = request,
        .serial = ++server->serial,
        .opened_s = clock_now_s(),
        .owner = connection->peer.user,
        .privileged = role == ROLE_ADMINISTRATOR,
        .account = connection->account,
        .config = config_ref(server->setup.config),
        .kind = kind,
        .selector = active->selectors[0] ? selector_ref(active->selectors[0]) : NULL,
        .selector_id = active_selector_id(active),
        .script =
            handler->takes_input && kind == KIND_SMT ? smt_script_new(settings->max_nesting) : NULL,
        .program = kind == KIND_C ? g_string_new(NULL) : NULL,

        .state = g_malloc0(handler->state_size),
        .replies = g_string_new(NULL),
        .holds = 1,
    };
    store_hold(server->store);
    set_phase(request, handler->takes_input ? REQUEST_RECEIVING : REQUEST_WORKING);
    request->account->requests++;
    request->account->queued += handler->takes_input;
    if (handler->takes_input)
        take_seat(request, connection);
    g_queue_push_tail_link(&server->requests, &request->link);
    g_hash_table_insert(connection->requests, GUINT_TO_POINTER(request->message->id), request);
    if (!handler->takes_input || request_is_stream(request))
        handler->start(request);
}

void request_refuse_overfull(struct request *request)
{
    g_autofree char *why = request_overfull_message(&request->config->settings);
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
    if (request->phase != REQUEST_RECEIVING) {
        request_refuse(request, "a chunk came for a request that expects none");
        return;
    }
    if (chunk->last)
        set_phase(request, REQUEST_WORKING);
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
    set_phase(request, REQUEST_DONE);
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

void request_trim_and_succeed(struct request *request)
{
    run_log_trim(&request->server->online.log);
    request_succeed(request);
}

void request_fail(struct request *request, int code, const struct error *error)
{
    if (frame_done_code(code) == VSEL__DONE__CODE__FAILED)
        log_line("request %" G_GUINT64_FORMAT " of user %u: %s", request->serial, request->owner,
                 error->message);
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
        problems_set(&request->server->problems, PROBLEM_LOG, error->message);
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

static int fetch_selector(struct request *request, struct database *db, struct error *error)
{
    return selectors_fetch(&request->server->online.selectors, db, request->selector_id,
                           &request->selector, error);
}

void request_fetch_selector(struct request *request, const char *id, void (*then)(struct request *))
{
    g_clear_pointer(&request->selector, selector_unref);
    request->selector_id = wire_parse_selector_id(id);
    if (request->selector_id)
        request_store(request, fetch_selector, then);
    else
        request_refuse(request, "there is no selector %.100s; `vselctl model` lists them", id);
}
