/* The formats of other selectors: ARFF, ASlib's description, MachSMT's and Sibyl's. */
#include "client/ctl/import/arff.h"
#include "client/ctl/import/results_machsmt.h"
#include "client/ctl/import/results_sibyl.h"
#include "client/ctl/import/scenario.h"
#include "suites.h"

#define PICK(random, ...)                                                                          \
    ((const char *const[]){                                                                        \
        __VA_ARGS__})[random_below(random, G_N_ELEMENTS(((const char *const[]){__VA_ARGS__})))]

static void add_cell(GString *text, const char *cell, GRand *random)
{
    bool plain = cell && !strpbrk(cell, ",'\"? %{") && *cell;
    const char *quote = !cell ? "" : plain ? PICK(random, "", "'", "\"") : PICK(random, "'", "\"");
    g_string_append(g_string_append(text, PICK(random, "", " ", "\t")), quote);
    for (const char *at = cell ? cell : "?"; *at; at++)
        g_string_append_c(
            g_string_append(text, *quote && (*at == *quote || *at == '\\') ? "\\" : ""), *at);
    g_string_append(g_string_append(text, quote), PICK(random, "", " "));
}

START_TEST(a_table_reads_back_however_it_is_spelled)
{
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        const char *end = PICK(random, "\n", "\r\n", "\r", "\n\n% note\n");
        g_autoptr(GString) text = g_string_new(PICK(random, "", "\xef\xbb\xbf", "A title\n"));
        g_string_append_printf(text,
                               "@Relation r%s@ATTRIBUTE 'a b' string%s@attribute\tc{x,y}%s@data%s",
                               end, end, end, end);
        const char *cells[8];
        for (size_t i = 0; i < G_N_ELEMENTS(cells); i++) {
            cells[i] = PICK(random, NULL, "1.5", "?", "a, b", "it's \"x\"", "c:\\d", "", "% {");
            add_cell(text, cells[i], random);
            g_string_append(text, i % 2 ? end : ",");
        }
        struct arff table;
        struct error error;
        ck_assert_msg(arff_parse("t", text, &table, &error) == 0, "%s", error.message);
        ck_assert_uint_eq(table.cells->len, G_N_ELEMENTS(cells));
        ck_assert_int_eq(arff_column(&table, "A B") + 2 * arff_column(&table, "c"), 2);
        for (size_t i = 0; i < G_N_ELEMENTS(cells); i++)
            ck_assert_pstr_eq(table.cells->pdata[i], cells[i]);
        arff_done(&table);
    }
}

static const char *const bad_tables[][2] = {
    {"@attribute a x\n@data\n1\n\n1,2", "t:5: this row has 2 values"},
    {"@attribute a x\n@data\n'1", "t:3: a quote is not closed"},
    {"@attribute a x\n@attribute a x", "t:2: two attributes"},
    {"@attribute a x\n@data\n{0 1}", "sparse"},
    {"a,b\n1,2", "no line @data"},
};

START_TEST(a_bad_table_is_named_with_its_line)
{
    g_autoptr(GString) text = g_string_new(bad_tables[_i][0]);
    struct arff table;
    struct error error;
    ck_assert_int_lt(arff_parse("t", text, &table, &error), 0);
    ck_assert_contains(error.message, bad_tables[_i][1]);
    arff_done(&table);
}

START_TEST(a_default_step_brings_those_that_it_requires)
{
    g_autoptr(GString) text = g_string_new(
        "scenario_id: s\nperformance_measures: [t]\nperformance_type: [runtime]\n"
        "algorithm_cutoff_time: 9\ndefault_steps: [b]\nfeature_steps:\n  a: {provides: [x]}\n"
        "  b: {provides: [y], requires: [a]}\n  c: {provides: [Z]}\n");
    struct scenario scenario;
    ck_assert_int_eq(scenario_parse("d", text, &scenario, NULL), 0);
    ck_assert_uint_eq(scenario.steps->len, 2);
    ck_assert_uint_eq(g_hash_table_size(scenario.barred), 1);
    ck_assert(g_hash_table_contains(scenario.barred, "z"));
    scenario_done(&scenario);
}

#define SCORES "benchmark,solver,score\n"

static const char *const sources[][2] = {
    {SCORES "q,a,1.5\nq,b,2400.0\nq,c,2400",
     "q/1200/0: a solved 1.5; b timeout 1200; c timeout 1200;"},
    {SCORES "q,a,1.2\nq,b,30", "give their time limit with --timeout"},
    {"Runs\r\n\r\nSCORE;Solver;Benchmark\r\n1,5;a;q\r\n120;b;q\r\n600;c;q",
     "q/60/0: a solved 1.5; b timeout 60; c timeout 60;"},
    {SCORES "q,a,41.5\nq,b,60", "give their time limit with --timeout"},
    {SCORES "q,a,fast", "f:2: score: expected a number"},
    {"{\"T\": {\"train\": {\"p\": [1, 2400]}, \"test\": {\"q\": [2.5, 3]}}}",
     "p/1200/-1: solver1 solved 1; solver2 timeout 1200;q/1200/1: solver1 solved 2.5; solver2 "
     "solved 3;"},
    {"{\"p\": [1, 2], \"q\": [1]}", "\"q\": it has 1 times for 2 solvers"},
    {"{\"train\": {\"p\": [1]}, \"test\": {\"p\": [1]}}", "both in the training set"},
    {"{\"p\": [1,\n}", "f:2: not valid JSON"},
};

START_TEST(scores_become_runs_or_a_clear_error)
{
    g_autoptr(GString) text = g_string_new(sources[_i][0]);
    struct results results;
    struct error error = {""};
    results_init(&results);
    int r = results_are_json(text)
                ? results_parse_sibyl("f", text, NULL, 0, &results, &error)
                : results_parse_machsmt("f", text, &(double){0}, &results, &error);
    g_autoptr(GString) summary = g_string_new(error.message);
    for (size_t i = 0; r == 0 && i < results.inputs->len; i++) {
        const Vsel__ImportInput *input = ((struct result_input *)results.inputs->pdata[i])->message;
        g_string_append_printf(summary, "%s/%g/%d:", input->name, input->limit_s, input->fold);
        for (size_t k = 0; k < input->n_runs; k++)
            g_string_append_printf(summary, " %s %s %g;", input->runs[k]->solver,
                                   input->runs[k]->status, input->runs[k]->wall_s);
    }
    ck_assert_contains(summary->str, sources[_i][1]);
    results_done(&results);
}

void tables_tests(TCase *tests)
{
    tcase_add_test(tests, a_table_reads_back_however_it_is_spelled);
    tcase_add_loop_test(tests, a_bad_table_is_named_with_its_line, 0, G_N_ELEMENTS(bad_tables));
    tcase_add_test(tests, a_default_step_brings_those_that_it_requires);
    tcase_add_loop_test(tests, scores_become_runs_or_a_clear_error, 0, G_N_ELEMENTS(sources));
}
