#include "client/ctl/import/results_csv.h"
#include "client/ctl/import/results_xml.h"
#include "suites.h"

#define HEADER "query,solver,answer,wall_s,timeout_s,expected\n"

#define TIMES "query;solver;answer;wall_s;timeout_s\n"

#define TASK_HEADER "task,property,year,tool,answer,cpu_s,timeout_s\n"

static char *summarise(const char *csv, struct error *error)
{
    g_autoptr(GString) text = g_string_new(csv);
    struct results results;
    results_init(&results);
    int result = results_are_xml(text) ? results_parse_xml("r.xml", text, &results, error)
                                       : results_parse_csv("r.csv", text, &results, error);
    const GPtrArray *inputs = results.inputs;
    GString *summary = g_string_new(NULL);
    for (size_t i = 0; i < inputs->len; i++) {
        const Vsel__ImportInput *input = ((struct result_input *)inputs->pdata[i])->message;
        const char *property = ((struct result_input *)inputs->pdata[i])->property;
        if (property)
            g_string_append_printf(summary, "[%s%s] ", property, input->untimed ? ", untimed" : "");
        g_string_append_printf(summary, "%s in %s, %g s, %s:", input->name, input->family,
                               input->limit_s, input->expected);
        for (size_t r = 0; r < input->n_runs; r++)
            g_string_append_printf(summary, " %s %s %g;", input->runs[r]->solver,
                                   input->runs[r]->status, input->runs[r]->wall_s);
    }
    results_done(&results);
    return g_string_free(summary, result < 0);
}

static const char *const spellings[] = {
    HEADER "f/q,A,sat,1.25,60,sat\nf/q,\"B, 2\",timeout,60,60,\n",
    "\xef\xbb\xbf\"Query\";Solver;ANSWER;Wall "
    "S;timeout-s;Expected\r\nf/q;A;SAT;1,25;60;Sat\r\n\r\n;;;;;\r\nf/q;B,\xc2\xa0"
    "2;Timeout;;60;unknown",
    "Results of "
    "March\n\nexpected\ttimeout_s\twall_s\tanswer\tsolver\tquery\tnote\rsat\t60\t1.25\tsat\t A "
    "\tf/q\r\t60.0\t6e1\ttimeout\tB, 2\tf/q\t\"two\nlines\"\r",
    "sep=,\n" HEADER "f/q,A,sat,1.25,60,sat,,\n" HEADER
    "f/q,A,sat,1.25,60\nf/q,\"B, 2\",timeout,60,60\n",
};

START_TEST(a_file_is_read_however_it_was_saved)
{
    struct error error = {""};
    g_autofree char *summary = summarise(spellings[_i], &error);
    ck_assert_str_eq(error.message, "");
    ck_assert_str_eq(summary, "f/q in f, 60 s, sat: A sat 1.25; B, 2 timeout 60;");
}

/* A time, another in a later row, and what the first then means. */
static const char *const settled[][3] = {
    {"1.200", "35,5", "1200"},      {"1.200", "35.5", "1.2"},     {"1,200", "35,5", "1.2"},
    {"1,200", "0.125", "1200"},     {"1.200", "2.500,5", "1200"}, {"1.200", "1234.567", "1.2"},
    {"1.200", "1.000.000", "1200"}, {"1.200,5", "35", "1200.5"},  {"1,200.5", "35", "1200.5"},
    {"1 200,5", "35", "1200.5"},    {"1'200", "35", "1200"},      {"1.2000", "35", "1.2"},
};

START_TEST(the_other_times_tell_a_decimal_mark_from_grouping)
{
    g_autofree char *csv =
        g_strdup_printf(TIMES "q;A;sat;%s;3600\nq;B;sat;%s;3600", settled[_i][0], settled[_i][1]);
    g_autofree char *expected = g_strdup_printf(" A sat %s;", settled[_i][2]);
    g_autofree char *summary = summarise(csv, &(struct error){0});
    ck_assert_ptr_nonnull(summary);
    ck_assert_contains(summary, expected);
}

