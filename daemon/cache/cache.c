#include "cache/cache.h"

#include <sodium.h>

enum { TABLE_BYTES_PER_ITEM = 48, LARGEST_PART = 8 };

struct item {
    uint8_t key[KEY_BYTES];
    GList link;
    size_t bytes;
    struct cached value;
    char texts[]; /* the value's reply, and then its place */
};

struct shelf {
    GHashTable *items; /* by key */
    GQueue order;      /* the least recently used first */
    uint64_t bytes;
};

static guint hash_key(const void *key)
{
    guint hash;
    memcpy(&hash, key, sizeof hash);
    return hash;
}

static gboolean same_key(const void *one, const void *other)
{
    return memcmp(one, other, KEY_BYTES) == 0;
}

static void free_shelf(void *shelf)
{
    g_hash_table_unref(((struct shelf *)shelf)->items);
    g_free(shelf);
}

void cache_init(struct cache *cache, uint64_t bytes_per_user)
{
    *cache = (struct cache){g_hash_table_new_full(NULL, NULL, NULL, free_shelf), bytes_per_user};
}

void cache_done(struct cache *cache)
{
    g_hash_table_unref(cache->users);
}

void cache_clear(struct cache *cache)
{
    g_hash_table_remove_all(cache->users);
}

static void remove_item(struct shelf *shelf, struct item *item)
{
    shelf->bytes -= item->bytes;
    g_queue_unlink(&shelf->order, &item->link);
    g_hash_table_remove(shelf->items, item->key);
}

/* The user's shelf, with room for `bytes` more. */
static struct shelf *shelf_of(struct cache *cache, uint32_t user, size_t bytes)
{
    struct shelf *shelf = g_hash_table_lookup(cache->users, GUINT_TO_POINTER(user));
    if (!shelf) {
        shelf = g_new0(struct shelf, 1);
        shelf->items = g_hash_table_new_full(hash_key, same_key, NULL, g_free);
        g_hash_table_insert(cache->users, GUINT_TO_POINTER(user), shelf);
    }
    while (shelf->order.head && shelf->bytes + bytes > cache->bytes_per_user)
        remove_item(shelf, shelf->order.head->data);
    return shelf;
}

const struct cached *cache_get(struct cache *cache, uint32_t user, const uint8_t key[KEY_BYTES])
{
    struct shelf *shelf = shelf_of(cache, user, 0);
    struct item *item = g_hash_table_lookup(shelf->items, key);
    if (!item)
        return NULL;
    g_queue_unlink(&shelf->order, &item->link);
    g_queue_push_tail_link(&shelf->order, &item->link);
    return &item->value;
}

void cache_drop(struct cache *cache, uint32_t user, const uint8_t key[KEY_BYTES])
{
    struct shelf *shelf = shelf_of(cache, user, 0);
    struct item *item = g_hash_table_lookup(shelf->items, key);
    if (item)
        remove_item(shelf, item);
}

static size_t size_of(const char *text)
{
    return text ? strlen(text) + 1 : 0;
}

void cache_put(struct cache *cache, uint32_t user, const uint8_t key[KEY_BYTES],
               const struct cached *value)
{
    size_t reply_bytes = size_of(value->reply), place_bytes = size_of(value->place);
    size_t size = sizeof(struct item) + reply_bytes + place_bytes;
    if (size > cache->bytes_per_user / LARGEST_PART) /* one model must not push out all verdicts */
        return;
    struct item *item = g_malloc(size);
    *item = (struct item){.link.data = item, .bytes = size + TABLE_BYTES_PER_ITEM, .value = *value};
    memcpy(item->key, key, KEY_BYTES);
    if (value->reply)
        item->value.reply = memcpy(item->texts, value->reply, reply_bytes);
    if (value->place)
        item->value.place = memcpy(item->texts + reply_bytes, value->place, place_bytes);

    cache_drop(cache, user, key);
    struct shelf *shelf = shelf_of(cache, user, item->bytes);
    shelf->bytes += item->bytes;
    g_queue_push_tail_link(&shelf->order, &item->link);
    g_hash_table_insert(shelf->items, item->key, item);
}

void cache_extend_key(uint8_t key[KEY_BYTES], const void *bytes, size_t length)
{
    crypto_generichash_state hash;
    crypto_generichash_init(&hash, NULL, 0, KEY_BYTES);
    crypto_generichash_update(&hash, key, KEY_BYTES);
    crypto_generichash_update(&hash, bytes, length);
    crypto_generichash_final(&hash, key, KEY_BYTES);
}
