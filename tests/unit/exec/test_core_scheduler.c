#include "exec/core_scheduler.h"
#include "exec/workers.h"
#include "suites.h"

enum { CORES = 3, CLAIMS = 8 };

static uv_loop_t loop;
static struct core_scheduler scheduler;
static struct core_request core_requests[CLAIMS];
static struct core_request_group groups[CLAIMS];

static unsigned granted_in_all(void)
{
    unsigned sum = 0;
    for (size_t i = 0; i < CLAIMS; i++)
        sum += core_requests[i].granted;
    return sum;
}

static void on_change(struct core_request *core_request)
{
    (void)core_request;
    ck_assert_uint_le(granted_in_all(), CORES);
}

static void set_up(void)
{
    uv_loop_init(&loop);
    core_scheduler_init(&scheduler, &loop, CORES);
}

static void tear_down(void)
{
    core_scheduler_close(&scheduler);
    uv_run(&loop, UV_RUN_DEFAULT);
    uv_loop_close(&loop);
}

static void add_request(size_t index, size_t group, unsigned wanted, bool background)
{
    core_requests[index] = (struct core_request){
        &groups[group], background ? PRIORITY_COLLECT : PRIORITY_LIVE, .on_change = on_change};
    core_scheduler_add(&scheduler, &core_requests[index], wanted);
    uv_run(&loop, UV_RUN_NOWAIT);
}

START_TEST(an_idle_server_races_and_a_busy_one_selects)
{
    add_request(0, 0, 8, false);
    ck_assert_uint_eq(core_requests[0].granted, CORES);
    add_request(1, 1, 8, false);
    add_request(2, 2, 8, false);
    for (size_t i = 0; i < CORES; i++)
        ck_assert_uint_eq(core_requests[i].granted, 1);
}

START_TEST(a_newcomer_goes_before_long_requests_but_not_before_its_own_batch)
{
    for (size_t i = 0; i < CORES; i++) {
        add_request(i, 0, 1, false);
        core_requests[i].served_s = 100;
    }
    add_request(CORES, 0, 1, false);
    ck_assert_uint_eq(core_requests[CORES].granted, 0);
    add_request(CORES + 1, 1, 1, false);
    ck_assert_uint_eq(core_requests[CORES + 1].granted, 1);
}

START_TEST(background_work_yields_at_once)
{
    add_request(0, 0, 1, true);
    ck_assert_uint_eq(core_requests[0].granted, 1);
    add_request(1, 1, CORES, false);
    ck_assert_uint_eq(core_requests[0].granted, 0);
}

static void request_as(size_t index, enum priority priority, unsigned wanted)
{
    core_requests[index] = (struct core_request){&groups[index], priority, .on_change = on_change};
    core_scheduler_add(&scheduler, &core_requests[index], wanted);
    uv_run(&loop, UV_RUN_NOWAIT);
}

START_TEST(idle_work_leaves_room_for_clients_and_yields_to_collections)
{
    request_as(0, PRIORITY_IDLE, CORES);
    ck_assert_uint_eq(core_requests[0].granted, CORES - 1);
    request_as(1, PRIORITY_COLLECT, 1);
    ck_assert_uint_eq(core_requests[0].granted, 0);
    uv_run(&loop, UV_RUN_DEFAULT); /* until it is calm */
    ck_assert_uint_eq(core_requests[0].granted, CORES - 1);
    request_as(2, PRIORITY_SOLE, 0);
    ck_assert_uint_eq(granted_in_all(), 0);
}

START_TEST(no_core_is_idle_while_one_is_wanted)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(0);
    for (size_t step = 0; step < (size_t)10 * SEEDS; step++) {
        size_t index = random_below(random, CLAIMS);
        bool background = random_below(random, 4) == 0;
        if (core_requests[index].scheduler || g_rand_boolean(random))
            core_request_release(&core_requests[index]);
        else
            add_request(index, index, background ? 1 : 1 + (unsigned)random_below(random, 3),
                        background);
        uv_run(&loop, UV_RUN_NOWAIT);

        unsigned wanted = 0;
        for (size_t i = 0; i < CLAIMS; i++)
            wanted += core_requests[i].scheduler ? core_requests[i].wanted : 0;
        ck_assert_uint_eq(granted_in_all(), MIN(wanted, CORES));
    }
}

static void request_for(size_t index, struct user_usage *usage, unsigned wanted)
{
    core_requests[index] = (struct core_request){&groups[index], PRIORITY_LIVE, on_change,
                                                 .requester = {.usage = usage}};
    core_scheduler_add(&scheduler, &core_requests[index], wanted);
    uv_run(&loop, UV_RUN_NOWAIT);
}

