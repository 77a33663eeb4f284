#include "server/connection.h"

#include "base/text.h"
#include "exec/descriptors.h"
#include "store/record.h"

enum { BEHIND_BYTES = 1024 * 1024 };

struct sending {
    uv_write_t write;
    struct connection *connection;
    GString *frames;
    bool is_end;
};

static void listen_to(struct connection *connection);

static size_t size_of(const struct sending *sending)
{
    return sizeof *sending + sending->frames->allocated_len;
}

bool connection_is_behind(const struct connection *connection)
{
    return connection->unsent_bytes > BEHIND_BYTES;
}

/* A client that keeps within max_queued is always read, since it may not read until it has sent. */
static bool must_catch_up(const struct connection *connection)
{
    return connection->unread_ends > connection->server->setup.config->settings.max_queued;
}

static void on_sent(uv_write_t *write, int status)
{
    (void)status; /* a client that has gone is noticed by reading */
    g_autofree struct sending *sending = (struct sending *)write;
    struct connection *connection = sending->connection;
    connection->account->held_bytes -= size_of(sending);
    connection->unsent_bytes -= size_of(sending);
    connection->unread_ends -= sending->is_end;
    g_string_free(sending->frames, TRUE);
    if (connection->unsent_bytes || connection->closing)
        return;
    connection->events->drained(connection);
    if (connection->deaf && !must_catch_up(connection))
        listen_to(connection);
}

static void send_frames(struct connection *connection, GString *frames, bool is_end)
{
    /* Most replies fit into the socket at once, and that way costs a system call less. */
    uv_stream_t *stream = (uv_stream_t *)&connection->pipe;
    uv_buf_t bytes = {frames->str, frames->len};
    int written = uv_try_write(stream, &bytes, 1);
    bytes.base += MAX(written, 0);
    bytes.len -= (size_t)MAX(written, 0);
    if (!bytes.len || !connection->account) {
        g_string_free(frames, TRUE);
        return;
    }
    struct sending *sending = g_new(struct sending, 1);
    *sending = (struct sending){.connection = connection, frames, is_end};
    if (uv_write(&sending->write, stream, &bytes, 1, on_sent) < 0) {
        g_string_free(frames, TRUE);
        g_free(sending);
        return;
    }
    connection->account->held_bytes += size_of(sending);
    connection->unsent_bytes += size_of(sending);
    connection->unread_ends += is_end;
}

void connection_send(struct connection *connection, GString *frames)
{
    send_frames(connection, frames, false);
}

void connection_send_reply(struct connection *connection, uint32_t id, Vsel__Reply *reply)
{
    GString *frames = g_string_new(NULL);
    reply->id = id;
    frame_append(frames, &reply->base);
    send_frames(connection, frames, reply->body_case == VSEL__REPLY__BODY_DONE);
}

void connection_send_done(struct connection *connection, uint32_t id, Vsel__Done__Code code,
                          const char *message)
{
    g_autofree char *text = g_utf8_make_valid(message, -1);
    Vsel__Done done = VSEL__DONE__INIT;
    done.code = code;
    done.message = text;
    connection->server->metrics.requests[code]++;
    connection_send_reply(connection, id, FRAME_REPLY(DONE, done, &done));
}

static void on_closed(uv_handle_t *pipe)
{
    struct connection *connection = pipe->data;
    g_string_free(connection->incoming, TRUE);
    g_hash_table_unref(connection->requests);
    g_ptr_array_unref(connection->staged);
    g_ptr_array_unref(connection->tuning_inputs);
    g_hash_table_unref(connection->winners);
    g_free(connection->peer.groups);
    g_free(connection);
}

void connection_close(struct connection *connection, const char *why)
{
    if (connection->closing)
        return;
    connection->closing = true;
    connection->events->closing(connection, why);
    if (connection->account) {
        connection->account->connections--;
        connection->account->held_bytes -= connection->winners_bytes + connection->tuning_bytes;
    }
    g_queue_unlink(&connection->server->connections, &connection->link);
    connection->server->events->connections_changed(connection->server);
    uv_close((uv_handle_t *)&connection->pipe, on_closed);
}

void connection_hang_up(struct connection *connection, uint32_t id, const char *why)
{
    connection_send_done(connection, id, VSEL__DONE__CODE__BAD_REQUEST, why);
    connection_close(connection, why);
}

