#include "selector/encoding.h"
#include "selector/ranking.h"
#include "selector/selector.h"
#include "selector/selector_file.h"
#include "solve/kinds.h"
#include "suites.h"
#include "train/fit.h"
#include "train/learners/work.h"

#include <math.h>

static const char *const methods[] = {
    "machsmt",
    "pairwise",
    "medley-knn",
    "cao-bl:width=10,nodes=60,rescale=yes",
    "cao-mlp:width=10,nodes=20,rate=0.01,epochs=60",
    "cao-svm",
    "cao-hybrid:width=10,nodes=20,rate=0.01,epochs=60",
    "li-tree",
    "li-forest:trees=10",
    "li-knn",
    "li-svm",
    "li-mlp:width=20,rate=0.02,epochs=60",
    METHOD_SCHEDULE,
    "medley-thompson",
    "random",
    "most-often-fastest",
    METHOD_SINGLE_BEST,
    METHOD_FIXED_SCHEDULE,
};

enum { FEATURELESS = 5 }; /* the last of them */

static struct dataset dataset;

static void set_up(void)
{
    make_dataset(&dataset, 150);
}

static void tear_down(void)
{
    dataset_done(&dataset);
}

static struct plan *plan_for(const struct selector *selector, float size, size_t lanes)
{
    struct plan_request request = {selector_part(selector, "L"),
                                   (float[]){size, 500},
                                   (int[]){0, 1},
                                   2,
                                   lanes,
                                   .limit_s = 100};
    return selector_plan(selector, &request);
}

START_TEST(a_method_that_reads_features_tells_the_inputs_apart)
{
    g_autofree char *name =
        g_strconcat(methods[_i], strchr(methods[_i], ':') ? "," : ":", "plan=select", NULL);
    struct selector *selector = selector_new(fit_by(name, &dataset, 0), dataset.feature_names);
    for (size_t best = 0; best < 2; best++) {
        g_autoptr(plan_t) plan = plan_for(selector, best ? 600 : 30, 2);
        ck_assert_uint_eq(plan->slices->len, 1);
        ck_assert_uint_eq(g_array_index(plan->slices, struct slice, 0).solver, best);
    }
    selector_unref(selector);
}

START_TEST(every_shape_of_plan_is_well_formed)
{
    struct selector *selector =
        selector_new(fit_by(methods[_i], &dataset, 0), dataset.feature_names);
    g_autoptr(GRand) random = g_rand_new_with_seed(0);
    for (size_t i = 0; i < SEEDS / 4; i++) {
        size_t lanes = 1 + random_below(random, 3);
        selector->stored->shape = (Stored__Shape)random_below(random, STORED__SHAPE__TOP + 1);
        g_autoptr(plan_t) plan =
            plan_for(selector, (float)exp(g_rand_double_range(random, 0, 30)), lanes);
        ck_assert_uint_le(plan->lanes, lanes);
        assert_well_formed(plan, 2, plan->lanes, 100);
    }
    selector_unref(selector);
}

START_TEST(a_saved_model_ranks_exactly_as_before_and_a_damaged_one_is_refused)
{
    Stored__Selector *before = fit_by(methods[_i], &dataset, 0), *after;
    g_autoptr(GString) file = selector_encode(before);
    ck_assert_int_eq(selector_decode(file, &after, &(struct error){0}), 0);
    g_autofree float *weights = g_new0(float, dataset.instances->len);
    for (size_t i = 0; i < dataset.instances->len; i++) {
        const float *features = ((struct instance *)dataset.instances->pdata[i])->features;
        struct ranking one, other;
        weights[i] = 1;
        ranking_make(before, before->parts[1], (struct evidence){features, .weights = weights},
                     &one);
        ranking_make(after, after->parts[1], (struct evidence){features, .weights = weights},
                     &other);
        ck_assert_mem_eq(one.costs, other.costs, 2 * sizeof *one.costs);
        ranking_done(&one);
        ranking_done(&other);
    }
    stored__selector__free_unpacked(after, NULL);

    file->str[file->len * 2 / 3] ^= 1;
    ck_assert_int_lt(selector_decode(file, &after, &(struct error){0}), 0);
    if (before->parts[1]->n_predictors)
        before->parts[1]->predictors[0]->inputs++;
    else
        before->parts[1]->n_wins--;
    g_autoptr(GString) inconsistent = selector_encode(before);
    ck_assert_int_lt(selector_decode(inconsistent, &after, &(struct error){0}), 0);
    stored__selector__free_unpacked(before, NULL);
}

