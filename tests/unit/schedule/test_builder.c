#include "schedule/builder.h"
#include "schedule/lane_cutoff.h"
#include "schedule/replay.h"
#include "suites.h"

#include <math.h>

enum { MAX_SOLVERS = 6, MAX_SCENARIOS = 30 };

static double expected_par2(const struct plan *plan, const struct scenarios *all, double limit_s)
{
    double sum = 0;
    for (size_t k = 0; k < all->count; k++) {
        struct observation observations[MAX_SOLVERS];
        for (size_t s = 0; s < all->solvers; s++) {
            float time_s = all->times_s[s * all->count + k];
            observations[s] = (struct observation){
                isfinite(time_s) ? OBSERVATION_SOLVED : OBSERVATION_CENSORED, time_s};
        }
        double cost_s = observation_par2(
            replay_plan(plan, plan->lanes, observations, all->solvers, limit_s, NULL), limit_s);
        sum += all->weights[k] * cost_s;
    }
    return sum;
}

START_TEST(a_schedule_is_well_formed_and_no_worse_than_any_one_solver)
{
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        float weights[MAX_SCENARIOS], times_s[MAX_SOLVERS * MAX_SCENARIOS];
        struct scenarios all = {random_below(random, MAX_SCENARIOS),
                                1 + random_below(random, MAX_SOLVERS), weights, times_s};
        size_t lanes = 1 + random_below(random, 4);
        double limit_s = pow(10, g_rand_double_range(random, -2, 4));
        for (size_t k = 0; k < G_N_ELEMENTS(weights); k++)
            weights[k] = (float)g_rand_double(random);
        for (size_t i = 0; i < G_N_ELEMENTS(times_s); i++)
            times_s[i] = g_rand_boolean(random)
                             ? INFINITY
                             : (float)(limit_s * pow(10, g_rand_double_range(random, -4, 0.2)));

        g_autoptr(plan_t) plan = schedule_build(&all, lanes, limit_s);
        assert_well_formed(plan, all.solvers, lanes, limit_s);
        for (size_t s = 0; s < all.solvers; s++) {
            g_autoptr(plan_t) alone = plan_new(1);
            plan_add(alone, 0, s, limit_s);
            ck_assert_double_le(expected_par2(plan, &all, limit_s),
                                expected_par2(alone, &all, limit_s) * 1.001);
        }

        /* Ending lanes loses no more than their time is priced at. */
        double whole = expected_par2(plan, &all, limit_s), weight = 0;
        for (size_t k = 0; k < all.count; k++)
            weight += weights[k];
        plan_cut_lanes(plan, &all, limit_s);
        ck_assert_double_le(expected_par2(plan, &all, limit_s),
                            1.001 * whole + 0.03 * weight * limit_s * (double)(plan->lanes - 1));
    }
}

/* Each solver is the only one for a scenario: two are quick, and one needs most of the time. */
static const struct scenarios specialists = {
    3, 3, (const float[]){1, 1, 1},
    (const float[]){70, INFINITY, INFINITY, INFINITY, 0.5F, INFINITY, INFINITY, INFINITY, 4}};

START_TEST(quick_specialists_go_first_and_all_get_their_time)
{
    g_autoptr(plan_t) plan = schedule_build(&specialists, 1, 100);
    ck_assert_uint_eq(plan->slices->len, 3);
    for (size_t i = 0; i < 3; i++)
        ck_assert_uint_eq(g_array_index(plan->slices, struct slice, i).solver, (i + 1) % 3);
    ck_assert_double_lt(expected_par2(plan, &specialists, 100), 100);
}

START_TEST(with_a_core_each_nobody_waits)
{
    g_autoptr(plan_t) plan = schedule_build(&specialists, 5, 100);
    ck_assert_double_eq_tol(expected_par2(plan, &specialists, 100), 74.5, 1e-3);
}

START_TEST(a_lane_ends_when_it_has_no_more_to_gain)
{
    /* Solver 0 is quick on one scenario, 1 is slow on two, and nobody solves the last. */
    const struct scenarios all = {
        4, 2, (const float[]){1, 1, 1, 1},
        (const float[]){2, INFINITY, INFINITY, INFINITY, INFINITY, 60, 90, INFINITY}};
    g_autoptr(plan_t) plan = plan_new(2);
    plan_add(plan, 0, 0, 100);
    plan_add(plan, 1, 1, 100);
    plan_cut_lanes(plan, &all, 100);
    ck_assert_double_eq_tol(expected_par2(plan, &all, 100), 2 + 60 + 90 + 200, 1e-3);

    double used_s[2];
    const struct observation hard[] = {{OBSERVATION_CENSORED, 1000}, {OBSERVATION_CENSORED, 1000}};
    replay_plan(plan, 2, hard, 2, 100, &(struct replay_details){.used_s = used_s});
    ck_assert_double_lt(used_s[0], 10);
    ck_assert_double_eq_tol(used_s[1], 100, 1e-3);

    /* With no limit, it is back once the horizon has passed; and at once if the other fails. */
    const struct observation late[] = {{OBSERVATION_SOLVED, 50}, {OBSERVATION_CENSORED, 1000}};
    ck_assert_float_lt(replay_plan(plan, 2, late, 2, 1000, NULL).time_s, 150);
    const struct observation failing[] = {{OBSERVATION_SOLVED, 50}, {OBSERVATION_BROKEN, 20}};
    ck_assert_float_lt(replay_plan(plan, 2, failing, 2, 100, NULL).time_s, 70);

    /* Then it has its own core again, and does not take turns with a third. */
    const struct observation three[] = {failing[0], failing[1], hard[0]};
    ck_assert_float_lt(replay_plan(plan, 2, three, 3, 100, NULL).time_s, 70);
}

START_TEST(a_shortlist_takes_solvers_that_complement_each_other)
{
    /* The second is nearly as good as the first, but on the same scenarios. */
    const float weights[] = {0.5F, 0.3F, 0.2F};
    const float times_s[] = {1,        1,        INFINITY, 2,        2,        INFINITY,
                             INFINITY, INFINITY, 3,        INFINITY, INFINITY, INFINITY};
    const struct scenarios all = {3, 4, weights, times_s};
    size_t listed[2];
    scenarios_shortlist(&all, (float[]){0, 0, 0, 0.1F}, 1, 10, listed, 2);
    ck_assert(listed[0] == 0 && listed[1] == 2);
    scenarios_shortlist(&all, (float[]){0, 0, 0, 0.3F}, 1, 10, listed, 2);
    ck_assert(listed[0] == 0 && listed[1] == 3);
}

void schedule_tests(TCase *tests)
{
    tcase_add_test(tests, a_shortlist_takes_solvers_that_complement_each_other);
    tcase_add_test(tests, a_schedule_is_well_formed_and_no_worse_than_any_one_solver);
    tcase_add_test(tests, quick_specialists_go_first_and_all_get_their_time);
    tcase_add_test(tests, with_a_core_each_nobody_waits);
    tcase_add_test(tests, a_lane_ends_when_it_has_no_more_to_gain);
}
