#include "smt/unsat_core.h"
#include "suites.h"

#define DECLARED "(declare-const x Int)\n"
#define OWN_NAME "(assert (! (> x 1) :named own))\n"
#define GOAL "(assert (< x 0))\n(check-sat)\n"
#define SCRIPT DECLARED "(assert (> x 5))\n(assert (> x 2) ; why\n)\n" OWN_NAME GOAL

START_TEST(each_assertion_that_could_go_is_named)
{
    g_autoptr(GString) script = g_string_new(SCRIPT), question = unsat_core_question(script, 100);
    ck_assert_str_eq(question->str,
                     "(set-option :produce-unsat-cores true)\n" DECLARED
                     "(assert (!  (> x 5) :named vsel!assertion!1))\n"
                     "(assert (!  (> x 2)      \n :named vsel!assertion!2))\n" OWN_NAME GOAL
                     "(get-unsat-core)\n");
    ck_assert_ptr_null(unsat_core_question(g_string_assign(script, DECLARED OWN_NAME GOAL), 100));
}

static const char *const subsets[][2] = {
    {"(vsel!assertion!1)\n", DECLARED "(assert (> x 5))\n" OWN_NAME GOAL},
    {"(\n|vsel!assertion!1|\nown\n)\n", DECLARED "(assert (> x 5))\n" OWN_NAME GOAL},
    {"(vsel!assertion!11)\n", DECLARED OWN_NAME GOAL},
    {"(vsel!assertion!2 vsel!assertion!1)\n", NULL},
    {"(error \"no core\")\n", NULL},
    {"", NULL},
};

START_TEST(a_core_gives_a_subset)
{
    g_autoptr(GString) script = g_string_new(SCRIPT);
    g_autoptr(GString) subset = unsat_core_subset(script, 100, subsets[_i][0]);
    ck_assert_pstr_eq(subset ? subset->str : NULL, subsets[_i][1]);
}

void unsat_core_tests(TCase *tests)
{
    tcase_add_test(tests, each_assertion_that_could_go_is_named);
    tcase_add_loop_test(tests, a_core_gives_a_subset, 0, G_N_ELEMENTS(subsets));
}
