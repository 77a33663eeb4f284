/* Messages from the broker, against a daemon's fleet that has no connection. Each message follows a
 * byte that says where it goes, and a byte of length. */
#include "fleet/fleet.h"
#include "build_config.h"
#include "fleet/broker_internal.h"
#include "fuzz.h"
#include "shipped.h"

#include <sodium.h>
#include <unistd.h>

#define PEER BROKER_INBOXES "anyone.peer.1"

static struct fleet fleet;
static struct core_scheduler scheduler;

/* The worker's processes take their input, and say nothing. */
struct guest {
    const struct process_events *events;
    void *owner;
};

static int start(struct executor *executor, char *const *command, struct process_limits limits,
                 const struct process_events *events, void *owner, struct process **out,
                 struct error *error)
{
    (void)executor, (void)error;
    g_assert(limits.memory_bytes <= settings_run_memory_bytes(&shipped_config()->settings, 0));
    for (char *const *word = command + 1; *word; word++)
        g_assert(**word != '/' || g_str_equal(command[0], "/bin/sh"));
    *out = g_memdup2(&(struct guest){events, owner}, sizeof(struct guest));
    return 0;
}

static void write_input(struct process *process)
{
    const struct guest *guest = (struct guest *)process;
    g_autoptr(GString) input = g_string_new(NULL);
    guest->events->fill(guest->owner, input, 64);
}

static void set_flag(struct process *process, bool flag)
{
    (void)process, (void)flag;
}

static struct process_usage usage(struct process *process)
{
    (void)process;
    return (struct process_usage){0};
}

static void close_guest(struct process *process)
{
    g_free(process);
}

/* The asker has one run, on the first lease that it is granted. */
static struct process *remote;
static struct borrower borrower;

static void close_remote(void)
{
    g_clear_pointer(&remote, lease_ops.close);
}

static void fill(void *owner, GString *out, size_t bytes)
{
    (void)owner, (void)bytes;
    g_string_append(out, "(check-sat)");
}

static void on_output(void *owner, const char *bytes, size_t length)
{
    (void)owner;
    if (memchr(bytes, ')', length))
        close_remote();
}

static void on_ended(void *owner, const struct process_end *end)
{
    (void)owner;
    g_assert(end->detail && end->diagnostics);
}

static void on_run_lost(struct tenant *tenant, void *owner, enum loss loss)
{
    (void)tenant, (void)owner, (void)loss;
    close_remote();
}

static bool can_use(struct borrower *who, const struct lease *lease)
{
    (void)who;
    return lease->solvers[0];
}

static void on_granted(struct borrower *who)
{
    static const struct process_events events = {fill, on_output, on_ended};
    static const struct tenant_events tenant_events = {.lost = on_run_lost};
    static struct tenant tenant = {.events = &tenant_events};
    struct launch launch = {configuration_find(shipped_config(), "z3"),
                            (char *[]){(char *)"z3", NULL}, NULL};
    remote = lease_start(who->leases.head->data, &launch,
                         (struct process_limits){.output_bytes = 300}, false, &events, NULL);
    lease_ops.set_tenant(remote, &tenant, 0);
    lease_ops.write(remote);
}

static void on_lease_lost(struct borrower *who, struct lease *lease)
{
    (void)who, (void)lease;
    close_remote();
}

static void on_found(void *owner, const uint8_t *key, Cached__Entry *entry)
{
    (void)owner, (void)key;
    cached_entry_free(entry);
}

static void set_up(void)
{
    static const struct executor_ops ops = {
        start,          .write = write_input, .set_suspended = set_flag,
        .usage = usage, .close = close_guest, .set_heard = set_flag};
    static const struct borrower_events events = {can_use, on_granted, on_lease_lost};
    static struct executor executor = {.ops = &ops};
    static struct core_request cores = {.requester.usage = &scheduler.own};
    g_assert(sodium_init() >= 0);
    core_scheduler_init(&scheduler, uv_default_loop(), 2);
    fleet_init(&fleet, &scheduler, &executor);
    fleet.broker->inbox = g_strdup(BROKER_INBOXES "anyone.own.");
    fleet.broker->is_connected = true;
    fleet.cache.settings = &shipped_config()->settings;
    fleet.borrowing.most = 1;
    borrower = (struct borrower){&fleet.borrowing, &events, .cores = &cores};
}

