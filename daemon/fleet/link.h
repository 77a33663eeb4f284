/* A conversation of two daemons about one core, in the notes of fleet.proto. It breaks if a note is
 * lost or malformed, if the other side falls silent, or if that is another version of vsel. Loop
 * thread only. */
#pragma once

#include "fleet/broker.h"
#include "fleet/fleet.pb-c.h"

enum {
    FLEET_PROTOCOL = 1,
    LINK_BEAT_MS = 500,
    LINK_CHUNK_BYTES = 64 * 1024,    /* of a run's input or output, in one note */
    LINK_WINDOW_BYTES = 2048 * 1024, /* of either, that may be sent before it has been taken */
    LINK_MAX_RUNS = 64,
};

/* The owner may close the link from inside any of these. */
struct link_events {
    /* Returns false if the note makes no sense, which breaks the link. */
    bool (*note)(void *owner, const Peer__Note *note);
    void (*beat)(void *owner);
    /* The owner must close the link. `why` follows the other side's name in a message, and is NULL
     * if nobody is at fault. */
    void (*broken)(void *owner, const char *why);
};

struct link {
    uv_timer_t timer; /* first, so that it leads back here */
    struct broker *broker;
    struct mailbox mailbox;
    const struct link_events *events;
    void *owner;

    char *peer;       /* its address; for an asker, NULL until the first reply */
    const char *host; /* its name, interned */
    uint64_t sent, received;
    unsigned silent_beats;
    bool has_spoken; /* since the last beat */
    bool has_ended;  /* the other side has said so, or is gone */
};

/* Until the first reply, notes go to the workers' queue group. */
void link_open(struct link *link, uv_loop_t *loop, struct broker *broker,
               const struct link_events *events, void *owner);

/* For the parcel that opens a worker's link. */
void link_receive(struct link *link, const struct parcel *parcel);

void link_send(struct link *link, Peer__Note *note);

/* Tells the other side. No event follows, and the owner
 * is freed with g_free on a later turn of the loop. */
void link_close(struct link *link);

static inline bool link_is_open(const struct link *link)
{
    return link->mailbox.address;
}

/* Whether both are mailboxes of one daemon. */
bool link_is_same_daemon(const char *address, const char *other);

/* A note of the given kind, such as LINK_NOTE(ORDER, order, &order). */
#define LINK_NOTE(KIND, member, value)                                                             \
    (&(Peer__Note){PROTOBUF_C_MESSAGE_INIT(&peer__note__descriptor),                               \
                   .body_case = PEER__NOTE__BODY_##KIND, .member = (value)})
