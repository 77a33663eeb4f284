#include "suites.h"

static struct smt_eligibility *eligibility_of(const struct smt_state *state)
{
    g_autofree float *features = smt_features(&state->script->walker.counts);
    return smt_eligibility_for(state, features, &(struct portfolio){0}, NULL);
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
    {"(set-logic QF_LRA)(check-sat)(eval 1)", "z3"},
};

START_TEST(a_script_goes_only_to_solvers_that_understand_it)
{
    g_autofree char *text = g_strconcat(dialects[_i][0], "(check-sat)", NULL);
    g_autoptr(state_t) state = first_check(text);
    g_autoptr(eligibility_t) eligibility = eligibility_of(state);
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < eligibility->eligible.candidates->len; i++)
        g_string_append_printf(names, "%s%s", i ? " " : "",
                               eligible_set_at(&eligibility->eligible, i)->configuration->name);
    ck_assert_str_eq(names->str, dialects[_i][1]);
}

static const char *const refusals[][2] = {
    {"(include \"a\")", "line 2: include is refused"},
    {"(|include| \"a\")", "line 2: include is refused"},
    {"(asert true)", "line 2: asert is not a command"},
    {"(set-option trace true)", "line 2: expected (set-option :name value)"},
    {"(set-option :timeout soon)", "line 2: :timeout takes a whole number"},
    {"(set-logic (QF_UF))", "line 2: expected (set-logic NAME)"},
    {"(check-sat-using (using-params sat :drat.file \"a\"))", "line 2: the option :drat.file"},
    {"(push 1)(pop 2)", "line 2: there are only 1 levels to pop"},
    {"(set-logic QF_UF)(set-logic QF_BV)", "line 2: the logic was set on line 2"},
};

START_TEST(a_refused_command_poisons_what_follows_unless_it_is_a_setting)
{
    g_autofree char *text = g_strconcat("(check-sat)\n", refusals[_i][0], "(check-sat)", NULL);
    g_autoptr(state_t) state = first_check(text);
    ck_assert_ptr_null(state->stack.scope_error);
    ck_assert_int_eq(advance(state, NULL), SMT_REFUSED);
    ck_assert_contains(state->refusal.message, refusals[_i][1]);
    ck_assert_int_eq(advance(state, NULL), SMT_NEEDS_CHECK);
    ck_assert_pstr_eq(state->stack.scope_error,
                      strstr(refusals[_i][0], "(set-") ? NULL : state->refusal.message);
}

START_TEST(an_error_ends_with_its_scope)
{
    g_autoptr(state_t) inner = first_check("(push 1)(typo)(push 1)(pop 1)(check-sat)");
    g_autoptr(state_t) popped = first_check("(push 2)(typo)(pop 1)(check-sat)");
    ck_assert_ptr_nonnull(inner->stack.scope_error);
    ck_assert_ptr_null(popped->stack.scope_error);
}

START_TEST(two_dialects_at_once_leave_no_solver)
{
    g_autoptr(state_t) state = first_check("(set-option :fmf-fun true)\n(maximize 1)(check-sat)");
    g_autoptr(eligibility_t) eligibility = eligibility_of(state);
    ck_assert_uint_eq(eligibility->eligible.candidates->len, 0);
    ck_assert_contains(eligibility->eligible.obstacles, "cvc5 does not know maximize (line 2)");
    ck_assert_contains(eligibility->eligible.obstacles, "z3 does not know the option :fmf-fun");
}

START_TEST(tuning_options_reveal_the_author)
{
    g_autoptr(state_t) tuned = first_check("(set-option :smt.mbqi false)(check-sat)");
    g_autoptr(state_t) neutral = first_check("(set-option :random-seed 3)(check-sat)");
    g_autoptr(eligibility_t) one = eligibility_of(tuned);
    g_autoptr(eligibility_t) other = eligibility_of(neutral);
    ck_assert_str_eq(one->native_solver->base.name, "z3");
    ck_assert_ptr_null(other->native_solver);
}

START_TEST(an_option_outlives_a_reset_where_its_solver_would_keep_it)
{
    g_autoptr(state_t) state =
        first_check("(set-option :timeout 200)(set-option :global-negate true)(reset)(check-sat)");
    ck_assert_double_eq(smt_options_limit_s(&state->options), 0.2);
    ck_assert_ptr_null(smt_options_value(&state->options, "global-negate"));
}

