#include "schedule/replay.h"
#include "suites.h"

#include <math.h>

enum { MAX_SOLVERS = 8 };

void assert_well_formed(const struct plan *plan, size_t solvers, size_t lanes, double limit_s)
{
    ck_assert_uint_eq(plan->lanes, MIN(lanes, solvers));
    g_autofree double *sums_s = g_new0(double, plan->lanes);
    g_autofree size_t *homes = g_new0(size_t, solvers);
    for (size_t i = 0; i < plan->slices->len; i++) {
        struct slice slice = g_array_index(plan->slices, struct slice, i);
        ck_assert(slice.limit_s > 0 && slice.solver < solvers && slice.lane < plan->lanes);
        ck_assert(!homes[slice.solver] || homes[slice.solver] == slice.lane + 1);
        homes[slice.solver] = slice.lane + 1;
        sums_s[slice.lane] += slice.limit_s;
    }
    for (size_t lane = 0; lane < plan->lanes; lane++) {
        bool may_end = lane > 0 && plan->whole_s == limit_s;
        ck_assert(sums_s[lane] > (may_end ? 0 : 0.9999 * limit_s) &&
                  sums_s[lane] < 1.0001 * limit_s);
    }
}

START_TEST(fixed_schedules_are_well_formed_and_the_leader_starts)
{
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        double shares[MAX_SOLVERS] = {0};
        size_t solvers = 1 + random_below(random, MAX_SOLVERS), lanes = 1 + random_below(random, 4);
        size_t leader = 0;
        for (size_t s = 0; s < solvers; s++) {
            shares[s] = (double)random_below(random, 9);
            leader = shares[s] > shares[leader] ? s : leader;
        }
        double limit_s = pow(10, g_rand_double_range(random, -3, 6));
        g_autoptr(plan_t) plan = plan_from_shares(shares, solvers, lanes, 0, limit_s);
        assert_well_formed(plan, solvers, lanes, limit_s);
        ck_assert_uint_eq(g_array_index(plan->slices, struct slice, 0).solver, leader);
    }
}

START_TEST(time_is_shared_in_proportion)
{
    g_autoptr(plan_t) plan = plan_from_shares((double[]){1, 3, 0}, 3, 1, 0, 100);
    double sums_s[3] = {0};
    for (size_t i = 0; i < plan->slices->len; i++)
        sums_s[g_array_index(plan->slices, struct slice, i).solver] +=
            g_array_index(plan->slices, struct slice, i).limit_s;
    ck_assert_double_eq_tol(sums_s[0], 25, 0.1);
    ck_assert_double_eq_tol(sums_s[1], 75, 0.1);
}

START_TEST(long_first_turns_still_share_a_short_limit)
{
    g_autoptr(plan_t) roomy = plan_from_shares((double[]){1, 1}, 2, 1, 2, 100);
    ck_assert_double_eq(g_array_index(roomy->slices, struct slice, 0).limit_s, 2);
    g_autoptr(plan_t) tight = plan_from_shares((double[]){1, 1}, 2, 1, 2, 1);
    assert_well_formed(tight, 2, 1, 1);
    ck_assert_double_eq(g_array_index(tight->slices, struct slice, 1).limit_s, 0.5);
}

#define SOLVED(time)                                                                               \
    {                                                                                              \
        OBSERVATION_SOLVED, time                                                                   \
    }
#define FAILED(time)                                                                               \
    {                                                                                              \
        OBSERVATION_FAILED, time                                                                   \
    }
#define NEVER                                                                                      \
    {                                                                                              \
        OBSERVATION_CENSORED, 100                                                                  \
    }

/* The plan is 0 for 1 s, 1 for 2 s, 0 for 3 s, then 1; solver 2 has no slice. The limit is 10 s. */
static const struct {
    struct observation observations[3];
    size_t cores;
    struct observation result;
} replays[] = {
    {{SOLVED(0.5F), NEVER, NEVER}, 1, SOLVED(0.5F)},
    {{NEVER, SOLVED(1), NEVER}, 1, SOLVED(2)},
    {{SOLVED(3), NEVER, NEVER}, 1, SOLVED(5)},             /* resumed, not restarted */
    {{FAILED(0.25F), SOLVED(5), NEVER}, 1, SOLVED(5.25F)}, /* a failure frees its slices */
    {{SOLVED(5), NEVER, SOLVED(1)}, 1, {OBSERVATION_CENSORED, 10}},
    {{FAILED(1), FAILED(1), SOLVED(1)}, 1, SOLVED(3)}, /* the race goes on */
    {{NEVER, NEVER, SOLVED(0.05F)}, 3, SOLVED(0.05F)}, /* spare cores are used */
    {{{OBSERVATION_WRONG, 0.5F}, SOLVED(1), NEVER}, 1, {OBSERVATION_WRONG, 0.5F}},
    {{FAILED(1), {OBSERVATION_MISSING, 0}, FAILED(1)}, 1, {OBSERVATION_CENSORED, 10}},
};

START_TEST(a_replay_follows_the_plan)
{
    g_autoptr(plan_t) plan = plan_new(1);
    for (size_t i = 0; i < 4; i++)
        plan_add(plan, 0, i % 2, (double)i + 1);
    struct observation result =
        replay_plan(plan, replays[_i].cores, replays[_i].observations, 3, 10, NULL);
    ck_assert_int_eq(result.state, replays[_i].result.state);
    ck_assert_float_eq_tol(result.time_s, replays[_i].result.time_s, 1e-5F);
}

START_TEST(no_core_idles_and_no_solver_runs_twice)
{
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        double shares[MAX_SOLVERS], used_s[MAX_SOLVERS];
        bool alive[MAX_SOLVERS];
        size_t living = 0, cores = 1 + random_below(random, 5);
        for (size_t s = 0; s < MAX_SOLVERS; s++) {
            shares[s] = (double)random_below(random, 5);
            used_s[s] = g_rand_double_range(random, 0, 4);
            living += alive[s] = g_rand_boolean(random);
        }
        g_autoptr(plan_t) plan =
            plan_from_shares(shares, MAX_SOLVERS, 1 + random_below(random, 4), 0, 9);
        struct assignment running[MAX_SOLVERS];
        size_t count = plan_assign(plan, cores, used_s, alive, MAX_SOLVERS, running);
        ck_assert_uint_eq(count, MIN(cores, living));
        for (size_t i = 0; i < count; i++) {
            ck_assert(alive[running[i].solver] && running[i].until_s > used_s[running[i].solver]);
            alive[running[i].solver] = false;
        }
    }
}

void plan_tests(TCase *tests)
{
    tcase_add_test(tests, fixed_schedules_are_well_formed_and_the_leader_starts);
    tcase_add_test(tests, time_is_shared_in_proportion);
    tcase_add_test(tests, long_first_turns_still_share_a_short_limit);
    tcase_add_loop_test(tests, a_replay_follows_the_plan, 0, G_N_ELEMENTS(replays));
    tcase_add_test(tests, no_core_idles_and_no_solver_runs_twice);
}
