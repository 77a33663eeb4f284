#include "smt/dialogue.h"
#include "suites.h"

/* In what is sent and heard, @ stands for the marker. */
static struct smt_task *task;
static struct smt_dialogue *dialogue;
static struct smt_answer answer;
static GHashTable *dropped;
static GString *sent;

static const struct smt_step *step(size_t index)
{
    return &g_array_index(task->steps, struct smt_step, index);
}

static void begin(const char *solver, const char *script, size_t step_index)
{
    task = read_task(script);
    dropped = g_hash_table_new(NULL, NULL);
    dialogue = smt_dialogue_new(task, config_find_solver(task->config, solver)->profile,
                                (struct smt_concessions){.dropped_options = dropped});
    smt_answer_init(&answer);
    smt_dialogue_begin(dialogue, step(step_index), &answer);
    sent = g_string_new(NULL);
    while (!smt_feeder_is_finished(&dialogue->feeder))
        smt_feeder_fill(&dialogue->feeder, sent, sent->len + 7);
    g_autofree char *echo = g_strdup_printf("(echo \"%s\")", dialogue->feeder.marker);
    g_string_replace(sent, echo, "@", 0);
}

static void end(void)
{
    smt_answer_done(&answer);
    g_clear_pointer(&dialogue, smt_dialogue_free);
    g_clear_pointer(&task, smt_task_free);
    g_hash_table_unref(dropped);
    g_string_free(sent, TRUE);
}

static void hear(const char *text)
{
    g_autoptr(GString) bytes = g_string_new(text);
    g_string_replace(bytes, "@", dialogue->feeder.marker, 0);
    for (size_t i = 0; i < bytes->len; i++)
        smt_dialogue_hear(dialogue, bytes->str + i, 1);
}

static void assert_transcript(const char *expected)
{
    g_autoptr(GString) text = g_string_new(NULL);
    smt_transcript(task, dialogue->feeder.step, &answer, text);
    ck_assert_str_eq(text->str, expected);
}

START_TEST(a_solver_gets_only_what_concerns_it)
{
    begin("cvc5",
          "(set-info :status sat)(set-option :smt.mbqi false)(set-option :seed 1)"
          "(set-option :regular-output-channel \"f\")(set-option :tlimit 5)(declare-const x Int)"
          "(echo \"unsat\")(assert (> x -2))(check-sat)(get-model)(exit)",
          0);
    ck_assert_str_eq(sent->str, "(set-option :produce-models true)\n(set-option :seed 1)\n@\n"
                                "(set-logic QF_LIA)\n@\n(define-fun -2 () Int (- 2))\n"
                                "(declare-const x Int)\n(assert (> x -2))\n@\n"
                                "(check-sat)\n@\n(get-model)\n@\n");
}

START_TEST(a_late_starter_gets_the_state_without_the_old_checks)
{
    begin("z3",
          "(assert a)(check-sat)(reset)(assert b)(check-sat)(get-info :name)(assert c)(check-sat)",
          2);
    ck_assert_str_eq(sent->str, "(assert b)\n(assert c)\n@\n(check-sat)\n@\n");
}

static const struct {
    const char *heard;
    enum run_status status;
} replies[] = {
    {"@\nsat\n@\n", RUN_SAT},
    {"\"@\"\nunsat\n\"@\"\n", RUN_UNSAT},
    {"@\nunknown\n@\n", RUN_UNKNOWN},
    {"unsat\n@\nsat\n@\n", RUN_ERROR},          /* said before the check */
    {"(error \"no\")\n@\nsat\n@\n", RUN_ERROR}, /* dropped the assertion */
    {"unsupported\n@\nsat\n@\n", RUN_ERROR},
    {"@\nsat\nunsat\n@\n", RUN_CRASH},
    {"@\nsatisfied\n@\n", RUN_CRASH},
    {"@\n@\nsat\n", RUN_CRASH},
    {"@\nsat\n", RUN_CRASH},                          /* never finished the reply */
    {"x @\nsat\n@\n", RUN_ERROR},                     /* a marker is a whole line */
    {"(error \"line 1 column 2: no\")\n", RUN_ERROR}, /* and then it exited */
};

