#include "suites.h"

static char *candidates_of(const struct smt_task *task)
{
    GString *names = g_string_new(NULL);
    for (size_t i = 0; i < task->candidates->len; i++)
        g_string_append_printf(
            names, "%s%s", i ? " " : "",
            g_array_index(task->candidates, struct smt_candidate, i).solver->name);
    return g_string_free(names, FALSE);
}

START_TEST(a_step_is_a_check_with_its_lead_up_and_follow_ups)
{
    g_autoptr(task_t) task = read_task("(push 1)(check-sat)(get-model)(echo \"a\")"
                                       "(set-option :timeout 250)(pop 1)(check-sat)"
                                       "(reset)(check-sat-assuming ())(pop 1)");
    const struct smt_step expected[] = {{0, 1, 5, 0, 0}, {5, 6, 7, 0, 0.25}, {7, 8, 10, 7, 0}};
    ck_assert_uint_eq(task->steps->len, G_N_ELEMENTS(expected));
    ck_assert_mem_eq(task->steps->data, expected, sizeof expected);
}

static const char *const dialects[][2] = {
    {"(set-logic QF_UF)", "cvc5 z3"},
    {"(set-logic QF_LRA)", "cvc5 z3 z3-simplex"},
    {"(set-logic HORN)", "z3"},
    {"(set-logic QF_LRA)(minimize 1)", "z3"},
    {"(set-logic QF_LRA)(set-option :Rewriter.HI-DIV0 false)", "z3"},
    {"(set-logic QF_UF)(set-option :smt.array.extensional false)", "z3"},
    {"(set-logic QF_UF)(set-option :smt.relevancy 0)", "cvc5 z3"},
    {"(set-logic QF_UF)(set-option :global-negate true)", "cvc5"},
    {"(set-logic QF_UF)(declare-const |a\nb| Bool)", "z3"},
    {"(set-logic QF_NIA)(push 1)", "cvc5 z3 z3-smt"},
};

START_TEST(a_script_goes_only_to_solvers_that_understand_it)
{
    g_autofree char *text = g_strconcat(dialects[_i][0], "(check-sat)", NULL);
    g_autoptr(task_t) task = read_task(text);
    g_autofree char *names = candidates_of(task);
    ck_assert_str_eq(names, dialects[_i][1]);
}

static const char *const refusals[][2] = {
    {"(include \"a\")", "line 2: include is refused"},
    {"(|include| \"a\")", "line 2: include is refused"},
    {"(asert true)", "line 2: asert is not a command"},
    {"(set-option trace true)", "line 2: expected (set-option :name value)"},
    {"(set-option :timeout soon)", "line 2: :timeout takes a whole number"},
    {"(set-logic (QF_UF))", "line 2: expected (set-logic NAME)"},
    {"(check-sat-using (using-params sat :drat.file \"a\"))", "line 2: the option :drat.file"},
};

START_TEST(a_refused_command_ends_the_script_but_not_the_checks_before_it)
{
    g_autofree char *text = g_strconcat("(check-sat)\n", refusals[_i][0], "(check-sat)", NULL);
    g_autoptr(task_t) task = read_task(text);
    ck_assert_uint_eq(task->steps->len, 1);
    ck_assert_contains(task->fault, refusals[_i][1]);
}

START_TEST(two_dialects_at_once_leave_no_solver)
{
    g_autoptr(task_t) task = read_task("(set-option :fmf-fun true)\n(maximize 1)(check-sat)");
    ck_assert_uint_eq(task->steps->len, 0);
    ck_assert_contains(task->fault, "cvc5 does not know maximize (line 2)");
    ck_assert_contains(task->fault, "z3 does not know the option :fmf-fun");
}

START_TEST(tuning_options_reveal_the_author)
{
    g_autoptr(task_t) tuned = read_task("(set-option :smt.mbqi false)(check-sat)");
    g_autoptr(task_t) neutral = read_task("(set-option :random-seed 3)(check-sat)");
    ck_assert_str_eq(tuned->author->base.name, "z3");
    ck_assert_ptr_null(neutral->author);
}

START_TEST(distrust_depends_on_the_version)
{
    struct unsoundness rule = {.from = "1.0.2", .up_to = "1.0.10"};
    ck_assert(!unsoundness_applies(&rule, "1.0.1"));
    ck_assert(unsoundness_applies(&rule, "1.0.9"));
    ck_assert(unsoundness_applies(&rule, "1.0.10"));
    ck_assert(!unsoundness_applies(&rule, "1.1.0"));
}

void task_tests(TCase *tests)
{
    tcase_add_test(tests, a_step_is_a_check_with_its_lead_up_and_follow_ups);
    tcase_add_loop_test(tests, a_script_goes_only_to_solvers_that_understand_it, 0,
                        G_N_ELEMENTS(dialects));
    tcase_add_loop_test(tests, a_refused_command_ends_the_script_but_not_the_checks_before_it, 0,
                        G_N_ELEMENTS(refusals));
    tcase_add_test(tests, two_dialects_at_once_leave_no_solver);
    tcase_add_test(tests, tuning_options_reveal_the_author);
    tcase_add_test(tests, distrust_depends_on_the_version);
}
