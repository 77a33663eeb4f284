#include "suites.h"

#define ASK(property) ((struct c_question){.properties = 1U << PROPERTY_##property})
#define VIOLATION "__ESBMC_assert(0, \"MARK\")"
#define STOP "__ESBMC_assume(0)"

static struct error error;

static struct c_task *make(const char *text, struct c_question question, const char *features)
{
    return shipped_task(text, strlen(text), question, features, &error);
}

/* The program as ESBMC gets it, without what stands before and after. */
static char *rewritten(const struct c_goal *goal, size_t piece)
{
    g_autoptr(GString) files = shipped_files(goal, "esbmc", piece);
    const char *text = files->str + strlen(files->str) + 1;
    return g_strchomp(g_strdup(strchr(text, '\n') + 1));
}

static const struct {
    enum property property;
    const char *before, *after;
} rewrites[] = {
    {PROPERTY_UNREACH_CALL, "void reach_error(){} f(){if(x)reach_error ();}",
     "void reach_error(){} f(){if(x)((void) (0), " VIOLATION ");}"},
    {PROPERTY_UNREACH_CALL, "f(){__assert_fail(\")\",g(1));}",
     "f(){((void)(\")\",g(1)), " STOP ");}"},
    {PROPERTY_UNREACH_CALL, "f(){void reach_error();return reach_error();}",
     "f(){void reach_error();return ((void)(0), " VIOLATION ");}"},
    {PROPERTY_UNREACH_CALL, "f()<%reach_error();%>", "f()<%((void)(0), " VIOLATION ");%>"},
    {PROPERTY_UNREACH_CALL, "f(){s(\"reach_error()\",'\"');}", "f(){s(\"reach_error()\",'\"');}"},
    {PROPERTY_ASSERTIONS, "f(){assert(x);}", "f(){((x) ? (void)0 : " VIOLATION ");}"},
    {PROPERTY_ASSERTIONS, "f(){__CPROVER_assert(g(a,b),\"m\");__ESBMC_assume(x);}",
     "f(){((g(a,b)) ? (void)0 : " VIOLATION ", (void)(0,\"m\"));((x) ? (void)0 : " STOP ");}"},
    {PROPERTY_ASSERTIONS, "_Atomic int a; _Atomic(int) b;", " int a; __typeof__(int) b;"},
    {PROPERTY_ASSERTIONS, "a\n# 1 \"\\\".c\"\n# 2 \"b\"\n# 3 \"\\\".c\"",
     "a\n# 1 \"vsel-file-0.c\"\n# 2 \"vsel-file-1.c\"\n# 3 \"vsel-file-0.c\""},
    {PROPERTY_ASSERTIONS, "assert(x){} f(){assert(x);}", "assert(x){} f(){assert(x);}"},
    {PROPERTY_ASSERTIONS, "assert(); int (f)(){assert(x);}",
     "assert(); int (f)(){((x) ? (void)0 : " VIOLATION ");}"},
    {PROPERTY_NO_OVERFLOW, "reach_error(){} f(){reach_error();assert(x);}",
     "reach_error(){} f(){reach_error();((x) ? (void)0 : " STOP ");}"},
    {PROPERTY_NO_OVERFLOW, "a/*@ admit\n*/b//c\n#pragma GCC poison ab\n#pragma pack(1)",
     "a         \n  b   \n                     \n#pragma pack(1)"},
};

START_TEST(calls_become_violations_or_stops)
{
    g_autoptr(task_t) task = make(
        rewrites[_i].before, (struct c_question){.properties = 1U << rewrites[_i].property}, "");
    g_autofree char *text = rewritten(task->goals, 4096);
    ck_assert_str_eq(text, rewrites[_i].after);
}

START_TEST(only_a_function_without_a_body_is_made_harmless)
{
    struct c_question question = ASK(ASSERTIONS);
    question.harmless = (char *[]){(char *)"g", (char *)"h"};
    question.harmless_count = 2;
    g_autoptr(task_t) task = make("g(); h(a) int a; {g(h(1));}", question, "");
    g_autofree char *text = rewritten(task->goals, 4096);
    ck_assert_str_eq(
        text, "__VERIFIER_nondet_harmless_g(); h(a) int a; {__VERIFIER_nondet_harmless_g(h(1));}");
}

static const char *const refusals[][2] = {
    {"#include \"/etc/passwd\"", "input:1: the daemon takes only C that has been preprocessed"},
    {"# 7 \"a.c\"\n\n /**/ # define x", "a.c:8: the daemon takes only"},
    {"# 1 \"a.c\" \\\n", "the daemon takes only"},
    {"_Pragma(\"x\")", "the daemon takes only"},
    {"int x;\r#embed <a>", "the daemon takes only"},
    {"\n%:include <a>", "input:2: a stray #"},
    {"/\\\n* a", "a stray # or backslash"},
    {"R\"(\n)\"", "raw strings"},
    {"\"a\nb\"", "input:1: this quote has no end"},
    {"/*/", "this comment has no end"},
};

START_TEST(what_could_make_a_verifier_see_other_text_is_refused)
{
    ck_assert_ptr_null(make(refusals[_i][0], ASK(ASSERTIONS), ""));
    ck_assert_contains(error.message, refusals[_i][1]);
}

