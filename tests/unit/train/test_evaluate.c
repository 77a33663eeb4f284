#include "suites.h"
#include "train/choose.h"
#include "train/score.h"

enum { SINGLE, FIXED, TRIED, VIRTUAL, TRIALS };

static struct dataset dataset;
static struct score scores[TRIALS];

static void set_up(void)
{
    make_dataset(&dataset, 150);
}

static void tear_down(void)
{
    dataset_done(&dataset);
}

static struct instance *instance(size_t index)
{
    return dataset.instances->pdata[index];
}

static int run_with(const char *name, struct evaluation how, struct error *error)
{
    struct method methods[] = {method_named(METHOD_SINGLE_BEST),
                               method_named(METHOD_FIXED_SCHEDULE), method_named(name)};
    how.methods = methods;
    how.method_count = G_N_ELEMENTS(methods);
    how.folds = 5;
    struct comparison comparison;
    int r = evaluate(&dataset, dataset.instances, &how, &comparison, error);
    if (r == 0) {
        g_autofree struct score *made = scores_make(&comparison);
        memcpy(scores, made, sizeof scores);
        comparison_done(&comparison);
    }
    return r;
}

static int run(enum split split, unsigned cores, struct error *error)
{
    return run_with(METHOD_SCHEDULE,
                    (struct evaluation){.split = split, .cores = cores, .overhead = true}, error);
}

static void charge_for_features(float cost_s)
{
    for (size_t i = 0; i < dataset.instances->len; i++)
        instance(i)->features_s = cost_s;
}

START_TEST(baselines_score_as_worked_by_hand)
{
    ck_assert_int_eq(run(SPLIT_RANDOM, 1, NULL), 0);
    ck_assert_double_eq(scores[SINGLE].par2, 100 * 20 + 50 * 200);
    ck_assert_double_eq(scores[SINGLE].solved, 100);
    ck_assert_double_eq(scores[VIRTUAL].par2, 150 * 20);
    ck_assert_double_eq(scores[TRIED].solved, 150);
    ck_assert_double_gt(scores[TRIED].gap_closed, 0.95);
    ck_assert_double_lt(scores[FIXED].gap_closed, 0.9);
}

START_TEST(only_the_selector_pays_for_features)
{
    charge_for_features(90);
    ck_assert_int_eq(run(SPLIT_GROUPED, 2, NULL), 0);
    ck_assert_double_eq(scores[FIXED].solved, 150);
    ck_assert_double_eq(scores[TRIED].solved, 0);
}

START_TEST(the_test_set_is_not_trained_on)
{
    for (size_t i = 0; i < dataset.instances->len; i++)
        instance(i)->held_out = instance(i)->observations[0].state == OBSERVATION_SOLVED;
    ck_assert_int_eq(run(SPLIT_HELD_OUT, 1, NULL), 0);
    ck_assert_double_eq(scores[VIRTUAL].solved, 100);
    ck_assert_double_eq(scores[SINGLE].solved, 0);
}

START_TEST(races_alone_cannot_be_replayed)
{
    for (size_t i = 0; i < dataset.instances->len; i++)
        instance(i)->complete = false;
    struct error error;
    ck_assert_int_lt(run(SPLIT_RANDOM, 1, &error), 0);
    ck_assert_contains(error.message, "collect");
}

START_TEST(folds_are_even_and_only_grouped_ones_keep_families)
{
    bool grouped = _i;
    g_autofree int *fold_of = folds_assign(
        &dataset, dataset.instances, grouped ? SPLIT_GROUPED : SPLIT_RANDOM, &(unsigned){5}, 0);
    unsigned sizes[5] = {0}, strays = 0;
    for (size_t i = 0; i < dataset.instances->len; i++) {
        sizes[fold_of[i]]++;
        strays += fold_of[i] != fold_of[i - i % 10];
    }
    for (size_t fold = 0; fold < 5; fold++)
        ck_assert_uint_eq(sizes[fold], 30);
    ck_assert_int_eq(strays == 0, grouped);
}

/* Features cost 5 s. "small" is most often fastest, and solves 100 inputs in 20 s each. */
static const struct {
    const char *method;
    unsigned cores;
    bool overhead;
    double par2, optimal_rate;
} worked[] = {
    {"random", 1, true, 150 * (20 + 200) / 2.0, 0.5},
    {"most-often-fastest", 1, true, 100 * 20 + 50 * 200, 100 / 150.0},
    {"most-often-fastest", 2, true, 150 * 20, 1},
    {"li-tree", 1, false, 150 * 20, 1},
    {"li-tree", 1, true, 150 * 25, 1},
    {"li-tree:plan=beside", 1, true, 100 * 20 + 50 * 25, 1},
};

START_TEST(each_shape_of_plan_scores_as_worked_by_hand)
{
    charge_for_features(5);
    struct evaluation how = {.cores = worked[_i].cores, .overhead = worked[_i].overhead};
    ck_assert_int_eq(run_with(worked[_i].method, how, NULL), 0);
    ck_assert_double_eq_tol(scores[TRIED].par2, worked[_i].par2, 2);
    ck_assert_double_eq_tol(scores[TRIED].optimal_rate, worked[_i].optimal_rate, 1e-6);
}

