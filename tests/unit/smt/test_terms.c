#include "round_trip.h"
#include "smt/terms/model_printer.h"
#include "suites.h"

#define NAMES                                                                                      \
    "(declare-sort U 0)(declare-datatype L (par (T) ((nil) (cons (head T) (tail (L T))))))"        \
    "(declare-const p Bool)(declare-const x Int)(declare-const r Real)(declare-const u U)"         \
    "(declare-const w U)(declare-const a (Array Int Int))(declare-fun f (Int) Int)\n"
#define X(value) "(define-fun x () Int " value ")"

typedef struct model_checker checker_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(checker_t, model_checker_free)

static enum model_finding check(struct model_checker *checker, const struct smt_state *state,
                                const char *model)
{
    model_checker_take(checker, state, state->command,
                       configuration_find(shipped_config(), "z3")->solver, model);
    model_checker_run(checker, 20000000);
    return checker->finding;
}

static const struct {
    const char *commands, *model;
    enum model_finding finding;
} findings[] = {
    {"(assert (> x 1))", "(" X("2") ")", MODEL_HOLDS},
    {"(assert (> x 1))", "(model " X("1") ")", MODEL_BROKEN},
    {"(assert (> x 1))", "(= x (- 2))", MODEL_BROKEN},
    {"(assert (< r x))", "(" X("1") "(define-fun r () Real (/ 2 3)))", MODEL_HOLDS},
    {"(check-sat-assuming ((not p)))", "((define-fun p () Bool true))", MODEL_BROKEN},
    {"(assert (! (> x 1) :named n))(assert (not n))", "(" X("2") "(define-fun n () Bool false))",
     MODEL_BROKEN},
    {"(declare-const |7| Int)(assert (> |7| x))", "(" X("0") "(define-fun 7 () Int 1))",
     MODEL_HOLDS},
    /* A reply that is no model, or only a part of one, says nothing. */
    {"(assert (> x 1))", "(error \"no\")", MODEL_UNDECIDED},
    {"(assert (> x 1))", "()", MODEL_UNDECIDED},
    {"(assert (> x 1))", "((define-fun x () Bool false))", MODEL_UNDECIDED},
    {"(assert (> x 1))", "(" X("(+ x 1)") ")", MODEL_UNDECIDED},
    {"(assert (> r 1))", "((define-fun r () Real (root-obj (+ (^ x 2) (- 2)) 2)))",
     MODEL_UNDECIDED},
    {"(assert (> x 1))(assert false)", NULL, MODEL_BROKEN},
    /* What a whole model leaves out must not matter. */
    {"(assert (or p (> (f x) 40)))", "((define-fun p () Bool true))", MODEL_HOLDS},
    {"(assert (> (f x) 40))", "(" X("0") ")", MODEL_BROKEN},
    /* An open result may be anything, but is the same each time. */
    {"(assert (= (div 1 x) 5))", "(" X("0") ")", MODEL_UNDECIDED},
    {"(assert (= (div 1 x) 5))", "(" X("0") "(define-fun div0 ((a Int) (b Int)) Int 5))",
     MODEL_HOLDS},
    {"(assert (= (mod 1 x) (mod 1 0)))", "(" X("0") ")", MODEL_HOLDS},
    {"(assert (and (= (div 1 x) 5) (> x 0)))", "(" X("0") ")", MODEL_BROKEN},
    {"(assert (= (head (as nil (L Int))) 7))", "(" X("0") ")", MODEL_UNDECIDED},
    {"(assert (match (as nil (L Int)) ()))", "(" X("0") ")", MODEL_UNDECIDED},
    /* Quantifiers and unknown operators. */
    {"(assert (forall ((y Int)) (> y x)))", "(" X("0") ")", MODEL_UNDECIDED},
    {"(assert (or (= (seq.len (seq.unit x)) 2) (= x 0)))", "(" X("0") ")", MODEL_HOLDS},
    {"(assert (exists ((y Int)) (> y x)))(assert (> x 0))", "(" X("0") ")", MODEL_BROKEN},
    {"(declare-const x Real)(assert (> x 1))", "(" X("0") ")", MODEL_UNDECIDED},
    {"(declare-fun abs (Int) Int)(assert (< (abs x) 0))",
     "(" X("0") "(define-fun abs ((y Int)) Int (- 1)))", MODEL_HOLDS},
    /* Arrays and functions, in each solver's way. */
    {"(assert (= a (store ((as const (Array Int Int)) 0) 1 2)))",
     "((define-fun a () (Array Int Int) (_ as-array k!0))"
     "(define-fun k!0 ((y Int)) Int (ite (= y 1) 2 (ite (= y 3) 0 0))))",
     MODEL_HOLDS},
    {"(assert (= (select a 1) (select a 2)))", "((define-fun a ((y Int)) Int (ite (= 1 y) 2 0)))",
     MODEL_BROKEN},
    {"(assert (= (select a 3) 6))",
     "((define-fun a () (Array Int Int) (lambda ((y Int)) (* 2 y))))", MODEL_HOLDS},
    {"(assert (= (f 1) (select a 2)))",
     "(= f @fun_1)(= a @fun_2)(function @fun_2 (type (Array Int Int)) (default 4))"
     "(function @fun_1 (type (Array Int Int)) (= (@fun_1 1) 4) (default 5))",
     MODEL_HOLDS},
    {"(assert (= (store (store ((as const (Array Bool Int)) 1) p 0) (not p) 0)"
     " ((as const (Array Bool Int)) 0)))",
     "(" X("0") ")", MODEL_HOLDS},
    {"(assert (distinct u w))", "((define-fun u () U U!val!0)(define-fun w () U U!val!1))",
     MODEL_HOLDS},
    {"(assert (distinct u w))", "((define-fun u () U (as @e U))(define-fun w () U (as @e U)))",
     MODEL_BROKEN},
    {"(define-fun-rec size ((l (L Int))) Int (match l ((nil 0) ((cons h t) (+ h (size t))))))"
     "(assert (= (size (cons x (cons 2 (as nil (L Int))))) 5))",
     "(" X("3") ")", MODEL_HOLDS},
    {"(define-fun-rec up ((n Int)) Int (up (+ n 1)))(assert (= (up x) 5))", "(" X("3") ")",
     MODEL_UNDECIDED},
    {"(declare-datatypes (T) ((O none (some (it T)))))(assert (is-none (some x)))", "(" X("3") ")",
     MODEL_BROKEN},
};

