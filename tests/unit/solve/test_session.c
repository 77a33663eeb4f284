#include "fake_machine.h"
#include "solve/flights.h"
#include "solve/session.h"
#include "suites.h"

#define QUERY "(set-logic QF_LIA)(declare-const x Int)(assert (> x 1))(check-sat)\n"

static struct fake_machine machine;
static struct session_setup setup;
static struct flights flights;
static struct session *session;
static GString *said; /* replies, and a line for each report */
static bool is_idle, pauses;

static void on_text(void *owner, const char *text, size_t length, bool follows)
{
    (void)owner, (void)follows;
    g_string_append_len(said, text, (gssize)length);
}

static void on_report(void *owner, const struct report *report)
{
    (void)owner;
    const struct check_result *check = report->check;
    g_string_append_printf(said, "%s%s%s\n", report->repeats ? "repeated: " : "",
                           verdict_name(check->verdict), check->cached ? ", cached" : "");
    ck_assert((check->verdict == VERDICT_CONFLICT) == (report->reproducer != NULL));
    if (pauses)
        session_pause(session);
}

static void on_idle(void *owner)
{
    (void)owner;
    is_idle = true;
}

static void on_ended(void *owner)
{
    (void)owner;
    g_clear_pointer(&session, session_close);
}

static void set_up(void)
{
    fake_machine_init(&machine);
    flights_init(&flights);
    setup = (struct session_setup){.solve = fake_machine_setup(&machine)};
    setup.solve.cache = cache_open(NULL);
    setup.solve.flights = &flights;
    cache_set_limit(setup.solve.cache, MIB);
    said = g_string_new(NULL);
    pauses = false;
    for (size_t i = 0; i < FAKE_SOLVERS; i++) {
        machine.solvers[i].verdict = "sat";
        machine.solvers[i].values = "((x 2))";
    }
}

static void tear_down(void)
{
    g_clear_pointer(&session, session_close);
    fake_machine_done(&machine);
    solve_setup_done(&setup.solve);
    cache_close(setup.solve.cache);
    flights_done(&flights);
    g_string_free(said, TRUE);
}

static void start(const char *text, bool whole)
{
    static const struct session_events events = {on_text, on_report, on_idle, on_ended};
    g_string_truncate(said, 0);
    session = session_new(&setup, new_state(text, whole), &events, NULL);
    session_begin(session, true);
}

static const char *answer(const char *script)
{
    start(script, true);
    fake_machine_run_until(&machine, !session);
    return said->str;
}

static const char *talk(const char *commands)
{
    if (!session)
        start("", false);
    is_idle = false;
    g_string_truncate(said, 0);
    session_feed(session, commands, strlen(commands), false);
    fake_machine_run_until(&machine, is_idle);
    return said->str;
}

static unsigned all_starts(void)
{
    return machine.solvers[Z3].starts + machine.solvers[CVC5].starts;
}

START_TEST(a_second_run_gets_verdict_and_values_from_the_cache)
{
    ck_assert_str_eq(answer(QUERY "(get-value (x))"), "sat\n((x 2))\n");
    unsigned starts = all_starts();
    ck_assert_str_eq(answer(QUERY "(get-value (x))"), "sat, cached\n((x 2))\n");
    ck_assert_uint_eq(all_starts(), starts);
    setup.solve.cross_check = true;
    ck_assert_str_eq(answer(QUERY), "sat\n");
}

START_TEST(a_repeat_that_contradicts_a_cached_verdict_is_a_conflict)
{
    answer(QUERY "(get-value ((+ x 1)))");
    machine.solvers[Z3].verdict = machine.solvers[CVC5].verdict = "unsat";
    ck_assert_contains(answer(QUERY "(get-value (x))"), "sat, cached\nrepeated: conflict\n(error");
}

START_TEST(a_timeout_is_repeated_twice_with_other_solvers_first_and_then_remembered)
{
    machine.solvers[Z3].verdict = machine.solvers[CVC5].verdict = NULL;
    machine.cpu_s = 1000;
    setup.solve.race.cores = 1;
    setup.check_limit_s = 0.015;
    ck_assert_str_eq(answer(QUERY), "unknown\n");
    ck_assert_str_eq(answer(QUERY), "unknown\n");
    ck_assert(machine.solvers[Z3].starts && machine.solvers[CVC5].starts);
    ck_assert_str_eq(answer(QUERY), "unknown\n");
    unsigned starts = all_starts();
    ck_assert_str_eq(answer(QUERY), "unknown, cached\n");
    ck_assert_uint_eq(all_starts(), starts);
    setup.check_limit_s = 1000;
    machine.solvers[Z3].verdict = machine.solvers[CVC5].verdict = "unsat";
    ck_assert_str_eq(answer(QUERY), "unsat\n");
}