static const char *const beside_limits[][2] = {
    {TIMES "q;A;sat;35;1.200", "q in ., 1200 s, : A sat 35;"},
    {HEADER "q,A,sat,35,1.200", "q in ., 1200 s, : A sat 35;"},
    {TIMES "q;A;sat;1.200;60", "q in ., 60 s, : A sat 1.2;"},
    {TIMES "q;A;sat;1,200;60", "q in ., 60 s, : A sat 1.2;"},
    {HEADER "q,A,sat,1.200,3600", "q in ., 3600 s, : A sat 1.2;"},
};

START_TEST(so_do_the_limit_and_the_separator)
{
    g_autofree char *summary = summarise(beside_limits[_i][0], &(struct error){0});
    ck_assert_pstr_eq(summary, beside_limits[_i][1]);
}

/* With a decimal mark and grouping as in Germany if `german`, and else as in England. */
static void add_time(GString *out, unsigned milliseconds, bool grouped, bool german)
{
    unsigned whole = milliseconds / 1000;
    if (grouped && whole >= 1000)
        g_string_append_printf(out, "%u%c%03u", whole / 1000, german ? '.' : ',', whole % 1000);
    else
        g_string_append_printf(out, "%u", whole);
    if (milliseconds % 1000)
        g_string_append_printf(out, "%c%03u", german ? ',' : '.', milliseconds % 1000);
}

START_TEST(times_in_any_locale_are_read_rightly_or_refused)
{
    size_t read = 0;
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(GString) csv = g_string_new(TIMES);
        g_autoptr(GString) expected = g_string_new("q in ., 9999 s, :");
        for (size_t row = 0; row < 3; row++) {
            static const unsigned units[] = {1, 100, 1000};
            unsigned time = (unsigned)random_below(random, 3000) * units[random_below(random, 3)];
            g_string_append_printf(csv, "q;s%zu;sat;", row);
            add_time(csv, time, seed & 1, seed & 2);
            g_string_append(csv, ";9999\n");
            g_string_append_printf(expected, " s%zu sat %g;", row, time / 1000.0);
        }
        struct error error;
        g_autofree char *summary = summarise(csv->str, &error);
        ck_assert_contains(summary ? summary : error.message,
                           summary ? expected->str : "may group");
        read += summary != NULL;
    }
    ck_assert_uint_gt(read, 0);
}

START_TEST(tasks_are_kept_apart_by_property_and_limit)
{
    g_autofree char *summary = summarise(
        TASK_HEADER "f/t,Termination,2018,A,TRUE,,\nf/t,termination,2018,B,error,,\n"
                    "f/t,termination,2020,C,true,3,40\nf/t,no-overflow,2020,C,false,2,40\n",
        &(struct error){0});
    ck_assert_pstr_eq(
        summary,
        "[termination, untimed] f/t in f, 900 s, : A true 0; B error 900;"
        "[termination] f/t in f, 40 s, : C true 3;[no-overflow] f/t in f, 40 s, : C false 2;");
}

static const char *const statuses[][2] = {
    {"false(valid-deref)", "false"}, {"witness missing (false(valid-free))", "false"},
    {"TIMEOUT (true)", "timeout"},   {"OUT OF JAVA MEMORY", "memout"},
    {"ERROR (7)", "error"},          {"SEGMENTATION FAULT", "error"},
    {"unknown", "unknown"},
};

START_TEST(a_benchexec_run_counts_as_its_tool_answered)
{
    g_autofree char *xml = g_strdup_printf(
        "<result benchmarkname='b' name='deep.Heap' block='Heap' timelimit='2 min'>"
        "<run name='f/none.yml' properties='termination'/>"
        "<run name='f/t.yml' properties='valid-deref valid-free valid-memtrack' "
        "expectedVerdict='false(valid-deref)'>"
        "<column title='cputime' value='1.5s'/><column title='status' value='%s'/></run></result>",
        statuses[_i][0]);
    g_autofree char *expected = g_strdup_printf(
        "[valid-memsafety] f/t.yml in f, 120 s, false: b.deep %s 1.5;", statuses[_i][1]);
    g_autofree char *summary = summarise(xml, &(struct error){0});
    ck_assert_pstr_eq(summary, expected);
}

