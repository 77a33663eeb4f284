#include "c/relocate.h"
#include "suites.h"

static void read_reach(const char *program, struct c_reach *reach)
{
    struct c_source source;
    g_autoptr(GArray) ends = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_array_append_vals(ends, &(uint32_t){(uint32_t)strlen(program)}, 1);
    ck_assert_int_eq(c_source_scan(&source, g_string_new(program), ends, (const char *[]){NULL},
                                   "main", &(struct error){""}),
                     0);
    c_reach_init(reach, &source, "main");
    c_source_done(&source);
}

#define MAIN "int main(void) { return used(1); }\n"
#define USED(body) "int used(int x) { return " body "; }\n"

static const struct {
    const char *one, *other;
    bool is_same;
} pairs[] = {
    {USED("x") MAIN, "/* new */\n# 7 \"b.c\"\nint used(int x)\n{\n return x;\n}\n" MAIN, true},
    {USED("x") MAIN, "int idle(int);\n" USED("x") "int idle(int y) { return used(y); }\n" MAIN,
     true},
    {"int main() { __assert_fail(\"x\", \"a.c\", 3, f); }",
     "int main() { __assert_fail(\"x\", \"b.c\", 9, f); }", true},
    {"int main() { __assert_fail(0, 0, 0, 0); return (1); }",
     "int main() { __assert_fail(0, 0, 0, 0); return (2); }", false},
    {"int main() { __assert_fail(0, 0, 1 ? f() : 1, 0); }",
     "int main() { __assert_fail(0, 0, 0 ? f() : 1, 0); }", false},
    {"_Alignas(8) int g;" USED("g") MAIN, "_Alignas(8) short g;" USED("g") MAIN, false},
    {"_Atomic(int) g;" USED("g") MAIN, "_Atomic(short) g;" USED("g") MAIN, false},
    {"new_keyword(int) g;" USED("g") MAIN, "new_keyword(short) g;" USED("g") MAIN, false},
    {"int isspace(int c) { return 0; }" MAIN, "int isspace(int c) { return 1; }" MAIN, false},
    {USED("x") MAIN, USED("x + 1") MAIN, false},
    {USED("x - -x") MAIN, USED("x --x") MAIN, false},
    {"int deep(void) { return 1; }" USED("deep()") MAIN,
     "int deep(void) { return 2; }" USED("deep()") MAIN, false},
    {"int g = 1;" USED("g") MAIN, "int g = 2;" USED("g") MAIN, false},
    {"long (g);" USED("g") MAIN, "char (g);" USED("g") MAIN, false},
    {"long (used)(int x) { return 1; }" MAIN, "long (used)(int x) { return 2; }" MAIN, false},
    {"int used(x) int x; { return 1; }" MAIN, "int used(x) int x; { return 2; }" MAIN, false},
    {"int f(void) { return 1; } int (*p)(void) = f;" USED("p()") MAIN,
     "int f(void) { return 2; } int (*p)(void) = f;" USED("p()") MAIN, false},
    {"enum e { A = 1 } idle(void) { return 0; }" USED("A") MAIN,
     "enum e { A = 2 } idle(void) { return 0; }" USED("A") MAIN, false},
    {MAIN, "__attribute__((constructor)) void first(void) { abort(); }" MAIN, false},
    {"void first(void) __attribute__((constructor)); void first(void) {}" MAIN,
     "void first(void) __attribute__((constructor)); void first(void) { abort(); }" MAIN, false},
    {"int f(int x) { return 1; } int used(int) __attribute__((alias(\"f\")));" MAIN,
     "int f(int x) { return 2; } int used(int) __attribute__((alias(\"f\")));" MAIN, false},
    {"int f(int) __asm__(\"used\"); int f(int x) { return 1; }" MAIN,
     "int f(int) __asm__(\"used\"); int f(int x) { return 2; }" MAIN, false},
    {MAIN, "void *malloc(unsigned long n) { return 0; }" MAIN, false},
    {"struct s { char c; int i; };" MAIN,
     "void idle(void) {\n#pragma pack(1)\n}\nstruct s { char c; int i; };" MAIN, false},
};

START_TEST(the_key_covers_what_the_entry_can_reach_and_no_more)
{
    struct c_reach one, other;
    read_reach(pairs[_i].one, &one);
    read_reach(pairs[_i].other, &other);
    ck_assert_int_eq(memcmp(one.key, other.key, KEY_BYTES) == 0, pairs[_i].is_same);
    c_reach_done(&one);
    c_reach_done(&other);
}

static const char *const moves[][2] = {
    {"at vsel-file-1.c:2, :2", "at vsel-file-2.c:4, :4"},
    {"at <library>:2, :40", "at <library>:2, :40"},
    {"at vsel-file-1.c:9", NULL}, /* it is not a reachable line */
    {"at :1", NULL},              /* of which file? */
};

START_TEST(a_place_moves_with_its_line_or_is_given_up)
{
    struct c_reach before, now;
    read_reach("# 1 \"a.h\"\n" USED("x") "# 1 \"a.c\"\nint g = 1;\n" MAIN, &before);
    read_reach("# 1 \"new.h\"\n# 1 \"a.h\"\n" USED(
                   "x") "# 1 \"a.c\"\n\nint g = 1;\nvoid idle(void) {}\n" MAIN,
               &now);
    ck_assert_mem_eq(before.layout, now.layout, KEY_BYTES);
    g_autoptr(GRegex) places = g_regex_new(" (\\S*):(\\d+)", 0, 0, NULL);
    g_autofree char *moved =
        c_relocate(moves[_i][0], places, (struct c_line *)(void *)before.lines->data, now.lines);
    ck_assert_pstr_eq(moved, moves[_i][1]);
    c_reach_done(&before);
    c_reach_done(&now);
}

void reach_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_key_covers_what_the_entry_can_reach_and_no_more, 0,
                        G_N_ELEMENTS(pairs));
    tcase_add_loop_test(tests, a_place_moves_with_its_line_or_is_given_up, 0, G_N_ELEMENTS(moves));
}
