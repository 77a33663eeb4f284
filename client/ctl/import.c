/* import: results from elsewhere, with the inputs that they are about. */
#include "base/file.h"
#include "ctl/batch.h"
#include "ctl/commands.h"
#include "ctl/print.h"
#include "ctl/results.h"

#include <unistd.h>

#define MAX_RESULTS_BYTES ((size_t)1 << 30)

struct importing {
    GPtrArray *inputs;
    Vsel__Request request;
};

static Vsel__Request *ask_input(struct batch *batch, size_t index)
{
    struct importing *importing = batch->data;
    importing->request =
        *FRAME_REQUEST(IMPORT_INPUT, import_input, importing->inputs->pdata[index]);
    return &importing->request;
}

static char *inputs_folder(const struct cli *cli)
{
    if (cli->inputs)
        return g_strdup(cli->inputs);
    g_autofree char *beside = g_path_get_dirname(cli->arguments[0]);
    g_autofree char *queries = g_build_filename(beside, "queries", NULL);
    return g_strdup(g_file_test(queries, G_FILE_TEST_IS_DIR) ? queries : beside);
}

/* A wrong folder is one mistake, and gets one message. */
static GPtrArray *find_inputs(struct cli *cli, const GPtrArray *inputs)
{
    g_autofree char *folder = inputs_folder(cli);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    const char *first_missing = NULL;
    size_t missing = 0;
    for (size_t i = 0; i < inputs->len; i++) {
        const char *name = ((Vsel__ImportInput *)inputs->pdata[i])->name;
        char *path =
            g_path_is_absolute(name) ? g_strdup(name) : g_build_filename(folder, name, NULL);
        g_ptr_array_add(paths, path);
        if (access(path, F_OK) < 0 && missing++ == 0)
            first_missing = path;
    }
    if (!missing)
        return g_steal_pointer(&paths);
    cli_fail(cli, EXIT_BAD_INPUT,
             "%zu of the %u queries in %s are missing, such as %s; --inputs names their folder",
             missing, inputs->len, cli->arguments[0], first_missing);
    return NULL;
}

static void commit(struct cli *cli)
{
    static const struct column columns[] = {{"data set", "dataset", 0},
                                            {"inputs", "inputs", 0},
                                            {"runs", "runs", 0},
                                            {"conflicts", "conflicts", 0},
                                            {0}};
    Vsel__ImportCommit message = VSEL__IMPORT_COMMIT__INIT;
    message.dataset = cli->dataset;
    g_autoptr(GPtrArray) replies = NULL;
    if (cli_ask(cli, FRAME_REQUEST(IMPORT_COMMIT, import_commit, &message), NULL, &replies))
        print_replies(replies, cli->json, columns);
}

void command_import(struct cli *cli)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GPtrArray) inputs = NULL;
    struct error error;
    if (file_read(cli->arguments[0], MAX_RESULTS_BYTES, text, &error) < 0 ||
        results_parse(cli->arguments[0], text, &inputs, &error) < 0) {
        cli_fail(cli, EXIT_BAD_INPUT, "%s", error.message);
        return;
    }
    g_autoptr(GPtrArray) paths = find_inputs(cli, inputs);
    if (!paths)
        return;
    struct importing importing = {.inputs = inputs};
    batch_run(&(struct batch){cli, paths, "importing", &importing, .ask = ask_input});
    if (cli->status)
        cli_fail(cli, cli->status, "nothing was imported");
    else
        commit(cli);
}
