#include "selector/forest.h"
#include "selector/selector.h"
#include "selector/selector_file.h"
#include "suites.h"
#include "train/fit.h"

static const char *const names[] = {"size", "noise", NULL};

enum { SMALL, LARGE };

void make_dataset(struct dataset *dataset, size_t instances)
{
    dataset_init(dataset, names);
    const struct configuration_id solvers[] = {{g_intern_string("small"), .version = "1"},
                                               {g_intern_string("large"), .version = "1"}};
    g_array_append_vals(dataset->solvers, solvers, 2);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t i = 0; i < instances; i++) {
        g_autofree char *family = g_strdup_printf("family %zu", i / 10);
        struct instance *instance = dataset_add(dataset, "L", family);
        size_t best = i % 3 ? SMALL : LARGE;
        instance->features[0] = (float)g_rand_double_range(random, 10, 50) * (best ? 20.0F : 1);
        instance->features[1] = (float)g_rand_double_range(random, 0, 1000);
        instance->observations[best] = (struct observation){OBSERVATION_SOLVED, 20};
        instance->observations[!best] = (struct observation){OBSERVATION_CENSORED, 100};
        instance->id = i;
        instance->limit_s = 100;
        instance->complete = true;
    }
}

Stored__Selector *fit_by(const char *method, const struct dataset *dataset, uint32_t seed)
{
    struct method parsed = method_named(method);
    return fit_selector(&(struct fitting){dataset, &parsed, seed, .explains = true},
                        dataset->instances);
}

static Stored__Selector *fit(uint32_t seed, bool small_lies)
{
    struct dataset dataset;
    make_dataset(&dataset, 300);
    for (size_t i = 0; small_lies && i < dataset.instances->len; i += 4)
        ((struct instance *)dataset.instances->pdata[i])->observations[SMALL] =
            (struct observation){OBSERVATION_WRONG, 1};
    Stored__Selector *selector = fit_by(METHOD_SCHEDULE, &dataset, seed);
    dataset_done(&dataset);
    return selector;
}

/* How long a plan for 100 s on one core gives `solver` before any other has had 5 s. */
static double lead_s(const struct selector *selector, const float *features, size_t solver)
{
    struct plan_request request = {
        selector_part(selector, "L"), features, (int[]){0, 1}, 2, 1, .limit_s = 100};
    g_autoptr(plan_t) plan = selector_plan(selector, &request);
    assert_well_formed(plan, 2, 1, 100);
    double used_s[2] = {0};
    for (size_t i = 0; i < plan->slices->len && used_s[!solver] < 5; i++)
        used_s[g_array_index(plan->slices, struct slice, i).solver] +=
            g_array_index(plan->slices, struct slice, i).limit_s;
    return used_s[solver];
}

START_TEST(a_grid_is_pruned_to_the_solvers_that_complement_each_other)
{
    enum { SOLVERS = 20, QUICK = 13, SPECIAL = 4 };
    struct dataset dataset;
    dataset_init(&dataset, names);
    dataset.kind = KIND_C;
    for (size_t s = 0; s < SOLVERS; s++) {
        char name[] = {(char)('a' + s), '\0'};
        g_array_append_vals(dataset.solvers,
                            &(struct configuration_id){g_intern_string(name), .version = "1"}, 1);
    }
    for (size_t i = 0; i < 30; i++) {
        struct instance *instance = dataset_add(&dataset, "L", "f");
        instance->limit_s = 100;
        for (size_t s = 0; s < SOLVERS; s++)
            instance->observations[s] = (struct observation){
                (i == 0) == (s == SPECIAL) ? OBSERVATION_SOLVED : OBSERVATION_FAILED,
                s == QUICK ? 1 : 2};
    }
    struct selector *selector = selector_new(fit_by(METHOD_SCHEDULE, &dataset, 0), names);
    const Stored__Part *part = selector_part(selector, "L");
    ck_assert_uint_eq(part->n_solvers, 2);
    ck_assert_uint_eq(part->solvers[0], SPECIAL);
    ck_assert_uint_eq(part->solvers[1], QUICK);
    ck_assert_int_eq(
        selector_column(selector, part, (struct configuration_id){g_intern_string("a"), "1", NULL}),
        SELECTOR_PRUNED);
    ck_assert_int_eq(
        selector_column(selector, part, (struct configuration_id){g_intern_string("a"), "2", NULL}),
        SELECTOR_UNKNOWN);
    selector_unref(selector);
    dataset_done(&dataset);
}

