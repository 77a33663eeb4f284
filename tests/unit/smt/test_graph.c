#include "selector/graph_bytes.h"
#include "suites.h"

#define NAMES                                                                                      \
    "(declare-const p Bool)(declare-const q Bool)(declare-const x Int)(declare-const y Int)"       \
    "(declare-const r Real)(declare-const v (_ BitVec 8))(declare-const w (_ BitVec 8))"           \
    "(declare-const s String)(declare-const u Float32)(declare-fun f (Int Int) Bool)"

struct graph *graph_of(const char *text)
{
    g_autoptr(state_t) state = first_check(text);
    return graph_of_state(state, &(double){0});
}

/* Node after node, each with what it links to. */
static char *describe(const struct graph *graph)
{
    GString *text = g_string_new(NULL);
    const uint32_t *link = graph ? graph->links : NULL;
    for (size_t node = 0; graph && node < graph->nodes; node++) {
        g_string_append_printf(text, "%s%s", node ? " " : "",
                               graph_token_names()[graph->tokens[node]]);
        for (uint32_t i = 0; i < graph->degrees[node]; i++)
            g_string_append_printf(text, "%c%u", i ? ',' : ':', *link++);
    }
    return g_string_free(text, FALSE);
}

static char *describe_script(const char *commands)
{
    g_autofree char *text = g_strconcat(NAMES, commands, NULL);
    g_autoptr(graph_t) graph = graph_of(text);
    return describe(graph);
}

static const char *const worked[][2] = {
    {"", "bool_constant"},
    {"(assert p)", "symbol"},
    {"(assert p)(assert q)", "and:1,2 symbol symbol"},
    /* A leaf for each slot, and a context only for a repeated symbol. */
    {"(assert (< (+ x 1 1) (* x y)))",
     "lt:1,2 plus:3,4,5 times:6,7 symbol:8 int_constant int_constant symbol:8 symbol context"},
    /* An operator term is one node, and its leaves count once. */
    {"(assert (= (+ x y) (+ x y)))", "equals:1,1 plus:2,3 symbol symbol"},
    {"(assert (= (+ x 1) (+ x 2)))",
     "equals:1,2 plus:3,4 plus:5,6 symbol:7 int_constant symbol:7 int_constant context"},
    {"(assert (= ((_ extract 1 0) v) ((_ extract 2 1) v)))",
     "equals:1,2 bv_extract:3 bv_extract:4 symbol:5 symbol:5 context"},
    {"(assert (f x 2))", "function:1,2 symbol int_constant"},
    {"(assert (forall ((z Int) (t Int)) (exists ((k Bool)) (or k (< z z)))))",
     "forall:1 exists:2 or:3,4 symbol lt:5,6 symbol:7 symbol:7 context"},
    {"(assert (> x 0))", "lt:1,2 int_constant symbol"},
    {"(assert (= p q))", "iff:1,2 symbol symbol"},
    {"(assert (xor p q))", "not:1 iff:2,3 symbol symbol"},
    {"(assert (=> p q true))", "implies:1,2 symbol implies:3,4 symbol bool_constant"},
    {"(assert (distinct x y))", "not:1 equals:2,3 symbol symbol"},
    {"(assert (bvuge (bvnand v w) #x01))",
     "bv_ule:1,2 bv_constant bv_not:3 bv_and:4,5 symbol symbol"},
    {"(assert (<= (- x) (- 3)))", "le:1,2 times:3,4 int_constant int_constant symbol"},
    {"(assert (= (/ r 2) (/ 1 3)))", "equals:1,2 times:3,4 real_constant symbol real_constant"},
    {"(assert (< x r))", "lt:1,2 to_real:3 symbol symbol"},
    {"(set-logic QF_LRA)(assert (< 1 2))", "lt:1,2 real_constant real_constant"},
    {"(assert (= q (select ((as const (Array Int Bool)) true) x)))",
     "iff:1,2 symbol select:3,4 array_value:5 symbol bool_constant"},
    {"(assert (str.prefixof \"a\" (str.at s 0)))",
     "str_prefixof:1,2 str_constant str_at:3,4 symbol int_constant"},
    /* What Sibyl has no tokens for. */
    {"(assert (str.in_re s (re.* re.allchar)))", "in_regex:1,2 symbol regex:3 regex"},
    {"(assert (fp.lt (fp.mul RNE u (fp #b0 #x01 (_ bv1 23))) (_ +oo 8 24)))",
     "fp_test:1,2 fp_product:3,4,5 fp_constant fp_constant symbol fp_constant"},
    {"(assert (= (mod x 2) (abs y)))",
     "equals:1,2 int_division:3,4 abs:5 symbol int_constant symbol"},
    {"(declare-datatype D ((e) (c (b Bool))))(assert (= (b e) ((_ is c) (c p))))",
     "iff:1,2 datatype:3 datatype:4 datatype datatype:5 symbol"},
    {"(assert (set.member x y))", "other:1,2 symbol symbol"},
    {"(assert (let ((a x) 1) a))", ""},
};

