#include "suites.h"

struct counted {
    const struct smt_feature_counts *counts;
    const float *features;
};

static bool counted_has(const void *input, const char *construct)
{
    const struct counted *counted = input;
    return smt_has(counted->counts, counted->features, construct);
}

#include <math.h>

static float feature(const struct smt_state *state, const char *name)
{
    g_autofree float *features = smt_features(&state->script->walker.counts);
    for (size_t i = 0; i < smt_feature_count(); i++)
        if (g_str_equal(smt_feature_names()[i], name))
            return features[i];
    ck_abort_msg("there is no feature %s", name);
}

static void assert_same_features(const struct smt_state *one, const struct smt_state *other)
{
    for (const char *const *name = smt_feature_names(); *name; name++)
        ck_assert_msg(feature(one, *name) == feature(other, *name), "%s differs", *name);
}

static bool has(const char *text, const char *constructs)
{
    g_autoptr(state_t) state = first_check(text);
    g_autofree float *features = smt_features(&state->script->walker.counts);
    return constructs_hold(constructs, counted_has,
                           &(struct counted){&state->script->walker.counts, features});
}

START_TEST(counts_match_a_script_worked_by_hand)
{
    g_autoptr(state_t) state = first_check(
        "(declare-const v (_ BitVec 8))(declare-fun w () (_ BitVec 32))(declare-const n Int)"
        "(declare-fun f (Int Int) Int)"
        "(assert (let ((s (+ n 1 250))) (< (* s s) (f s 0))))"
        "(assert (forall ((i Int) (j Int)) (exists ((k Int)) (= ((_ extract 7 0) w) v))))");
    static const struct {
        const char *name;
        float value;
    } expected[] = {
        {"assertions", 2},
        {"constants", 3},
        {"functions", 1},
        {"max_function_arity", 2},
        {"function_calls", 1},
        {"let_bindings", 1},
        {"shared_uses", 3},
        {"+", 1},
        {"extract", 1},
        {"max_sum_arity", 3},
        {"nonlinear_products", 1},
        {"max_degree", 2},
        {"numerals", 3},
        {"max_numeral_digits", 3},
        {"max_bit_width", 32},
        {"mean_bit_width", 20},
        {"quantified_variables", 3},
        {"max_quantifier_nesting", 2},
        {"max_depth", 4},
        {"mean_depth", 3.5F},
        {"variable_uses", 3},
        {"Int", 7},
        {"bvadd", 0},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++)
        ck_assert_msg(feature(state, expected[i].name) == expected[i].value, "%s is %g",
                      expected[i].name, feature(state, expected[i].name));
}

START_TEST(nothing_that_gives_the_answer_away_is_a_feature)
{
    g_autoptr(state_t) plain = first_check("(declare-const x Int)(assert (> x 2))(check-sat)");
    g_autoptr(state_t) telling = first_check(
        "; unsat (and (or\n(set-info :status unsat)(set-info :source |bvadd (+ 1 2)|)\n"
        "(declare-const |surely sat| Int)\n\n(assert   (> |surely sat| 2))(echo \"sat\")"
        "(check-sat)(get-value ((+ 1 |surely sat|)))(get-unsat-core)(exit)");
    assert_same_features(plain, telling);
}

START_TEST(a_term_that_doubles_at_each_step_stays_finite)
{
    g_autoptr(GString) text = g_string_new("(declare-const x0 Int)");
    for (int i = 1; i <= 500; i++)
        g_string_append_printf(text, "(define-fun x%d () Int (* x%d x%d))", i, i - 1, i - 1);
    g_string_append(text, "(assert (> x500 0))");
    g_autoptr(state_t) state = first_check(text->str);
    ck_assert_float_eq(feature(state, "max_depth"), 501);
    for (size_t i = 0; i < smt_feature_count(); i++)
        ck_assert(isfinite(feature(state, smt_feature_names()[i])));
}

static const char *const logics[][2] = {
    {"(declare-const p Bool)(assert p)", "QF_UF"},
    {"(declare-const x Int)(assert (> (* 2 x) -1))", "QF_LIA"},
    {"(declare-const x Int)(define-fun k () Int (+ 1 2))(assert (> (* k x) (div x 2)))", "QF_LIA"},
    {"(declare-const x Int)(assert (let ((y (+ x 1))) (> (* y x) 1)))", "QF_NIA"},
    {"(declare-const x Int)(assert (> (mod 5 x) 1))", "QF_NIA"},
    {"(declare-const x Real)(assert (> (/ x 2) 1))", "QF_LRA"},
    {"(declare-const x Int)(assert (> (to_real x) 1.5))", "QF_LIRA"},
    {"(set-logic ALL)(assert (= #b1 ((_ extract 0 0) (_ bv5 8))))", "QF_BV"},
    {"(declare-const a (Array (_ BitVec 4) (_ BitVec 4)))(declare-fun f (Bool) Bool)", "QF_AUFBV"},
    {"(declare-sort U 0)(declare-const a (Array U U))", "QF_AX"},
    {"(assert (fp.isNaN ((_ to_fp 8 24) RNE 1.5)))", "QF_FP"},
    {"(declare-const s String)(assert (str.in_re s ((_ re.loop 1 2) re.allchar)))", "QF_S"},
    {"(declare-const s String)(assert (= (str.len s) 1))", "QF_SLIA"},
    {"(declare-fun f (Int) Int)(assert (forall ((x Int)) (> (f x) x)))", "UFLIA"},
    {"(declare-datatype L ((nil) (cons (tl L))))(assert ((_ is nil) (tl nil)))", "QF_DT"},
    {"(declare-const s (Set Int))(assert (set.member 1 s))", "ALL"},
    {"(set-logic AUFLIRA)(assert true)", "AUFLIRA"},
    {"(set-logic QF_BV)(reset)(declare-const x Int)", "QF_LIA"},
    {"(declare-const y Real)(assert (let ((y 2.0)) (> y 1.0)))(assert (= (/ 1.0 y) y))", "QF_NRA"},
};

