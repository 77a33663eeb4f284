#include "cache/canonical.h"
#include "cache/proofs.h"
#include "smt/terms/roots.h"
#include "suites.h"

struct query {
    struct statements statements;
    struct roots roots;
    struct shape_table shapes;
    struct outline outline;
    struct proof_search search;
    uint8_t key[KEY_BYTES];
};

static struct query *read_query(const char *script)
{
    static const uint8_t context[KEY_BYTES];
    struct query *query = g_new0(struct query, 1);
    g_autofree char *text = g_strdup(script);
    g_auto(term_stack_t) symbols = {0};
    statements_init(&query->statements);
    statements_read(&query->statements, text, (uint32_t)strlen(text), 1);
    roots_init(&query->roots, &query->statements);
    shape_table_init(&query->shapes, &query->statements.reader.store, &query->roots.terms);
    canonical_key(&query->shapes, &query->roots.terms, query->key, &symbols);
    ck_assert(outline_init(&query->outline, &query->shapes, &query->roots.terms));
    query->search =
        (struct proof_search){&query->shapes, &query->roots.terms, context, &query->outline};
    return query;
}

static void free_query(struct query *query)
{
    outline_done(&query->outline);
    shape_table_done(&query->shapes);
    roots_done(&query->roots);
    statements_done(&query->statements);
    g_free(query);
}

typedef struct query query_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(query_t, free_query)

static bool have_same_key(const char *one, const char *other)
{
    g_autoptr(query_t) a = read_query(one), b = read_query(other);
    ck_assert(statements_are_exact(&a->statements) && statements_are_exact(&b->statements));
    return memcmp(a->key, b->key, KEY_BYTES) == 0;
}

static bool proves(const char *proved, const char *asked)
{
    g_autoptr(query_t) part = read_query(proved), whole = read_query(asked);
    struct user_cache cache = {.cache = cache_open(NULL)};
    cache_set_limit(cache.cache, 8 * MIB);
    g_auto(term_stack_t) indices = {0};
    for (uint32_t i = part->roots.terms.count; i-- > 0;)
        term_push(&indices, i);
    struct proof *proof = proof_new(&part->search, &indices);
    proof_keep(cache, proof, (Cached__Entry)CACHED__ENTRY__INIT);
    proof_free(proof);
    g_autoptr(Cached__Entry) found =
        proof_find(cache, &whole->search, (uint8_t[KEY_BYTES]){0}, &indices);
    cache_close(cache.cache);
    return found;
}

#define XYZ "(declare-const x Int)(declare-const y Int)(declare-const z Int)"
#define UV "(declare-sort U 0)(declare-sort V 0)"
#define ALL_EQUAL(sort) "(assert (forall ((a " sort ") (b " sort ")) (= a b)))"
#define TWO_OF(sort) "(declare-const u " sort ")(declare-const v " sort ")(assert (distinct u v))"

static const char *const alike[][2] = {
    {XYZ "(assert (< x y))(assert (< y z))", XYZ "(assert (< x y))(assert (< z x))"},
    {XYZ "(assert (= (+ x 1) y))",
     "(declare-const p Bool)" XYZ "(assert (= x (+ 1 z)))(assert true)"},
    {XYZ "(assert (! (> x 0) :named n))",
     XYZ "(define-fun t () Bool (> y 0))(check-sat-assuming (t t))"},
    {UV ALL_EQUAL("U") TWO_OF("V"), UV TWO_OF("U") ALL_EQUAL("V")},
    {"(declare-datatype L ((nil) (cons (h Int) (t L))))(declare-const l L)(assert (= (t l) nil))",
     "(declare-datatype M ((e) (c (a Int) (b M))))(declare-const m M)(assert (= e (b m)))"},
    {"(declare-const s (Seq Int))(assert (= (seq.len s) 2))",
     "(declare-const t (Seq Int))(assert (= (seq.len t) 2))"},
};