START_TEST(threads_do_not_change_a_model)
{
    GString *files[2];
    for (unsigned i = 0; i < 2; i++) {
        work_set_up(1 + 3 * i, NULL);
        Stored__Selector *selector = fit_by(methods[_i], &dataset, 5);
        files[i] = selector_encode(selector);
        stored__selector__free_unpacked(selector, NULL);
    }
    ck_assert(g_string_equal(files[0], files[1]));
    g_string_free(files[0], TRUE);
    g_string_free(files[1], TRUE);
}

START_TEST(any_data_can_be_learned_from)
{
    for (uint32_t seed = 0; seed < 12; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        struct dataset odd;
        make_dataset(&odd, 1 + seed / 2);
        for (size_t i = 0; i < odd.instances->len; i++) {
            struct instance *instance = odd.instances->pdata[i];
            instance->features[0] = (float[]){0, NAN, -3, G_MAXFLOAT}[random_below(random, 4)];
            instance->features[1] = 1;
            instance->observations[0] =
                (struct observation){1 + (unsigned)random_below(random, OBSERVATION_WRONG), 0};
            instance->observations[1].state = (unsigned)random_below(random, OBSERVATION_WRONG + 1);
        }
        Stored__Selector *stored = fit_by(methods[_i], &odd, seed);
        g_autoptr(GString) file = selector_encode(stored);
        stored__selector__free_unpacked(stored, NULL);
        ck_assert_int_eq(selector_decode(file, &stored, &(struct error){0}), 0);
        stored__selector__free_unpacked(stored, NULL);
        dataset_done(&odd);
    }
}

static Stored__Selector *fit_tasks(const char *method, const char *const *solvers)
{
    struct dataset tasks;
    dataset_init(&tasks, kind_feature_names(KIND_C));
    tasks.kind = KIND_C;
    for (; *solvers; solvers++)
        g_array_append_vals(
            tasks.solvers, &(struct configuration_id){g_intern_string(*solvers), .version = ""}, 1);
    struct instance *instance = dataset_add(&tasks, "termination", "");
    instance->limit_s = 10;
    for (size_t s = 0; s < tasks.solvers->len; s++)
        instance->observations[s].state = OBSERVATION_FAILED;
    Stored__Selector *selector = fit_by(method, &tasks, 0);
    dataset_done(&tasks);
    return selector;
}

START_TEST(on_tasks_the_inputs_are_the_papers)
{
    static const char *const grid[] = {"e.z3.ir.incr.100by2", "e.z3.floatbv.kind.25by1",
                                       "e.yices.ir.falsify.50by1", NULL};
    Stored__Selector *li = fit_tasks("li-tree", grid), *cao = fit_tasks("cao-svm", grid);
    ck_assert_uint_eq(li->parts[1]->predictors[0]->inputs, 16);
    ck_assert_mem_eq(li->parts[1]->encoding->codes, ((float[]){1, 1, 1, 2, 1, 0, 2, 0, 0, 1, 0, 1}),
                     12 * sizeof(float));
    /* One classifier for all properties: 27 + 4 + 5, and the property and the tool one-hot. */
    ck_assert_uint_eq(cao->parts[0]->predictors[0]->inputs, 36 + PROPERTY_COUNT + 3);
    ck_assert_uint_eq(cao->parts[1]->n_predictors, 0);
    stored__selector__free_unpacked(li, NULL);
    stored__selector__free_unpacked(cao, NULL);
}

