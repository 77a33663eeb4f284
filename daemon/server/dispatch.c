#include "server/dispatch.h"

#include "build_config.h"
#include "server/handlers/handlers.h"

enum { MAX_NAME_BYTES = 4096, SPARE_REQUESTS = 256 };

static const struct handler *const handlers[] = {
    [VSEL__REQUEST__BODY_SOLVE] = &solve_smt_handler,
    [VSEL__REQUEST__BODY_SELECT] = &select_handler,
    [VSEL__REQUEST__BODY_FEATURES] = &features_handler,
    [VSEL__REQUEST__BODY_GRAPH] = &graph_handler,
    [VSEL__REQUEST__BODY_COLLECT] = &solve_smt_handler,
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
    [VSEL__REQUEST__BODY_CACHE] = &cache_handler,
    [VSEL__REQUEST__BODY_IMPORT_CACHE] = &import_cache_handler,
    [VSEL__REQUEST__BODY_TUNE_INPUT] = &tune_input_handler,
    [VSEL__REQUEST__BODY_TUNE] = &tune_handler,
    [VSEL__REQUEST__BODY_LIST_INPUTS] = &list_inputs_handler,
    [VSEL__REQUEST__BODY_STOP] = &stop_handler,
};

/* Why there is no room, to be freed; or NULL. Someone whose queue is full can still look and
 * cancel. */
static char *find_crowding(struct connection *connection, const Vsel__Request *message,
                           const struct handler *handler)
{
    const struct settings *settings = &connection->server->setup.config->settings;
    const struct account *account = connection->account;
    bool is_work = handler->takes_input;
    if (connection->server->state != SERVER_SERVING && is_work)
        return g_strdup("busy: the daemon is stopping");
    if ((is_work && account->queued >= settings->max_queued) ||
        account->requests >= settings->max_queued + SPARE_REQUESTS)
        return g_strdup_printf("busy: you have %u unfinished requests (the limit max_queued)",
                               account->requests);
    connection->refused =
        is_work && request_needs_seat(connection, message) && !server_has_seat(connection->server);
    if (connection->refused)
        return server_refuse_for_descriptors(connection->server);
    bool is_remedy = handler == &revoke_handler || handler == &stop_handler ||
                     (handler == &status_handler && !connection->unsent_bytes);
    return account_is_overfull(account, settings) && !is_remedy ? request_overfull_message(settings)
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
        why = access_refusal(&connection->server->setup.config->settings, needed);
    } else {
        code = VSEL__DONE__CODE__BUSY;
        why = find_crowding(connection, message, handler);
    }
    if (why)
        connection_send_done(connection, message->id, code, why);
    return !why;
}

static void open_request(struct connection *connection, Vsel__Request *taken)
{
    g_autoptr(Vsel__Request) message = taken;
    const struct handler *handler =
        message->body_case < G_N_ELEMENTS(handlers) ? handlers[message->body_case] : NULL;
    bool takes_bytes = handler == &merge_handler || handler == &import_selector_handler ||
                       handler == &import_cache_handler;
    enum kind kind = message->task && !takes_bytes ? KIND_C : KIND_SMT;
    if (kind == KIND_C && handler == &solve_smt_handler)
        handler = &solve_c_handler;
    enum role role = access_role(&connection->server->setup.access, &connection->peer);
    if (!handler)
        connection_send_done(connection, message->id, VSEL__DONE__CODE__BAD_REQUEST,
                             "this daemon does not know that request");
    else if (admit(connection, message, handler, role))
        request_open(connection, g_steal_pointer(&message), handler, kind, role);
}

static void greet(struct connection *connection, const Vsel__Request *message)
{
    if (message->body_case != VSEL__REQUEST__BODY_HELLO) {
        connection_hang_up(connection, message->id, "the first request must be hello");
        return;
    }
    if (message->hello->protocol != PROTOCOL_VERSION) {
        g_autofree char *why =
            g_strdup_printf("the client speaks protocol %u, and the daemon (vsel %s) speaks %d",
                            message->hello->protocol, VSEL_VERSION, PROTOCOL_VERSION);
        connection_hang_up(connection, message->id, why);
        return;
    }
    const struct settings *settings = &connection->server->setup.config->settings;
    Vsel__Welcome welcome = VSEL__WELCOME__INIT;
    welcome.protocol = PROTOCOL_VERSION;
    welcome.version = (char *)VSEL_VERSION;
    welcome.cores = settings->cores;
    welcome.max_input_bytes = settings->max_input_mib * MIB;
    welcome.max_queued = settings->max_queued;
    welcome.fleet_cores = connection->server->fleet.borrowing.most;
    connection_send_reply(connection, message->id, FRAME_REPLY(WELCOME, welcome, &welcome));
    connection->greeted = true;
}

static void take_winners(struct connection *connection, const Vsel__Request *message)
{
    enum { BYTES_PER_BYTE = 3 }; /* in the table */
    size_t bytes = BYTES_PER_BYTE * strlen(message->winners);
    connection->winners_bytes += bytes;
    connection->account->held_bytes += bytes;
    if (account_is_overfull(connection->account, &connection->server->setup.config->settings)) {
        connection_hang_up(connection, message->id,
                           "the winners take more than the limit max_held_mib");
        return;
    }
    g_auto(GStrv) lines = g_strsplit(message->winners, "\n", -1);
    for (char **line = lines; *line; line++) {
        size_t key_length = strcspn(*line, " ");
        if (!(*line)[key_length])
            continue;
        char *key = g_strdup(*line);
        key[key_length] = '\0';
        g_hash_table_replace(connection->winners, key, key + key_length + 1);
    }
}

/* A chunk or a cancel may cross the end of its request, so an unknown id is no mistake. */
static void on_message(struct connection *connection, Vsel__Request *taken)
{
    g_autoptr(Vsel__Request) message = taken;
    struct request *request =
        g_hash_table_lookup(connection->requests, GUINT_TO_POINTER(message->id));
    if (!connection->greeted) {
        greet(connection, message);
    } else if (message->body_case == VSEL__REQUEST__BODY_CHUNK) {
        if (request)
            request_take_chunk(request, message->chunk);
    } else if (message->body_case == VSEL__REQUEST__BODY_CANCEL) {
        if (request)
            request_finish(request, VSEL__DONE__CODE__CANCELLED, "cancelled");
    } else if (message->body_case == VSEL__REQUEST__BODY_WINNERS) {
        take_winners(connection, message);
    } else if (request) {
        connection_hang_up(connection, message->id, "two unfinished requests have the same id");
    } else {
        open_request(connection, g_steal_pointer(&message));
    }
}

static void on_drained(struct connection *connection)
{
    g_autoptr(GList) requests = g_hash_table_get_values(connection->requests);
    for (GList *link = requests; link; link = link->next) {
        struct request *request = link->data;
        if (request->handler->resume)
            request->handler->resume(request);
    }
}

static void on_closing(struct connection *connection, const char *why)
{
    g_autoptr(GList) requests = g_hash_table_get_values(connection->requests);
    for (GList *link = requests; link; link = link->next)
        request_finish(link->data, VSEL__DONE__CODE__CANCELLED, why);
}

const struct connection_events dispatch_events = {on_message, on_drained, on_closing};