START_TEST(a_model_holds_or_is_broken_only_where_that_is_certain)
{
    g_autofree char *text = g_strconcat(NAMES, findings[_i].commands, "(check-sat)", NULL);
    g_autoptr(state_t) state = first_check(text);
    g_autoptr(checker_t) checker = model_checker_new();
    ck_assert_int_eq(check(checker, state, findings[_i].model), findings[_i].finding);
    if (findings[_i].finding == MODEL_BROKEN)
        ck_assert_uint_eq(checker->line, 2);
    ck_assert(survives_round_trip(text, strlen(text)));
}

START_TEST(only_the_live_assertions_count)
{
    static const enum model_finding expected[] = {MODEL_BROKEN, MODEL_HOLDS,  MODEL_BROKEN,
                                                  MODEL_HOLDS,  MODEL_BROKEN, MODEL_HOLDS};
    g_autoptr(state_t) state =
        new_state("(declare-const x Int)(push 2)(define-fun d () Bool (< x 0))(assert d)(check-sat)"
                  "(pop 1)(define-fun d () Bool (> x 0))(assert d)(check-sat)"
                  "(check-sat-assuming ((not d)))(check-sat)"
                  "(pop 1)(assert (= x 5))(check-sat)"
                  "(reset)(declare-const x Int)(assert (= x 1))(check-sat)",
                  true);
    g_autoptr(checker_t) checker = model_checker_new();
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++) {
        ck_assert_int_eq(advance(state, NULL), SMT_NEEDS_CHECK);
        ck_assert_int_eq(check(checker, state, "(" X("1") ")"), expected[i]);
    }
}

