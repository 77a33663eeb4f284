#include "schedule/placement.h"
#include "suites.h"

enum { SOLVERS = 6, PLACES = 3, ANYWHERE = (1 << PLACES) - 1 };

struct round_state {
    struct race_plan plan;
    double used_s[SOLVERS];
    bool alive[SOLVERS], warm[SOLVERS];
    struct whereabouts where[SOLVERS];
    struct assignment out[SOLVERS];
    size_t places[SOLVERS];
};

static void draw(struct round_state *round, uint32_t seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    double shares[SOLVERS];
    *round = (struct round_state){.plan = {PLAN_RACING, .opening.presolver = NO_SOLVER}};
    for (size_t s = 0; s < SOLVERS; s++) {
        shares[s] = 1 + (double)random_below(random, 9);
        round->alive[s] = random_below(random, 5);
        round->used_s[s] = g_rand_double_range(random, 0, 4);
        size_t place = random_below(random, PLACES + 1);
        round->where[s] = (struct whereabouts){place == PLACES ? NO_PLACE : place,
                                               (uint32_t)random_below(random, ANYWHERE + 1)};
        round->where[s].may_start |= place == PLACES;
    }
    round->plan.by_width = g_ptr_array_new_with_free_func((GDestroyNotify)plan_free);
    for (size_t lanes = 1; lanes <= 4; lanes++)
        g_ptr_array_add(round->plan.by_width, plan_from_shares(shares, SOLVERS, lanes, 0, 10));
}

static struct race_progress progress_of(const struct round_state *round, size_t cores)
{
    return (struct race_progress){SOLVERS, cores, round->used_s, NULL, round->alive, round->warm};
}

static size_t assign(struct round_state *round, size_t cores)
{
    struct race_progress progress = progress_of(round, cores);
    return placement_assign(&round->plan, &progress, PLACES, round->where, round->out,
                            round->places)
        .assignments;
}

START_TEST(no_place_is_overfull_and_each_solver_runs_once_where_it_can)
{
    for (uint32_t seed = 0; seed < 10 * SEEDS; seed++) {
        struct round_state round;
        draw(&round, seed);
        size_t cores = seed % 3, count = assign(&round, cores);
        size_t load[PLACES] = {0}, runs[SOLVERS] = {0};
        for (size_t i = 0; i < count; i++) {
            size_t s = round.out[i].solver, place = round.places[i];
            ck_assert(round.alive[s] && !runs[s]++ && ++load[place] <= (place ? 1 : cores));
            ck_assert(round.where[s].place == place || round.where[s].may_start >> place & 1);
        }
        g_ptr_array_unref(round.plan.by_width);
    }
}

START_TEST(free_solvers_run_as_on_one_larger_machine)
{
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        struct round_state round;
        draw(&round, seed);
        for (size_t s = 0; s < SOLVERS; s++)
            round.where[s].may_start = ANYWHERE;
        struct assignment expected[SOLVERS];
        struct race_progress larger = progress_of(&round, PLACES);
        size_t count = race_plan_assign(&round.plan, &larger, expected).assignments;
        ck_assert_uint_eq(assign(&round, 1), count);
        ck_assert_mem_eq(round.out, expected, count * sizeof *expected);
        g_ptr_array_unref(round.plan.by_width);
    }
}

START_TEST(with_useless_workers_this_machine_follows_its_own_plan)
{
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        struct round_state round;
        draw(&round, seed);
        for (size_t s = 0; s < SOLVERS; s++)
            round.where[s] = (struct whereabouts){s % 2 ? 0 : NO_PLACE, 1};
        struct assignment expected[SOLVERS];
        struct race_progress alone = progress_of(&round, 1);
        size_t count = race_plan_assign(&round.plan, &alone, expected).assignments;
        ck_assert_uint_eq(assign(&round, 1), count);
        ck_assert(!count || round.out[0].solver == expected[0].solver);
        g_ptr_array_unref(round.plan.by_width);
    }
}

void placement_tests(TCase *tests)
{
    tcase_add_test(tests, no_place_is_overfull_and_each_solver_runs_once_where_it_can);
    tcase_add_test(tests, free_solvers_run_as_on_one_larger_machine);
    tcase_add_test(tests, with_useless_workers_this_machine_follows_its_own_plan);
}
