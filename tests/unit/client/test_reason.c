/* How the reason for a check without a verdict is laid out for people. */
#include "client/ctl/print.h"
#include "client/ctl/reason.h"
#include "suites.h"

static const struct {
    const char *verdict, *reason, *headline, *details;
} layouts[] = {
    /* Runs that ended alike share a line. */
    {"unknown", "timeout; z3: timeout; cvc5: censored; z3-smt: timeout; yices: memout", "timeout",
     "  z3, z3-smt: timeout\n"
     "  cvc5: stopped before it finished\n"
     "  yices: out of memory\n"},
    /* They must have the same note too. */
    {"unknown", "a: crash (signal 9); b: crash (signal 6); c: crash (signal 9); d: crash",
     "no solver gave a verdict",
     "  a, c: crash (signal 9)\n"
     "  b: crash (signal 6)\n"
     "  d: crash\n"},
    /* A note may hold the separator, and parentheses. */
    {"unknown", "a: true (not trusted: f(x); b: timeout); c: not run (no asm; sorry)",
     "no verdict could be trusted",
     "  a: true (not trusted: f(x); b: timeout)\n"
     "  c: not run (no asm; sorry)\n"},
    /* A solver's message may have a parenthesis without its partner. */
    {"unknown", "a: error (unexpected '('); b: error (unexpected ')'); c: unknown",
     "no solver gave a verdict",
     "  a: error (unexpected '(')\n"
     "  b: error (unexpected ')')\n"
     "  c: unknown\n"},
    /* A long note goes below its run. */
    {"unknown",
     "timeout; cbmc: true (not trusted: it cannot know what the entry function's pointers point "
     "to; write a caller for it)",
     "timeout",
     "  cbmc: true\n"
     "    not trusted: it cannot know what the entry function's pointers point to;\n"
     "    write a caller for it\n"},
    {"conflict", "a: sat; b: unsat; c: sat", "solvers disagree",
     "  a, c: sat\n"
     "  b: unsat\n"},
    /* Items that are not runs keep their words. */
    {"error", "no solver can take this script; a lacks strings; b does not take the logic QF_S",
     "no solver can take this script",
     "  a lacks strings\n"
     "  b does not take the logic QF_S\n"},
    {"error", "busy: later; a: censored", "busy: later", "  a: stopped before it finished\n"},
    {"error", "src/drivers/network/queue.c:120:17: error: expected ';' after expression",
     "see below", "  src/drivers/network/queue.c:120:17: error: expected ';' after expression\n"},
    /* A short reason without runs stays as it is. */
    {"error", "line 2: unknown constant x; a lacks y", "line 2: unknown constant x; a lacks y", ""},
    {"unknown", "timeout", "timeout", ""},
    {"unknown", "", "no solver gave a verdict", ""},
};

static char *lay_out(const char *verdict, const char *reason, GString *details)
{
    Vsel__Check check = VSEL__CHECK__INIT;
    check.verdict = (char *)verdict;
    check.reason = (char *)reason;
    return reason_lay_out(&check, details);
}

START_TEST(a_reason_becomes_a_headline_and_indented_lines)
{
    g_autoptr(GString) details = g_string_new(NULL);
    g_autofree char *headline = lay_out(layouts[_i].verdict, layouts[_i].reason, details);
    ck_assert_str_eq(headline, layouts[_i].headline);
    ck_assert_str_eq(details->str, layouts[_i].details);
}

START_TEST(many_configurations_fill_short_lines_and_none_is_lost)
{
    enum { COUNT = 100 };
    g_autoptr(GString) reason = g_string_new("timeout");
    for (int i = 0; i < COUNT; i++)
        g_string_append_printf(reason, "; z3.%03d: timeout", i);
    g_autoptr(GString) details = g_string_new(NULL);
    g_free(lay_out("unknown", reason->str, details));

    for (int i = 0; i < COUNT; i++) {
        g_autofree char *name = g_strdup_printf(" z3.%03d%s", i, i + 1 < COUNT ? "," : ":");
        ck_assert_contains(details->str, name);
    }
    g_auto(GStrv) lines = g_strsplit(details->str, "\n", -1);
    ck_assert_uint_lt(g_strv_length(lines), COUNT / 5);
    for (char **line = lines; *line; line++)
        ck_assert_uint_le(strlen(*line), PRINT_WIDTH);
}

START_TEST(a_negative_saving_reads_as_more_time)
{
    g_autoptr(GString) text = g_string_new(NULL);
    print_saving(text, -1.463);
    print_saving(g_string_append(text, " to "), 0.025);
    ck_assert_str_eq(text->str, "146% more to 2.5% less");
}

void reason_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_reason_becomes_a_headline_and_indented_lines, 0,
                        G_N_ELEMENTS(layouts));
    tcase_add_test(tests, many_configurations_fill_short_lines_and_none_is_lost);
    tcase_add_test(tests, a_negative_saving_reads_as_more_time);
}
