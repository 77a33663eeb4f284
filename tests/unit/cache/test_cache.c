#include "cache/cache.h"
#include "suites.h"

#define KEY(number) ((const uint8_t[KEY_BYTES]){(uint8_t)(number)})

START_TEST(users_share_nothing)
{
    struct cache cache;
    cache_init(&cache, 10000);
    cache_put(&cache, 1, KEY(1), &(struct cached){VERDICT_SAT, .reply = "model"});
    ck_assert_ptr_null(cache_get(&cache, 2, KEY(1)));
    ck_assert_str_eq(cache_get(&cache, 1, KEY(1))->reply, "model");
    cache_done(&cache);
}

START_TEST(it_is_bounded_and_the_least_recently_used_go)
{
    struct cache cache;
    cache_init(&cache, 4000);
    for (int i = 0; i < 200; i++) {
        cache_put(&cache, 0, KEY(i), &(struct cached){.reply = ""});
        ck_assert_ptr_nonnull(cache_get(&cache, 0, KEY(0)));
    }
    g_autofree char *large = g_strnfill(3000, 'x');
    cache_put(&cache, 0, KEY(200), &(struct cached){.reply = large});
    ck_assert_ptr_null(cache_get(&cache, 0, KEY(200)));
    ck_assert_ptr_null(cache_get(&cache, 0, KEY(150)));
    ck_assert_ptr_nonnull(cache_get(&cache, 0, KEY(199)));
    cache.bytes_per_user = 0;
    ck_assert_ptr_null(cache_get(&cache, 0, KEY(0)));
    cache_done(&cache);
}

void cache_tests(TCase *tests)
{
    tcase_add_test(tests, users_share_nothing);
    tcase_add_test(tests, it_is_bounded_and_the_least_recently_used_go);
}
