#include "client/lib/channel.h"

#include "base/paths.h"
#include "client/lib/input.h"
#include "client/lib/launch.h"
#include "socket_address.h"

#include <unistd.h>

enum { MAX_LAUNCHES = 3 };

static int greet(struct channel *channel, struct error *error)
{
    Vsel__Hello hello = VSEL__HELLO__INIT;
    hello.protocol = PROTOCOL_VERSION;
    g_autoptr(Vsel__Reply) reply = NULL;
    /* A failure to send is ignored: a daemon that refuses us may have hung up already, and its
     * reason is still there to read. */
    channel_send(channel, 0, FRAME_REQUEST(HELLO, hello, &hello), error);
    int r = channel_receive(channel, &reply, error);
    if (r < 0)
        return r;
    if (reply->body_case == VSEL__REPLY__BODY_DONE)
        return error_set(error,
                         reply->done->code == VSEL__DONE__CODE__FORBIDDEN ? -EACCES
                         : reply->done->code == VSEL__DONE__CODE__BUSY    ? -EBUSY
                                                                          : -EPROTO,
                         "the daemon refused the connection: %s", reply->done->message);
    if (reply->body_case != VSEL__REPLY__BODY_WELCOME)
        return error_set(error, -EPROTO, "what came from the socket is not vsel's protocol");
    channel->welcome = g_steal_pointer(&reply);
    return 0;
}

static int connect_to(struct channel *channel, const char *path, struct error *error)
{
    struct sockaddr_un address;
    int r = socket_address(path, &address, error);
    if (r < 0)
        return r;
    if (channel->fd >= 0)
        close(channel->fd);
    g_string_truncate(channel->incoming, 0);
    channel->fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (channel->fd < 0 ||
        TEMP_FAILURE_RETRY(connect(channel->fd, (struct sockaddr *)&address, sizeof address)) < 0)
        return error_from_errno(error, "cannot reach a daemon at %s", path);
    return greet(channel, error);
}

static bool nobody_listens(int result)
{
    return result == -ENOENT || result == -ECONNREFUSED || result == -EPIPE;
}

static int connect_to_own(struct channel *channel, bool may_start, struct error *error)
{
    g_autofree char *path = path_user_socket();
    int r = connect_to(channel, path, error);
    if (!nobody_listens(r))
        return r;
    if (!may_start)
        return error_set(error, -ESRCH, "no daemon is running");

    int turn = launch_wait_turn(path, error);
    if (turn < 0)
        return turn;
    r = connect_to(channel, path, error); /* another client may have started one meanwhile */
    /* A new daemon may serve a quicker client and exit before we have connected, so retry. */
    for (int tries = 0; nobody_listens(r) && tries < MAX_LAUNCHES; tries++)
        if ((r = launch_daemon(path, error)) == 0)
            r = connect_to(channel, path, error);
    close(turn);
    return r;
}

int channel_open(struct channel *channel, const char *socket, bool may_start, struct error *error)
{
    *channel = (struct channel){-1,
                                g_string_new(NULL),
                                g_string_new(NULL),
                                g_string_new(NULL),
                                g_string_new(NULL),
                                g_string_new(NULL),
                                NULL};
    if (!socket)
        socket = g_getenv("VSEL_SOCKET");
    if (socket && *socket)
        return connect_to(channel, socket, error);
    int r = connect_to(channel, PATH_SYSTEM_SOCKET, error);
    return nobody_listens(r) || r == -EACCES ? connect_to_own(channel, may_start, error) : r;
}

void channel_close(struct channel *channel)
{
    if (channel->fd >= 0)
        close(channel->fd);
    g_string_free(channel->incoming, TRUE);
    g_string_free(channel->outgoing, TRUE);
    g_string_free(channel->transcript, TRUE);
    g_string_free(channel->reproducer, TRUE);
    g_string_free(channel->witness, TRUE);
    frame_free(channel->welcome);
}

static int lost(struct error *error)
{
    return error_set(error, -EPIPE, "the daemon closed the connection");
}

static int flush(struct channel *channel, struct error *error)
{
    GString *outgoing = channel->outgoing;
    ssize_t sent = 0;
    for (size_t at = 0; sent >= 0 && at < outgoing->len; at += (size_t)sent)
        sent = TEMP_FAILURE_RETRY(
            send(channel->fd, outgoing->str + at, outgoing->len - at, MSG_NOSIGNAL));
    g_string_truncate(outgoing, 0);
    return sent < 0 ? lost(error) : 0;
}

void channel_queue(struct channel *channel, uint32_t id, Vsel__Request *request)
{
    request->id = id;
    frame_append(channel->outgoing, &request->base);
}

int channel_send(struct channel *channel, uint32_t id, Vsel__Request *request, struct error *error)
{
    channel_queue(channel, id, request);
    return flush(channel, error);
}

int channel_read_input(const struct channel *channel, const char *path, GString *into,
                       struct error *error)
{
    int r = input_read(path, channel->welcome->welcome->max_input_bytes, into, error);
    return r == -EFBIG ? error_set(error, r, "%s (the limit max_input_mib)", error->message) : r;
}

int channel_send_input(struct channel *channel, uint32_t id, const char *input, size_t length,
                       enum chunk_end end, struct error *error)
{
    Vsel__Chunk chunk = VSEL__CHUNK__INIT;
    int r;
    do {
        chunk.data = (ProtobufCBinaryData){MIN(length, FRAME_CHUNK_BYTES), (uint8_t *)input};
        input += chunk.data.len;
        length -= chunk.data.len;
        chunk.last = !length && end == CHUNK_LAST;
        chunk.wants_ack = !length && end == CHUNK_ACK;
        r = channel_send(channel, id, FRAME_REQUEST(CHUNK, chunk, &chunk), error);
    } while (r == 0 && length);
    return r;
}

bool channel_has_reply(const struct channel *channel)
{
    return channel->incoming->len > 0;
}

int channel_receive(struct channel *channel, Vsel__Reply **reply, struct error *error)
{
    g_string_truncate(channel->transcript, 0);
    g_string_truncate(channel->reproducer, 0);
    g_string_truncate(channel->witness, 0);
    for (;;) {
        g_autoptr(Vsel__Reply) next = NULL;
        int r = frame_read(channel->fd, channel->incoming, &vsel__reply__descriptor, &next);
        if (r == -EPIPE)
            return lost(error);
        if (r < 0)
            return error_set(error, -EPROTO, "what came from the socket is not vsel's protocol");
        GString *gathered = next->body_case == VSEL__REPLY__BODY_OUTPUT       ? channel->transcript
                            : next->body_case == VSEL__REPLY__BODY_REPRODUCER ? channel->reproducer
                            : next->body_case == VSEL__REPLY__BODY_WITNESS    ? channel->witness
                                                                              : NULL;
        if (!gathered) {
            *reply = g_steal_pointer(&next);
            return 0;
        }
        g_string_append_len(gathered, (char *)next->output.data, (gssize)next->output.len);
    }
}
