#include "store/examples.h"
#include "store/record.h"
#include "store/store.h"
#include "suites.h"

#include <errno.h>

static const char *const old_names[] = {"gone", "kept", NULL};
static const char *const new_names[] = {"kept", "new", NULL};

static char *folder;
static struct database db;
static struct dataset dataset;
static struct error error;

static void set_up(void)
{
    folder = scratch_folder();
    ck_assert_int_eq(database_open(&db, folder, true, &error), 0);
    dataset_init(&dataset, new_names);
}

static void tear_down(void)
{
    dataset_done(&dataset);
    database_close(&db);
    g_free(folder);
}

#define RUN(name, ended, time)                                                                     \
    (struct run)                                                                                   \
    {                                                                                              \
        name, "1", ended, (ended) == RUN_SAT || (ended) == RUN_UNSAT, .wall_s = (time)             \
    }

static void log_runs(const char *set, uint8_t input, struct run one, struct run other)
{
    struct record *record = record_new(set ? PURPOSE_COLLECT : PURPOSE_SOLVE, 0, "q", "f", "");
    record->dataset = g_strdup(set);
    record->hash[0] = input;
    record->logic = g_strdup("L");
    record->feature_names = old_names;
    record->feature_count = 2;
    record->features = g_memdup2((float[]){1, 2}, 2 * sizeof(float));
    record->limit_s = 10;
    struct check_result check;
    check_result_init(&check);
    g_array_append_vals(check.runs, (struct run[]){one, other}, 2);
    check_result_conclude(&check);
    g_array_append_val(record->checks, check);
    ck_assert_int_eq(record_write(&db, record, &error), 0);
    ck_assert_msg(database_result(&db, &error) == 0, "%s", error.message);
    record_free(record);
}

static const struct instance *load_only_instance(const char *set)
{
    struct selection selection = {set, .held_out = ""};
    ck_assert_msg(examples_load(&db, &selection, &dataset, &error) == 0, "%s", error.message);
    ck_assert_uint_eq(dataset.instances->len, 1);
    return dataset.instances->pdata[0];
}

START_TEST(old_rows_keep_their_features_by_name)
{
    log_runs(NULL, 1, RUN("a", RUN_SAT, 1), RUN("b", RUN_CENSORED, 1));
    const struct instance *instance = load_only_instance("");
    ck_assert_float_eq(instance->features[0], 2);
    ck_assert_float_eq(instance->features[1], 0);
    ck_assert_int_eq(instance->observations[1].state, OBSERVATION_CENSORED);
    ck_assert(!instance->complete);
}

START_TEST(runs_of_one_input_merge_into_what_is_best_known)
{
    log_runs(NULL, 1, RUN("a", RUN_CENSORED, 3), RUN("b", RUN_SAT, 4));
    log_runs("set", 1, RUN("a", RUN_TIMEOUT, 2), RUN("b", RUN_TIMEOUT, 2));
    const struct instance *instance = load_only_instance("");
    ck_assert_float_eq(instance->observations[0].time_s, 3);
    ck_assert_int_eq(instance->observations[1].state, OBSERVATION_SOLVED);
    ck_assert(instance->complete);
}

START_TEST(runs_under_other_flags_are_kept_apart_and_old_rows_take_on_the_installed_flags)
{
    const struct configuration *z3 = configuration_find(shipped_config(), "z3");
    struct run old = {"z3", z3->solver->version, RUN_CENSORED, .wall_s = 3};
    struct run same = {"z3", old.version, RUN_CENSORED, .wall_s = 2, .flags = z3->all_flags};
    struct run other = {"z3", old.version, RUN_SAT, true, .flags = "[-y]"};
    log_runs(NULL, 1, old, old);
    record_adopt_flags(&db, shipped_config());
    log_runs(NULL, 1, other, same);
    const struct instance *instance = load_only_instance("");
    ck_assert_uint_eq(dataset.solvers->len, 2);
    ck_assert_str_eq(dataset_solver_at(&dataset, 0).flags, z3->all_flags);
    ck_assert_float_eq(instance->observations[0].time_s, 3);
    ck_assert_int_eq(instance->observations[1].state, OBSERVATION_SOLVED);
    g_autoptr(GPtrArray) labels = dataset_solver_labels(&dataset);
    ck_assert_str_ne(labels->pdata[0], labels->pdata[1]);
}

