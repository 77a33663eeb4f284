/* The daemon's connection to NATS. No call here waits for the network: a thread of its own does
 * that, and connects again whenever the connection is lost. A message may be lost, but those to one
 * mailbox arrive in order. Loop thread only.
 *
 * A mailbox's address is vsel.inbox.USER.DAEMON.SECRET. The broker lets a user subscribe only under
 * its own name, so only those who were told an address can write to it. */
#pragma once

#include "fleet/health.h"
#include "fleet/target.h"

#include <protobuf-c/protobuf-c.h>
#include <uv.h>

#define BROKER_INBOXES "vsel.inbox."
#define BROKER_WORK "vsel.work"
#define BROKER_STREAM "KV_vsel" /* this and the next are NATS' names for the bucket `vsel` */
#define BROKER_KEYS "$KV.vsel."

enum {
    BROKER_MAX_BYTES = 1000 * 1000, /* of a message; the broker's default allows a little more */
    BROKER_NOT_FOUND = 404,
    BROKER_NO_RESPONDERS = 503,
};

struct parcel {
    char *reply;     /* the address for a reply, or NULL */
    unsigned status; /* 0, unless the broker itself has sent it */
    uint8_t *bytes;
    size_t length;
};

/* Set the first two members. It may be closed from inside `receive`. */
struct mailbox {
    /* `parcel` is NULL if the connection has been lost. */
    void (*receive)(void *owner, const struct parcel *parcel);
    void *owner;
    char *address; /* NULL unless it is open */
};

/* For what comes through the workers' queue group. */
typedef void (*broker_asked)(void *owner, const struct parcel *parcel);

struct broker;

struct broker *broker_new(uv_loop_t *loop, struct health *health, broker_asked asked, void *owner);

/* Connects to that broker instead, or with NULL to none. */
void broker_aim(struct broker *broker, struct target *target);

bool broker_is_connected(const struct broker *broker);

/* Replies go to `from`. `message` is NULL for an empty one. */
void broker_send(struct broker *broker, const char *subject, const struct mailbox *from,
                 const ProtobufCMessage *message);

/* Joins or leaves the workers' queue group. */
void broker_set_listening(struct broker *broker, bool listens);

void mailbox_open(struct mailbox *mailbox, struct broker *broker);
void mailbox_close(struct mailbox *mailbox, struct broker *broker); /* it need not be open */

/* No event follows. What has been sent still goes out. */
void broker_close(struct broker *broker);

/* After the loop has ended. Waits for the last messages, but not for long. */
void broker_free(struct broker *broker);
