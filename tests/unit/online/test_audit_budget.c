#include "online/audit_budget.h"
#include "schedule/ab_test.h"
#include "suites.h"
#include "train/review.h"

#include <math.h>

static struct race_summary random_race(GRand *random)
{
    bool solved = g_rand_double(random) < 0.9;
    return (struct race_summary){solved, solved ? 60 * pow(g_rand_double(random), 8) : 60, 60, 6,
                                 1};
}

START_TEST(audits_stay_within_their_budget_and_use_most_of_it)
{
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    struct audit_budget budget = {0};
    double served_s = 0, spent_s = 0, stood_for = 0;
    for (int i = 0; i < 4000; i++) {
        struct race_summary race = random_race(random);
        struct audit_order order = audit_draw(&budget, &race, random);
        audit_budget_earn(&budget, 1, race.wall_s, 60);
        served_s += race.wall_s;
        if (!order.aim)
            continue;
        ck_assert(order.least_s <= 60 && order.probability >= order.launch_probability);
        double cost_s = race.wall_s + 5 * order.least_s;
        audit_budget_settle(&budget, &order, cost_s);
        spent_s += cost_s;
        stood_for += 1 / order.probability;
    }
    ck_assert_double_le(spent_s, served_s);
    ck_assert_double_ge(spent_s, 0.7 * served_s);
    ck_assert_double_eq_tol(stood_for, 4000, 400);
}
END_TEST

START_TEST(a_uniform_audit_does_not_depend_on_the_race_and_a_new_site_makes_more)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(0);
    struct audit_budget fresh = {1e5, 1e5, 1, 100, 0}, old = {1e5, 1e5, 1, 100, 100000};
    struct race_summary easy = {true, 0.01, 60, 6, 1}, hard = {false, 60, 60, 6, 1};
    double chance =
        audit_draw(&(struct audit_budget){1e5, 1e5, 1, 100, 0}, &easy, random).uniform_probability;
    ck_assert_double_eq(audit_draw(&fresh, &hard, random).uniform_probability, chance);
    ck_assert_double_lt(audit_draw(&old, &easy, random).uniform_probability, chance);
    ck_assert_int_eq(audit_draw(&(struct audit_budget){.credit_s = -1}, &easy, random).aim,
                     AUDIT_NONE);
}
END_TEST

START_TEST(an_audit_repeats_nothing_that_the_race_has_shown)
{
    struct selector_candidate entries[] = {
        {{"won", .version = "1"}, 1, false},  {{"gave up", .version = "1"}, 1, false},
        {{"long", .version = "1"}, 1, false}, {{"short", .version = "1"}, 1, false},
        {{"idle", .version = "1"}, 0, false}, {{"futile", .version = "1"}, 0, true}};
    g_autoptr(GArray) runs = g_array_new(FALSE, FALSE, sizeof(struct run));
    static const double times_s[] = {1, 0.5, 9, 1};
    static const enum run_status statuses[] = {RUN_SAT, RUN_UNKNOWN, RUN_CENSORED, RUN_CENSORED};
    for (size_t i = 0; i < 4; i++)
        g_array_append_vals(runs,
                            &(struct run){entries[i].id.name, "1", statuses[i], !i,
                                          .cpu_s = times_s[i], .wall_s = times_s[i]},
                            1);
    g_autofree double *limits_s =
        audit_limits(&(struct audit_order){.least_s = 5}, &(struct race_summary){true, 1, 60, 6, 1},
                     &(struct selector_input){"L", entries, .count = 6}, runs, NULL, 0);
    static const double expected_s[] = {0, 0, 0, 5, 5, 0};
    ck_assert_mem_eq(limits_s, expected_s, sizeof expected_s);
}
END_TEST

START_TEST(exploring_adds_a_slice_and_takes_none_away)
{
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    double shares[] = {4, g_rand_double(random), g_rand_double(random), 0};
    size_t lanes = 1 + random_below(random, 3), solver = random_below(random, 4);
    g_autoptr(plan_t) plan = plan_from_shares(shares, 4, lanes, 0, 100);
    double gained_s[4] = {0};
    for (int sign = -1; sign <= 1; sign += 2) {
        for (size_t i = 0; i < plan->slices->len; i++) {
            struct slice slice = g_array_index(plan->slices, struct slice, i);
            gained_s[slice.solver] += sign * slice.limit_s;
        }
        plan_explore(plan, (struct exploration){solver, sign < 0 ? 0.01 : 0}, 100);
    }
    for (size_t s = 0; s < 4; s++) {
        ck_assert_double_eq_tol(gained_s[s], s == solver ? 3 : 0, 1e-9);
        ck_assert(s == solver || plan_launch_probability(plan, s) == 1);
    }
    ck_assert_double_eq(plan_launch_probability(plan, 0), 1); /* it starts in any case */
    ck_assert_double_eq(plan_launch_probability(plan, 3), solver == 3 ? 0.01 : 1);
}
END_TEST

