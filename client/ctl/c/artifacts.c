#include "client/ctl/c/artifacts.h"

#include "client/ctl/c/saving.h"
#include "client/ctl/c/test_file.h"
#include "client/ctl/c/witness.h"

#include <errno.h>

bool artifacts_are_possible(struct cli *cli, size_t inputs)
{
    const struct c_options *c = &cli->options.c;
    const struct {
        const char *path, *option, *kind, *pattern;
        bool is_of_task;
    } files[] = {
        {c->witness, "--witness", "a witness", WITNESS_PATTERN, true},
        {c->test, "--test", "a test that vsel has saved", TEST_FILE_PATTERN, true},
        {c->sarif, "--sarif", "a SARIF file", SARIF_PATTERN, false},
        {c->junit, "--junit", "a JUnit report", JUNIT_PATTERN, false},
    };
    struct error error;
    g_autoptr(GHashTable) named = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    int r = 0;
    for (size_t i = 0; r == 0 && i < G_N_ELEMENTS(files); i++) {
        if (!files[i].path)
            continue;
        r = saving_check_path(files[i].path, files[i].option, files[i].kind, files[i].pattern,
                              &error);
        if (r == 0 && !g_hash_table_add(named, g_canonicalize_filename(files[i].path, NULL)))
            r = error_set(&error, -EINVAL, "%s names the same file as another option",
                          files[i].option);
        if (r == 0 && files[i].is_of_task &&
            (inputs > 1 || g_strv_contains((const char *const *)cli->arguments, "-")))
            r = error_set(&error, -EINVAL, "%s is for one task, in a file", files[i].option);
    }
    if (r < 0)
        cli_fail(cli, EXIT_BAD_INPUT, "%s", error.message);
    return r == 0;
}

/* A verdict that the format cannot express is no fault of the input. */
static void complain(struct cli *cli, int result, const struct error *error)
{
    if (result < 0)
        cli_fail(cli, result == -ENOTSUP ? 0 : EXIT_BAD_INPUT, "%s", error->message);
}

static int save_witness(const struct cli *cli, const struct program *program,
                        const Vsel__Check *check, struct error *error)
{
    const char *path = cli->options.c.witness;
    if (!program->task.witness)
        return witness_save_yaml(path, program, check, error);
    if (cli->channel.witness->len)
        return witness_save_graphml(path, cli->channel.witness->str, program, check, error);
    return error_set(error, -ENOTSUP, "no witness was written: %s",
                     check->n_parts > 1 && g_str_equal(check->verdict, "true")
                         ? "the proof was split into several parts"
                         : "the verifier gave none");
}

void artifacts_save_for_task(struct cli *cli, const struct program *program,
                             const Vsel__Check *check)
{
    const struct c_options *options = &cli->options.c;
    struct error error;
    if (options->witness && *check->solver)
        complain(cli, save_witness(cli, program, check, &error), &error);
    if (options->test && g_str_equal(check->verdict, "false"))
        complain(cli, test_file_save(options->test, program, options, check, &error), &error);
}

static void save_report(struct cli *cli, const char *path, const struct ci_report *report,
                        void (*print)(const struct ci_report *, GString *))
{
    if (!path)
        return;
    g_autoptr(GString) text = g_string_new(NULL);
    print(report, text);
    struct error error;
    complain(cli, saving_write(path, text, &error), &error);
}

void artifacts_save_reports(struct cli *cli, const struct ci_report *report)
{
    save_report(cli, cli->options.c.sarif, report, ci_report_print_sarif);
    save_report(cli, cli->options.c.junit, report, ci_report_print_junit);
}
