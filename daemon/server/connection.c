#include "server/connection.h"

#include "build_config.h"
#include "server/request.h"
#include "store/record.h"

#include <sys/socket.h>

struct sending {
    uv_write_t write;
    GString *frames;
};

static void on_sent(uv_write_t *write, int status)
{
    (void)status; /* a client that has gone is noticed by reading */
    struct sending *sending = (struct sending *)write;
    g_string_free(sending->frames, TRUE);
    g_free(sending);
}

void connection_send(struct connection *connection, GString *frames)
{
    /* Most replies fit into the socket at once, and that way costs a system call less. */
    uv_buf_t bytes = {frames->str, frames->len};
    int written = uv_try_write((uv_stream_t *)&connection->pipe, &bytes, 1);
    bytes.base += MAX(written, 0);
    bytes.len -= (size_t)MAX(written, 0);
    struct sending *sending = g_new(struct sending, 1);
    sending->frames = frames;
    if (!bytes.len ||
        uv_write(&sending->write, (uv_stream_t *)&connection->pipe, &bytes, 1, on_sent) < 0)
        on_sent(&sending->write, 0);
}

static void send_reply(struct connection *connection, uint32_t id, Vsel__Reply *reply)
{
    GString *frames = g_string_new(NULL);
    reply->id = id;
    frame_append(frames, &reply->base);
    connection_send(connection, frames);
}

void connection_send_done(struct connection *connection, uint32_t id, Vsel__Done__Code code,
                          const char *message)
{
    g_autofree char *text = g_utf8_make_valid(message, -1);
    Vsel__Done done = VSEL__DONE__INIT;
    done.code = code;
    done.message = text;
    send_reply(connection, id, FRAME_REPLY(DONE, done, &done));
}

static void on_closed(uv_handle_t *pipe)
{
    struct connection *connection = pipe->data;
    g_string_free(connection->incoming, TRUE);
    g_hash_table_unref(connection->requests);
    g_ptr_array_unref(connection->staged);
    g_hash_table_unref(connection->winners);
    g_free(connection);
}

void connection_close(struct connection *connection, const char *why)
{
    if (connection->closing)
        return;
    connection->closing = true;
    g_autoptr(GList) requests = g_hash_table_get_values(connection->requests);
    for (GList *link = requests; link; link = link->next)
        request_finish(link->data, VSEL__DONE__CODE__CANCELLED, why);
    g_queue_unlink(&connection->server->connections, &connection->link);
    server_note_activity(connection->server);
    uv_close((uv_handle_t *)&connection->pipe, on_closed);
}

/* After a broken frame or order of frames, nothing that follows can be understood. */
static void hang_up(struct connection *connection, uint32_t id, const char *why)
{
    connection_send_done(connection, id, VSEL__DONE__CODE__BAD_REQUEST, why);
    connection_close(connection, why);
}

static void greet(struct connection *connection, const Vsel__Request *message)
{
    if (message->body_case != VSEL__REQUEST__BODY_HELLO) {
        hang_up(connection, message->id, "the first request must be hello");
        return;
    }
    if (message->hello->protocol != PROTOCOL_VERSION) {
        g_autofree char *why =
            g_strdup_printf("the client speaks protocol %u, and the daemon (vsel %s) speaks %d",
                            message->hello->protocol, VSEL_VERSION, PROTOCOL_VERSION);
        hang_up(connection, message->id, why);
        return;
    }
    const struct settings *settings = &connection->server->config->settings;
    Vsel__Welcome welcome = VSEL__WELCOME__INIT;
    welcome.protocol = PROTOCOL_VERSION;
    welcome.version = (char *)VSEL_VERSION;
    welcome.cores = settings->cores;
    welcome.max_input_bytes = settings->max_input_mib * MIB;
    welcome.max_queued = settings->max_queued;
    send_reply(connection, message->id, FRAME_REPLY(WELCOME, welcome, &welcome));
    connection->greeted = true;
}

static void take_winners(struct connection *connection, const Vsel__Request *message)
{
    connection->winners_bytes += strlen(message->winners);
    if (connection->winners_bytes > connection->server->config->settings.max_input_mib * MIB) {
        hang_up(connection, message->id, "the winners are larger than the limit max_input_mib");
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
static void dispatch(struct connection *connection, Vsel__Request *taken)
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
        hang_up(connection, message->id, "two unfinished requests have the same id");
    } else {
        request_open(connection, g_steal_pointer(&message));
    }
}

static void lend_buffer(uv_handle_t *pipe, size_t suggested, uv_buf_t *buffer)
{
    (void)pipe, (void)suggested;
    static char bytes[2 * FRAME_CHUNK_BYTES];
    *buffer = (uv_buf_t){bytes, sizeof bytes};
}

static void on_read(uv_stream_t *pipe, ssize_t length, const uv_buf_t *buffer)
{
    struct connection *connection = pipe->data;
    if (length < 0) {
        connection_close(connection, "the client has gone");
        return;
    }
    g_string_append_len(connection->incoming, buffer->base, length);
    size_t at = 0;
    while (!connection->closing) {
        Vsel__Request *message;
        int r = frame_take(connection->incoming, &at, &vsel__request__descriptor, &message);
        if (r == 0)
            break;
        if (r > 0)
            dispatch(connection, message);
        else
            hang_up(connection, 0,
                    r == -EMSGSIZE ? "a frame is longer than 1 MiB" : "a frame is not a Request");
    }
    g_string_erase(connection->incoming, 0, (gssize)at);
}

static int identify(struct connection *connection)
{
    int fd;
    struct ucred peer;
    socklen_t size = sizeof peer;
    int r = uv_fileno((uv_handle_t *)&connection->pipe, &fd);
    if (r < 0 || getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) < 0)
        return -EIO;
    connection->owner = peer.uid;
    return 0;
}

void connection_accept(struct server *server, uv_stream_t *socket)
{
    struct connection *connection = g_new(struct connection, 1);
    *connection = (struct connection){
        .server = server,
        .link.data = connection,
        .incoming = g_string_new(NULL),
        .requests = g_hash_table_new(NULL, NULL),
        .winners = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .staged = g_ptr_array_new_with_free_func((GDestroyNotify)record_free),
    };
    uv_pipe_init(server->loop, &connection->pipe, 0);
    connection->pipe.data = connection;
    g_queue_push_tail_link(&server->connections, &connection->link);
    server_note_activity(server);

    uv_stream_t *stream = (uv_stream_t *)&connection->pipe;
    if (uv_accept(socket, stream) < 0 || identify(connection) < 0 ||
        uv_read_start(stream, lend_buffer, on_read) < 0)
        connection_close(connection, "");
}