static size_t occurrences(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

START_TEST(each_assertion_is_checked_by_one_part_and_lines_stay)
{
    static const char *const pieces[] = {"assert(a(b));", "reach_error(\n);", "x=(1);\n", "{\n}",
                                         "__assert_fail((1),\n2);"};
    for (uint32_t seed = 0; seed < SEEDS / 4; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(GString) program = g_string_new("f(){");
        for (size_t count = random_below(random, 20); count > 0; count--)
            g_string_append(program, pieces[random_below(random, G_N_ELEMENTS(pieces))]);
        g_string_append(program, "}");
        size_t calls =
            occurrences(program->str, "assert") + occurrences(program->str, "reach_error");
        struct c_question question = ASK(ASSERTIONS);
        question.most_goals = 1 + (unsigned)random_below(random, 6);
        g_autoptr(task_t) task = make(program->str, question, "");
        ck_assert_uint_eq(task->goal_count, MAX(MIN(calls, question.most_goals), 1));

        size_t checked = 0;
        for (size_t p = 0; p < task->goal_count; p++) {
            g_autofree char *text = rewritten(&task->goals[p], 1 + random_below(random, 9));
            g_autofree char *at_once = rewritten(&task->goals[p], 4096);
            ck_assert_str_eq(text, at_once);
            ck_assert_uint_eq(occurrences(text, VIOLATION) + occurrences(text, STOP), calls);
            ck_assert_uint_eq(occurrences(text, "\n"), occurrences(program->str, "\n"));
            ck_assert_uint_eq(occurrences(text, "("), occurrences(text, ")"));
            checked += occurrences(text, VIOLATION);
        }
        ck_assert_uint_eq(checked, calls);
    }
}

static const struct {
    const char *solver;
    enum property property;
    const char *program, *features, *trusted;
} trust[] = {
    {"esbmc", PROPERTY_TERMINATION, "", "", "true false"},
    {"esbmc", PROPERTY_TERMINATION, "", "idle_loops", "false"},
    {"esbmc-incr", PROPERTY_NO_DATA_RACE, "__thread int x;", "thread_starts", "true"},
    {"esbmc.z3.ir.incr.50by1", PROPERTY_UNREACH_CALL, "", "", ""},
    {"esbmc.z3.fixedbv.incr.50by1", PROPERTY_UNREACH_CALL, "", "", "true false"},
    {"esbmc.z3.fixedbv.incr.50by1", PROPERTY_UNREACH_CALL, "", "float_operations", ""},
    {"esbmc.z3.fixedbv.incr.50by1", PROPERTY_UNREACH_CALL, "", "unread", ""},
    {"cbmc", PROPERTY_MEMSAFETY, "void exit(int);", "heap_calls", "true false"},
    {"cbmc", PROPERTY_MEMSAFETY, "f(){malloc(1);exit(0);}", "heap_calls", "false"},
    {"cbmc", PROPERTY_UNREACH_CALL, "void (*p)() = reach_error;", "", "false"},
    {"cbmc", PROPERTY_UNREACH_CALL, "", "unread", "true"},
    {"eva", PROPERTY_MEMSAFETY, "", "heap_calls", "false"},
};

START_TEST(distrust_is_as_narrow_as_the_program_allows)
{
    g_autoptr(task_t) task =
        make(trust[_i].program, (struct c_question){.properties = 1U << trust[_i].property},
             trust[_i].features);
    const struct candidate *candidate = shipped_candidate(task->goals, trust[_i].solver);
    g_autofree char *trusted =
        g_strconcat(candidate->distrust[VERDICT_TRUE] ? "" : "true",
                    candidate->distrust[VERDICT_FALSE] ? "" : " false", NULL);
    ck_assert_str_eq(g_strstrip(trusted), trust[_i].trusted);
}

START_TEST(all_that_can_change_the_verdict_is_in_the_key)
{
    struct c_question others[] = {ASK(UNREACH_CALL), ASK(ASSERTIONS), ASK(ASSERTIONS),
                                  ASK(ASSERTIONS), ASK(ASSERTIONS)};
    others[1].ilp32 = true;
    others[2].entry = "f";
    others[3].harmless = (char *[]){(char *)"g"};
    others[3].harmless_count = 1;
    others[4].most_goals = 2;
    static const char program[] = "f(){assert(1);assert(0);}";
    g_autoptr(task_t) plain = make(program, ASK(ASSERTIONS), "");
    g_autoptr(task_t) other = make(program, others[_i], "");
    ck_assert_mem_ne(plain->goals->key, other->goals->key, KEY_BYTES);
}

void task_tests(TCase *tests)
{
    tcase_add_loop_test(tests, calls_become_violations_or_stops, 0, G_N_ELEMENTS(rewrites));
    tcase_add_test(tests, only_a_function_without_a_body_is_made_harmless);
    tcase_add_loop_test(tests, what_could_make_a_verifier_see_other_text_is_refused, 0,
                        G_N_ELEMENTS(refusals));
    tcase_add_test(tests, each_assertion_is_checked_by_one_part_and_lines_stay);
    tcase_add_loop_test(tests, distrust_is_as_narrow_as_the_program_allows, 0, G_N_ELEMENTS(trust));
    tcase_add_loop_test(tests, all_that_can_change_the_verdict_is_in_the_key, 0, 5);
}
