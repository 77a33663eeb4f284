#include "smt/solver_reader.h"
#include "suites.h"

/* In what is sent and heard, @ stands for the marker. */
static struct smt_state *state;
static struct solver_reader *reader;
static struct answer answer;
static GString *sent;
static uint64_t checks;

/* Brings the solver to the command that the state has stopped at. */
static void ask(const char *logic)
{
    bool is_check = smt_commands[state->command->kind].effect == SMT_CHECK;
    struct smt_step step = {.check = is_check ? state->command : NULL,
                            .check_serial = ++checks,
                            .query = is_check ? NULL : state->command};
    answer_clear(&answer);
    solver_reader_begin(reader, &step, logic, &answer);
    g_string_truncate(sent, 0);
    while (!solver_writer_is_finished(&reader->writer))
        solver_writer_fill(&reader->writer, sent, sent->len + 7);
    g_autofree char *echo = g_strdup_printf("(echo \"%s\")", reader->writer.marker);
    g_string_replace(sent, echo, "@", 0);
}

static void meet(const char *solver, const char *script)
{
    state = first_check(script);
    reader = solver_reader_new(state, configuration_find(state->config, solver)->solver);
    sent = g_string_new(NULL);
}

static void begin(const char *solver, const char *script)
{
    meet(solver, script);
    ask("");
}

static void end(void)
{
    answer_clear(&answer);
    g_clear_pointer(&reader, solver_reader_free);
    g_clear_pointer(&state, smt_state_free);
    g_string_free(sent, TRUE);
}

static void hear(const char *text)
{
    g_autoptr(GString) bytes = g_string_new(text);
    g_string_replace(bytes, "@", reader->writer.marker, 0);
    for (size_t i = 0; i < bytes->len; i++)
        solver_reader_hear(reader, bytes->str + i, 1);
}

START_TEST(a_solver_gets_only_what_concerns_it)
{
    meet("cvc5",
         "(set-info :status sat)(set-option :smt.mbqi false)(set-option :seed 1)"
         "(set-option :regular-output-channel \"f\")(set-option :tlimit 5)(declare-const x Int)"
         "(echo \"unsat\")(assert (> x -2))(check-sat)(get-model)(exit)");
    ask("QF_LIA");
    ck_assert_str_eq(sent->str,
                     "(set-option :produce-models true)\n(set-option :seed 1)\n@\n"
                     "(set-logic QF_LIA)\n@\n(declare-const x Int)\n"
                     "(define-fun -2 () Int (- 2))\n(assert (> x -2))\n@\n(check-sat)\n@\n");
}

START_TEST(a_living_solver_gets_only_the_change)
{
    begin("z3", "(assert a)(push 1)(assert b)(push 2)(assert c)(check-sat)(pop 1)(assert d)(push "
                "1)(assert e)(pop 1)(check-sat)"
                "(pop 2)(reset)(assert f)(check-sat)");
    advance(state, NULL);
    ask("");
    ck_assert_str_eq(sent->str, "(pop 2)\n(push 1)\n(assert d)\n(check-sat)\n@\n");
    advance(state, NULL);
    ask("");
    ck_assert_str_eq(sent->str, "(reset)\n(assert f)\n(check-sat)\n@\n");
}

START_TEST(a_rejection_that_shares_the_checks_marker_still_voids_the_verdict)
{
    begin("z3", "(check-sat)\n(assert typo)\n(check-sat)");
    hear("sat\n@\n");
    advance(state, NULL);
    ask("");
    hear("(error \"line 3 column 9: unknown constant typo\")\nsat\n@\n");
    ck_assert_int_eq(answer.status, RUN_ERROR);
    ck_assert_str_eq(answer.detail, "line 2: unknown constant typo");
}

static char *live_commands(const struct smt_state *of)
{
    GString *text = g_string_new(NULL);
    smt_state_print(of, of->command, text);
    return g_string_free(text, FALSE);
}

