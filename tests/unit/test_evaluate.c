#include "suites.h"
#include "train/evaluate.h"
#include "train/folds.h"

static struct dataset dataset;
static struct score scores[CONTENDER_COUNT];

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

static int run(enum split split, unsigned cores, struct error *error)
{
    struct evaluation how = {.split = split, .folds = 5, .cores = cores};
    return evaluate(&dataset, &how, &(struct progress){0}, scores, error);
}

START_TEST(baselines_score_as_worked_by_hand)
{
    ck_assert_int_eq(run(SPLIT_RANDOM, 1, NULL), 0);
    ck_assert_double_eq(scores[CONTENDER_SINGLE_BEST].par2, 100 * 20 + 50 * 200);
    ck_assert_uint_eq(scores[CONTENDER_SINGLE_BEST].solved, 100);
    ck_assert_double_eq(scores[CONTENDER_VIRTUAL_BEST].par2, 150 * 20);
    ck_assert_uint_eq(scores[CONTENDER_SCHEDULE].solved, 150);
    ck_assert_double_gt(scores[CONTENDER_SCHEDULE].gap_closed, 0.95);
    ck_assert_double_lt(scores[CONTENDER_FIXED_SCHEDULE].gap_closed, 0.9);
}

START_TEST(only_the_selector_pays_for_features)
{
    for (size_t i = 0; i < dataset.instances->len; i++)
        instance(i)->features_s = 90;
    ck_assert_int_eq(run(SPLIT_GROUPED, 2, NULL), 0);
    ck_assert_uint_eq(scores[CONTENDER_FIXED_SCHEDULE].solved, 150);
    ck_assert_uint_eq(scores[CONTENDER_SCHEDULE].solved, 0);
}

START_TEST(the_test_set_is_not_trained_on)
{
    for (size_t i = 0; i < dataset.instances->len; i++)
        instance(i)->held_out = instance(i)->cells[0].state == CELL_SOLVED;
    ck_assert_int_eq(run(SPLIT_HELD_OUT, 1, NULL), 0);
    ck_assert_uint_eq(scores[CONTENDER_SINGLE_BEST].instances, 100);
    ck_assert_uint_eq(scores[CONTENDER_SINGLE_BEST].solved, 0);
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
    g_autoptr(GHashTable) fold_of = folds_assign(dataset.instances, 5, grouped, 0);
    unsigned sizes[5] = {0}, strays = 0;
    for (size_t i = 0; i < dataset.instances->len; i++) {
        void *fold = g_hash_table_lookup(fold_of, instance(i));
        sizes[GPOINTER_TO_UINT(fold)]++;
        strays += fold != g_hash_table_lookup(fold_of, instance(i - i % 10));
    }
    for (size_t fold = 0; fold < 5; fold++)
        ck_assert_uint_eq(sizes[fold], 30);
    ck_assert_int_eq(strays == 0, grouped);
}

void evaluate_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, baselines_score_as_worked_by_hand);
    tcase_add_test(tests, only_the_selector_pays_for_features);
    tcase_add_test(tests, the_test_set_is_not_trained_on);
    tcase_add_test(tests, races_alone_cannot_be_replayed);
    tcase_add_loop_test(tests, folds_are_even_and_only_grouped_ones_keep_families, 0, 2);
}