START_TEST(a_timeout_without_cpu_time_does_not_count)
{
    machine.solvers[Z3].verdict = machine.solvers[CVC5].verdict = NULL;
    setup.check_limit_s = 0.005;
    for (int i = 0; i < 5; i++)
        ck_assert_str_eq(answer(QUERY), "unknown\n");
}

START_TEST(the_winner_lives_on_and_is_sent_only_what_is_new)
{
    machine.solvers[CVC5].verdict = NULL;
    ck_assert_str_eq(talk(QUERY), "sat\n");
    g_string_truncate(machine.solvers[Z3].heard, 0);
    ck_assert_str_eq(talk("(push 1)(assert (> x 5))(check-sat)\n"), "sat\n");
    ck_assert_uint_eq(machine.solvers[Z3].starts, 1);
    ck_assert_contains(machine.solvers[Z3].heard->str, "(assert (> x 5))");
    ck_assert_ptr_null(strstr(machine.solvers[Z3].heard->str, "(assert (> x 1))"));
}

START_TEST(a_solver_that_takes_over_is_held_to_the_values_already_shown)
{
    machine.solvers[CVC5].verdict = NULL;
    ck_assert_str_eq(talk(QUERY "(get-value (x))\n"), "sat\n((x 2))\n");
    fake_machine_take_process(&machine, LOSS_EVICTED);
    g_string_truncate(machine.solvers[Z3].heard, 0);
    ck_assert_str_eq(talk("(get-value (x))\n"), "repeated: unknown\n((x 2))\n");
    ck_assert_contains(machine.solvers[Z3].heard->str, "(assert (= x 2))");
}

START_TEST(an_error_ends_a_script_but_not_a_conversation)
{
    const char *script = "(pop 1)(reset)" QUERY;
    ck_assert_str_eq(answer(script), "error\nsat\n");
    setup.stops_at_error = true;
    ck_assert_str_eq(answer(script), "error\n");
}

START_TEST(a_pause_holds_the_next_command_back)
{
    pauses = true;
    start(QUERY "(echo \"next\")", true);
    uv_run(&machine.loop, UV_RUN_DEFAULT);
    ck_assert_str_eq(said->str, "sat\n");
    session_resume(session);
    ck_assert_str_eq(said->str, "sat\n\"next\"\n");
}

START_TEST(closing_reports_the_check_under_way_and_caches_nothing)
{
    machine.solvers[Z3].verdict = machine.solvers[CVC5].verdict = NULL;
    start(QUERY, true);
    fake_machine_run_until(&machine, machine.processes.length);
    g_clear_pointer(&session, session_close);
    ck_assert_str_eq(said->str, "unknown\n");
    machine.solvers[Z3].verdict = "unsat";
    ck_assert_str_eq(answer(QUERY), "unsat\n");
}

/* The sanitizers would see a session that is freed under its worker. */
START_TEST(a_session_can_be_closed_while_a_worker_reads_its_script)
{
    g_autofree char *padding = g_strnfill(100000, ' ');
    g_autofree char *script = g_strconcat(padding, QUERY, NULL);
    start(script, true);
    ck_assert_uint_eq(machine.workers.running, 1);
    g_clear_pointer(&session, session_close);
    uv_run(&machine.loop, UV_RUN_DEFAULT);
    ck_assert(!said->len && !all_starts());
}

void session_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, a_second_run_gets_verdict_and_values_from_the_cache);
    tcase_add_test(tests, a_repeat_that_contradicts_a_cached_verdict_is_a_conflict);
    tcase_add_test(tests, a_timeout_is_repeated_twice_with_other_solvers_first_and_then_remembered);
    tcase_add_test(tests, a_timeout_without_cpu_time_does_not_count);
    tcase_add_test(tests, the_winner_lives_on_and_is_sent_only_what_is_new);
    tcase_add_test(tests, a_solver_that_takes_over_is_held_to_the_values_already_shown);
    tcase_add_test(tests, an_error_ends_a_script_but_not_a_conversation);
    tcase_add_test(tests, a_pause_holds_the_next_command_back);
    tcase_add_test(tests, closing_reports_the_check_under_way_and_caches_nothing);
    tcase_add_test(tests, a_session_can_be_closed_while_a_worker_reads_its_script);
}
