#include "standin/flags.h"
#include "suites.h"

/* A command line, and then its file, limits, cross-check and options; or its error. */
static const char *const lines[][2] = {
    {"-smt2 -in", "- 0 0 0 "},
    {"-smt2 -T:5 -t:250 smt.random_seed=42 -st -v:1 query", "query 5 0.25 0 smt.random_seed=42"},
    {"--lang smt2.6 --incremental --tlimit=2000 --tlimit-per 500 -q -",
     "- 2 0.5 0 incremental=true"},
    {"--no-e-matching --decision=internal -- -odd",
     "-odd 0 0 0 e-matching=false decision=internal"},
    {"--CrossCheck --timeout 3 dir/a=b", "dir/a=b 0 3 1 "},
    {"--rlimit 500 --quiet", "- 0 0 0 rlimit=500 quiet=true"},
    {"--cross-check=no", "--cross-check takes no value"},
    {"-T:soon", "-T takes a number, not \"soon\""},
    {"--tlimit", "--tlimit needs a value"},
    {"--lang=sygus2", "vsel-smt reads only SMT-LIB, not sygus2"},
    {"-dimacs", "unknown flag -dimacs; see --help"},
    {"a b", "it takes one file, not both a and b"},
};

START_TEST(a_solvers_command_line_is_understood_or_refused)
{
    g_auto(GStrv) words = g_strsplit(lines[_i][0], " ", -1);
    struct flags flags;
    struct error said;
    if (flags_parse(&flags, words, NULL, &said) == 0) {
        const Vsel__Solve *solve = &flags.caller.solve;
        g_ptr_array_add(flags.options, NULL);
        g_autofree char *options = g_strjoinv(" ", (char **)flags.options->pdata);
        error_describe(&said, "%s %g %g %d %s", flags.file ? flags.file : "-",
                       solve->wall_timeout_s, solve->wall_check_timeout_s + solve->check_timeout_s,
                       solve->cross_check, options);
    }
    ck_assert_str_eq(said.message, lines[_i][1]);
    flags_done(&flags);
}

void flags_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_solvers_command_line_is_understood_or_refused, 0,
                        G_N_ELEMENTS(lines));
}
