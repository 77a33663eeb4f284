#include "selector/predictor.h"
#include "suites.h"
#include "train/learners/network.h"
#include "train/learners/work.h"
#include "train/method.h"

#include <math.h>

enum { ROWS = 120, INPUTS = 4, CLASSES = 3 };

static float values[ROWS * INPUTS], weights[ROWS];
static uint32_t labels[ROWS];

static struct training_set random_training_set(uint32_t seed, size_t rows)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    for (size_t row = 0; row < rows; row++) {
        for (size_t i = 0; i < INPUTS; i++)
            values[row * INPUTS + i] = (float)g_rand_double_range(random, -2, 2);
        labels[row] = (uint32_t)random_below(random, CLASSES);
        weights[row] = (float)g_rand_double_range(random, 0.5, 2);
    }
    return (struct training_set){rows, INPUTS, values, CLASSES, labels, .weights = weights};
}

static struct hyperparameters hyperparameters_of(const char *name)
{
    struct method method = method_named(name);
    return method_hyperparameters(&method, 0, 1, 0);
}

static const char *const activations[] = {"relu", "sigmoid", "tanh"};

START_TEST(the_gradient_is_the_slope_of_the_loss)
{
    g_autofree char *name =
        g_strconcat("cao-mlp:width=5,nodes=6,activation=", activations[_i], NULL);
    struct hyperparameters hyperparameters = hyperparameters_of(name);
    struct training_set batch = random_training_set(1, 7);
    struct network network;
    network_init(&network, &batch, &hyperparameters);
    size_t count = network.offsets[network.layers];
    g_autofree float *gradient = g_new0(float, count);
    network_loss(&network, &batch, 0.3, gradient);

    const float step = 1e-3F;
    double largest = 0;
    for (size_t i = 0; i < count; i++) {
        float kept = network.parameters[i];
        network.parameters[i] = kept + step;
        double above = network_loss(&network, &batch, 0.3, NULL);
        network.parameters[i] = kept - step;
        double below = network_loss(&network, &batch, 0.3, NULL);
        network.parameters[i] = kept;
        ck_assert_double_eq_tol(gradient[i], (above - below) / (2 * step), 3e-4);
        largest = fmax(largest, fabsf(gradient[i]));
    }
    ck_assert_double_gt(largest, 0.05);
    network_done(&network);
}

static void assert_same_scores(const Stored__Predictor *one, const Stored__Predictor *other,
                               float tolerance)
{
    for (size_t row = 0; row < ROWS; row++) {
        float a[CLASSES], b[CLASSES];
        predictor_score(one, values + row * INPUTS, a);
        predictor_score(other, values + row * INPUTS, b);
        for (size_t k = 0; k < CLASSES; k++)
            ck_assert_float_le(fabsf(a[k] - b[k]), tolerance);
    }
}

/* Each input has the same values in both halves, so that they standardise alike. */
START_TEST(rows_added_to_broad_learning_count_as_if_they_had_been_there)
{
    struct training_set all = random_training_set(2, ROWS), first = all, second = all;
    for (size_t row = 0; row < ROWS / 2; row++)
        for (size_t i = 0; i < INPUTS; i++)
            values[(ROWS / 2 + row) * INPUTS + i] =
                values[((row + 7 * i) % (ROWS / 2)) * INPUTS + i];
    first.rows = second.rows = ROWS / 2;
    second.values += ROWS / 2 * INPUTS;
    second.labels += ROWS / 2;
    second.weights += ROWS / 2;
    struct hyperparameters hyperparameters = hyperparameters_of("cao-bl:width=6,nodes=20");
    g_autoptr(Stored__Predictor) whole = learner_fit(LEARNER_BROAD, &all, &hyperparameters);
    g_autoptr(Stored__Predictor) grown = learner_fit(LEARNER_BROAD, &first, &hyperparameters);
    learner_extend(grown, &second, 0);
    assert_same_scores(whole, grown, 1e-3F);
}

START_TEST(a_full_tree_recalls_any_rows_that_differ)
{
    struct hyperparameters hyperparameters = hyperparameters_of("li-tree");
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        struct training_set training_set = random_training_set(seed, 1 + seed % ROWS);
        g_autoptr(Stored__Predictor) tree =
            learner_fit(LEARNER_TREE, &training_set, &hyperparameters);
        ck_assert(predictor_is_valid(tree, INPUTS, CLASSES));
        for (size_t row = 0; row < training_set.rows; row++) {
            float chances[CLASSES];
            ck_assert_uint_eq(predictor_classify(tree, values + row * INPUTS, chances, CLASSES),
                              labels[row]);
            ck_assert_float_eq(chances[labels[row]], 1);
        }
    }
}

START_TEST(balancing_lets_a_rare_class_win)
{
    static const float row[] = {0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1};
    static const uint32_t classes[] = {0, 0, 0, 0, 2, 0, 0, 0, 0, 0, 0, 0};
    struct training_set training_set = {G_N_ELEMENTS(row), 1, row, CLASSES, .labels = classes};
    struct hyperparameters hyperparameters =
        hyperparameters_of(_i ? "li-tree:balanced=yes" : "li-tree:balanced=no");
    g_autoptr(Stored__Predictor) tree = learner_fit(LEARNER_TREE, &training_set, &hyperparameters);
    ck_assert_uint_eq(predictor_classify(tree, row, (float[CLASSES]){0}, CLASSES), _i ? 2 : 0);
}

static gint working, most_working, finished;

static void count_job(size_t index, void *nested)
{
    if (nested) {
        work_each(index, count_job, NULL);
        return;
    }
    int now = g_atomic_int_add(&working, 1) + 1;
    for (int seen = 0; (seen = g_atomic_int_get(&most_working)) < now;)
        g_atomic_int_compare_and_exchange(&most_working, seen, now);
    g_thread_yield();
    g_atomic_int_add(&working, -1);
    g_atomic_int_inc(&finished);
}

START_TEST(nested_work_is_all_done_on_no_more_threads_than_allowed)
{
    work_set_up(6, NULL);
    work_allow(2);
    work_each(40, count_job, &finished);
    ck_assert_int_eq(finished, 39 * 40 / 2);
    ck_assert_int_le(most_working, 2);
}

void learners_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_gradient_is_the_slope_of_the_loss, 0, G_N_ELEMENTS(activations));
    tcase_add_test(tests, rows_added_to_broad_learning_count_as_if_they_had_been_there);
    tcase_add_test(tests, a_full_tree_recalls_any_rows_that_differ);
    tcase_add_loop_test(tests, balancing_lets_a_rare_class_win, 0, 2);
    tcase_add_test(tests, nested_work_is_all_done_on_no_more_threads_than_allowed);
}
