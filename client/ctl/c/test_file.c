#include "client/ctl/c/test_file.h"

#include "client/ctl/c/counterexample.h"
#include "client/ctl/c/harness_copy.h"
#include "client/ctl/c/saving.h"

#include <errno.h>

static void append_word(GString *out, const char *prefix, const char *word)
{
    bool is_plain = g_regex_match_simple("^[\\w./=+-]+\\z", word, G_REGEX_RAW, 0);
    g_autofree char *quoted = is_plain ? g_strdup(word) : g_shell_quote(word);
    g_string_append_printf(out, " %s%s", prefix, quoted);
}

static void append_heading(GString *out, const char *path, const struct program *program,
                           const struct c_options *options, const Vsel__Check *check)
{
    g_autofree char *headline = counterexample_headline(check);
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(
        text,
        "\n * %s:%u: %s\n *\n * Build and run it%s with:\n *   clang -g -w -fsanitize=%s"
        " -fno-sanitize-recover=all -Wno-implicit-function-declaration -ffunction-sections "
        "-Wl,--gc-sections -Dmain=program_main",
        check->violated_file, check->violated_line, headline,
        options->compile_commands ? ", with your build's -I and -D too," : "",
        strstr(check->fault, "uninitialised") ? "memory" : "address,undefined,float-cast-overflow");
    if (g_ascii_strcasecmp(program->task.data_model, "ILP32") == 0)
        g_string_append(text, " -m32 -msse2");
    g_autofree char *folder = g_path_get_dirname(program->files->pdata[0]);
    append_word(text, "-iquote", folder);
    for (char **each = options->includes; each && *each; each++)
        append_word(text, "-I", *each);
    for (char **each = options->defines; each && *each; each++)
        append_word(text, "-D", *each);
    append_word(text, "", path);
    for (size_t i = 1; i < program->files->len; i++)
        append_word(text, "", program->files->pdata[i]);
    g_autofree char *built = g_strconcat(strchr(path, '/') ? "" : "./", path, ".out", NULL);
    append_word(text, "-lm -o ", built);
    append_word(text, "&& ", built);
    g_string_replace(text, "*/", "*\\/", 0);
    g_string_append_printf(out, TEST_FILE_HEADING "%s\n */\n\n", text->str);
}

static void append_value(GString *out, const Vsel__Input *input)
{
    bool is_negative = *input->value == '-';
    if (g_ascii_isalpha(input->value[is_negative]))
        g_string_append_printf(out, "%s__builtin_%s", is_negative ? "-" : "",
                               strstr(input->value, "inf") ? "inf()" : "nan(\"\")");
    else
        g_string_append_printf(out, "%s%s", input->value,
                               g_str_equal(input->value, "-0") ? ".0" : "");
}

/* The label gives a stub its name, whichever way the program declares that. */
static void append_stub(GString *out, const Vsel__Stub *stub, const Vsel__Check *check)
{
    const char *name = stub->name, *type = *stub->type ? stub->type : "void";
    bool is_assumption = strstr(name, "assume");
    const char *parameters = *stub->type || strstr(name, "error") ? "void" : "int holds";
    if (g_str_equal(name, "__assert_fail") || g_str_has_prefix(name, "__vsel_"))
        return;
    if (g_str_equal(name, "__CPROVER_assume") || g_str_equal(name, "__ESBMC_assume"))
        g_string_append_printf(out, "void %s(_Bool holds);\n", name);
    g_string_append(out, is_assumption ? "void stub_exit(int status) __asm__(\"_Exit\");\n" : "");
    g_string_append_printf(out, "%s stub_%s(%s) __asm__(\"%s\");\n%s stub_%s(%s)\n{\n", type, name,
                           parameters, name, type, name, parameters);
    if (*stub->type) {
        g_string_append_printf(out, "    static const %s values[] = {", type);
        for (size_t i = 0; i < check->n_inputs; i++) {
            if (g_str_equal(check->inputs[i]->role, "call") &&
                g_str_equal(check->inputs[i]->name, name)) {
                append_value(out, check->inputs[i]);
                g_string_append(out, ", ");
            }
        }
        g_string_append(out,
                        "0};\n    static unsigned turn;\n"
                        "    return turn < sizeof values / sizeof *values ? values[turn++] : 0;\n");
    } else {
        g_string_append_printf(out, "    %s%s;\n",
                               *parameters == 'i' ? "if (!holds)\n        " : "",
                               is_assumption ? "stub_exit(0)" : "__builtin_abort()");
    }
    g_string_append(out, "}\n\n");
}

/* A parameter that is no input is not used. The values of a recursive call come later. */
static void append_argument(GString *out, const char *name, const Vsel__Check *check)
{
    for (size_t i = 0; i < check->n_inputs; i++) {
        if (g_str_equal(check->inputs[i]->role, "parameter") &&
            g_str_equal(check->inputs[i]->name, name)) {
            append_value(out, check->inputs[i]);
            return;
        }
    }
    g_string_append_c(out, '0');
}

/* The program's own main has been renamed, since its result says nothing about the test. */
static void append_main(GString *out, const char *entry, const Vsel__Check *check)
{
    bool is_main = !*entry || g_str_equal(entry, "main");
    g_string_append_printf(out, "#undef main\n%s\nint main(int count, char **words)\n{\n    %s(",
                           is_main ? "int run_main_(int, char **) __asm__(\"program_main\");\n"
                                   : "",
                           is_main ? "run_main_" : entry);
    g_auto(GStrv) names = g_strsplit(check->entry_parameters, ",", -1);
    for (char **name = names; !is_main && *name && name[1]; name++) {
        g_string_append(out, name > names ? ", " : "");
        append_argument(out, *name, check);
    }
    g_string_append_printf(out, "%s);\n    return 0;\n}\n", is_main ? "count, words" : "");
}

int test_file_save(const char *path, const struct program *program, const struct c_options *options,
                   const Vsel__Check *check, struct error *error)
{
    static const char *const untestable[] = {"termination", "no-data-race", "contracts", NULL};
    if (g_strv_contains(untestable, check->property))
        return error_set(error, -ENOTSUP, "no test was written: none can show a violation of %s",
                         check->property);
    if (check->more_inputs)
        return error_set(error, -ENOTSUP, "no test was written: the run has too many inputs");
    g_autoptr(GString) out = g_string_new(NULL);
    append_heading(out, path, program, options, check);
    for (size_t i = 0; i < check->n_stubs; i++)
        append_stub(out, check->stubs[i], check);

    const char *file = program->files->pdata[0];
    bool has_variables = false;
    for (size_t i = 0; i < check->n_inputs; i++)
        has_variables |= harness_copy_is_needed_for(check->inputs[i]);
    g_string_append(out, "#undef NDEBUG\n#define main program_main\n");
    g_autofree char *name = g_path_get_basename(file), *own_name = g_path_get_basename(path);
    int r = 0;
    if (has_variables || strpbrk(name, "\"\\\n") || g_str_equal(name, own_name))
        r = harness_copy_append(out, file, check, error);
    else
        g_string_append_printf(out, "#include \"%s\"\n", name);
    append_main(out, program->task.function, check);
    r = r < 0 ? r : saving_write(path, out, error);
    if (r == 0 && !g_str_equal(check->checked, "execution"))
        return error_set(error, -ENOTSUP, "%s may not build or fail: no run has confirmed it",
                         path);
    if (r == 0 && strstr(check->fault, "uninitialised"))
        return error_set(error, -ENOTSUP,
                         "%s may not fail: Clang notices an uninitialised value only at a branch",
                         path);
    return r;
}
