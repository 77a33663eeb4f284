#include "cache/transfer.h"

#include "base/cache_file.h"

#include <errno.h>
#include <sodium.h>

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

/* Messages that follow each other read as one, with all of their items. */
static void append_item(GString *out, Cached__Item *item)
{
    Cached__File file = CACHED__FILE__INIT;
    file.n_items = 1;
    file.items = &item;
    size_t at = out->len;
    g_string_set_size(out, at + cached__file__get_packed_size(&file));
    cached__file__pack(&file, (uint8_t *)out->str + at);
}

GString *transfer_export(struct user_cache cache, uint64_t *count)
{
    g_autoptr(GPtrArray) items = g_ptr_array_new_with_free_func(free_item);
    cache_list(cache, add_item, items);
    GString *out = make_heading();
    *count = 0;
    for (size_t i = 0; i < items->len; i++) {
        Cached__Item *item = items->pdata[i];
        if (cache_is_void(cache.cache, item->entry))
            continue;
        append_item(out, item);
        ++*count;
    }
    uint8_t hash[KEY_BYTES];
    crypto_generichash(hash, sizeof hash, (uint8_t *)out->str, out->len, NULL, 0);
    return g_string_append_len(out, (char *)hash, sizeof hash);
}

static int unpack(const uint8_t *bytes, size_t length, Cached__File **file, struct error *error)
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
    if (end >= heading->len && memcmp(hash, bytes + end, sizeof hash) == 0)
        *file = cached__file__unpack(NULL, end - heading->len, bytes + heading->len);
    bool is_whole = *file;
    for (size_t i = 0; is_whole && i < (*file)->n_items; i++)
        is_whole = (*file)->items[i]->key.len == KEY_BYTES && (*file)->items[i]->entry;
    return is_whole ? 0 : error_set(error, -EINVAL, "it is damaged or cut off");
}

int transfer_import(struct user_cache cache, const uint8_t *bytes, size_t length, uint64_t *count,
                    struct error *error)
{
    Cached__File *file = NULL;
    int r = unpack(bytes, length, &file, error);
    int64_t now_us = g_get_real_time();
    *count = 0;
    for (size_t i = 0; r == 0 && i < file->n_items; i++) {
        const Cached__Item *item = file->items[i];
        g_autoptr(Cached__Entry) known = cache_peek(cache, item->key.data);
        if (known)
            continue;
        /* An entry from the future could never be voided. */
        item->entry->made_at_us = MIN(item->entry->made_at_us, now_us);
        cache_put(cache, item->key.data, item->entry);
        ++*count;
    }
    cached__file__free_unpacked(file, NULL);
    cache_commit(cache.cache, 0);
    return r;
}
