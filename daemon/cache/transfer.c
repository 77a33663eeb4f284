#include "cache/transfer.h"

#include "base/cache_file.h"

#include <errno.h>
#include <sodium.h>

enum { LARGEST_ITEM = 32 << 20 };

static GString *make_heading(void)
{
    GString *heading = g_string_new(CACHE_FILE_MAGIC);
    g_string_append_printf(heading, "%d\n", CACHE_FORMAT);
    return heading;
}

static void add_item(const uint8_t *key, Cached__Entry *taken, void *items)
{
    Cached__Item *item = g_new(Cached__Item, 1);
    cached__item__init(item);
    item->key = (ProtobufCBinaryData){KEY_BYTES, g_memdup2(key, KEY_BYTES)};
    item->entry = taken;
    g_ptr_array_add(items, item);
}

static void free_item(void *item)
{
    cached__item__free_unpacked(item, NULL);
}

/* Each item follows its length. */
static bool append_item(GString *out, const Cached__Item *item)
{
    size_t length = cached__item__get_packed_size(item);
    if (length > LARGEST_ITEM)
        return false;
    g_string_append_len(out, (char *)&(uint32_t){GUINT32_TO_LE(length)}, sizeof(uint32_t));
    g_string_set_size(out, out->len + length);
    return cached__item__pack(item, (uint8_t *)out->str + out->len - length);
}

GString *transfer_export(struct user_cache cache, uint64_t *count)
{
    g_autoptr(GPtrArray) items = g_ptr_array_new_with_free_func(free_item);
    cache_list(cache, add_item, items);
    GString *out = make_heading();
    *count = 0;
    for (size_t i = 0; i < items->len; i++) {
        Cached__Item *item = items->pdata[i];
        *count += !cache_is_void(cache.cache, item->entry) && append_item(out, item);
    }
    uint8_t hash[KEY_BYTES];
    crypto_generichash(hash, sizeof hash, (uint8_t *)out->str, out->len, NULL, 0);
    return g_string_append_len(out, (char *)hash, sizeof hash);
}

struct items {
    const uint8_t *at, *end;
};

/* A crafted message can unpack to fifty times its size, and a real one to four times. */
static void *allocate_within(void *bytes_left, size_t size)
{
    *(int64_t *)bytes_left -= (int64_t)size;
    return *(int64_t *)bytes_left < 0 ? NULL : malloc(size);
}

static void release(void *bytes_left, void *memory)
{
    (void)bytes_left;
    free(memory);
}

Cached__Item *transfer_unpack(const uint8_t *bytes, size_t length)
{
    ProtobufCAllocator allocator = {allocate_within, release,
                                    &(int64_t){5 * (int64_t)length + 65536}};
    Cached__Item *item = cached__item__unpack(&allocator, length, bytes);
    if (item && (item->key.len != KEY_BYTES || !item->entry))
        g_clear_pointer(&item, free_item);
    int64_t now_us = g_get_real_time();
    if (item)
        item->entry->made_at_us = MIN(item->entry->made_at_us, now_us);
    return item;
}

/* Returns NULL at the end, and at a damaged item, which it does not pass. */
static Cached__Item *next_item(struct items *items)
{
    uint32_t length;
    size_t left = (size_t)(items->end - items->at);
    if (left < sizeof length)
        return NULL;
    memcpy(&length, items->at, sizeof length);
    length = GUINT32_FROM_LE(length);
    if (length > MIN(left - sizeof length, LARGEST_ITEM))
        return NULL;
    Cached__Item *item = transfer_unpack(items->at + sizeof length, length);
    items->at += item ? sizeof length + length : 0;
    return item;
}

static bool are_whole(struct items items)
{
    for (Cached__Item *item; (item = next_item(&items));)
        free_item(item);
    return items.at == items.end;
}

static int find_items(const uint8_t *bytes, size_t length, struct items *items, struct error *error)
{
    g_autoptr(GString) heading = make_heading();
    if (length < strlen(CACHE_FILE_MAGIC) ||
        memcmp(bytes, CACHE_FILE_MAGIC, strlen(CACHE_FILE_MAGIC)) != 0)
        return error_set(error, -EINVAL, "it is not a cache that vsel has exported");
    if (length >= heading->len && memcmp(bytes, heading->str, heading->len) != 0)
        return error_set(error, -EINVAL, "it is a cache of another version of vsel");
    uint8_t hash[KEY_BYTES];
    size_t end = length - MIN(length, sizeof hash);
    crypto_generichash(hash, sizeof hash, bytes, end, NULL, 0);
    *items = (struct items){bytes + MIN(heading->len, end), bytes + end};
    if (end < heading->len || memcmp(hash, bytes + end, sizeof hash) != 0 || !are_whole(*items))
        return error_set(error, -EINVAL, "it is damaged or cut off");
    return 0;
}

int transfer_import(struct user_cache cache, const uint8_t *bytes, size_t length, uint64_t *count,
                    struct error *error)
{
    struct items items = {0};
    int r = find_items(bytes, length, &items, error);
    *count = 0;
    for (Cached__Item *item; r == 0 && (item = next_item(&items)); free_item(item)) {
        g_autoptr(Cached__Entry) known = cache_peek(cache, item->key.data);
        if (known)
            continue;
        cache_put(cache, item->key.data, item->entry);
        ++*count;
    }
    cache_commit(cache.cache, 0);
    return r;
}