START_TEST(a_verdict_is_the_whole_reply_to_the_check)
{
    begin("z3", "(assert true)(check-sat)", 0);
    hear(replies[_i].heard);
    smt_dialogue_hang_up(dialogue, RUN_CRASH, "exited", "");
    ck_assert_str_eq(run_status_name(answer.status), run_status_name(replies[_i].status));
}

START_TEST(an_error_has_the_line_of_the_script)
{
    begin("z3",
          "(set-info :a |\n\n|)\n(assert true)\n\n; c\n(assert (and\n true\n typo))\n(check-sat)",
          0);
    hear("(error \"line 4 column 1: unknown constant typo\")\n@\n");
    ck_assert_str_eq(answer.detail, "line 9: unknown constant typo");
    ck_assert(answer.state_rejected);
}

START_TEST(a_later_error_does_not_undo_the_verdict)
{
    begin("z3", "(check-sat)\n(get-value (x))\n(get-model)", 0);
    hear("@\nunsat\n@\n(error \"line 5 column 1: no \"model\"\")\n");
    smt_dialogue_hang_up(dialogue, RUN_CRASH, "exited", "");
    ck_assert(!answer.lacking);
    assert_transcript("unsat\n(error \"line 2: no \"\"model\"\"\")\n"
                      "(error \"line 3: no solver answered this command\")\n");
}

START_TEST(a_missing_model_leaves_the_answer_lacking)
{
    begin("z3", "(check-sat)(get-model)", 0);
    hear("@\nsat\n@\n(error \"no\")\n@\n");
    ck_assert_int_eq(answer.status, RUN_SAT);
    ck_assert(answer.lacking);
}

START_TEST(every_command_is_acknowledged_once)
{
    begin("z3",
          "(set-option :print-success true)(set-info :a b)(assert true)(echo \"a\"\"\")"
          "(check-sat)(get-option :print-success)(reset)(push 1)",
          0);
    hear("@\nsat\n@\n@\n@\n");
    assert_transcript("success\nsuccess\nsuccess\n\"a\"\"\"\nsat\ntrue\nsuccess\n");
}

START_TEST(unsat_assumptions_hold_only_assumptions)
{
    begin("z3", "(check-sat-assuming (p (not |q|)))(get-unsat-assumptions)", 0);
    hear("@\nunsat\n@\n(named p (not q) other)\n@\n");
    assert_transcript("unsat\n(p (not q))\n");
}

/* Whatever a solver prints, without the marker it has given no verdict. */
START_TEST(no_output_forges_a_reply)
{
    static const char *const pieces[] = {"sat", "unsat",   "\n",
                                         "\n",  "\"",      "(error ",
                                         ")",   "success", "00000000000000000000000000000000"};
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        if (seed)
            end();
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        begin("z3", "(check-sat)", 0);
        for (size_t count = random_below(random, 20); count > 0; count--)
            hear(pieces[random_below(random, G_N_ELEMENTS(pieces))]);
        smt_dialogue_hang_up(dialogue, RUN_CRASH, "exited", "sat\n");
        ck_assert(answer.status == RUN_CRASH || answer.status == RUN_ERROR);
    }
}

void dialogue_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, end);
    tcase_add_test(tests, a_solver_gets_only_what_concerns_it);
    tcase_add_test(tests, a_late_starter_gets_the_state_without_the_old_checks);
    tcase_add_loop_test(tests, a_verdict_is_the_whole_reply_to_the_check, 0, G_N_ELEMENTS(replies));
    tcase_add_test(tests, an_error_has_the_line_of_the_script);
    tcase_add_test(tests, a_later_error_does_not_undo_the_verdict);
    tcase_add_test(tests, a_missing_model_leaves_the_answer_lacking);
    tcase_add_test(tests, every_command_is_acknowledged_once);
    tcase_add_test(tests, unsat_assumptions_hold_only_assumptions);
    tcase_add_test(tests, no_output_forges_a_reply);
}