START_TEST(a_graph_is_as_worked_by_hand)
{
    g_autofree char *description = describe_script(worked[_i][0]);
    ck_assert_str_eq(description, worked[_i][1]);
}

static const char *const alike[][2] = {
    {"(assert (let ((a (+ x y))) (< a (* a 2))))", "(assert (< (+ x y) (* (+ x y) 2)))"},
    {"(assert (let ((x (+ y 1)) (y x)) (< x y)))", "(assert (< (+ y 1) x))"},
    {"(assert (and (let ((p (f x y))) p) p))", "(assert (and (f x y) p))"},
    {"(define-fun g ((x Int) (b Bool)) Bool (and b (< x y)))(define-fun h ((y Int)) Bool (g (+ y "
     "1) p))"
     "(assert (or (h x) (h 2) (g (+ x 1) p)))",
     "(assert (or (and p (< (+ x 1) y)) (and p (< (+ 2 1) y)) (and p (< (+ x 1) y))))"},
    {"(define-sort B () Bool)(declare-const b B)(assert (= b p))", "(assert (= q p))"},
    {"(assert p)(push 1)(assert (< x y))(pop 1)(assert q)(check-sat)(assert false)",
     "(assert (and p q))"},
    {"(assert (< x y))(reset-assertions)(assert p)", "(assert p)"},
    {"(assert p)(check-sat-assuming ((not q)))", "(assert (and p (not q)))"},
    {"(assert (! (< x y) :named n :pattern ((f x y))))(assert (not n))",
     "(assert (< x y))(assert (not (< x y)))"},
    {"(assert (not (not (and p))))", "(assert p)"},
    {"(assert (or (>= x y) (<= y x)))", "(assert (or (<= y x) (<= y x)))"},
    {"(assert (< x y 3))", "(assert (and (< x y) (< y 3)))"},
    {"(assert (distinct x y 3))", "(assert (and (not (= x y)) (not (= x 3)) (not (= y 3))))"},
    {"(assert (= (bvadd v w v) ((_ repeat 3) w)))",
     "(assert (= (bvadd (bvadd v w) v) (concat (concat w w) w)))"},
    {"(assert (or (< r 2.50) (< r 2.5)))", "(assert (or (< r 1.0) (< r 1)))"},
    {"(define-funs-rec ((g ((n Int)) Bool) (h ((n Int)) Bool)) ((h n) (g n)))(assert (= (g 1) (h "
     "2)))",
     "(declare-fun g (Int) Bool)(assert (= (g 1) (g 2)))"},
    {"(declare-datatype D ((e) (c (abs Int))))(assert (= (is-c e) (< (abs e) 1)))",
     "(declare-datatype D ((e) (c (b Int))))(assert (= ((_ is c) e) (< (b e) 1)))"},
    {"(define-fun g ((a Int) (b Int)) Int (- a b))(define-fun h ((a Int) (b Int)) Bool (< (g b a) "
     "(g a b)))"
     "(assert (and (h x 1) (h 1 y)))",
     "(assert (and (< (- 1 x) (- x 1)) (< (- y 1) (- 1 y))))"},
    {"(assert (< x -3))", "(assert (< x (- 3)))"},
    {"(declare-fun abs (Int Int) Bool)(assert (abs x y))", "(assert (f x y))"},
};

START_TEST(two_spellings_give_one_graph)
{
    g_autofree char *one = describe_script(alike[_i][0]), *other = describe_script(alike[_i][1]);
    ck_assert_str_ne(one, "");
    ck_assert_str_eq(one, other);
}