static void lend_buffer(uv_handle_t *pipe, size_t suggested, uv_buf_t *buffer)
{
    (void)pipe, (void)suggested;
    static char bytes[2 * FRAME_CHUNK_BYTES];
    *buffer = (uv_buf_t){bytes, sizeof bytes};
}

static void take_frames(struct connection *connection)
{
    size_t at = 0;
    while (!connection->closing && !(connection->deaf = must_catch_up(connection))) {
        Vsel__Request *message;
        int r = frame_take(connection->incoming, &at, &vsel__request__descriptor, &message);
        if (r == 0)
            break;
        if (r > 0)
            connection->events->message(connection, message);
        else
            connection_hang_up(connection, 0,
                               r == -EMSGSIZE ? "a frame is longer than 1 MiB"
                                              : "a frame is not a Request");
    }
    g_string_erase(connection->incoming, 0, (gssize)at);
    text_shrink(&connection->incoming);
    if (connection->deaf)
        uv_read_stop((uv_stream_t *)&connection->pipe);
}

static void on_read(uv_stream_t *pipe, ssize_t length, const uv_buf_t *buffer)
{
    struct connection *connection = pipe->data;
    if (length < 0) {
        connection_close(connection, "the client has gone");
        return;
    }
    g_string_append_len(connection->incoming, buffer->base, length);
    take_frames(connection);
}

static void listen_to(struct connection *connection)
{
    if (uv_read_start((uv_stream_t *)&connection->pipe, lend_buffer, on_read) < 0)
        connection_close(connection, "");
    else
        take_frames(connection);
}

/* A client that has been refused, and stays, must not keep `status` out. */
static bool find_descriptor(struct server *server)
{
    unsigned processes = MAX(server->seats, server->processes.processes.length);
    if (descriptors_suffice(server->connections.length, processes, 0))
        return true;
    for (GList *link = server->connections.head; link; link = link->next) {
        struct connection *other = link->data;
        if (other->refused && !g_hash_table_size(other->requests)) {
            connection_close(other, "");
            return true;
        }
    }
    return false;
}

/* A refusal comes at once, so that those who are refused hold nothing. */
static bool admit(struct connection *connection)
{
    struct server *server = connection->server;
    const struct settings *settings = &server->setup.config->settings;
    if (access_role(&server->setup.access, &connection->peer) == ROLE_NONE) {
        g_autofree char *why = access_refusal(settings, ROLE_USER);
        connection_send_done(connection, 0, VSEL__DONE__CODE__FORBIDDEN, why);
        return false;
    }
    struct account *account = account_of(server->accounts, connection->peer.user);
    g_autofree char *why = NULL;
    if (account->connections >= settings->max_connections)
        why = g_strdup_printf("busy: you have %u connections (the limit max_connections)",
                              account->connections);
    else if (!find_descriptor(server))
        why = server_refuse_for_descriptors(server);
    if (why) {
        connection_send_done(connection, 0, VSEL__DONE__CODE__BUSY, why);
        return false;
    }
    account->connections++;
    connection->account = account;
    return true;
}

void connection_accept(struct server *server, uv_stream_t *socket,
                       const struct connection_events *events)
{
    struct connection *connection = g_new(struct connection, 1);
    *connection = (struct connection){
        .server = server,
        .events = events,
        .link.data = connection,
        .incoming = g_string_new(NULL),
        .requests = g_hash_table_new(NULL, NULL),
        .winners = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .staged = g_ptr_array_new_with_free_func((GDestroyNotify)record_free),
        .tuning_inputs = g_ptr_array_new_with_free_func((GDestroyNotify)tuning_input_free),
    };
    uv_pipe_init(server->loop, &connection->pipe, 0);
    connection->pipe.data = connection;
    g_queue_push_tail_link(&server->connections, &connection->link);
    server->events->connections_changed(server);

    int fd;
    if (uv_accept(socket, (uv_stream_t *)&connection->pipe) == 0 &&
        uv_fileno((uv_handle_t *)&connection->pipe, &fd) == 0 &&
        peer_identify(fd, &connection->peer) == 0 && admit(connection))
        listen_to(connection);
    else
        connection_close(connection, "");
}
