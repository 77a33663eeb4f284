/* The files that say what to verify: properties, task definitions and compile commands. */
#include "client/ctl/c/compile_commands.h"
#include "client/ctl/c/task_file.h"
#include "suites.h"

static struct error error;

START_TEST(a_property_file_is_read_back_however_it_is_spaced)
{
    static const char *const line_ends[] = {"\n", "\r\n", "\r", " \n\n"};
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        enum property property = seed % PROPERTY_ASSERTIONS;
        g_autofree char *plain = specification_print(property, "start", "fail");
        g_autoptr(GString) text = g_string_new(seed % 2 ? "\xef\xbb\xbf\n" : "");
        for (const char *at = plain; *at; at++) {
            if (*at == '\n')
                g_string_append(text, line_ends[random_below(random, 4)]);
            else if (*at != ' ' || random_below(random, 2))
                g_string_append_c(text, *at);
        }
        struct specification read;
        ck_assert_msg(specification_parse("p", text->str, &read, &error) == 0, "%s", error.message);
        ck_assert_uint_eq(read.properties, 1U << property);
        ck_assert_str_eq(read.entry, "start");
        ck_assert_pstr_eq(read.error_function, property == PROPERTY_UNREACH_CALL ? "fail" : NULL);
        specification_done(&read);
    }
}

static const char *const bad_properties[][2] = {
    {"", "p has no line CHECK("},
    {"\nunreach-call", "p:2: expected CHECK("},
    {"COVER( init(main()), FQL(COVER EDGES(@CALL(f))) )", "p:1: it asks for test coverage"},
    {"CHECK( init(main()), LTL(G def-behavior) )", "p:1: vsel does not check the formula"},
    {"CHECK( init(main()), LTL(G valid-deref) )", "are only checked together"},
    {"CHECK(init(a()),LTL(F end))\nCHECK(init(b()),LTL(G ! overflow))",
     "p:2: expected one entry function"},
    {"CHECK(init(a()),LTL(G ! call(f())))\nCHECK(init(a()),LTL(G ! call(g())))",
     "p:2: expected one error function"},
};

START_TEST(another_property_is_refused_with_its_line)
{
    struct specification read;
    ck_assert_int_lt(specification_parse("p", bad_properties[_i][0], &read, &error), 0);
    ck_assert_contains(error.message, bad_properties[_i][1]);
    specification_done(&read);
}

static const char *const definitions[][2] = {
    {"format_version: '2.0'\ninput_files: a.c\nproperties:\n  - {property_file: p, subproperty: "
     "x}\noptions: {data_model: lp64}",
     NULL},
    {"properties: []", "t.yml:1: input_files: this key is missing"},
    {"input_files: a.c\noptions:\n  language: Java", "t.yml:3: options.language: expected C"},
    {"input_files: a.c\noptions: {data_model: 32}",
     "t.yml:2: options.data_model: expected ILP32 or LP64"},
};

START_TEST(a_task_definition_may_have_other_keys_but_no_other_language)
{
    g_autoptr(GString) text = g_string_new(definitions[_i][0]);
    g_autoptr(GPtrArray) memory = g_ptr_array_new_with_free_func(g_free);
    struct task_file file;
    ck_assert_int_eq(task_file_parse("t.yml", text, &file, memory, &error) == 0,
                     !definitions[_i][1]);
    if (definitions[_i][1])
        ck_assert_contains(error.message, definitions[_i][1]);
    else
        ck_assert_str_eq(file.data_model, "lp64");
}

#define ENTRY(rest) "[{\"directory\": \"/none/b\", \"file\": \"../a.c\", " rest "}]"

static const char *const commands[][2] = {
    {ENTRY("\"command\": \"cc -O2 -Iinc -D 'A=b c' -m32 -MF x -o a.o -c ../a.c -I\""),
     "-O2|-Iinc|-D|A=b c|-m32"},
    {ENTRY("\"arguments\": [\"cc\", \"-isystem\", \"x\", \"-std=c99\"]"), "-isystem|x|-std=c99"},
    {ENTRY("\"command\": \"cc -funsigned-char\""), "with -funsigned-char"},
    {ENTRY("\"command\": \"ccache gcc-12 -Wall -g -fno-common -x c\""), ""},
    {ENTRY("\"command\": \"cc -fplugin=y\""), "with -fplugin=y"},
    {ENTRY("\"command\": \"cc -x c++\""), "with -x"},
    {ENTRY("\"command\": \"g++\""), "compiled by g++"},
    {ENTRY("\"output\": \"a.o\""), "c.json: entry 1 needs"},
    {"[]", "no entry for /none/a.c"},
    {"[\n{,", "c.json:2: not valid JSON"},
};

START_TEST(only_the_preprocessors_flags_are_taken_from_a_build)
{
    g_autoptr(GString) text = g_string_new(commands[_i][0]);
    g_autoptr(GHashTable) table = NULL;
    struct compile_command command;
    if (compile_commands_parse("c.json", text, &table, &error) < 0 ||
        compile_commands_find(table, "/none/a.c", &command, &error) < 0) {
        ck_assert_contains(error.message, commands[_i][1]);
        return;
    }
    g_ptr_array_add(command.flags, NULL);
    g_autofree char *flags = g_strjoinv("|", (char **)command.flags->pdata);
    ck_assert_str_eq(flags, commands[_i][1]);
    ck_assert_str_eq(command.folder, "/none/b");
    compile_command_done(&command);
}

void program_tests(TCase *tests)
{
    tcase_add_test(tests, a_property_file_is_read_back_however_it_is_spaced);
    tcase_add_loop_test(tests, another_property_is_refused_with_its_line, 0,
                        G_N_ELEMENTS(bad_properties));
    tcase_add_loop_test(tests, a_task_definition_may_have_other_keys_but_no_other_language, 0,
                        G_N_ELEMENTS(definitions));
    tcase_add_loop_test(tests, only_the_preprocessors_flags_are_taken_from_a_build, 0,
                        G_N_ELEMENTS(commands));
}