START_TEST(the_logic_is_inferred_when_missing_or_all)
{
    g_autofree char *text = g_strconcat(logics[_i][0], "(check-sat)", NULL);
    g_autoptr(state_t) state = first_check(text);
    char logic[SMT_MAX_LOGIC];
    smt_state_logic(state, logic);
    ck_assert_str_eq(logic, logics[_i][1]);
}

#define SMALL_ARRAY "((as const (Array (_ BitVec 2) Bool)) true)"
#define LARGE_ARRAY "((as const (Array (_ BitVec 32) Bool)) true)"

/* A trait, a script that has it, and one that nearly does. */
static const char *const traits[][3] = {
    {"div mod & Real", "(declare-const x Real)(assert (mod x 2))", "(assert (div (mod 1 2) 3))"},
    {"multiline-token", "(assert |a\nb|)", "(set-info :source |a\nb|)"},
    {"high-escape", "(assert (= \"\\u{30000}\" s))", "(assert (= \"\\u{2ffff}\" s))"},
    {"several-ranges", "(assert (f (re.range \"a\" \"z\") (re.range \"a\" \"y\")))",
     "(assert (f (re.range \"a\" \"z\") (re.range \"a\" \"z\")))"},
    {"several-ranges", "(define-fun r ((c String)) RegLan (re.range c \"z\"))", "(assert re.all)"},
    {"zero-repetition", "(assert ((_ re.loop 0 0) r))", "(assert ((_ re.loop 0 2) r))"},
    {"zero-repetition", "(assert ((_ re.^ 0) r))", "(assert ((_ re.^ 10) r))"},
    {"mutual-datatypes", "(declare-datatypes ((A 0) (B 0)) (((a (x B))) ((b) (c (y A)))))",
     "(declare-datatypes ((A 0)) (((a (x A)) (b) (c))))"},
    {"odd-float-format", "(assert ((_ to_fp 8 23) x))",
     "(declare-const x (_ FloatingPoint 11 53))"},
    {"small-const-arrays", "(assert (= " SMALL_ARRAY SMALL_ARRAY "))",
     "(assert (f " SMALL_ARRAY LARGE_ARRAY LARGE_ARRAY "))"},
    {"small-const-arrays",
     "(declare-datatype U ((u)))(define-fun k ((b Bool)) A ((as const (Array U Bool)) b))",
     "(declare-sort U 0)(define-fun k ((b Bool)) A ((as const (Array U Bool)) b))"},
    {"small-const-arrays", "(define-fun k ((b Bool)) A " SMALL_ARRAY ")",
     "(define-fun k () A " SMALL_ARRAY ")"},
};

START_TEST(a_trait_is_found_only_where_it_is)
{
    ck_assert(has(traits[_i][1], traits[_i][0]));
    ck_assert(!has(traits[_i][2], traits[_i][0]));
}

START_TEST(a_dead_scope_leaves_no_trace)
{
    g_autoptr(state_t) plain = first_check("(declare-const x Int)(assert (> x 2))(check-sat)");
    g_autoptr(state_t) scoped = first_check(
        "(declare-const x Int)(push 2)(declare-const a-long-name Real)"
        "(assert (= a-long-name 1.5))(pop 1)(assert false)(pop 1)(assert (> x 2))(check-sat)");
    assert_same_features(plain, scoped);
    ck_assert_uint_eq(scoped->script->walker.symbols.count, plain->script->walker.symbols.count);
}

void features_tests(TCase *tests)
{
    tcase_add_test(tests, counts_match_a_script_worked_by_hand);
    tcase_add_test(tests, nothing_that_gives_the_answer_away_is_a_feature);
    tcase_add_test(tests, a_dead_scope_leaves_no_trace);
    tcase_add_test(tests, a_term_that_doubles_at_each_step_stays_finite);
    tcase_add_loop_test(tests, the_logic_is_inferred_when_missing_or_all, 0, G_N_ELEMENTS(logics));
    tcase_add_loop_test(tests, a_trait_is_found_only_where_it_is, 0, G_N_ELEMENTS(traits));
}