START_TEST(outcomes_fall_into_lis_classes)
{
    const struct observation observations[LI_CLASSES] = {
        {OBSERVATION_SOLVED, 1},     {OBSERVATION_SOLVED, 60}, {OBSERVATION_SOLVED, 61},
        {OBSERVATION_CENSORED, 300}, {OBSERVATION_FAILED, 2},  {OBSERVATION_BROKEN, 2},
        {OBSERVATION_WRONG, 0.1F}};
    for (uint32_t k = 0; k < LI_CLASSES; k++) {
        ck_assert_uint_eq(class_of_observation(STORED__RULE__LI, &(struct instance){.limit_s = 300},
                                               observations[k]),
                          k);
        ck_assert_uint_eq(class_of_observation(STORED__RULE__LI,
                                               &(struct instance){.limit_s = 300, .untimed = true},
                                               observations[k]),
                          k <= LI_SLOW ? LI_QUICK : k);
    }
}

START_TEST(a_medley_slice_is_three_means_when_the_limit_is_far)
{
    Stored__Arm arm = STORED__ARM__INIT;
    arm.successes = 4;
    arm.solving_s = 8;
    ck_assert_double_eq_tol(arm_slice_s(&arm, 1200), 2 * log(20), 1e-6);
    ck_assert_double_eq_tol(arm_slice_s(&arm, 2), -2 * log(0.05 + exp(-1)), 1e-6);
}

static const char *const mistakes[][2] = {
    {"li", "there is no method li; there are single-best"},
    {"li-knn:trees=3", "li-knn: it has no setting \"trees\"; it has plan, k, balanced"},
    {"li-knn:k=0.5", "k must be a whole number from 1"},
    {"cao-mlp:activation=soft", "activation must be one of"},
    {"cao-mlp:rate", "rate needs a value"},
    {"pairwise:trees=1|2", "at most 1"},
    {"random:plan=all", "plan must be one of"},
    {"li-mlp:width=1|2|3|4|5|6|7|8,batch=1|2|3|4|5|6|7|8,epochs=1|2", "at most 256 points"},
};

START_TEST(a_mistake_in_a_method_is_named)
{
    struct error error;
    ck_assert_int_lt(method_parse(mistakes[_i][0], "", &(struct method){0}, &error), 0);
    ck_assert_contains(error.message, mistakes[_i][1]);
}

START_TEST(settings_replace_the_grid_in_any_letter_case)
{
    struct method method;
    ck_assert_int_eq(method_parse("Li-KNN: K=3|9, Log=Yes", "beside", &method, NULL), 0);
    ck_assert_uint_eq(method_grid_size(&method), 4);
    ck_assert_int_eq(method.shape, STORED__SHAPE__BESIDE);
    g_autofree char *last = method_describe_point(&method, 3);
    ck_assert_str_eq(last, "k=9,balanced=yes");
}

void method_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    int count = G_N_ELEMENTS(methods);
    tcase_add_loop_test(tests, a_method_that_reads_features_tells_the_inputs_apart, 0,
                        count - FEATURELESS);
    tcase_add_loop_test(tests, every_shape_of_plan_is_well_formed, 0, count);
    tcase_add_loop_test(tests, a_saved_model_ranks_exactly_as_before_and_a_damaged_one_is_refused,
                        0, count);
    tcase_add_loop_test(tests, threads_do_not_change_a_model, 0, count);
    tcase_add_loop_test(tests, any_data_can_be_learned_from, 0, count);
    tcase_add_test(tests, on_tasks_the_inputs_are_the_papers);
    tcase_add_test(tests, outcomes_fall_into_lis_classes);
    tcase_add_test(tests, a_medley_slice_is_three_means_when_the_limit_is_far);
    tcase_add_loop_test(tests, a_mistake_in_a_method_is_named, 0, G_N_ELEMENTS(mistakes));
    tcase_add_test(tests, settings_replace_the_grid_in_any_letter_case);
}
