#include "smt/terms/pruning.h"
#include "suites.h"

#define NEVER PRUNING_NEVER
#define AXIOM(body, pattern) "(assert (forall ((x Int)) (! " body " :pattern " pattern ")))"

struct line {
    const char *command;
    unsigned depth;
};

static void expect_depths(const struct line *lines, size_t count)
{
    struct statements statements;
    statements_init(&statements);
    for (statements.entry = 0; statements.entry < count; statements.entry++) {
        g_autofree char *text = g_strdup(lines[statements.entry].command);
        statements_read(&statements, text, (uint32_t)strlen(text), 1);
    }
    struct pruning *pruning = pruning_new(&statements, count);
    for (size_t i = 0; i < count; i++)
        ck_assert_msg(pruning->depths[i] == lines[i].depth, "%s has depth %u", lines[i].command,
                      pruning->depths[i]);
    pruning_free(pruning);
    statements_done(&statements);
}

START_TEST(an_axiom_comes_once_a_whole_pattern_has_been_reached)
{
    static const struct line lines[] = {
        {"(declare-sort Unused 0)", 0},
        {"(declare-fun f (Int) Int)", 0},
        {"(declare-fun g (Int) Int)", 1},
        {"(declare-fun h (Int) Int)", NEVER},
        {"(declare-fun k (Int) Int)", 2},
        {AXIOM("(= (f x) (g x))", "((f x))"), 1},
        {AXIOM("(= (f x) (h x))", "((f x) (h x))"), NEVER},
        {"(assert (=> true (forall ((x Int)) (! (> (g x) (k x)) :pattern ((k x)) :pattern ((g "
         "x))))))",
         2},
        {"(assert (< (f 1) 0))", 0},
    };
    expect_depths(lines, G_N_ELEMENTS(lines));
}

START_TEST(all_that_a_kept_command_names_is_kept)
{
    static const struct line lines[] = {
        {"(declare-const a Int)", 0},
        {"(declare-const in_let Int)", 0},
        {"(declare-const in_attribute Int)", 0},
        {"(declare-const apart Int)", NEVER},
        {"(define-fun b () Int (+ a 1))", 0},
        {"(assert (! (> 2 1) :named fact))", 0},
        {"(assert (> apart 0))", NEVER},
        {"(assert (let ((unused in_let)) (! (and fact (< b 0)) :no-pattern (+ in_attribute 1))))",
         0},
    };
    expect_depths(lines, G_N_ELEMENTS(lines));
}

START_TEST(what_may_be_an_error_or_an_axiom_stays)
{
    static const struct line lines[] = {
        {"(declare-const a Int)", 0},
        {"(declare-const b Int)", 0},
        {"(define-fun-rec loop ((x Int)) Int (+ (loop x) 1))", 0},
        {"(assert (typo b))", 0},
        {"(assert (< a 0))", 0},
    };
    expect_depths(lines, G_N_ELEMENTS(lines));
}

void pruning_tests(TCase *tests)
{
    tcase_add_test(tests, an_axiom_comes_once_a_whole_pattern_has_been_reached);
    tcase_add_test(tests, all_that_a_kept_command_names_is_kept);
    tcase_add_test(tests, what_may_be_an_error_or_an_axiom_stays);
}