static const char *const mistakes[][2] = {
    {"", "r.csv has no header row"},
    {HEADER, "r.csv has no rows"},
    {"Title\nquery;solver;answer;time\n", "r.csv:2: the header has no column timeout_s"},
    {"query,solver,answer,wall_s,timeout_s,Solver\n", "r.csv:1: two columns are named solver"},
    {HEADER "\nq,A,yes,1,60\n", "r.csv:3: answer: expected sat,"},
    {HEADER "q,A,sat,,60\n", "r.csv:2: wall_s: expected a number of seconds"},
    {HEADER "q,A,sat,-1,60\n", "r.csv:2: wall_s: expected a number of seconds, not \"-1\""},
    {HEADER "q,,sat,1,60\n", "r.csv:2: solver: the cell is empty"},
    {HEADER "q,A,sat,1,5,60,sat\n", "r.csv:2: this row has 7 cells"},
    {HEADER "q,A,sat,1,\"1,200\"\n", "r.csv:2: timeout_s: the comma in \"1,200\" may group"},
    {TIMES "q;A;sat;35;3600\nq;B;sat;1.200;3600\n", "r.csv:3: wall_s: the point in \"1.200\" may"},
    {TIMES "q;A;sat;1;1.200\n", "write 1200 or 1.2000"},
    {TIMES "q;A;sat;0.5;60\nq;B;sat;0,5;1.200\n", "r.csv:3: timeout_s: the point in"},
    {TIMES "q;A;sat;1.20.0;60\n", "r.csv:2: wall_s: expected a number of seconds"},
    {TIMES "q;A;sat;1.200,5.5;60\n", "r.csv:2: wall_s: expected a number of seconds"},
    {"query,solver,answer,wall_s,timeout_s,note\nq,A,sat,1,60,\"5 inch\nq,B,sat,2,60,\n",
     "r.csv:2: a quotation mark in this row is never closed"},
    {HEADER "q,A,sat,1,60\nq,A,sat,2,60\n", "r.csv:3: an earlier row has another result of A"},
    {HEADER "q,A,sat,1,60,sat\nq,B,sat,2,60,unsat\n", "r.csv:3: expected: an earlier row"},
    {HEADER "q,A,true,1,60\n", "r.csv:2: answer: true is for a C task"},
    {TASK_HEADER "t,speed,2018,A,true,,\n", "r.csv:2: property: expected assertions,"},
    {"<result tool='a'>\n<run></result>", "r.xml:2: not valid XML"},
    {"<?xml version='1.0'?><benchmark/>", "r.xml has no run with a result"},
};

START_TEST(a_mistake_names_its_line_and_column)
{
    struct error error;
    ck_assert_ptr_null(summarise(mistakes[_i][0], &error));
    ck_assert_contains(error.message, mistakes[_i][1]);
}

START_TEST(any_name_survives_quoting_with_any_separator)
{
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(GString) name = g_string_new("<");
        for (size_t count = random_below(random, 12); count > 0; count--)
            g_string_append_c(name, "a ,;|\t\"\n="[random_below(random, 9)]);
        g_string_append_c(name, '>');
        g_autofree char *expected = g_strdup_printf("q in ., 9 s, : %s sat 1;", name->str);

        g_string_replace(name, "\"", "\"\"", 0);
        g_autofree char *csv =
            g_strdup_printf("query~solver~answer~wall_s~timeout_s\nq~\"%s\"~sat~1~9", name->str);
        g_autofree char *summary =
            summarise(g_strdelimit(csv, "~", ",;\t|"[seed % 4]), &(struct error){0});
        ck_assert_pstr_eq(summary, expected);
    }
}

void results_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_file_is_read_however_it_was_saved, 0, G_N_ELEMENTS(spellings));
    tcase_add_loop_test(tests, a_mistake_names_its_line_and_column, 0, G_N_ELEMENTS(mistakes));
    tcase_add_loop_test(tests, the_other_times_tell_a_decimal_mark_from_grouping, 0,
                        G_N_ELEMENTS(settled));
    tcase_add_loop_test(tests, so_do_the_limit_and_the_separator, 0, G_N_ELEMENTS(beside_limits));
    tcase_add_test(tests, times_in_any_locale_are_read_rightly_or_refused);
    tcase_add_test(tests, tasks_are_kept_apart_by_property_and_limit);
    tcase_add_loop_test(tests, a_benchexec_run_counts_as_its_tool_answered, 0,
                        G_N_ELEMENTS(statuses));
    tcase_add_test(tests, any_name_survives_quoting_with_any_separator);
}
