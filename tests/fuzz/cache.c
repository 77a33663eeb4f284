/* An exported cache with a good hash. Its entries must be safe to import and to search with. */
#include "base/cache_file.h"
#include "cache/embedding.h"
#include "cache/transfer.h"
#include "fuzz.h"

#include <sodium.h>

static void search_with(const uint8_t *key, Cached__Entry *taken, void *data)
{
    (void)key, (void)data;
    g_autoptr(Cached__Entry) entry = taken;
    struct outline outline;
    if (!entry->proof || !outline_of_proof(&outline, entry->proof))
        return;
    struct indexed_outline whole;
    g_auto(term_stack_t) found = {0};
    indexed_outline_init(&whole, &outline);
    embedding_find(&outline, &whole, &found);
    indexed_outline_done(&whole);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct user_cache cache;
    if (!cache.cache)
        cache_set_limit(cache.cache = cache_open(NULL), 1 << 20);
    g_autoptr(GString) file = g_string_new(NULL);
    g_string_printf(file, CACHE_FILE_MAGIC "%d\n", CACHE_FORMAT);
    g_string_append_len(file, (const char *)data, (gssize)size);
    uint8_t hash[KEY_BYTES];
    crypto_generichash(hash, sizeof hash, (uint8_t *)file->str, file->len, NULL, 0);
    g_string_append_len(file, (char *)hash, sizeof hash);

    uint64_t count;
    g_assert(transfer_import(cache, data, size, &count, &(struct error){""}) < 0);
    if (transfer_import(cache, (uint8_t *)file->str, file->len, &count, &(struct error){""}) < 0)
        return 0;
    cache_list(cache, search_with, NULL);
    cache_clear(cache);
    return 0;
}
