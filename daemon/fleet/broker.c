#include "fleet/broker_internal.h"

#include "base/log.h"

#include <sodium.h>

enum { SECRET_BYTES = 12, MOST_AT_ONCE = 256, LAST_WORDS_US = 1500 * 1000 };

static char *append_secret(const char *start, const char *end)
{
    uint8_t secret[SECRET_BYTES];
    char digits[2 * SECRET_BYTES + 1];
    randombytes_buf(secret, sizeof secret);
    return g_strconcat(start, sodium_bin2hex(digits, sizeof digits, secret, sizeof secret), end,
                       NULL);
}

void message_free(struct message *message)
{
    g_free(message->text);
    g_free(message->parcel.reply);
    g_free(message->parcel.bytes);
    g_clear_pointer(&message->target, target_unref);
    g_free(message);
}

static size_t weight_of(const struct message *message)
{
    return message->parcel.length + BROKER_BYTES_PER_MESSAGE;
}

static void push(struct message_queue *queue, struct message given)
{
    struct message *message = g_memdup2(&given, sizeof given);
    if (message->kind == MESSAGE_PARCEL && queue->bytes > BROKER_MAX_QUEUED_BYTES) {
        message_free(message);
        return;
    }
    queue->bytes += weight_of(message);
    g_async_queue_push(queue->messages, message);
}

struct message *message_queue_pop(struct message_queue *queue, uint64_t wait_us)
{
    struct message *message = wait_us ? g_async_queue_timeout_pop(queue->messages, wait_us)
                                      : g_async_queue_try_pop(queue->messages);
    if (message)
        queue->bytes -= weight_of(message);
    return message;
}

void broker_tell_thread(struct broker *broker, struct message message)
{
    push(&broker->outgoing, message);
}

void broker_tell_loop(struct broker *broker, struct message message)
{
    push(&broker->incoming, message);
    g_mutex_lock(&broker->lock);
    if (!broker->is_closed)
        uv_async_send(&broker->wake);
    g_mutex_unlock(&broker->lock);
}

static void deliver(const struct broker *broker, const char *address, const struct parcel *parcel)
{
    const struct mailbox *mailbox = g_hash_table_lookup(broker->mailboxes, address);
    if (mailbox)
        mailbox->receive(mailbox->owner, parcel);
}

/* Each mailbox may close others. */
void broker_lose_connection(struct broker *broker)
{
    broker->is_connected = false;
    g_autofree void **keys = g_hash_table_get_keys_as_array(broker->mailboxes, NULL);
    g_auto(GStrv) addresses = g_strdupv((char **)keys);
    for (char **address = addresses; *address; address++)
        deliver(broker, *address, NULL);
}

static void take(struct broker *broker, const struct message *message)
{
    if (message->kind == MESSAGE_PARCEL && g_str_equal(message->text, BROKER_WORK)) {
        broker->asked(broker->owner, &message->parcel);
    } else if (message->kind == MESSAGE_PARCEL) {
        deliver(broker, message->text, &message->parcel);
    } else if (message->kind == MESSAGE_DENIED) {
        health_report(broker->health, TROUBLE_PERMISSION,
                      "the fleet's broker does not allow what the settings ask for: %s",
                      message->text);
    } else if (message->target != broker->target) {
        return; /* it is of a connection that has been given up */
    } else if (message->kind == MESSAGE_CONNECTED) {
        log_line("joined the fleet at %s", broker->target->url);
        broker->is_connected = true;
        health_clear(broker->health, TROUBLE_BROKER);
    } else {
        health_report(broker->health, TROUBLE_BROKER,
                      "no connection to the fleet's broker at %s, so all is solved here: %s",
                      broker->target->url, message->text);
        broker_lose_connection(broker);
    }
}

/* A flood must leave time for the daemon's own clients. */
static void on_wake(uv_async_t *wake)
{
    struct broker *broker = (struct broker *)wake;
    for (size_t i = 0; i < MOST_AT_ONCE; i++) {
        struct message *message = message_queue_pop(&broker->incoming, 0);
        if (!message)
            return;
        take(broker, message);
        message_free(message);
    }
    uv_async_send(wake);
}