START_TEST(the_interval_holds_the_gap_and_is_the_bootstraps)
{
    ck_assert_int_eq(run_with("random", (struct evaluation){.cores = 1}, NULL), 0);
    /* The gap is 1 - 1 / (2p), where p = 1/3 of 150 has a standard deviation of 0.0385. */
    ck_assert_double_eq_tol(scores[TRIED].gap_closed, -0.5, 1e-6);
    ck_assert_double_eq_tol(scores[TRIED].gap_low, -0.94, 0.08);
    ck_assert_double_eq_tol(scores[TRIED].gap_high, -0.22, 0.05);
}

START_TEST(a_presolved_input_costs_only_its_features)
{
    charge_for_features(3);
    for (size_t i = 0; i < dataset.instances->len; i++)
        instance(i)->presolved = true;
    ck_assert_int_eq(run(SPLIT_RANDOM, 1, NULL), 0);
    ck_assert_double_eq(scores[TRIED].par2, 150 * 3);
    ck_assert_double_gt(scores[FIXED].par2, 150 * 20);
}

START_TEST(the_datas_own_folds_are_kept)
{
    for (size_t i = 0; i < dataset.instances->len; i++)
        instance(i)->fold = i % 3 ? 1 : 2;
    ck_assert_int_eq(run(SPLIT_OWN, 1, NULL), 0);
    ck_assert_double_eq(scores[SINGLE].solved, 0);
}

START_TEST(a_split_of_rows_classifies_each_run_once)
{
    ck_assert_int_eq(
        run_with("li-tree", (struct evaluation){.split = SPLIT_ROWS, .cores = 1}, NULL), 0);
    ck_assert_uint_eq(scores[TRIED].quality.pairs, 300);
    ck_assert_double_gt(scores[TRIED].quality.accuracy, 0.95);
}

START_TEST(a_confusion_matrix_gives_the_usual_means)
{
    struct confusion confusion = {{{8, 2}, {1, 3}, {0, 1}}};
    struct quality quality = confusion_quality(&confusion);
    ck_assert_double_eq_tol(quality.accuracy, 11 / 15.0, 1e-9);
    ck_assert_double_eq_tol(quality.precision, (8 / 9.0 + 3 / 6.0) / 3, 1e-9);
    ck_assert_double_eq_tol(quality.recall, (8 / 10.0 + 3 / 4.0) / 3, 1e-9);
    ck_assert_double_eq_tol(quality.f1, (16 / 19.0 + 6 / 10.0) / 3, 1e-9);
}

START_TEST(features_are_chosen_only_where_they_pay)
{
    charge_for_features(_i ? 60 : 0);
    struct choice choice;
    choose_method(
        &dataset,
        (struct evaluation){.split = SPLIT_MIXED, .folds = 5, .cores = 1, .overhead = true},
        &choice);
    ck_assert(choice.compared);
    ck_assert_int_eq(g_str_equal(choice.methods[choice.chosen].name, METHOD_FIXED_SCHEDULE), _i);
    choice_done(&choice);
}

START_TEST(a_family_of_tasks_has_one_fold_under_every_property)
{
    dataset.kind = KIND_C;
    for (size_t i = 0; i < dataset.instances->len; i += 2)
        instance(i)->logic = g_intern_string("other");
    g_autofree int *fold_of =
        folds_assign(&dataset, dataset.instances, SPLIT_GROUPED, &(unsigned){5}, 0);
    for (size_t i = 0; i < dataset.instances->len; i++)
        ck_assert_int_eq(fold_of[i], fold_of[i - i % 10]);
}

START_TEST(a_stray_input_without_times_leaves_the_schedules_on)
{
    instance(0)->untimed = true;
    ck_assert_int_eq(run(SPLIT_RANDOM, 1, NULL), 0);
    ck_assert_double_ge(scores[FIXED].solved, 149);
    ck_assert_double_gt(scores[FIXED].optimal_rate, 0.99);
}

void evaluate_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, baselines_score_as_worked_by_hand);
    tcase_add_test(tests, only_the_selector_pays_for_features);
    tcase_add_test(tests, the_test_set_is_not_trained_on);
    tcase_add_loop_test(tests, each_shape_of_plan_scores_as_worked_by_hand, 0,
                        G_N_ELEMENTS(worked));
    tcase_add_test(tests, the_interval_holds_the_gap_and_is_the_bootstraps);
    tcase_add_test(tests, a_presolved_input_costs_only_its_features);
    tcase_add_test(tests, the_datas_own_folds_are_kept);
    tcase_add_test(tests, a_split_of_rows_classifies_each_run_once);
    tcase_add_test(tests, a_confusion_matrix_gives_the_usual_means);
    tcase_add_loop_test(tests, features_are_chosen_only_where_they_pay, 0, 2);
    tcase_add_test(tests, a_family_of_tasks_has_one_fold_under_every_property);
    tcase_add_test(tests, a_stray_input_without_times_leaves_the_schedules_on);
    tcase_add_test(tests, races_alone_cannot_be_replayed);
    tcase_add_loop_test(tests, folds_are_even_and_only_grouped_ones_keep_families, 0, 2);
}