START_TEST(what_explodes_gets_no_graph_and_what_is_only_shared_or_deep_gets_one)
{
    g_autoptr(GString) doubling = g_string_new("(define-fun g0 ((a Int)) Int (+ a 1))");
    g_autoptr(GString) sharing = g_string_new("(define-fun t0 () Bool (< x y))");
    g_autoptr(GString) deep = g_string_new("(assert ");
    for (int i = 1; i <= 60; i++) {
        g_string_append_printf(doubling, "(define-fun g%d ((a Int)) Int (g%d (g%d a)))", i, i - 1,
                               i - 1);
        g_string_append_printf(sharing, "(define-fun t%d () Bool (or t%d t%d))", i, i - 1, i - 1);
    }
    for (int i = 0; i < 300000; i++)
        g_string_append(deep, "(not ");
    for (int i = 0; i <= 300001; i++)
        g_string_append(deep, i ? ")" : "p");
    g_autofree char *none =
        describe_script(g_string_append(doubling, "(assert (< (g60 x) 0))")->str);
    g_autofree char *wide = describe_script("(assert (= (bv2nat ((_ repeat 2000000) w)) 0))");
    g_autofree char *shared = describe_script(g_string_append(sharing, "(assert t60)")->str);
    g_autofree char *flat = describe_script(deep->str);
    ck_assert_str_eq(none, "");
    ck_assert_str_eq(wide, "");
    ck_assert(g_str_has_suffix(shared, "or:60,60 lt:61,62 symbol symbol"));
    ck_assert_str_eq(flat, "symbol");
}

/* As hardware model checkers write them. */
START_TEST(a_long_chain_of_definitions_costs_no_more_than_its_graph)
{
    g_autoptr(GString) text = g_string_new(NAMES "(define-fun g0 ((a Int)) Bool (< a 1))");
    for (int i = 1; i <= 20000; i++)
        g_string_append_printf(
            text, "(define-fun g%d ((a Int)) Bool (or (g%d a) true))(assert (g%d x))", i, i - 1, i);
    g_autoptr(graph_t) graph = graph_of(text->str);
    ck_assert_ptr_nonnull(graph);
    ck_assert_uint_eq(graph->nodes, 1 + 2 * 20000 + 3);
}

char *random_script(GRand *random)
{
    static const char *const shapes[] = {
        "(and @ @)",       "(or @ @ @)",           "(not @)", "(= @ @)", "(< # #)", "(f # #)",
        "(let ((p @)) @)", "(forall ((x Int)) @)", "p",       "q"};
    static const char *const numbers[] = {"(+ # #)", "(* # #)", "(ite @ # #)", "x", "y", "1", "2"};
    GString *text = g_string_new(NAMES "(assert (or @ @))(assert (< # #))");
    for (size_t steps = 0, at; text->str[at = strcspn(text->str, "@#")]; steps++) {
        bool is_number = text->str[at] == '#';
        size_t count = is_number ? G_N_ELEMENTS(numbers) : G_N_ELEMENTS(shapes);
        size_t choice =
            steps < 60 ? random_below(random, count) : count - 1 - random_below(random, 2);
        g_string_insert(g_string_erase(text, (gssize)at, 1), (gssize)at,
                        (is_number ? numbers : shapes)[choice]);
    }
    return g_string_free(text, FALSE);
}

START_TEST(any_graph_keeps_the_rules_and_survives_storing)
{
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autofree char *script = random_script(random);
        g_autoptr(graph_t) graph = graph_of(script);
        g_autofree unsigned *parents = g_new0(unsigned, graph->nodes);
        for (size_t link = 0; link < graph->link_count; link++)
            parents[graph->links[link]]++;
        for (size_t node = 1; node < graph->nodes; node++) {
            uint8_t token = graph->tokens[node];
            ck_assert_uint_ge(parents[node], token == TOKEN_context ? 2 : 1);
            ck_assert(parents[node] == 1 || (token != TOKEN_symbol && token != TOKEN_int_constant));
        }
        g_autoptr(GBytes) bytes = graph_to_bytes(graph);
        g_autoptr(graph_t) stored = graph_from_bytes(bytes);
        g_autofree char *before = describe(graph), *after = describe(stored);
        ck_assert_str_eq(before, after);
    }
    ck_assert_int_eq(TOKEN_bv_constant, 21);
    ck_assert_int_eq(TOKEN_str_length, 48);
    ck_assert_int_eq(TOKEN_context, 66);
}

void graph_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_graph_is_as_worked_by_hand, 0, G_N_ELEMENTS(worked));
    tcase_add_loop_test(tests, two_spellings_give_one_graph, 0, G_N_ELEMENTS(alike));
    tcase_add_test(tests, what_explodes_gets_no_graph_and_what_is_only_shared_or_deep_gets_one);
    tcase_add_test(tests, a_long_chain_of_definitions_costs_no_more_than_its_graph);
    tcase_add_test(tests, any_graph_keeps_the_rules_and_survives_storing);
}
