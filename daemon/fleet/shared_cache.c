/* libnats has only blocking calls for a bucket, so this sends the two requests behind them. */
#include "fleet/shared_cache.h"

#include "base/clock.h"
#include "cache/transfer.h"

#include <pwd.h>
#include <sodium.h>
#include <unistd.h>

enum { MOST_CALLS = 4096, SWEEP_MS = 500, MOST_LATE_REPLIES = 3 };

#define PATIENCE_S 2.0
#define SLOW_S 0.5
#define GET "$JS.API.DIRECT.GET." BROKER_STREAM "."

/* A verdict that came this quickly would come again before any reply from the broker. */
#define WORTH_SHARING_S 0.001

struct call {
    struct mailbox mailbox;
    struct shared_cache *cache;
    GList link;
    double sent_s;
    bool is_put, follows_hit;
    uint8_t key[KEY_BYTES], shared_key[KEY_BYTES];
    shared_cache_found found; /* NULL once nobody waits for it */
    void *owner;
};

static void end_call(struct call *call)
{
    mailbox_close(&call->mailbox, call->cache->broker);
    g_queue_unlink(&call->cache->calls, &call->link);
    g_free(call);
}

static void fail(struct shared_cache *cache, const char *why)
{
    cache->health->counts[FLEET_CACHE_FAILURES]++;
    health_report(cache->health, TROUBLE_CACHE, "the fleet's cache %s", why);
}

/* A value holds its own key. Otherwise a reader could have the broker copy it to another key, by
 * naming that key as the address for the reply. */
static Cached__Entry *read_value(const struct call *call, const struct parcel *parcel)
{
    Cached__Item *item = transfer_unpack(parcel->bytes, parcel->length);
    Cached__Entry *entry = item && memcmp(item->key.data, call->shared_key, KEY_BYTES) == 0
                               ? g_steal_pointer(&item->entry)
                               : NULL;
    cached__item__free_unpacked(item, NULL);
    return entry;
}

static void take_receipt(struct shared_cache *cache, const struct parcel *parcel)
{
    g_autofree char *receipt = g_strndup((const char *)parcel->bytes, parcel->length);
    g_autofree char *why = g_strconcat("refuses entries: ", receipt, NULL);
    if (!receipt || strstr(receipt, "\"error\""))
        fail(cache, why);
    else
        cache->health->counts[FLEET_WRITES]++;
}

static void on_reply(void *owner, const struct parcel *parcel)
{
    const struct call call = *(struct call *)owner;
    struct shared_cache *cache = call.cache;
    end_call(owner);
    if (!parcel)
        return;
    if (clock_now_s() > call.sent_s + SLOW_S)
        health_report(cache->health, TROUBLE_CACHE,
                      "the fleet's cache is slow: a reply took %.1f s",
                      clock_now_s() - call.sent_s);
    g_autoptr(Cached__Entry) entry = call.is_put ? NULL : read_value(&call, parcel);
    if (parcel->status == BROKER_NO_RESPONDERS)
        fail(cache, "has no bucket: the broker needs JetStream, and a daemon with `cache: write`");
    else if (call.is_put)
        take_receipt(cache, parcel);
    else if (!entry && parcel->length)
        fail(cache, "has a damaged entry");
    else
        cache->health->counts[entry ? FLEET_HITS : FLEET_MISSES]++;
    bool is_prompt = clock_now_s() < call.sent_s + SHARED_CACHE_PROMPT_MS / 1000.0;
    cache->late_replies = is_prompt ? 0 : cache->late_replies + call.follows_hit;
    cache->has_just_hit |= entry != NULL;
    if (call.found)
        call.found(call.owner, call.key, g_steal_pointer(&entry));
}

static void sweep(uv_timer_t *timer)
{
    struct shared_cache *cache = (struct shared_cache *)timer;
    for (struct call *call;
         (call = g_queue_peek_head(&cache->calls)) && call->sent_s + PATIENCE_S < clock_now_s();) {
        fail(cache, "does not answer: the broker is slow, or has no bucket that this user may use");
        end_call(call);
    }
    if (!cache->calls.length)
        uv_timer_stop(timer);
}

/* Names are the same on all machines more often than ids are. */
static const char *name_of(struct shared_cache *cache, uint32_t user)
{
    char *name = g_hash_table_lookup(cache->names, GUINT_TO_POINTER(user));
    if (!name) {
        const struct passwd *account = getpwuid(user);
        name = account ? g_strdup(account->pw_name) : g_strdup_printf("%u", user);
        g_hash_table_insert(cache->names, GUINT_TO_POINTER(user), name);
    }
    return name;
}

