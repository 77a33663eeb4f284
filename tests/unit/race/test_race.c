#include "fake_machine.h"
#include "race/attempt.h"
#include "suites.h"

#include <math.h>

static struct fake_machine machine;
static struct solve_setup setup;
static struct eligible_set eligible;
static struct race *race;
static struct round_result result;
static unsigned plans_asked;

/* A driver that asks for one verdict, and knows nothing else of SMT. */
static void fill(void *owner, GString *out, size_t bytes)
{
    (void)owner, (void)bytes;
    g_string_append(out, "(check-sat)");
}

static void on_output(void *owner, const char *bytes, size_t length)
{
    struct attempt *attempt = owner;
    g_autofree char *word = g_strndup(bytes, length - 1);
    attempt->answer.served = true;
    attempt_stop(attempt, (enum run_status)run_status_parse(word));
    attempt_announce(attempt);
}

static int begin(struct attempt *attempt, struct error *error)
{
    static const struct process_events events = {fill, .output = on_output};
    struct race_context *context = attempt->context;
    return context->executor->ops->start(
        context->executor, (char **)attempt->candidate->command->pdata, context->limits, &events,
        attempt, &attempt->process, error);
}

static void on_needs_lanes(void *owner, size_t least, size_t most)
{
    (void)owner;
    plans_asked++;
    GPtrArray *by_width = g_ptr_array_new_with_free_func((GDestroyNotify)plan_free);
    for (size_t lanes = least; lanes <= most; lanes++)
        g_ptr_array_add(by_width, plan_from_shares((double[]){2, 1}, 2, lanes, 0, 10));
    race_set_lanes(race, by_width);
}

static void on_ended(void *owner, struct round_result *ended)
{
    (void)owner;
    result = *ended;
}

static bool has_nothing(const void *input, const char *construct)
{
    (void)input, (void)construct;
    return false;
}

static char *admit(const void *input, struct candidate *candidate)
{
    (void)input, (void)candidate;
    return NULL;
}

static void set_up(void)
{
    fake_machine_init(&machine);
    setup = fake_machine_setup(&machine);
    eligible_set_choose(&eligible, setup.config, &setup.portfolio,
                        &(struct subject){KIND_SMT, "QF_UF", NULL, has_nothing, .prepare = admit});
    plans_asked = 0;
}

static void tear_down(void)
{
    race_close(race);
    round_result_done(&result);
    eligible_set_done(&eligible);
    solve_setup_done(&setup);
    fake_machine_done(&machine);
}

static void start(struct round round)
{
    static const struct driver driver = {begin, .forget = g_free};
    static const struct race_events events = {on_needs_lanes, on_ended};
    race = race_new(&setup.race, &setup.config->settings, &driver, &events, NULL);
    round.eligible = &eligible;
    round.demands.is_check = true;
    race_begin(race, &round);
}

static enum verdict finish(void)
{
    fake_machine_run_until(&machine, result.check.runs);
    return result.check.verdict;
}

static enum run_status status_of(size_t run)
{
    return g_array_index(result.check.runs, struct run, run).status;
}

START_TEST(a_presolver_that_answers_spares_the_plan_and_the_other_solver)
{
    machine.solvers[CVC5].verdict = "sat";
    start((struct round){.opening = {CVC5, .alone_s = INFINITY}});
    ck_assert_int_eq(finish(), VERDICT_SAT);
    ck_assert_str_eq(result.check.solver, "cvc5");
    ck_assert(plans_asked == 0 && machine.solvers[Z3].starts == 0);
}

START_TEST(a_presolver_that_hangs_is_overtaken_and_logged_as_censored)
{
    machine.solvers[CVC5].verdict = "unsat";
    start((struct round){.opening = {Z3, .alone_s = 0.001}});
    ck_assert_int_eq(finish(), VERDICT_UNSAT);
    ck_assert(plans_asked == 1 && status_of(Z3) == RUN_CENSORED && status_of(CVC5) == RUN_UNSAT);
    ck_assert_uint_eq(machine.processes.length, 0);
}