/* The solver is played by a second state, which reads what the solver writer writes. */
START_TEST(whichever_checks_a_solver_misses_it_ends_up_with_the_live_state)
{
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        if (seed)
            end();
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(GString) script = g_string_new("(check-sat)");
        for (size_t i = 0, levels = 0; i < 60; i++) {
            size_t choice = random_below(random, 21),
                   count = random_below(random, choice < 4 ? 3 : levels + 1);
            levels = choice < 4     ? levels + count
                     : choice < 7   ? levels - count
                     : choice == 20 ? 0
                                    : levels;
            if (choice < 15)
                g_string_append_printf(script, "(%s %zu)",
                                       choice < 4   ? "push"
                                       : choice < 7 ? "pop"
                                                    : "assert",
                                       choice < 7 ? count : i);
            else
                g_string_append(script, choice == 20 ? "(reset)" : "(check-sat)");
        }
        meet("z3", script->str);
        g_autoptr(state_t) solver = new_state("", false);
        while (advance(state, NULL) == SMT_NEEDS_CHECK) {
            if (g_rand_boolean(random))
                continue;
            ask("");
            g_string_replace(sent, "@", "", 0);
            g_string_append(solver->script->text, sent->str);
            ck_assert_int_eq(advance(solver, NULL), SMT_NEEDS_CHECK);
            g_autofree char *live = live_commands(state);
            g_autofree char *known = live_commands(solver);
            ck_assert_str_eq(known, live);
            ck_assert_uint_eq(solver->stack.levels, state->stack.levels);
        }
    }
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
    begin("z3", "(assert true)(check-sat)");
    hear(replies[_i].heard);
    solver_reader_hang_up(reader, RUN_CRASH, "exited", "");
    ck_assert_str_eq(run_status_name(answer.status), run_status_name(replies[_i].status));
}

START_TEST(an_error_has_the_line_of_the_script)
{
    begin("z3",
          "(set-info :a |\n\n|)\n(assert true)\n\n; c\n(assert (and\n true\n typo))\n(check-sat)");
    hear("(error \"line 4 column 1: unknown constant typo\")\n@\n");
    ck_assert_str_eq(answer.detail, "line 9: unknown constant typo");
}

START_TEST(a_core_with_a_made_up_name_is_an_error)
{
    begin("z3", "(assert (! false :named mine))(check-sat)(get-unsat-core)");
    hear("@\n@\nunsat\n@\n");
    advance(state, NULL);
    ask("");
    hear(_i ? "(mine theirs)\n@\n" : "(|mine|)\n@\n");
    ck_assert_int_eq(smt_reply_is_failure(answer.reply), _i);
}

START_TEST(a_solver_that_quits_over_a_query_has_replied_to_it)
{
    begin("z3", "(check-sat)\n(get-value (x))");
    hear("@\nunsat\n@\n");
    advance(state, NULL);
    ask("");
    hear("(error \"line 5 column 1: no \"model\"\")\n");
    solver_reader_hang_up(reader, RUN_CRASH, "exited", "");
    ck_assert_str_eq(answer.reply, "(error \"line 2: no \"\"model\"\"\")");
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
        begin("z3", "(check-sat)");
        for (size_t count = random_below(random, 20); count > 0; count--)
            hear(pieces[random_below(random, G_N_ELEMENTS(pieces))]);
        solver_reader_hang_up(reader, RUN_CRASH, "exited", "sat\n");
        ck_assert(answer.status == RUN_CRASH || answer.status == RUN_ERROR);
    }
}

void solver_reader_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, end);
    tcase_add_test(tests, a_solver_gets_only_what_concerns_it);
    tcase_add_test(tests, a_living_solver_gets_only_the_change);
    tcase_add_test(tests, a_rejection_that_shares_the_checks_marker_still_voids_the_verdict);
    tcase_add_test(tests, whichever_checks_a_solver_misses_it_ends_up_with_the_live_state);
    tcase_add_loop_test(tests, a_verdict_is_the_whole_reply_to_the_check, 0, G_N_ELEMENTS(replies));
    tcase_add_test(tests, an_error_has_the_line_of_the_script);
    tcase_add_test(tests, a_solver_that_quits_over_a_query_has_replied_to_it);
    tcase_add_loop_test(tests, a_core_with_a_made_up_name_is_an_error, 0, 2);
    tcase_add_test(tests, no_output_forges_a_reply);
}
