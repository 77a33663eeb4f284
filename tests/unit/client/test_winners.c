#include "base/file.h"
#include "client/lib/winners.h"
#include "suites.h"

#define KEY "0123456789abcdef0123456789abcdef"

static GHashTable *parse(const char *content, struct error *error)
{
    g_autoptr(GString) text = g_string_new(content);
    g_autoptr(GHashTable) winners = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return winners_parse("w", text, winners, error) < 0 ? NULL : g_steal_pointer(&winners);
}

START_TEST(a_file_is_read_as_an_editor_leaves_it)
{
    g_autoptr(GHashTable) winners =
        parse("\xef\xbb\xbf# Mine\r\n\r\n" KEY
              " sat old\r  0123456789ABCDEF0123456789ABCDEF\tUNSAT  a,b # why",
              NULL);
    ck_assert_uint_eq(g_hash_table_size(winners), 1);
    ck_assert_str_eq(g_hash_table_lookup(winners, KEY), "unsat a,b");
}

START_TEST(a_merge_conflict_is_refused_at_its_line)
{
    struct error error;
    ck_assert_ptr_null(parse(KEY " sat a\n\n<<<<<<< HEAD\n", &error));
    ck_assert_contains(error.message, "w:3: expected");
}

START_TEST(whatever_is_appended_is_read_back)
{
    g_autofree char *folder = scratch_folder();
    g_autofree char *path = g_build_filename(folder, "w", NULL);
    ck_assert(g_file_set_contents(path, "# no line end", -1, NULL));
    g_autoptr(GRand) random = g_rand_new_with_seed(0);
    for (size_t i = 0; i < SEEDS; i++) {
        g_autofree char *key = g_strdup_printf("%032zx", random_below(random, 50));
        g_autofree char *winner =
            g_strdup_printf("%s s-%zu", g_rand_boolean(random) ? "sat" : "unsat", i);
        g_autoptr(GString) text = g_string_new(NULL);
        ck_assert(winners_append(path, key, winner, NULL) == 0 &&
                  file_read(path, SIZE_MAX, text, NULL) == 0);
        g_autoptr(GHashTable) winners = parse(text->str, NULL);
        ck_assert_str_eq(g_hash_table_lookup(winners, key), winner);
    }
}

void winners_tests(TCase *tests)
{
    tcase_add_test(tests, a_file_is_read_as_an_editor_leaves_it);
    tcase_add_test(tests, a_merge_conflict_is_refused_at_its_line);
    tcase_add_test(tests, whatever_is_appended_is_read_back);
}