START_TEST(a_users_long_request_keeps_its_core_against_anothers_flood)
{
    struct user_usage flood = {0}, other = {0};
    request_for(0, &other, 1);
    core_requests[0].served_s = 100;
    for (size_t i = 1; i < CLAIMS; i++)
        request_for(i, &flood, 1);
    ck_assert_uint_eq(core_requests[0].granted, 1);
    ck_assert_uint_eq(flood.granted, CORES - 1);
}

START_TEST(with_more_users_than_cores_the_heaviest_waits)
{
    struct user_usage users[CORES + 1] = {0};
    for (size_t i = 0; i < CORES; i++) {
        request_for(i, &users[i], 1);
        users[i].recent_s = i == 1 ? 20 : 10;
    }
    request_for(CORES, &users[CORES], 1);
    for (size_t i = 0; i <= CORES; i++)
        ck_assert_uint_eq(core_requests[i].granted, i != 1);
}

START_TEST(a_user_with_work_has_a_core_before_another_has_two)
{
    struct user_usage users[CORES] = {0};
    g_autoptr(GRand) random = g_rand_new_with_seed(0);
    for (size_t step = 0; step < (size_t)10 * SEEDS; step++) {
        size_t index = random_below(random, CLAIMS);
        core_request_release(&core_requests[index]);
        request_for(index, &users[random_below(random, CORES)], (unsigned)random_below(random, 4));
        for (size_t i = 0; i < CLAIMS; i++)
            ck_assert(!core_requests[i].wanted || core_requests[i].requester.usage->granted);
        ck_assert_uint_eq(users[0].granted + users[1].granted + users[2].granted, granted_in_all());
    }
}

/* Lets that much time seem to have passed. */
static void skip_time(double seconds)
{
    scheduler.owed_at_s -= seconds;
    core_scheduler_set_cores(&scheduler, scheduler.cores, scheduler.idle_share);
    uv_run(&loop, UV_RUN_NOWAIT);
}

START_TEST(a_long_busy_spell_lends_short_turns_to_idle_work)
{
    core_scheduler_set_cores(&scheduler, CORES, 0.01);
    add_request(0, 0, CORES, false);
    skip_time(200);
    ck_assert_uint_eq(core_requests[0].granted, CORES); /* nothing wants the loan */
    skip_time(5);
    core_requests[1] = (struct core_request){&groups[1], PRIORITY_IDLE, .on_change = on_change};
    core_scheduler_add(&scheduler, &core_requests[1], 1);
    skip_time(60);
    ck_assert_uint_eq(core_requests[1].granted, 0);
    skip_time(60);
    ck_assert_uint_eq(core_requests[0].granted, CORES - 1);
    ck_assert_uint_eq(core_requests[1].granted, 1);
    while (core_requests[1].granted)
        uv_run(&loop, UV_RUN_ONCE);
    ck_assert_uint_eq(core_requests[0].granted, CORES);

    core_scheduler_set_cores(&scheduler, 1, 0.5);
    skip_time(1000);
    ck_assert_uint_eq(core_requests[0].granted, 1);
}

static unsigned jobs_done;

static void work_not(uv_work_t *work)
{
    (void)work;
}

static void count_job(uv_work_t *work, int status)
{
    (void)work, (void)status;
    jobs_done++;
}

START_TEST(a_users_backlog_leaves_workers_for_others)
{
    struct workers workers = {.loop = &loop};
    struct user_usage users[CORES] = {0};
    uv_work_t jobs[CORES][CLAIMS];
    for (size_t user = 0; user < CORES; user++) {
        for (size_t i = 0; i < CLAIMS; i++)
            workers_queue(&workers, &users[user], &jobs[user][i], work_not, count_job);
        ck_assert_uint_ge(users[user].jobs, 1);
    }
    uv_run(&loop, UV_RUN_DEFAULT);
    ck_assert_uint_eq(jobs_done, (size_t)CORES * CLAIMS);
}

void core_scheduler_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, an_idle_server_races_and_a_busy_one_selects);
    tcase_add_test(tests, a_newcomer_goes_before_long_requests_but_not_before_its_own_batch);
    tcase_add_test(tests, background_work_yields_at_once);
    tcase_add_test(tests, idle_work_leaves_room_for_clients_and_yields_to_collections);
    tcase_add_test(tests, a_long_busy_spell_lends_short_turns_to_idle_work);
    tcase_add_test(tests, a_users_long_request_keeps_its_core_against_anothers_flood);
    tcase_add_test(tests, with_more_users_than_cores_the_heaviest_waits);
    tcase_add_test(tests, a_user_with_work_has_a_core_before_another_has_two);
    tcase_add_test(tests, a_users_backlog_leaves_workers_for_others);
    tcase_add_test(tests, no_core_is_idle_while_one_is_wanted);
}
