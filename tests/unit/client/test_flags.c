#include "client/smt/flags.h"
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
    {"a b", "expected one file, not both a and b"},
};

/* The same under a solver's name, which is the first word. */
static const char *const named_lines[][2] = {
    {"yices --timeout 20 -v 2 query", "query 0 20 0 "},
    {"yices -t 20 --smt2-model-format", "- 0 20 0 smt2-model-format=true"},
    {"bitwuzla -T 20 -t 3000 -M 100", "- 3 0.02 0 "},
    {"bitwuzla --time=7 -v query", "query 7 0 0 "},
    {"cvc5 -v query", "query 0 0 0 "},
    {"cvc5 --decision justification -is5 --timeout 3", "- 0 3 0 decision=justification seed=5"},
    {"cvc5 -ix", "unknown flag -ix; see --help"},
    {"z3 -T:20 -t:5 -model", "- 20 0 0 timeout=5 last_model=true"},
    {"z3 -tptp",
     "-tptp is not supported, since vsel-smt only answers SMT-LIB commands; run the solver itself"},
};

static void check_line(char *const *words, const Vsel__Solver *emulated_solver,
                       const char *expected)
{
    struct flags flags;
    struct error said;
    if (flags_parse(&flags, words, emulated_solver, &said) == 0) {
        const Vsel__Solve *solve = &flags.caller.solve;
        g_ptr_array_add(flags.options, NULL);
        g_autofree char *options = g_strjoinv(" ", (char **)flags.options->pdata);
        error_describe(&said, "%s %g %g %d %s", flags.file ? flags.file : "-",
                       solve->wall_timeout_s, solve->wall_check_timeout_s + solve->check_timeout_s,
                       solve->cross_check, options);
    }
    ck_assert_str_eq(said.message, expected);
    flags_done(&flags);
}

START_TEST(a_solvers_command_line_is_understood_or_refused)
{
    g_auto(GStrv) words = g_strsplit(lines[_i][0], " ", -1);
    check_line(words, NULL, lines[_i][1]);
}

START_TEST(a_flag_means_what_it_does_to_the_solver_of_that_name)
{
    g_auto(GStrv) words = g_strsplit(named_lines[_i][0], " ", -1);
    const struct solver *solver = configuration_find(shipped_config(), *words)->solver;
    g_autoptr(GPtrArray) list = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < solver->flags.count; i++) {
        const struct solver_flag *flag = (const struct solver_flag *)solver->flags.items + i;
        Vsel__Flag message = {.n_names = flag->names.count,
                              .names = (char **)flag->names.items,
                              .effect = (char *)flag->effect,
                              .option = (char *)(flag->option ? flag->option : "")};
        g_ptr_array_add(list, g_memdup2(&message, sizeof message));
    }
    check_line(words + 1,
               &(Vsel__Solver){.n_flags = list->len, .flags = (Vsel__Flag **)list->pdata},
               named_lines[_i][1]);
}

void flags_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_flag_means_what_it_does_to_the_solver_of_that_name, 0,
                        G_N_ELEMENTS(named_lines));
    tcase_add_loop_test(tests, a_solvers_command_line_is_understood_or_refused, 0,
                        G_N_ELEMENTS(lines));
}