/* The name that the user's entries are kept under; empty for the team's. */
static const char *shelf_of(struct shared_cache *cache, uint32_t user)
{
    if (user == geteuid() && !settings_are_shared(cache->settings))
        return "";
    const char *name = name_of(cache, user);
    return patterns_match(&cache->settings->fleet.publishers, name, NULL) ? "" : name;
}

/* Returns NULL if the broker is out of reach, or far behind. */
static struct call *begin_call(struct shared_cache *cache, const char *shelf, const uint8_t *key)
{
    if (!broker_is_connected(cache->broker) || cache->calls.length >= MOST_CALLS)
        return NULL;
    struct call *call = g_new(struct call, 1);
    *call =
        (struct call){{on_reply, .owner = call}, cache, .link.data = call, .sent_s = clock_now_s()};
    memcpy(call->key, key, KEY_BYTES);
    memcpy(call->shared_key, key, KEY_BYTES);
    g_autofree char *space = g_strdup_printf("%d %s", CACHE_FORMAT, shelf);
    cache_extend_key(call->shared_key, space, strlen(space));
    mailbox_open(&call->mailbox, cache->broker);
    g_queue_push_tail_link(&cache->calls, &call->link);
    if (!uv_is_active((uv_handle_t *)&cache->timer))
        uv_timer_start(&cache->timer, sweep, SWEEP_MS, SWEEP_MS);
    return call;
}

static void send_call(const struct call *call, const char *prefix, const ProtobufCMessage *message)
{
    char digits[2 * KEY_BYTES + 1];
    g_autofree char *subject = g_strconcat(
        prefix, sodium_bin2hex(digits, sizeof digits, call->shared_key, KEY_BYTES), NULL);
    broker_send(call->cache->broker, subject, &call->mailbox, message);
}

bool shared_cache_expects_hit(const struct shared_cache *cache)
{
    return cache->has_just_hit && cache->late_replies < MOST_LATE_REPLIES &&
           broker_is_connected(cache->broker);
}

void shared_cache_get(struct shared_cache *cache, uint32_t user, const uint8_t key[KEY_BYTES],
                      shared_cache_found found, void *owner)
{
    if (!fleet_cache_mode(&cache->settings->fleet)) /* since a reload */
        return;
    const char *const shelves[] = {"", shelf_of(cache, user)};
    for (size_t i = 0; i < (*shelves[1] ? 2U : 1U); i++) {
        struct call *call = begin_call(cache, shelves[i], key);
        if (!call)
            return;
        call->follows_hit = cache->has_just_hit;
        cache->has_just_hit = false;
        call->found = found;
        call->owner = owner;
        send_call(call, GET BROKER_KEYS, NULL);
    }
}

void shared_cache_forget(struct shared_cache *cache, const void *owner)
{
    for (GList *link = cache->calls.head; link; link = link->next)
        if (((struct call *)link->data)->owner == owner)
            ((struct call *)link->data)->found = NULL;
}

void shared_cache_put(struct shared_cache *cache, uint32_t user, const uint8_t key[KEY_BYTES],
                      const Cached__Entry *entry)
{
    if (!cache || fleet_cache_mode(&cache->settings->fleet) != FLEET_CACHE_WRITE ||
        entry->wall_s < WORTH_SHARING_S ||
        cached__entry__get_packed_size(entry) > BROKER_MAX_BYTES - 2 * KEY_BYTES)
        return;
    struct call *call = begin_call(cache, shelf_of(cache, user), key);
    if (!call)
        return;
    call->is_put = true;
    Cached__Item item = CACHED__ITEM__INIT;
    item.key = (ProtobufCBinaryData){KEY_BYTES, call->shared_key};
    item.entry = (Cached__Entry *)entry;
    send_call(call, BROKER_KEYS, &item.base);
}

void shared_cache_init(struct shared_cache *cache, uv_loop_t *loop, struct broker *broker,
                       struct health *health)
{
    *cache = (struct shared_cache){.broker = broker,
                                   .health = health,
                                   .names = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    uv_timer_init(loop, &cache->timer);
}

void shared_cache_close(struct shared_cache *cache)
{
    while (cache->calls.head)
        end_call(cache->calls.head->data);
    uv_close((uv_handle_t *)&cache->timer, NULL);
}