START_TEST(the_plan_depends_on_the_query)
{
    struct selector *selector = selector_new(fit(0, false), names);
    ck_assert_double_ge(lead_s(selector, (float[]){30, 500}, SMALL), 20);
    ck_assert_double_ge(lead_s(selector, (float[]){600, 500}, LARGE), 20);
    selector_unref(selector);
}

START_TEST(a_query_unlike_any_row_gets_the_schedule_for_all)
{
    struct selector *selector = selector_new(fit(0, false), names);
    ck_assert_double_lt(lead_s(selector, (float[]){1e12F, 1e12F}, LARGE), 20);
    selector_unref(selector);
}

START_TEST(a_solver_that_is_often_wrong_gets_no_time)
{
    struct selector *selector = selector_new(fit(0, true), names);
    ck_assert_double_eq_tol(lead_s(selector, (float[]){30, 500}, LARGE), 100, 1e-3);
    selector_unref(selector);
}

START_TEST(features_are_matched_by_name)
{
    struct selector *selector =
        selector_new(fit(0, false), (const char *const[]){"new", "noise", "size", NULL});
    ck_assert_double_ge(lead_s(selector, (float[]){30, 30, 600}, LARGE), 20);
    ck_assert_int_eq(
        selector_column(selector, selector_part(selector, "L"),
                        (struct configuration_id){g_intern_string("large"), "1", "[any]"}),
        LARGE);
    ck_assert_int_eq(
        selector_column(selector, selector_part(selector, "L"),
                        (struct configuration_id){g_intern_string("large"), "2", NULL}),
        -1);
    selector_unref(selector);
}

static GString *encode(Stored__Selector *selector)
{
    GString *file = selector_encode(selector);
    stored__selector__free_unpacked(selector, NULL);
    return file;
}

START_TEST(a_seed_gives_one_model_and_a_file_keeps_it)
{
    g_autoptr(GString) first = encode(fit(7, false));
    g_autoptr(GString) again = encode(fit(7, false));
    g_autoptr(GString) other = encode(fit(8, false));
    ck_assert(g_string_equal(first, again) && !g_string_equal(first, other));

    Stored__Selector *decoded;
    ck_assert_int_eq(selector_decode(first, &decoded, &(struct error){0}), 0);
    g_autoptr(GString) kept = encode(decoded);
    ck_assert(g_string_equal(first, kept));
}

START_TEST(any_damage_to_a_file_is_refused)
{
    g_autoptr(GString) whole = encode(fit(0, false));
    g_autoptr(GRand) random = g_rand_new_with_seed(0);
    for (size_t i = 0; i < SEEDS; i++) {
        g_autoptr(GString) file = g_string_new_len(whole->str, (gssize)whole->len);
        size_t at = i < 100 ? i / 2 : random_below(random, file->len);
        if (i % 2)
            g_string_truncate(file, at);
        else
            file->str[at] ^= 4;
        Stored__Selector *selector;
        ck_assert_int_lt(selector_decode(file, &selector, &(struct error){0}), 0);
    }
}

START_TEST(a_model_with_a_good_checksum_and_a_bad_index_is_refused)
{
    Stored__Selector *selector = fit(0, false);
    Stored__Part *part = selector->parts[1];
    uint32_t *const indices[] = {part->roots,  part->nodes + NODE_FEATURE, part->nodes + NODE_RIGHT,
                                 part->leaves, part->leaves + 1,           part->even_rows,
                                 part->solvers};
    *indices[_i] = 1000000;
    g_autoptr(GString) file = encode(selector);
    struct error error;
    ck_assert_int_lt(selector_decode(file, &selector, &error), 0);
    ck_assert_contains(error.message, "not consistent");
}

void selector_tests(TCase *tests)
{
    tcase_add_test(tests, the_plan_depends_on_the_query);
    tcase_add_test(tests, a_grid_is_pruned_to_the_solvers_that_complement_each_other);
    tcase_add_test(tests, a_query_unlike_any_row_gets_the_schedule_for_all);
    tcase_add_test(tests, a_solver_that_is_often_wrong_gets_no_time);
    tcase_add_test(tests, features_are_matched_by_name);
    tcase_add_test(tests, a_seed_gives_one_model_and_a_file_keeps_it);
    tcase_add_test(tests, any_damage_to_a_file_is_refused);
    tcase_add_loop_test(tests, a_model_with_a_good_checksum_and_a_bad_index_is_refused, 0, 7);
}