START_TEST(names_order_and_unused_declarations_do_not_count)
{
    ck_assert(have_same_key(alike[_i][0], alike[_i][1]));
}

static const char *const unlike[][2] = {
    {XYZ "(assert (< x 1))", XYZ "(assert (< x 18446744073709551617))"},
    {XYZ "(assert (< x 1))", XYZ "(assert (< x (- 1)))"},
    {XYZ "(assert (< x 1))", XYZ "(assert (< 1 x))"},
    {XYZ "(assert (< x y))", XYZ "(assert (< x x))"},
    {XYZ "(assert (< x y))(assert (< y x))", XYZ "(assert (< x y))(assert (< y z))"},
    {XYZ "(assert (< 0 x 1))", "(declare-const x Real)(assert (< 0 x 1))"},
    {"(declare-const b (_ BitVec 1))(assert (= b (bvneg b)))",
     "(declare-const b (_ BitVec 2))(assert (= b (bvneg b)))"},
    {"(assert (= ((_ extract 1 0) #x6) #b10))", "(assert (= ((_ extract 2 1) #x6) #b10))"},
    {"(assert (forall ((a Int)) (exists ((b Int)) (< a b))))",
     "(assert (forall ((a Int)) (exists ((b Int)) (< b a))))"},
    {"(assert (forall ((a Int) (b Int)) (<= a a)))",
     "(assert (forall ((a Int) (b Int)) (<= a b)))"},
    {UV ALL_EQUAL("U") TWO_OF("U"), UV ALL_EQUAL("V") TWO_OF("U")},
    {"(declare-datatype E ((a)))" TWO_OF("E"), "(declare-datatype E ((a) (b)))" TWO_OF("E")},
    {"(declare-datatype E ((a (f Bool))))" TWO_OF("E"),
     "(declare-datatype E ((a (f Int))))" TWO_OF("E")},
    {"(declare-datatype P ((p (l Int) (r Int))))(assert (= (l (p 1 2)) 2))",
     "(declare-datatype P ((p (l Int) (r Int))))(assert (= (r (p 1 2)) 2))"},
    {"(define-fun f ((a Int)) Int a)(assert (= (f 1) 0))",
     "(define-fun f ((a Int)) Int 0)(assert (= (f 1) 0))"},
    {"(define-fun f ((a Int)) Int a)(assert (= (f 1) 0))",
     "(declare-fun f (Int) Int)(assert (= (f 1) 0))"},
    {XYZ "(define-fun-rec f ((a Int)) Int (+ (f a) 1))(assert (< x 0))", XYZ "(assert (< x 0))"},
    {"(assert (= \"a\" \"b\"))", "(assert (= \"a\" \"a\"))"},
    {"(declare-const s (Seq Int))(assert (seq.prefixof s s))",
     "(declare-const s (Seq Int))(assert (seq.suffixof s s))"},
    {XYZ "(assert false)", XYZ "(assert (< x 0))(define-fun unused () Int (typo 1))"},
};

START_TEST(all_else_counts)
{
    ck_assert(!have_same_key(unlike[_i][0], unlike[_i][1]));
    ck_assert(!proves(unlike[_i][0], unlike[_i][1]));
    ck_assert(proves(unlike[_i][0], unlike[_i][0]));
}

