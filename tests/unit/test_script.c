#include "suites.h"

static const struct smt_command *command(const struct smt_script *script, size_t index)
{
    return smt_script_command(script, index);
}

START_TEST(quotes_and_comments_hide_parentheses)
{
    g_autoptr(script_t) script = read_script("; ( \" |\n"
                                             "(declare-const |a ) ;\n(exit)| String)\n"
                                             "(assert (= \"\"\")\"\" ;\" \"\")) ; )\n"
                                             "(check-sat)");
    ck_assert_ptr_null(script->fault);
    ck_assert_uint_eq(script->commands->len, 3);
    ck_assert_uint_eq(command(script, 0)->line, 2);
    ck_assert_uint_eq(command(script, 0)->last_line, 3);
    ck_assert_int_eq(command(script, 2)->kind, SMT_CHECK_SAT);
    ck_assert_uint_eq(command(script, 2)->line, 5);
}

START_TEST(solvers_never_see_a_comment)
{
    g_autoptr(script_t) script = read_script("(assert ; (include \"x\")\r true)");
    ck_assert_str_eq(script->text->str, "(assert                \n true)");
}

START_TEST(every_line_end_counts_once)
{
    g_autoptr(script_t) script = read_script("(push 1)\r\n(push 1) ; a\r(push 1)\n\f(push 1)");
    for (size_t i = 0; i < 4; i++)
        ck_assert_uint_eq(command(script, i)->line, i + 1);
}

START_TEST(invisible_characters_between_commands_are_skipped)
{
    g_autoptr(script_t) script = read_script("\xef\xbb\xbf(push 1)\xe2\x80\x8b\xc2\xa0(pop 1)");
    ck_assert_ptr_null(script->fault);
    ck_assert_uint_eq(script->commands->len, 2);
}

START_TEST(nothing_after_exit_is_read)
{
    g_autoptr(script_t) script = read_script("(check-sat)(exit)) \"");
    ck_assert_ptr_null(script->fault);
    ck_assert_uint_eq(script->commands->len, 2);
}

static const char *const faults[][2] = {
    {"(push 1)\n(assert (and\n  (< x\n\n",
     "line 3: the input ends inside the command that starts on line 2; 3 )"},
    {"(push 1)\n)", "line 2: expected ( to start a command, not )"},
    {"\n\nsat", "line 3: expected ( to start a command, not sat"},
    {"((assert true))", "line 1: expected the name of a command"},
    {"(", "line 1: the input ends inside"},
    {"\n(echo \"a\n\n", "line 2: this string is never closed"},
    {"(assert |a)", "line 1: this quoted symbol is never closed"},
    {"(assert |a\\| b)", "ends with a backslash"},
    {"(assert #|a| b)", "#| does not start a comment"},
    {"(assert \x01)", "line 1: a control character"},
    {"\xff\xfe(", "UTF-16"},
};

START_TEST(a_fault_names_its_cause_and_line)
{
    g_autoptr(script_t) script = read_script(faults[_i][0]);
    ck_assert_ptr_nonnull(script->fault);
    ck_assert_contains(script->fault, faults[_i][1]);
}

static GString *nested(size_t depth)
{
    GString *text = g_string_new("(assert ");
    for (size_t i = 1; i < depth; i++)
        g_string_append(text, "(not ");
    g_string_append(text, "true");
    for (size_t i = 0; i < depth; i++)
        g_string_append_c(text, ')');
    return text;
}

START_TEST(nesting_is_read_up_to_the_limit_and_refused_past_it)
{
    g_autoptr(GString) deepest = nested(1000000);
    g_autoptr(script_t) read = read_script(deepest->str);
    ck_assert_ptr_null(read->fault);
    ck_assert_double_eq(read->walker.tally.assertion_depth.max, 999999);

    g_autoptr(GString) too_deep = nested(1000001);
    g_autoptr(script_t) refused = read_script(too_deep->str);
    ck_assert_contains(refused->fault, "max_nesting");
}

static GString *random_text(GRand *random)
{
    static const char *const atoms[] = {
        "x",   "y1",   "let",    "forall",  "_",        "as",         "!",     "+",
        "*",   "and",  "Int",    "BitVec",  "re.range", "0",          "42",    "-3",
        "1.5", "#xff", ":named", "|a (\n|", "\"\"",     "\"a\"\"(\"", "; )\n", "; (\r",
    };
    static const char *const spaces[] = {" ", " ", "\n", "\r\n", "\t"};
    GString *text = g_string_new(NULL);
    for (size_t count = random_below(random, 12); count > 0; count--) {
        g_string_append_printf(text, "(%s ", smt_commands[random_below(random, SMT_EXIT)].name);
        for (size_t depth = 1; depth > 0;) {
            size_t choice = random_below(random, 10);
            depth = depth + (choice < 2) - (choice > 6);
            g_string_append(text, choice < 2   ? "("
                                  : choice > 6 ? ")"
                                               : atoms[random_below(random, G_N_ELEMENTS(atoms))]);
            g_string_append(text, spaces[random_below(random, G_N_ELEMENTS(spaces))]);
        }
    }
    if (g_rand_boolean(random))
        g_string_truncate(text, random_below(random, text->len + 1));
    return text;
}

START_TEST(reading_in_pieces_equals_reading_at_once)
{
    for (uint32_t seed = 0; seed < 10 * SEEDS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(GString) text = random_text(random);
        g_autoptr(script_t) whole = read_script(text->str);
        g_autoptr(script_t) pieces = smt_script_new(1000000);
        for (size_t at = 0, length; at < text->len; at += length) {
            length = 1 + random_below(random, MIN(text->len - at, 9));
            g_string_append_len(pieces->text, text->str + at, (gssize)length);
            smt_script_read(pieces, false);
        }
        smt_script_read(pieces, true);

        ck_assert_pstr_eq(pieces->fault, whole->fault);
        ck_assert_str_eq(pieces->text->str, whole->text->str);
        ck_assert_uint_eq(pieces->commands->len, whole->commands->len);
        for (size_t i = 0; i < whole->commands->len; i++)
            ck_assert_mem_eq(command(pieces, i), command(whole, i),
                             offsetof(struct smt_command, kind));
        g_autofree float *one = smt_features(&whole->walker.tally);
        g_autofree float *other = smt_features(&pieces->walker.tally);
        ck_assert_mem_eq(one, other, smt_feature_count() * sizeof *one);
    }
}

void script_tests(TCase *tests)
{
    tcase_add_test(tests, quotes_and_comments_hide_parentheses);
    tcase_add_test(tests, solvers_never_see_a_comment);
    tcase_add_test(tests, every_line_end_counts_once);
    tcase_add_test(tests, invisible_characters_between_commands_are_skipped);
    tcase_add_test(tests, nothing_after_exit_is_read);
    tcase_add_loop_test(tests, a_fault_names_its_cause_and_line, 0, G_N_ELEMENTS(faults));
    tcase_add_test(tests, nesting_is_read_up_to_the_limit_and_refused_past_it);
    tcase_add_test(tests, reading_in_pieces_equals_reading_at_once);
}
