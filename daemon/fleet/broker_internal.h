/* What broker.c, on the loop, shares with broker_thread.c, which makes all calls to libnats. */
#pragma once

#include "fleet/broker.h"

#include <stdatomic.h>

/* In each direction, messages are dropped while so much waits. */
enum { BROKER_MAX_QUEUED_BYTES = 256 << 20, BROKER_BYTES_PER_MESSAGE = 512 };

enum message_kind {
    MESSAGE_PARCEL,

    /* To the thread: */
    MESSAGE_AIM,
    MESSAGE_LISTEN,
    MESSAGE_IGNORE,
    MESSAGE_WAKE,
    MESSAGE_STOP,

    /* From it: */
    MESSAGE_CONNECTED,
    MESSAGE_DISCONNECTED,
    MESSAGE_DENIED,
};

/* It owns all that it points to. */
struct message {
    enum message_kind kind;
    char *text; /* a parcel's subject; to aim, the inbox; or what has gone wrong */
    struct parcel parcel;
    struct target *target;
};

struct message_queue {
    GAsyncQueue *messages;
    atomic_size_t bytes;
};

struct broker {
    uv_async_t wake; /* first, so that it leads back here */
    struct message_queue outgoing, incoming;
    GMutex lock; /* for the next member */
    bool is_closed;
    GAsyncQueue *ended; /* gets one item when the thread has ended */

    /* The loop's alone: */
    struct health *health;
    broker_asked asked;
    void *owner;
    GThread *thread; /* NULL until there is a target */
    struct target *target;
    char *inbox; /* what its mailboxes' addresses begin with */
    GHashTable *mailboxes;
    bool is_connected, listens;
};

/* Any thread. Both take over what the message points to. */
void broker_tell_thread(struct broker *broker, struct message message);
void broker_tell_loop(struct broker *broker, struct message message);

/* Tells every mailbox. */
void broker_lose_connection(struct broker *broker);

/* NULL if none has come within that time. */
struct message *message_queue_pop(struct message_queue *queue, uint64_t wait_us);
void message_free(struct message *message);

void *broker_thread_run(void *broker);