START_TEST(a_script_that_hides_a_name_from_the_graph_has_no_key)
{
    static const char *const scripts[] = {
        UV "(assert (= (as set.empty (Set U)) (as set.empty (Set U))))",
        "(declare-fun f (Int) Int)(assert (= (f true) 1))",
        "(declare-fun f (Int) Int)(declare-const a (Array Int Int))(assert (= a ((_ map f) a)))",
        "(assert (forall ((p (-> Int Bool))) (p 1)))",
        "(declare-fun f (Int) Int)(assert (forall ((a Int)) (! (= (f a) a) :fun-def)))",
        XYZ "(assert (+ x 1))",
        XYZ "(minimize x)",
        "(declare-datatype D ((A) (B)))(assert (is-A (seq.nth (seq.unit B) 0)))",
        "(declare-datatype D ((A) (B)))(assert (|is-A| (seq.nth (seq.unit B) 0)))",
        XYZ "(assert (let ((n true)) (! (> x 0) :named n)))",
        XYZ "(assert (! (> x 7) :named n))(assert (! (< x 3) :named n))",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(scripts); i++) {
        g_autoptr(query_t) query = read_query(scripts[i]);
        ck_assert_msg(!statements_are_exact(&query->statements), "%s", scripts[i]);
    }
}

enum { SYMBOLS = 12, FACTS = 20 };

static void shuffle(GRand *random, int *numbers, int count)
{
    for (int i = 0; i < count; i++) {
        int other = g_rand_int_range(random, 0, i + 1);
        numbers[i] = other == i ? i : numbers[other];
        numbers[other] = i;
    }
}

/* The first `facts` of a seed's random facts, renamed and reordered by `disguise`. */
static char *random_facts(uint32_t seed, int facts, uint32_t disguise)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(disguise);
    int names[SYMBOLS], order[2 * FACTS];
    shuffle(random, names, SYMBOLS);
    shuffle(random, order, facts);
    GString *script = g_string_new(NULL);
    for (int i = 0; i < SYMBOLS; i++)
        g_string_append_printf(script, "(declare-const c%d Int)(declare-fun f%d (Int) Int)", i, i);
    for (int i = 0; i < facts; i++) {
        g_rand_set_seed(random, seed * 2 * FACTS + (uint32_t)order[i]);
        int parts[3];
        for (size_t k = 0; k < G_N_ELEMENTS(parts); k++)
            parts[k] = names[g_rand_int_range(random, 0, SYMBOLS)];
        g_string_append_printf(script, "(assert (< (f%d c%d) (- c%d %d)))", parts[0], parts[1],
                               parts[2], g_rand_int_range(random, 0, 8));
    }
    return g_string_free(script, FALSE);
}

/* Both searches are heuristic, so a few may miss. */
START_TEST(disguised_queries_and_their_supersets_are_found)
{
    unsigned same = 0, within = 0;
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        g_autofree char *first = random_facts(seed, FACTS, seed),
                        *again = random_facts(seed, FACTS, seed + 1);
        g_autofree char *more = random_facts(seed, FACTS + 3, seed + 2),
                        *fewer = random_facts(seed, FACTS - 1, seed);
        same += have_same_key(first, again);
        within += proves(first, more);
        ck_assert(!proves(first, fewer));
    }
    ck_assert_uint_ge(same, SEEDS * 99 / 100);
    ck_assert_uint_ge(within, SEEDS * 90 / 100);
}

START_TEST(deep_and_doubling_terms_take_linear_time)
{
    enum { DEPTH = 100000 };
    g_autoptr(GString) script = g_string_new("(declare-const t Int)(assert ");
    for (int i = 0; i < DEPTH; i++)
        g_string_append(script, "(let ((t (+ t t))) ");
    g_autofree char *closing = g_strnfill(DEPTH + 1, ')');
    g_string_append(g_string_append(script, "(< t 0)"), closing);
    ck_assert(have_same_key(script->str, script->str));
}

void canonical_tests(TCase *tests)
{
    tcase_add_loop_test(tests, names_order_and_unused_declarations_do_not_count, 0,
                        G_N_ELEMENTS(alike));
    tcase_add_loop_test(tests, all_else_counts, 0, G_N_ELEMENTS(unlike));
    tcase_add_test(tests, a_script_that_hides_a_name_from_the_graph_has_no_key);
    tcase_add_test(tests, disguised_queries_and_their_supersets_are_found);
    tcase_add_test(tests, deep_and_doubling_terms_take_linear_time);
}
