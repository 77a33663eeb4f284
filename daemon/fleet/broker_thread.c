/* The thread that talks to NATS, since most calls of libnats can block. It makes each connection
 * anew instead of letting the library do so, because only then is it told why a try has failed. */
#include "fleet/broker_internal.h"

#include "base/clock.h"

#include <nats/nats.h>

enum { PATIENCE_MS = 2000, PING_MS = 1000, MOST_PINGS_OUT = 3, LAST_FLUSH_MS = 1000 };

#define FIRST_RETRY_S 0.05
#define LONGEST_RETRY_S 2.0
#define BUCKET_BYTES ((int64_t)4 << 30)

struct line {
    struct broker *broker;
    struct message *aim; /* the latest; NULL before the first */
    bool listens;
    double retry_at_s, pause_s;

    natsConnection *connection; /* this and the next two may be NULL */
    natsSubscription *inbox, *work;
    atomic_uint subscriptions; /* that the library has not finished with */
};

static void on_message(natsConnection *connection, natsSubscription *subscription, natsMsg *message,
                       void *broker)
{
    (void)connection, (void)subscription;
    size_t length = (size_t)natsMsg_GetDataLength(message);
    const char *status = "0";
    if (!length && natsMsgHeader_Get(message, "Status", &status) != NATS_OK)
        status = "0";
    if (length <= BROKER_MAX_BYTES)
        broker_tell_loop(broker,
                         (struct message){MESSAGE_PARCEL,
                                          g_strdup(natsMsg_GetSubject(message)),
                                          {g_strdup(natsMsg_GetReply(message)),
                                           (unsigned)g_ascii_strtoull(status, NULL, 10),
                                           g_memdup2(natsMsg_GetData(message), length), length},
                                          NULL});
    natsMsg_Destroy(message);
}

static char *last_error_of(natsConnection *connection)
{
    const char *text = NULL;
    natsStatus status = natsConnection_GetLastError(connection, &text);
    return g_strdup(text && *text ? text : natsStatus_GetText(status ? status : NATS_IO_ERROR));
}

static void on_error(natsConnection *connection, natsSubscription *subscription, natsStatus status,
                     void *broker)
{
    (void)subscription;
    if (status == NATS_NOT_PERMITTED)
        broker_tell_loop(broker,
                         (struct message){MESSAGE_DENIED, .text = last_error_of(connection)});
}

static void on_closed(natsConnection *connection, void *broker)
{
    (void)connection;
    broker_tell_thread(broker, (struct message){.kind = MESSAGE_WAKE});
}

static natsStatus choose_options(const struct line *line, natsOptions *options)
{
    const struct target *target = line->aim->target;
    g_autofree char *own_inbox = g_strconcat(line->aim->text, "library", NULL);
    natsOptions_SetName(options, g_get_host_name());
    natsOptions_SetCustomInboxPrefix(options, own_inbox);
    natsOptions_SetUserInfo(options, target->user, target->password);
    natsOptions_SetNoEcho(options, true);
    natsOptions_SetSendAsap(options, true);
    natsOptions_UseGlobalMessageDelivery(options, true);
    natsOptions_SetAllowReconnect(options, false);
    natsOptions_SetTimeout(options, PATIENCE_MS);
    natsOptions_SetWriteDeadline(options, PATIENCE_MS);
    natsOptions_SetPingInterval(options, PING_MS);
    natsOptions_SetMaxPingsOut(options, MOST_PINGS_OUT);
    natsOptions_SetErrorHandler(options, on_error, line->broker);
    natsOptions_SetClosedCB(options, on_closed, line->broker);
    natsStatus status = natsOptions_SetURL(options, target->url);
    if (!status && target->uses_tls)
        status = natsOptions_SetSecure(options, true);
    if (!status && target->uses_tls)
        status = natsOptions_SetExpectedHostname(options, target->host);
    if (!status && target->ca_file)
        status = natsOptions_LoadCATrustedCertificates(options, target->ca_file);
    return status;
}

/* js_CreateKeyValue would make a bucket that refuses new keys once it is full, and this one drops
 * the oldest. A bucket that is there already stays as it is. Any failure shows at the first use. */
static void make_bucket(natsConnection *connection)
{
    jsStreamConfig stream;
    jsStreamConfig_Init(&stream);
    stream.Name = BROKER_STREAM;
    stream.Subjects = (const char *[]){BROKER_KEYS ">"};
    stream.SubjectsLen = 1;
    stream.MaxMsgsPerSubject = 1;
    stream.MaxBytes = BUCKET_BYTES;
    stream.Discard = js_DiscardOld;
    stream.AllowRollup = stream.AllowDirect = stream.DenyDelete = true;
    jsCtx *context = NULL;
    if (natsConnection_JetStream(&context, connection, &(jsOptions){.Wait = PATIENCE_MS}) ==
        NATS_OK)
        js_AddStream(NULL, context, &stream, NULL, NULL);
    jsCtx_Destroy(context);
}

static void on_complete(void *line)
{
    ((struct line *)line)->subscriptions--;
}

