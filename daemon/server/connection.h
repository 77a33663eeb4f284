/* One client: its frames in and out, and its unfinished requests. Loop thread only. */
#pragma once

#include "frame.h"
#include "server/account.h"
#include "server/server.h"

struct connection;

struct connection_events {
    /* Takes over the message. It may close the connection. */
    void (*message)(struct connection *connection, Vsel__Request *message);
    /* The client has read all that was sent. */
    void (*drained)(struct connection *connection);
    /* Its unfinished requests must be ended now. */
    void (*closing)(struct connection *connection, const char *why);
};

struct connection {
    struct server *server;
    const struct connection_events *events;
    GList link;
    uv_pipe_t pipe;
    struct peer peer;
    struct account *account; /* NULL unless it has been admitted */
    size_t unsent_bytes;     /* of memory */
    unsigned unread_ends;    /* Done replies that the socket has not taken */
    bool deaf;               /* reading is paused until there are fewer of those */
    bool greeted;
    bool closing;
    bool refused;     /* its last work was refused for lack of descriptors */
    unsigned batched; /* its unfinished requests that take an input, but for streams */
    GString *incoming;
    GHashTable *requests; /* by id */
    struct core_request_group group;
    GHashTable *winners; /* as a session takes them */
    size_t winners_bytes;
    GPtrArray *staged;        /* of struct record: an import that awaits its commit */
    GPtrArray *tuning_inputs; /* of struct tuning_input, for the next tune */
    size_t tuning_bytes;
};

void connection_accept(struct server *server, uv_stream_t *socket,
                       const struct connection_events *events);

/* Queues whole frames, and takes them over. */
void connection_send(struct connection *connection, GString *frames);
void connection_send_reply(struct connection *connection, uint32_t id, Vsel__Reply *reply);
void connection_send_done(struct connection *connection, uint32_t id, Vsel__Done__Code code,
                          const char *message);

/* Whether the client has left so much unread that its requests should wait. */
bool connection_is_behind(const struct connection *connection);

/* Closes the connection after a malformed or misplaced frame, since the rest cannot be
 * understood. */
void connection_hang_up(struct connection *connection, uint32_t id, const char *why);

/* Cancels its requests, telling the client `why`. It is freed later, by the loop. */
void connection_close(struct connection *connection, const char *why);
