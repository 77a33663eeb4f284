/* Writes an exported cache of many entries with random keys, for a benchmark. */
#include "cache/transfer.h"

#include <sodium.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    if (argc != 3 || sodium_init() < 0) {
        fputs("usage: cache-filler FILE ENTRIES\n", stderr);
        return EXIT_FAILURE;
    }
    struct user_cache cache = {.cache = cache_open(NULL)};
    cache_set_limit(cache.cache, UINT64_MAX);
    uint8_t key[KEY_BYTES];
    g_autofree char *reply = g_strnfill(100, 'x'); /* to about the size of a real entry */
    Cached__Entry entry = CACHED__ENTRY__INIT;
    entry.reply = reply;
    for (uint64_t left = g_ascii_strtoull(argv[2], NULL, 10); left; left--) {
        randombytes_buf(key, sizeof key);
        cache_put(cache, key, &entry);
    }
    g_autoptr(GString) file = transfer_export(cache, &(uint64_t){0});
    cache_close(cache.cache);
    return g_file_set_contents(argv[1], file->str, (gssize)file->len, NULL) ? EXIT_SUCCESS
                                                                            : EXIT_FAILURE;
}