START_TEST(one_core_is_shared_in_slices)
{
    setup.race.cores = 1;
    machine.solvers[CVC5].verdict = "sat";
    start((struct round){.opening.presolver = NO_SOLVER});
    ck_assert_int_eq(finish(), VERDICT_SAT);
    ck_assert_uint_eq(machine.solvers[Z3].starts, 1);
    ck_assert_double_ge(result.check.wall_s, 0.1); /* Z3's first slice */
}

START_TEST(the_limit_ends_the_round_as_a_timeout)
{
    start((struct round){.opening.presolver = Z3, .limit_s = 0.01});
    ck_assert_int_eq(finish(), VERDICT_UNKNOWN);
    ck_assert(result.timed_out && status_of(Z3) == RUN_TIMEOUT);
    ck_assert_contains(result.check.reason, "timeout; z3: timeout");
}

START_TEST(an_exhaustive_plan_runs_every_solver_and_finds_their_conflict)
{
    setup.race.plan_kind = PLAN_EXHAUSTIVE;
    setup.race.cores = 1;
    machine.solvers[Z3].verdict = "sat";
    machine.solvers[CVC5].verdict = "unsat";
    start((struct round){0});
    ck_assert_int_eq(finish(), VERDICT_CONFLICT);
    ck_assert(plans_asked == 0 && result.check.runs->len == 2);
}

START_TEST(a_solver_that_is_not_asked_does_not_run)
{
    g_autoptr(GPtrArray) only = g_ptr_array_new();
    g_ptr_array_add(only, setup.portfolio.configurations->pdata[CVC5]);
    machine.solvers[Z3].verdict = "sat";
    machine.solvers[CVC5].verdict = "unknown";
    start((struct round){.only = only, .opening.presolver = Z3});
    ck_assert_int_eq(finish(), VERDICT_UNKNOWN);
    ck_assert_uint_eq(machine.solvers[Z3].starts, 0);
}

START_TEST(a_run_that_is_evicted_starts_again_in_its_turn)
{
    start((struct round){.opening = {Z3, .alone_s = INFINITY}});
    fake_machine_run_until(&machine, machine.processes.length);
    machine.solvers[Z3].verdict = "unsat";
    fake_machine_take_process(&machine, LOSS_EVICTED);
    uv_run(&machine.loop, UV_RUN_DEFAULT);
    ck_assert(!result.check.runs && machine.processes.length == 0);

    tenancy_admit(&machine.executor.tenancy, machine.executor.memory_bytes, 0);
    ck_assert_int_eq(finish(), VERDICT_UNSAT);
    ck_assert(status_of(0) == RUN_CENSORED && status_of(1) == RUN_UNSAT);
}

START_TEST(solvers_that_cannot_be_started_are_an_error_and_not_an_unknown)
{
    machine.is_full = true;
    start((struct round){.opening.presolver = Z3});
    ck_assert_int_eq(finish(), VERDICT_ERROR);
    ck_assert(g_str_has_prefix(result.check.reason, "busy"));
}

START_TEST(only_a_round_that_has_had_a_core_is_cancelled_with_runs)
{
    start((struct round){.opening = {Z3, .alone_s = INFINITY}});
    ck_assert(!race_cancel(race, &result));
    fake_machine_run_until(&machine, machine.processes.length);
    ck_assert(race_cancel(race, &result));
    ck_assert_str_eq(result.check.reason, "cancelled; z3: censored");
}

void race_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, a_presolver_that_answers_spares_the_plan_and_the_other_solver);
    tcase_add_test(tests, a_presolver_that_hangs_is_overtaken_and_logged_as_censored);
    tcase_add_test(tests, one_core_is_shared_in_slices);
    tcase_add_test(tests, the_limit_ends_the_round_as_a_timeout);
    tcase_add_test(tests, an_exhaustive_plan_runs_every_solver_and_finds_their_conflict);
    tcase_add_test(tests, a_solver_that_is_not_asked_does_not_run);
    tcase_add_test(tests, a_run_that_is_evicted_starts_again_in_its_turn);
    tcase_add_test(tests, solvers_that_cannot_be_started_are_an_error_and_not_an_unknown);
    tcase_add_test(tests, only_a_round_that_has_had_a_core_is_cancelled_with_runs);
}
