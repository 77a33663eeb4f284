#include "suites.h"

/* Appends a line for each command that can be read now: its lines and its text. */
static void list_commands(struct smt_script *script, size_t allowance_each, GString *list)
{
    struct smt_command command;
    for (size_t allowance = 0; !allowance && !script->ended;)
        for (allowance = allowance_each; smt_script_next(script, &allowance, &command);)
            g_string_append_printf(list, "%u-%u %.*s\n", command.line, command.last_line,
                                   (int)command.length, command.text);
}

static struct smt_script *read_listing(const char *text, GString *list)
{
    struct smt_script *script = smt_script_new(1000000);
    g_string_append(script->text, text);
    script->complete = true;
    list_commands(script, SIZE_MAX, list);
    return script;
}

static struct smt_script *read_script(const char *text)
{
    g_autoptr(GString) list = g_string_new(NULL);
    return read_listing(text, list);
}

static const char *const listings[][2] = {
    /* Quotes and comments hide parentheses. */
    {"; ( \" |\n(declare-const |a ) ;\n(exit)| String)\n(assert \"\"\")\"\" ;\") ; )\n(check-sat)",
     "2-3 (declare-const |a ) ;\n(exit)| String)\n4-4 (assert \"\"\")\"\" ;\")\n5-5 (check-sat)\n"},
    /* Solvers never see a comment. */
    {"(assert ; (include)\r true)", "1-2 (assert            \n true)\n"},
    /* Every line end counts once. */
    {"(a)\r\n(b) ; a\r(c)\n\f(d)", "1-1 (a)\n2-2 (b)\n3-3 (c)\n4-4 (d)\n"},
    /* Invisible characters between commands are skipped. */
    {"\xef\xbb\xbf(a)\xe2\x80\x8b\xc2\xa0(b)", "1-1 (a)\n1-1 (b)\n"},
    /* Nothing after exit is read. */
    {"(exit)(a)) \"", "1-1 (exit)\n"},
};

START_TEST(text_is_split_into_commands_with_their_lines)
{
    g_autoptr(GString) list = g_string_new(NULL);
    g_autoptr(script_t) script = read_listing(listings[_i][0], list);
    ck_assert_ptr_null(script->fault);
    ck_assert_str_eq(list->str, listings[_i][1]);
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
    ck_assert_double_eq(read->walker.counts.assertion_depth.max, 999999);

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
        g_autoptr(GString) expected = g_string_new(NULL);
        g_autoptr(GString) list = g_string_new(NULL);
        g_autoptr(script_t) whole = read_listing(text->str, expected);
        g_autoptr(script_t) pieces = smt_script_new(1000000);
        for (size_t at = 0, length; at < text->len; at += length) {
            length = 1 + random_below(random, MIN(text->len - at, 40));
            g_string_append_len(pieces->text, text->str + at, (gssize)length);
            list_commands(pieces, 1 + random_below(random, 30), list);
        }
        pieces->complete = true;
        list_commands(pieces, SIZE_MAX, list);

        ck_assert_pstr_eq(pieces->fault, whole->fault);
        ck_assert_str_eq(list->str, expected->str);
        g_autofree float *one = smt_features(&whole->walker.counts);
        g_autofree float *other = smt_features(&pieces->walker.counts);
        ck_assert_mem_eq(one, other, smt_feature_count() * sizeof *one);
    }
}

void script_tests(TCase *tests)
{
    tcase_add_loop_test(tests, text_is_split_into_commands_with_their_lines, 0,
                        G_N_ELEMENTS(listings));
    tcase_add_loop_test(tests, a_fault_names_its_cause_and_line, 0, G_N_ELEMENTS(faults));
    tcase_add_test(tests, nesting_is_read_up_to_the_limit_and_refused_past_it);
    tcase_add_test(tests, reading_in_pieces_equals_reading_at_once);
}