/* 200 requests that the incumbent solves in 10 s, and the rival in `rival_s` up to `until`. */
static struct ab_test ab_test_of(size_t groups, float rival_s, size_t until,
                                 enum observation_state last)
{
    struct paired_sample samples[200];
    for (size_t i = 0; i < 200; i++)
        samples[i] =
            (struct paired_sample){i * groups / 200,
                                   2,
                                   100,
                                   0,
                                   {OBSERVATION_SOLVED, 10},
                                   {i == 199 ? last : OBSERVATION_SOLVED, i < until ? rival_s : 10},
                                   {OBSERVATION_SOLVED, 9}};
    return ab_test_evaluate(samples, 200, 0);
}

static const struct {
    size_t groups;
    float rival_s;
    size_t until;
    enum observation_state last;
    const char *objection;
} duels[] = {
    {40, 5, 200, OBSERVATION_SOLVED, NULL},
    {3, 5, 200, OBSERVATION_SOLVED, "too much alike"},
    {40, 9.9F, 200, OBSERVATION_SOLVED, "less than 2%"},
    {40, 11, 200, OBSERVATION_SOLVED, "slower"},
    {10, 0, 20, OBSERVATION_SOLVED, "chance"}, /* all of its gain is in one group */
    {40, 1, 200, OBSERVATION_CENSORED, "solves fewer"},
    {40, 1, 200, OBSERVATION_WRONG, "wrong"},
    {40, 9.5F, 200, OBSERVATION_SOLVED, "default plans"},
};

START_TEST(promotion_needs_every_condition)
{
    struct ab_test ab_test =
        ab_test_of(duels[_i].groups, duels[_i].rival_s, duels[_i].until, duels[_i].last);
    ck_assert_double_eq(ab_test.par2, 4000);
    const char *objection = review_objection(&ab_test);
    ck_assert_int_eq(!objection, !duels[_i].objection);
    ck_assert_contains(objection ? objection : "", duels[_i].objection ? duels[_i].objection : "");
    ab_test.planning_s = 1;
    ck_assert_ptr_nonnull(review_objection(&ab_test));
}
END_TEST

/* The better solver takes 20 s on two thirds, and is charged 200 s for the rest: a mean of 80 s. */
START_TEST(savings_are_estimated_with_an_interval_or_not_at_all)
{
    struct dataset audits;
    make_dataset(&audits, 200);
    for (size_t i = 0; i < audits.instances->len; i++) {
        struct instance *audit = audits.instances->pdata[i];
        audit->probability = 0.05F;
        audit->served = (struct observation){OBSERVATION_SOLVED, 16};
    }
    struct savings savings = savings_estimate(&audits);
    ck_assert_str_eq(savings.solver, "small");
    ck_assert_double_eq_tol(savings.saved, 0.8, 0.02);
    ck_assert(savings.low > 0.7 && savings.low < savings.saved && savings.high < 0.85);
    g_ptr_array_set_size(audits.instances, 29);
    ck_assert_ptr_null(savings_estimate(&audits).solver);
    dataset_done(&audits);
}
END_TEST

void audit_budget_tests(TCase *tests)
{
    tcase_add_loop_test(tests, audits_stay_within_their_budget_and_use_most_of_it, 0, 10);
    tcase_add_test(tests, a_uniform_audit_does_not_depend_on_the_race_and_a_new_site_makes_more);
    tcase_add_test(tests, an_audit_repeats_nothing_that_the_race_has_shown);
    tcase_add_loop_test(tests, exploring_adds_a_slice_and_takes_none_away, 0, 30);
    tcase_add_loop_test(tests, promotion_needs_every_condition, 0, G_N_ELEMENTS(duels));
    tcase_add_test(tests, savings_are_estimated_with_an_interval_or_not_at_all);
}