START_TEST(deep_and_doubling_terms_take_linear_space)
{
    enum { DEPTH = 300000 };
    g_autoptr(GString) text = g_string_new(NAMES "(define-fun g0 ((y Int)) Int (+ y 1))");
    for (int i = 1; i <= 60; i++)
        g_string_append_printf(text, "(define-fun g%d ((y Int)) Int (- (* 2 (g%d y)) (g%d y)))", i,
                               i - 1, i - 1);
    g_string_append(text, "(assert (let ((q (= (g60 x) 2))) ");
    for (int i = 0; i < DEPTH; i++)
        g_string_append(text, i % 2 ? "(let ((q (= q q))) " : "(not ");
    for (int i = 0; i <= DEPTH + 2; i++)
        g_string_append(text, i ? ")" : "q");
    g_autoptr(state_t) state = first_check(g_string_append(text, "(check-sat)")->str);
    g_autoptr(checker_t) checker = model_checker_new();
    ck_assert_int_eq(check(checker, state, "(" X("1") ")"), MODEL_HOLDS);
    ck_assert_uint_lt(checker->statements.reader.store.count, 2 * DEPTH);
    ck_assert(survives_round_trip(text->str, text->len));
}

START_TEST(a_value_that_explodes_is_given_up)
{
    static const char *const growths[][3] = {{"x", "(* y y)", "(> y 0)"},
                                             {"\"ab\"", "(str.++ y y)", "(= y \"\")"}};
    g_autoptr(GString) text = g_string_new(NAMES);
    g_string_append_printf(text, "(assert (let ((y %s)) ", growths[_i][0]);
    for (int i = 0; i < 100; i++)
        g_string_append_printf(text, "(let ((y %s)) ", growths[_i][1]);
    for (int i = 0; i <= 102; i++)
        g_string_append(text, i ? ")" : growths[_i][2]);
    g_autoptr(state_t) state = first_check(g_string_append(text, "(check-sat)")->str);
    g_autoptr(checker_t) checker = model_checker_new();
    ck_assert_int_eq(check(checker, state, "(" X("3") ")"), MODEL_UNDECIDED);
    ck_assert(checker->ran_out);
}

START_TEST(values_are_exact_and_elements_can_be_named_again)
{
    static const char *const replies[] = {
        "((_ (- (/ 1.0 3.0)))(_ (store ((as const (Array Int Int)) 0) 1 2))(_ (as @const_1 U)))",
        "((_ true)(_ (- 4)))"};
    g_autoptr(state_t) state =
        first_check(NAMES "(check-sat)(get-value (r (store a 5 0) u))(define-fun d () Int (* 2 x))"
                          "(get-value ((= u @const_1) d))(get-value ((forall ((y Int)) (> y x))))");
    g_autoptr(checker_t) checker = model_checker_new();
    check(checker, state,
          "(" X("(- 2)") "(define-fun r () Real (/ (- 2) 6))(define-fun u () U U!val!7)"
                         "(define-fun a ((y Int)) Int (ite (= y 1) 2 0)))");
    for (size_t i = 0; i <= G_N_ELEMENTS(replies); i++) {
        g_autoptr(GString) text = g_string_new(NULL);
        ck_assert_int_eq(advance(state, NULL), SMT_NEEDS_QUERY);
        bool told = model_print_reply(checker, state, false, &(struct model_reply){.text = text});
        ck_assert_int_eq(told, i < G_N_ELEMENTS(replies));
        if (told)
            ck_assert_str_eq(text->str, replies[i]);
    }
}

START_TEST(any_script_survives_printing)
{
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autofree char *script = random_script(random);
        ck_assert_msg(survives_round_trip(script, strlen(script)), "%s", script);
    }
}

void terms_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_model_holds_or_is_broken_only_where_that_is_certain, 0,
                        G_N_ELEMENTS(findings));
    tcase_add_test(tests, only_the_live_assertions_count);
    tcase_add_test(tests, deep_and_doubling_terms_take_linear_space);
    tcase_add_loop_test(tests, a_value_that_explodes_is_given_up, 0, 2);
    tcase_add_test(tests, values_are_exact_and_elements_can_be_named_again);
    tcase_add_test(tests, any_script_survives_printing);
}