enum destination { TO_QUEUE_GROUP, TO_LOAN, TO_LEASE, TO_CACHE, DESTINATIONS };

/* Lets the loop turn, and takes a new mailbox's address from what that has sent. */
static void note_addresses(char **addresses, enum destination opened)
{
    uv_run(uv_default_loop(), UV_RUN_NOWAIT);
    for (struct message *sent; (sent = message_queue_pop(&fleet.broker->outgoing, 0));
         message_free(sent)) {
        g_assert(!sent->text || g_str_equal(sent->text, PEER) ||
                 g_str_equal(sent->text, BROKER_WORK) || *sent->text == '$');
        if (!opened || !sent->parcel.reply)
            continue;
        g_free(addresses[opened]);
        addresses[opened] = g_strdup(sent->parcel.reply);
    }
}

/* A right serial and version take the fuzzer past the link's checks. */
static GByteArray *make_message(uint8_t how, const uint8_t *bytes, size_t length, uint64_t serial)
{
    GByteArray *message = g_byte_array_append(g_byte_array_new(), bytes, (guint)length);
    Peer__Note header = PEER__NOTE__INIT;
    header.serial = serial;
    header.protocol = FLEET_PROTOCOL;
    header.version = (char *)VSEL_VERSION;
    uint8_t packed[64];
    return how & 0x80
               ? message
               : g_byte_array_append(message, packed, (guint)peer__note__pack(&header, packed));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!fleet.broker)
        set_up();
    char *addresses[DESTINATIONS] = {g_strdup(BROKER_WORK)};
    uint64_t serials[DESTINATIONS] = {0};
    lending_set_config(&fleet.lending, (struct config *)shipped_config());
    g_queue_clear_full(&fleet.borrowing.shunned, g_free);
    fleet.borrowing.ask_at_s = 0;
    borrower_want(&borrower, 1, true);
    note_addresses(addresses, TO_LEASE);
    shared_cache_get(&fleet.cache, geteuid(), (uint8_t[KEY_BYTES]){0}, on_found, NULL);
    note_addresses(addresses, TO_CACHE);

    for (size_t at = 2; at <= size; at += data[at - 1] + (size_t)2) {
        uint8_t how = data[at - 2];
        enum destination to = how % DESTINATIONS;
        serials[TO_QUEUE_GROUP] = 0;
        serials[TO_LOAN] = to == TO_QUEUE_GROUP ? 1 : serials[TO_LOAN];
        GByteArray *message =
            make_message(how, data + at, MIN(data[at - 1], size - at), ++serials[to]);
        struct parcel parcel = {g_strdup(how & 0x40 ? BROKER_KEYS "x" : PEER),
                                how & 0x20 ? BROKER_NO_RESPONDERS : 0, .length = message->len};
        parcel.bytes = g_byte_array_free(message, FALSE);
        broker_tell_loop(fleet.broker,
                         (struct message){MESSAGE_PARCEL,
                                          g_strdup(addresses[to] ? addresses[to] : PEER), parcel,
                                          NULL});
        note_addresses(addresses, to == TO_QUEUE_GROUP ? TO_LOAN : TO_QUEUE_GROUP);
    }

    borrower_want(&borrower, 0, false);
    broker_lose_connection(fleet.broker);
    fleet.broker->is_connected = true;
    note_addresses(addresses, TO_QUEUE_GROUP);
    g_assert(!remote && !g_hash_table_size(fleet.broker->mailboxes) &&
             !scheduler.core_requests.length && !fleet.borrowing.held);
    for (size_t i = 0; i < DESTINATIONS; i++)
        g_free(addresses[i]);
    return 0;
}