struct broker *broker_new(uv_loop_t *loop, struct health *health, broker_asked asked, void *owner)
{
    struct broker *broker = g_new(struct broker, 1);
    *broker =
        (struct broker){.outgoing.messages = g_async_queue_new_full((GDestroyNotify)message_free),
                        .incoming.messages = g_async_queue_new_full((GDestroyNotify)message_free),
                        .ended = g_async_queue_new(),
                        .health = health,
                        .asked = asked,
                        .owner = owner,
                        .mailboxes = g_hash_table_new(g_str_hash, g_str_equal)};
    g_mutex_init(&broker->lock);
    uv_async_init(loop, &broker->wake, on_wake);
    return broker;
}

void broker_aim(struct broker *broker, struct target *target)
{
    if (target_equals(target, broker->target))
        return;
    broker_lose_connection(broker);
    health_clear(broker->health, TROUBLE_BROKER);
    g_clear_pointer(&broker->target, target_unref);
    g_clear_pointer(&broker->inbox, g_free);
    if (target) {
        g_autofree char *start =
            g_strconcat(BROKER_INBOXES, target->user ? target->user : "anyone", ".", NULL);
        broker->target = target_ref(target);
        broker->inbox = append_secret(start, ".");
    }
    broker_tell_thread(broker, (struct message){MESSAGE_AIM, g_strdup(broker->inbox),
                                                .target = target ? target_ref(target) : NULL});
    if (!broker->thread)
        broker->thread = g_thread_new("broker", broker_thread_run, broker);
}

bool broker_is_connected(const struct broker *broker)
{
    return broker->is_connected;
}

void broker_send(struct broker *broker, const char *subject, const struct mailbox *from,
                 const ProtobufCMessage *message)
{
    if (!broker->is_connected)
        return;
    struct parcel parcel = {g_strdup(from->address),
                            .length = message ? protobuf_c_message_get_packed_size(message) : 0};
    if (message)
        protobuf_c_message_pack(message, parcel.bytes = g_malloc(parcel.length));
    broker_tell_thread(broker, (struct message){MESSAGE_PARCEL, g_strdup(subject), parcel, NULL});
}

void broker_set_listening(struct broker *broker, bool listens)
{
    if (listens != broker->listens)
        broker_tell_thread(broker,
                           (struct message){.kind = listens ? MESSAGE_LISTEN : MESSAGE_IGNORE});
    broker->listens = listens;
}

void mailbox_open(struct mailbox *mailbox, struct broker *broker)
{
    mailbox->address = append_secret(broker->inbox, "");
    g_hash_table_insert(broker->mailboxes, mailbox->address, mailbox);
}

void mailbox_close(struct mailbox *mailbox, struct broker *broker)
{
    if (mailbox->address)
        g_hash_table_remove(broker->mailboxes, mailbox->address);
    g_clear_pointer(&mailbox->address, g_free);
}

void broker_close(struct broker *broker)
{
    broker_tell_thread(broker, (struct message){.kind = MESSAGE_STOP});
    broker->is_connected = false;
    g_mutex_lock(&broker->lock);
    broker->is_closed = true;
    g_mutex_unlock(&broker->lock);
    uv_close((uv_handle_t *)&broker->wake, NULL);
}

/* A thread that a silent broker holds up ends with the process, and keeps what it uses. */
void broker_free(struct broker *broker)
{
    if (broker->thread && !g_async_queue_timeout_pop(broker->ended, LAST_WORDS_US))
        return;
    if (broker->thread)
        g_thread_join(broker->thread);
    g_async_queue_unref(broker->outgoing.messages);
    g_async_queue_unref(broker->incoming.messages);
    g_async_queue_unref(broker->ended);
    g_hash_table_unref(broker->mailboxes);
    g_clear_pointer(&broker->target, target_unref);
    g_free(broker->inbox);
    g_mutex_clear(&broker->lock);
    g_free(broker);
}