START_TEST(collecting_again_replaces_the_runs)
{
    log_runs("set", 1, RUN("a", RUN_SAT, 1), RUN("b", RUN_SAT, 1));
    log_runs("set", 1, RUN("a", RUN_SAT, 5), RUN("b", RUN_CRASH, 1));
    ck_assert_int_eq(database_run(&db, "SELECT count(*) FROM runs", ""), 2);
    const struct instance *instance = load_only_instance("set");
    ck_assert_float_eq(instance->observations[0].time_s, 5);
    ck_assert_int_eq(instance->observations[1].state, OBSERVATION_BROKEN);
}

START_TEST(nothing_is_learned_from_a_conflict_or_a_distrusted_verdict)
{
    log_runs(NULL, 1, RUN("a", RUN_SAT, 1), RUN("b", RUN_UNSAT, 1));
    log_runs(NULL, 2, RUN("a", RUN_SAT, 1), RUN("b", RUN_CENSORED, 1));
    log_runs(NULL, 2, RUN("a", RUN_CENSORED, 1), RUN("b", RUN_UNSAT, 1));
    log_runs(NULL, 3, RUN("a", RUN_SAT, 7), (struct run){"b", "1", RUN_UNSAT, .trusted = false});
    const struct instance *instance = load_only_instance("");
    ck_assert_float_eq(instance->observations[0].time_s, 7);
    ck_assert_int_eq(instance->observations[1].state, OBSERVATION_FAILED);
}

START_TEST(a_newer_or_foreign_database_is_left_alone)
{
    database_run(&db, _i ? "PRAGMA user_version = 999" : "PRAGMA application_id = 1", "");
    database_close(&db);
    ck_assert_int_lt(database_open(&db, folder, true, &error), 0);
    ck_assert_contains(error.message, _i ? "from a newer vsel" : "not vsel's database");
}

static int add_dataset(struct database *own, void *name, struct error *failure)
{
    database_run(own, "INSERT INTO datasets (name, imported) VALUES (?, 0)", "s", name);
    return g_str_equal(name, "bad") ? error_set(failure, -EINVAL, "no") : 0;
}

static void expect_result(void *name, int result, const struct error *failure)
{
    (void)failure;
    ck_assert_int_eq(result, g_str_equal(name, "bad") ? -EINVAL : 0);
}

START_TEST(a_failed_job_leaves_nothing_and_spares_its_neighbours)
{
    uv_loop_t loop;
    struct database own;
    uv_loop_init(&loop);
    ck_assert_int_eq(database_open(&own, folder, true, &error), 0);
    struct store *store = store_start(&loop, own);
    static char names[][6] = {"one", "bad", "other"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        store_submit(store, add_dataset, expect_result, names[i]);
    store_release(store);
    uv_run(&loop, UV_RUN_DEFAULT);
    uv_loop_close(&loop);
    ck_assert_int_eq(database_run(&db, "SELECT count(*) FROM datasets", ""), 2);
}

void store_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, old_rows_keep_their_features_by_name);
    tcase_add_test(tests, runs_of_one_input_merge_into_what_is_best_known);
    tcase_add_test(tests,
                   runs_under_other_flags_are_kept_apart_and_old_rows_take_on_the_installed_flags);
    tcase_add_test(tests, collecting_again_replaces_the_runs);
    tcase_add_test(tests, nothing_is_learned_from_a_conflict_or_a_distrusted_verdict);
    tcase_add_loop_test(tests, a_newer_or_foreign_database_is_left_alone, 0, 2);
    tcase_add_test(tests, a_failed_job_leaves_nothing_and_spares_its_neighbours);
}
