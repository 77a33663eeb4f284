#include "smt/format.h"
#include "suites.h"

static char *format(const char *query, const char *reply, GString *model_constraints)
{
    g_autofree char *text =
        g_strconcat("(declare-const b Bool)(check-sat-assuming (p (not |q|)))", query, NULL);
    g_autoptr(state_t) state = first_check(text);
    g_autofree struct smt_command *check = smt_command_copy(state->command);
    ck_assert_int_eq(advance(state, NULL), SMT_NEEDS_QUERY);
    g_autoptr(GString) unwanted = g_string_new(NULL);
    GString *out = g_string_new(NULL);
    smt_format_reply(state, check, NULL, reply, out,
                     model_constraints ? model_constraints : unwanted);
    return g_strchomp(g_string_free(out, FALSE));
}

/* The one spelling, and then those of the solvers. */
static const char *const values[][4] = {
    {"\"aaa\"", "(str.power \"a\" 3)", "(str.++ \"a\" (str.power \"a\" 2))",
     "(str.++ (str.power \"b\" 0) \"aa\" \"a\")"},
    {"#x0f", "#b00001111", "(_ bv15 8)", "#x0F"},
    {"#b101", "(_ bv5 3)", "( _  bv5\n3 )", "#b101"},
    {"#x100000000000000001", "(_ bv295147905179352825857 72)", "#x100000000000000001",
     "#x100000000000000001"},
    {"(- 3)", "-3", "(-\n 3)", "(- 3)"},
    {"(- (/ 1.0 3.0))", "(/ (- 1) 3)", "(/ -1 3)", "(- (/ 1 3))"},
    {"2.0", "(/ 2 1)", "2.0", "(/ 2.0 1.0)"},
    {"(_ -zero 5 11)", "(fp #b1 #b00000 #b0000000000)", "(_ -zero 5 11)",
     "(fp (_ bv1 1) (_ bv0 5) (_ bv0 10))"},
    {"(_ NaN 5 11)", "(fp #b0 #b11111 #b1000000000)", "(fp #b1 #b11111 #b0000000001)",
     "(_ NaN 5 11)"},
    {"(fp #b0 #x7f #b000)", "(fp #b0 #b01111111 #b000)", "(fp #b0 #x7f #b000)",
     "(fp  #b0 #x7F #b000)"},
    {"\"a  -1 \"\"\"", "\"a  -1 \"\"\"", "\n\"a  -1 \"\"\"", "\"a  -1 \"\"\" "},
};

START_TEST(a_value_has_one_spelling)
{
    g_autofree char *expected = g_strdup_printf("((x %s))", values[_i][0]);
    for (size_t i = 0; i < 4; i++) {
        g_autofree char *reply = g_strdup_printf("(\n(x %s)\n)", values[_i][i]);
        g_autofree char *formatted = format("(get-value (x))", reply, NULL);
        ck_assert_str_eq(formatted, expected);
    }
}

static const char *const replies[][3] = {
    {"(get-value (|x| (f  #b0001)))", "((x 1) ((+ 1 1) 2))", "((|x| 1)\n ((f #b0001) 2))"},
    {"(get-model)",
     "(model ; two\n(define-fun |a b| () Real\n    2)(define-fun f ((x Int)) Int -1))",
     "(\n  (define-fun |a b| () Real 2.0)\n  (define-fun f ((x Int)) Int (- 1))\n)"},
    {"(get-model)", "()", "(\n)"},
    {"(get-value (x))", "((x (str.++ \"\\\" \"u{41}\")))", "((x \"\\u{5c}u{41}\"))"},
    {"(get-value (x))", "((x (str.++ \"a\" y)))", "((x (str.++ \"a\" y)))"},
    {"(get-value (x))", "((x (str.power \"ab\" 999999)))", "((x (str.power \"ab\" 999999)))"},
    {"(get-unsat-core)", "(\nlow\nhigh\n)", "(low high)"},
    {"(get-unsat-assumptions)", "(named p (not q) other)", "(p (not q))"},
    {"(get-value (x))", "(error \"no  model\")", "(error \"no  model\")"},
    {"(get-value (x y))", "((x  1))", "((x  1))"},
    {"(get-model)", "x -> 1\ny -> 2", "x -> 1\ny -> 2"},
};

START_TEST(a_reply_has_one_layout_unless_it_is_not_understood)
{
    g_autofree char *formatted = format(replies[_i][0], replies[_i][1], NULL);
    ck_assert_str_eq(formatted, replies[_i][2]);
}

START_TEST(only_literals_are_pinned)
{
    g_autoptr(GString) model_constraints = g_string_new(NULL);
    g_free(
        format("(get-value ((f x) u s))", "(((f x) -1) (u U!val!0) (s \"@\"))", model_constraints));
    g_free(format("(get-model)", "((define-fun a () A (_ as-array k))(define-fun b () Bool true))",
                  model_constraints));
    ck_assert_str_eq(model_constraints->str,
                     "(assert (= (f x) (- 1)))(assert (= s \"@\"))(assert (= b true))");
}

START_TEST(formatting_twice_changes_nothing)
{
    static const char *const pieces[] = {"(",   "(", ")",  ")",   "-",   "/",   "_",  "fp",
                                         "bv3", "4", "-2", "#b0", "#x1", "1.5", "|a|"};
    for (uint32_t seed = 0; seed < 5 * SEEDS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(GString) reply = g_string_new("((x (");
        for (size_t count = random_below(random, 7); count > 0; count--)
            g_string_append_printf(reply, "%s ",
                                   pieces[random_below(random, G_N_ELEMENTS(pieces))]);
        g_autofree char *once = format("(get-value (x))", g_string_append(reply, ")))")->str, NULL);
        g_autofree char *twice = format("(get-value (x))", once, NULL);
        ck_assert_str_eq(twice, once);
    }
}

void format_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_value_has_one_spelling, 0, G_N_ELEMENTS(values));
    tcase_add_loop_test(tests, a_reply_has_one_layout_unless_it_is_not_understood, 0,
                        G_N_ELEMENTS(replies));
    tcase_add_test(tests, only_literals_are_pinned);
    tcase_add_test(tests, formatting_twice_changes_nothing);
}
