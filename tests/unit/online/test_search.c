#include "online/tune/search.h"
#include "suites.h"

#include <math.h>

enum { GOALS = 30, MOST_TRIALS = 20000 };

#define LIMIT_S 2.0

struct world {
    struct search_goal goals[GOALS];
    enum verdict truths[GOALS];
    const struct search_choice *good, *liar;
    GRand *load;   /* if other programs hold the runs up */
    double easy_s; /* what the good choice takes on an easy goal */
};

static bool has(const struct configuration *configuration, const struct search_choice *choice)
{
    for (size_t i = 0; i < configuration->recipe.count; i++)
        if (configuration->recipe.choices[i] == choice)
            return true;
    return false;
}

/* Every other goal is easy for all. One choice solves most of the rest. */
static struct run run_in(const struct world *world, struct trial trial)
{
    bool lies = has(trial.configuration, world->liar);
    bool is_good = has(trial.configuration, world->good);
    double time_s = lies                        ? 0.001
                    : trial.goal % 2            ? (is_good ? world->easy_s : 0.01)
                    : is_good && trial.goal % 8 ? 0.2
                                                : INFINITY;
    double wall_s = time_s + (world->load ? g_rand_double_range(world->load, 0, 0.15) : 0);
    if (wall_s > trial.limit_s)
        return (struct run){.status = RUN_TIMEOUT, .wall_s = trial.limit_s};
    return (struct run){.status = lies || world->truths[trial.goal] == VERDICT_UNSAT ? RUN_UNSAT
                                                                                     : RUN_SAT,
                        .trusted = true,
                        .cpu_s = time_s,
                        .wall_s = wall_s};
}

static size_t play(struct search *search, const struct world *world, size_t most)
{
    size_t trials = 0;
    for (struct trial trial; trials < most && search_next(search, &trial); trials++) {
        ck_assert(trial.limit_s > 0 && trial.limit_s <= LIMIT_S);
        ck_assert(configuration_takes(trial.configuration, world->goals[trial.goal].logic));
        ck_assert(!search_is_rejected(search, trial.configuration));
        struct run run = run_in(world, trial);
        search_tell(search, trial.configuration, trial.goal, &run, run.status == RUN_SAT);
    }
    return trials;
}

START_TEST(the_search_finds_the_choice_that_helps_and_never_keeps_one_that_lies)
{
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    const struct config *config = shipped_config();
    const char *const names[] = {"z3+seed1", "z3+luby", "z3+smt", "cvc5+raw", "cvc5+internal"};
    size_t good = random_below(random, G_N_ELEMENTS(names));
    struct world world = {
        .good = configuration_find(config, names[good])->recipe.choices[0],
        configuration_find(config, names[(good + 1) % G_N_ELEMENTS(names)])->recipe.choices[0],
        _i % 2 ? random : NULL,
        _i % 4 == 2 ? 0.4 : 0.01};
    for (size_t i = 0; i < GOALS; i++) {
        world.truths[i] = i % 3 ? VERDICT_UNSAT : VERDICT_SAT;
        world.goals[i] =
            (struct search_goal){"QF_LIA", UINT64_MAX, .cost_s = i % 2 ? 0.01 : 2 * LIMIT_S,
                                 .verdict = i % 2 ? world.truths[i] : VERDICT_UNKNOWN};
    }
    struct search *search = search_new(config, KIND_SMT, world.goals, GOALS, LIMIT_S, (uint32_t)_i);
    play(search, &world, 600);
    search_settle(search);
    ck_assert_uint_lt(play(search, &world, MOST_TRIALS), MOST_TRIALS);
    g_autoptr(GArray) finalists = search_finalists(search);
    ck_assert_uint_eq(finalists->len, 1);
    const struct configuration *found = g_array_index(finalists, struct finalist, 0).configuration;
    ck_assert(has(found, world.good) && !has(found, world.liar) && !found->only);
    for (size_t i = 0; i < GOALS; i++)
        ck_assert(search_is_filled(search, i));
    search_free(search);
}

void search_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_search_finds_the_choice_that_helps_and_never_keeps_one_that_lies,
                        0, 20);
}
