#include "base/file.h"
#include "cache/transfer.h"
#include "suites.h"

#include <errno.h>

#define KEY(number) ((const uint8_t[KEY_BYTES]){(uint8_t)(number), (uint8_t)((number) >> 8)})

static struct cache *open_with_limit(const char *path, uint64_t bytes)
{
    struct cache *cache = cache_open(path);
    cache_set_limit(cache, bytes);
    return cache;
}

static void put(struct user_cache cache, int key, const char *reply)
{
    Cached__Author author = CACHED__AUTHOR__INIT;
    Cached__Entry entry = CACHED__ENTRY__INIT;
    author.solver = (char *)"prover";
    entry.n_authors = 1;
    entry.authors = (Cached__Author *[]){&author};
    entry.logic = (char *)(key % 2 ? "QF_BV" : "QF_LIA");
    entry.made_at_us = g_get_real_time();
    entry.reply = (char *)reply;
    cache_put(cache, KEY(key), &entry);
}

/* Fails if the entry is there with another reply. */
static bool has(struct user_cache cache, int key, const char *reply)
{
    g_autoptr(Cached__Entry) entry = cache_get(cache, KEY(key));
    ck_assert(!entry || g_str_equal(entry->reply, reply));
    return entry && !cache_is_void(cache.cache, entry);
}

START_TEST(users_share_nothing)
{
    struct user_cache ann = {open_with_limit(NULL, 10000), 1}, ben = {ann.cache, 2};
    put(ann, 1, "hers");
    ck_assert(!has(ben, 1, "his"));
    put(ben, 1, "his");
    cache_clear(ben);
    ck_assert(has(ann, 1, "hers") && !has(ben, 1, "his"));
    ck_assert(cache_account(ann).entries == 1 && cache_account(ben).entries == 0);
    cache_close(ann.cache);
}

START_TEST(it_is_bounded_and_the_least_recently_used_go)
{
    struct user_cache cache = {.cache = open_with_limit(NULL, 8000)};
    for (int i = 0; i < 200; i++) {
        put(cache, i, "x");
        ck_assert(has(cache, 0, "x"));
        ck_assert_uint_le(cache_account(cache).bytes, 8000);
    }
    g_autofree char *large = g_strnfill(3000, 'x');
    put(cache, 200, large);
    ck_assert(!has(cache, 200, large) && !has(cache, 100, "x") && has(cache, 199, "x"));
    cache_set_limit(cache.cache, 0);
    ck_assert(!has(cache, 0, "x"));
    cache_close(cache.cache);
}

START_TEST(entries_counts_and_voids_outlive_the_daemon)
{
    g_autofree char *folder = scratch_folder(), *path = g_build_filename(folder, "cache.db", NULL);
    struct user_cache cache = {.cache = open_with_limit(path, MIB)};
    put(cache, 1, "of bits");
    put(cache, 2, "of integers");
    cache_count(cache, CACHE_HIT, 2.5);
    cache_void(cache.cache, "prover", "QF_BV");
    cache_close(cache.cache);

    cache.cache = open_with_limit(path, MIB);
    ck_assert(!has(cache, 1, "of bits") && has(cache, 2, "of integers"));
    ck_assert(cache_account(cache).outcomes[CACHE_HIT] == 1 && cache_account(cache).saved_s == 2.5);
    put(cache, 1, "said later");
    ck_assert(has(cache, 1, "said later"));
    cache_close(cache.cache);
}

static void spoil(GString *bytes, GRand *random)
{
    gsize at = (gsize)g_rand_int_range(random, 0, (gint32)bytes->len);
    if (g_rand_int_range(random, 0, 4) == 0)
        g_string_truncate(bytes, at);
    else
        bytes->str[at] = (char)(bytes->str[at] ^ g_rand_int_range(random, 1, 256));
}

START_TEST(a_damaged_file_gives_no_wrong_entry_and_the_cache_goes_on)
{
    enum { ENTRIES = 100 };
    g_autofree char *folder = scratch_folder(), *path = g_build_filename(folder, "cache.db", NULL);
    g_autofree char *reply = g_strnfill(300, 'r');
    struct user_cache cache = {.cache = open_with_limit(path, MIB)};
    for (int i = 0; i < ENTRIES; i++)
        put(cache, i, reply);
    cache_close(cache.cache);
    g_autoptr(GString) whole = g_string_new(NULL);
    ck_assert_int_eq(file_read(path, MIB, whole, &(struct error){""}), 0);

    unsigned noticed = 0;
    for (uint32_t seed = 0; seed < SEEDS / 4; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(GString) bytes = g_string_new_len(whole->str, (gssize)whole->len);
        spoil(bytes, random);
        g_file_set_contents_full(path, bytes->str, (gssize)bytes->len, 0, 0600, NULL);
        cache.cache = open_with_limit(path, MIB);
        for (int i = 0; i < ENTRIES; i++)
            has(cache, i, reply);
        put(cache, ENTRIES, "new"); /* which may be the first to meet the damage */
        put(cache, ENTRIES, "new");
        ck_assert(has(cache, ENTRIES, "new"));
        g_autofree char *trouble = cache_trouble(cache.cache);
        noticed += trouble != NULL;
        cache_close(cache.cache);
    }
    ck_assert_uint_gt(noticed, SEEDS / 16);
}

START_TEST(an_export_is_taken_whole_or_not_at_all)
{
    struct user_cache from = {open_with_limit(NULL, MIB), 1}, to = {from.cache, 2};
    for (int i = 0; i < 600; i++)
        put(from, i, "reply");
    cache_void(from.cache, "prover", "QF_BV");
    uint64_t count;
    g_autoptr(GString) file = transfer_export(from, &count);
    ck_assert_uint_eq(count, 300);

    struct error error;
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(GString) bytes = g_string_new_len(file->str, (gssize)file->len);
        spoil(bytes, random);
        ck_assert_int_eq(transfer_import(to, (uint8_t *)bytes->str, bytes->len, &count, &error),
                         -EINVAL);
    }
    ck_assert_uint_eq(cache_account(to).entries, 0);
    ck_assert_int_eq(transfer_import(to, (uint8_t *)file->str, file->len, &count, &error), 0);
    ck_assert(count == 300 && has(to, 598, "reply"));
    cache_close(from.cache);
}

void cache_tests(TCase *tests)
{
    tcase_add_test(tests, users_share_nothing);
    tcase_add_test(tests, it_is_bounded_and_the_least_recently_used_go);
    tcase_add_test(tests, entries_counts_and_voids_outlive_the_daemon);
    tcase_add_test(tests, a_damaged_file_gives_no_wrong_entry_and_the_cache_goes_on);
    tcase_add_test(tests, an_export_is_taken_whole_or_not_at_all);
}