START_TEST(vsel_answers_what_it_can_itself)
{
    g_autoptr(GString) replies = g_string_new(NULL);
    g_autoptr(state_t) state = new_state(
        "(get-option :print-success)(set-option :print-success true)(set-info :a b)(assert true)"
        "(echo \"a\"\"\")(push 3)(get-info :assertion-stack-levels)(get-info "
        ":name)(get-nonsense)(reset)(push 1)",
        true);
    ck_assert_int_eq(advance(state, replies), SMT_FINISHED);
    ck_assert_str_eq(
        replies->str,
        "false\nsuccess\nsuccess\nsuccess\n\"a\"\"\"\nsuccess\n(:assertion-stack-levels 3)\n"
        "(:name \"vsel\")\nunsupported\nsuccess\nsuccess\n");
}

START_TEST(in_a_stream_success_waits_for_a_solver)
{
    g_autoptr(GString) replies = g_string_new(NULL);
    g_autoptr(state_t) state =
        new_state("(set-option :print-success true)(push 1)(assert true)", false);
    ck_assert_int_eq(advance(state, replies), SMT_NEEDS_ACK);
    ck_assert_str_eq(replies->str, "success\nsuccess\n");
}

/* Two scripts, and whether their checks are the same query. */
static const struct {
    const char *one, *other;
    bool same;
} keys[] = {
    {"(assert p)(check-sat)",
     "; note\n(set-info :a b)(push 1)(assert q)(pop 1) (assert p)(check-sat)", true},
    {"(assert p)(check-sat)",
     "(set-option :timeout 9)(set-option :produce-models true)(assert p)(check-sat)", true},
    {"(assert \"a b\")(check-sat)", "(assert \"a  b\")(check-sat)", false},
    {"(assert p)(check-sat)", "(set-option :rewriter.hi_div0 false)(assert p)(check-sat)", false},
    {"(set-logic QF_LIA)(check-sat)", "(set-logic QF_LRA)(check-sat)", false},
    {"(check-sat-assuming (p))", "(check-sat-assuming (q))", false},
    {"(declare-sort A)(declare-sort B)(check-sat)",
     "(set-option :global-declarations true)(assert a)(push 1)(declare-sort A)(assert b)(push "
     "1)(declare-sort B)(assert c)(pop 1)(reset-assertions)(check-sat)",
     true},
    {"(push 1)(assert p)(check-sat)", "(push 1)(assert p)(pop 1)(check-sat)", false},
};

START_TEST(a_key_has_all_that_bears_on_the_reply_and_no_more)
{
    g_autoptr(state_t) one = first_check(keys[_i].one);
    g_autoptr(state_t) other = first_check(keys[_i].other);
    uint8_t first[KEY_BYTES], second[KEY_BYTES];
    smt_state_key(one, first);
    smt_state_key(other, second);
    ck_assert_int_eq(memcmp(first, second, sizeof first) == 0, keys[_i].same);
}

START_TEST(distrust_depends_on_the_version)
{
    struct known_fault rule = {.versions = {"1.0.2", "1.0.10"}};
    ck_assert(!known_fault_applies(
        &rule, &(struct configuration){.solver = &(struct solver){.version = "1.0.1"}}));
    ck_assert(known_fault_applies(
        &rule, &(struct configuration){.solver = &(struct solver){.version = "1.0.9"}}));
    ck_assert(known_fault_applies(
        &rule, &(struct configuration){.solver = &(struct solver){.version = "1.0.10"}}));
    ck_assert(!known_fault_applies(
        &rule, &(struct configuration){.solver = &(struct solver){.version = "1.1.0"}}));
}

void state_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_script_goes_only_to_solvers_that_understand_it, 0,
                        G_N_ELEMENTS(dialects));
    tcase_add_loop_test(tests, a_refused_command_poisons_what_follows_unless_it_is_a_setting, 0,
                        G_N_ELEMENTS(refusals));
    tcase_add_test(tests, an_error_ends_with_its_scope);
    tcase_add_test(tests, two_dialects_at_once_leave_no_solver);
    tcase_add_test(tests, tuning_options_reveal_the_author);
    tcase_add_test(tests, an_option_outlives_a_reset_where_its_solver_would_keep_it);
    tcase_add_test(tests, vsel_answers_what_it_can_itself);
    tcase_add_test(tests, in_a_stream_success_waits_for_a_solver);
    tcase_add_loop_test(tests, a_key_has_all_that_bears_on_the_reply_and_no_more, 0,
                        G_N_ELEMENTS(keys));
    tcase_add_test(tests, distrust_depends_on_the_version);
}