static natsStatus count_subscription(struct line *line, natsSubscription *subscription)
{
    natsStatus status = natsSubscription_SetOnCompleteCB(subscription, on_complete, line);
    line->subscriptions += status == NATS_OK;
    return status;
}

static void hang_up(struct line *line)
{
    g_clear_pointer(&line->work, natsSubscription_Destroy);
    g_clear_pointer(&line->inbox, natsSubscription_Destroy);
    g_clear_pointer(&line->connection, natsConnection_Destroy);
}

static void announce(const struct line *line, enum message_kind kind, char *text)
{
    broker_tell_loop(line->broker,
                     (struct message){kind, text, .target = target_ref(line->aim->target)});
}

/* The pause is random, so that all daemons do not come back at once. */
static void fail(struct line *line, char *why)
{
    announce(line, MESSAGE_DISCONNECTED, why);
    hang_up(line);
    line->pause_s = CLAMP(2 * line->pause_s, FIRST_RETRY_S, LONGEST_RETRY_S);
    line->retry_at_s = clock_now_s() + g_random_double_range(0.5, 1) * line->pause_s;
}

/* The library's texts begin with the place in its source. */
static char *describe_failure(natsStatus status)
{
    if (status == NATS_NO_SERVER)
        return g_strdup("nothing answers there");
    if (status == NATS_SECURE_CONNECTION_WANTED)
        return g_strdup("it does not use TLS");
    const char *text = nats_GetLastError(NULL), *words = text ? strstr(text, "): ") : NULL;
    return g_strdup(words ? words + strlen("): ") : natsStatus_GetText(status));
}

static void dial(struct line *line)
{
    g_autofree char *addresses = g_strconcat(line->aim->text, "*", NULL);
    natsOptions *options = NULL;
    natsStatus status = natsOptions_Create(&options);
    if (!status)
        status = choose_options(line, options);
    if (!status)
        status = natsConnection_Connect(&line->connection, options);
    natsOptions_Destroy(options);
    if (!status)
        status = natsConnection_Subscribe(&line->inbox, line->connection, addresses, on_message,
                                          line->broker);
    if (!status)
        status = count_subscription(line, line->inbox);
    if (status) {
        fail(line, describe_failure(status));
        return;
    }
    if (line->aim->target->writes_cache)
        make_bucket(line->connection);
    line->pause_s = 0;
    announce(line, MESSAGE_CONNECTED, NULL);
}

static void keep_up(struct line *line)
{
    if (line->connection && natsConnection_IsClosed(line->connection))
        fail(line, last_error_of(line->connection));
    if (!line->connection && line->aim && line->aim->target && clock_now_s() >= line->retry_at_s)
        dial(line);
    if (line->connection && line->listens && !line->work &&
        natsConnection_QueueSubscribe(&line->work, line->connection, BROKER_WORK, "workers",
                                      on_message, line->broker) == NATS_OK)
        count_subscription(line, line->work);
    if (!line->listens)
        g_clear_pointer(&line->work, natsSubscription_Destroy);
}

/* After a write that has failed halfway, the connection is of no more use. */
static void publish(struct line *line, const struct message *message)
{
    const struct parcel *parcel = &message->parcel;
    natsStatus status = natsConnection_PublishRequest(
        line->connection, message->text, parcel->reply, parcel->bytes, (int)parcel->length);
    if (status == NATS_MAX_PAYLOAD)
        announce(line, MESSAGE_DENIED, g_strdup("its max_payload must be at least 1MB"));
    else if (status)
        fail(line, describe_failure(status));
}

static void carry_out(struct line *line, struct message *message)
{
    if (message->kind == MESSAGE_AIM) {
        hang_up(line);
        g_clear_pointer(&line->aim, message_free);
        line->aim = message;
        line->retry_at_s = line->pause_s = 0;
        return;
    }
    if (message->kind == MESSAGE_PARCEL && line->connection)
        publish(line, message);
    if (message->kind == MESSAGE_LISTEN || message->kind == MESSAGE_IGNORE)
        line->listens = message->kind == MESSAGE_LISTEN;
    message_free(message);
}

void *broker_thread_run(void *broker)
{
    struct line line = {.broker = broker};
    nats_Open(0);
    for (;;) {
        bool is_due = !line.connection && line.aim && line.aim->target;
        double wait_s = is_due ? MAX(line.retry_at_s - clock_now_s(), 0) : 60;
        struct message *message =
            message_queue_pop(&line.broker->outgoing, (uint64_t)(wait_s * G_USEC_PER_SEC));
        if (message && message->kind == MESSAGE_STOP) {
            message_free(message);
            break;
        }
        if (message)
            carry_out(&line, message);
        keep_up(&line);
    }
    if (line.connection)
        natsConnection_FlushTimeout(line.connection, LAST_FLUSH_MS);
    hang_up(&line);
    g_clear_pointer(&line.aim, message_free);
    while (line.subscriptions) /* the library would leak their last messages */
        g_usleep(100);
    nats_CloseAndWait(0);
    g_async_queue_push(line.broker->ended, broker);
    return NULL;
}
