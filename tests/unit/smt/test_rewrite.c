#include "smt/rewrite.h"
#include "suites.h"

static char *rewritten(const char *equation, const char *command)
{
    GString *out = g_string_new(NULL);
    ck_assert_ptr_null(smt_rewrite_check(equation));
    smt_rewrite((const char *[]){equation, NULL}, command, strlen(command), out);
    return g_string_free(out, FALSE);
}

#define SWAP "(= (f ?1 ?2) (g ?2 ?1))"

static const struct {
    const char *equation, *command, *result;
} rewrites[] = {
    {SWAP, "(assert (f a\n (h b)))", "(assert (g (h b) a))"},
    {SWAP, "(assert (f (f a b) |c d|))", "(assert (g |c d| (g b a)))"},
    {SWAP, "(assert (|f| ?2 ?1))", "(assert (g ?1 ?2))"},
    {SWAP, "(assert (and (f a) (f a b c) f \"(f a b)\"))",
     "(assert (and (f a) (f a b c) f \"(f a b)\"))"},
    {"(= (f ?1) (f (f ?1)))", "(assert (f (f a)))", "(assert (f (f (f (f a)))))"},
    {"(= ((as k (S ?1)) ?2) ?2)", "(assert ((as k (S (T 1))) v))", "(assert v)"},
};

START_TEST(each_match_is_replaced_once)
{
    g_autofree char *result = rewritten(rewrites[_i].equation, rewrites[_i].command);
    ck_assert_str_eq(result, rewrites[_i].result);
}

START_TEST(only_an_equation_with_bound_holes_is_taken)
{
    static const char *const bad[] = {
        "", "(= (f ?1)", "(f a b)", "(= ?1 (f ?1))", "(= (f ?1) ?2)", "(= (f ?1 ?1) a)"};
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++)
        ck_assert_msg(smt_rewrite_check(bad[i]), "%s", bad[i]);
}

START_TEST(swapping_twice_gives_any_term_back)
{
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(GString) term = g_string_new("(assert a)");
        for (int size = 0; size < 30; size++) {
            const char *hole = strchr(term->str + strlen("(assert"), 'a');
            gssize at = hole - term->str;
            static const char *const parts[] = {"(f a b)", "(f b a)", "(h a a)", "(f a)"};
            g_string_insert(g_string_erase(term, at, 1), at, parts[g_rand_int_range(random, 0, 4)]);
        }
        g_autofree char *once = rewritten("(= (f ?1 ?2) (f ?2 ?1))", term->str);
        g_autofree char *twice = rewritten("(= (f ?1 ?2) (f ?2 ?1))", once);
        ck_assert_str_ne(once, term->str);
        ck_assert_str_eq(twice, term->str);
    }
}

void rewrite_tests(TCase *tests)
{
    tcase_add_loop_test(tests, each_match_is_replaced_once, 0, G_N_ELEMENTS(rewrites));
    tcase_add_test(tests, only_an_equation_with_bound_holes_is_taken);
    tcase_add_test(tests, swapping_twice_gives_any_term_back);
}
