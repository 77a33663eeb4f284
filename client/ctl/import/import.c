/* The command import. It reads results that were measured elsewhere, and sends them to the daemon
 * with the inputs that they are about. */
#include "base/log.h"
#include "client/ctl/batch.h"
#include "client/ctl/commands.h"
#include "client/ctl/import/results_aslib.h"
#include "client/ctl/import/results_csv.h"
#include "client/ctl/import/results_machsmt.h"
#include "client/ctl/import/results_sibyl.h"
#include "client/ctl/import/results_xml.h"
#include "client/ctl/meter.h"
#include "client/ctl/print.h"
#include "client/lib/input.h"

#include <errno.h>
#include <unistd.h>

enum { ROWS_AT_ONCE = 256 };

struct importing {
    struct results results, rows; /* for inputs that are files, and for those of ASlib */
    Vsel__Request request;
};

static struct result_input *input_at(const struct batch *batch, size_t index)
{
    return ((struct importing *)batch->data)->results.inputs->pdata[index];
}

static Vsel__Request *ask_input(struct batch *batch, size_t index)
{
    struct importing *importing = batch->data;
    importing->request =
        *FRAME_REQUEST(IMPORT_INPUT, import_input, input_at(batch, index)->message);
    return &importing->request;
}

static const char *property_of(const struct batch *batch, size_t index)
{
    return input_at(batch, index)->property;
}

static char *inputs_folder(const struct cli *cli)
{
    if (cli->options.import.inputs)
        return g_strdup(cli->options.import.inputs);
    g_autofree char *beside = g_path_get_dirname(cli->arguments[0]);
    g_autofree char *queries = g_build_filename(beside, "queries", NULL);
    return g_strdup(g_file_test(queries, G_FILE_TEST_IS_DIR) ? queries : beside);
}

/* BenchExec names a task relative to where it ran, as in ../sv-benchmarks/c/loops/a.yml. So leading
 * folders are dropped one by one until the task is found. The last folder always stays, since it
 * names the family. */
static char *find_input(const char *folder, const struct result_input *input)
{
    const char *name = input->message->name;
    g_autofree char *path =
        g_path_is_absolute(name) ? g_strdup(name) : g_build_filename(folder, name, NULL);
    char *found = input_locate(path);
    for (const char *rest = name; input->property && !found;) {
        rest = strchr(rest, '/');
        if (!rest || !strchr(++rest, '/'))
            break;
        g_autofree char *shorter = g_build_filename(folder, rest, NULL);
        found = input_locate(shorter);
    }
    return found ? found : g_steal_pointer(&path);
}

/* Returns the path of each input, or NULL if any is missing. That gets a single message, since the
 * cause is usually one wrong folder. */
static GPtrArray *find_inputs(struct cli *cli, const GPtrArray *inputs)
{
    g_autofree char *folder = inputs_folder(cli);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    const char *first_missing = NULL;
    size_t missing = 0;
    for (size_t i = 0; i < inputs->len; i++) {
        char *path = find_input(folder, inputs->pdata[i]);
        g_ptr_array_add(paths, path);
        if (access(path, F_OK) < 0 && missing++ == 0)
            first_missing = path;
    }
    if (!missing)
        return g_steal_pointer(&paths);
    cli_fail(cli, EXIT_BAD_INPUT,
             "%zu of the %u inputs are missing, such as %s; name their folder with --inputs",
             missing, inputs->len, first_missing);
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
    message.dataset = cli->options.import.dataset;
    g_autoptr(GPtrArray) replies = NULL;
    if (cli_ask(cli, FRAME_REQUEST(IMPORT_COMMIT, import_commit, &message), NULL, &replies))
        print_replies(replies, cli->json, columns);
}

static int read_csv(const struct cli *cli, const char *path, const GString *text,
                    struct results *results, struct error *error)
{
    int r = results_parse_csv(path, text, results, error);
    if (r != -ENOMSG)
        return r;
    struct error first = *error;
    double limit_s = cli->options.import.timeout_s;
    r = results_parse_machsmt(path, text, &limit_s, results, error);
    if (r == -ENOMSG)
        error_describe(error, "%s (it also lacks MachSMT's columns: benchmark, solver and score)",
                       first.message);
    if (r == 0 && cli->options.import.timeout_s == 0)
        log_line("%s: its scores show a time limit of %g s; --timeout overrides that", path,
                 limit_s);
    return r;
}

static int read_results(const struct cli *cli, const char *path, struct importing *importing,
                        struct error *error)
{
    g_autofree char *folder = results_aslib_folder(path);
    if (folder)
        return results_read_aslib(folder, &importing->rows, error);
    g_autoptr(GString) bytes = g_string_new(NULL);
    int r = input_read(path, RESULTS_MAX_BYTES, bytes, error);
    if (r < 0)
        return r;
    if (results_are_xml(bytes))
        return results_parse_xml(path, bytes, &importing->results, error);
    if (results_are_json(bytes))
        return results_parse_sibyl(path, bytes, cli->options.import.solvers,
                                   cli->options.import.timeout_s, &importing->results, error);
    return read_csv(cli, path, bytes, &importing->results, error);
}

static void send_rows(struct cli *cli, const GPtrArray *rows)
{
    struct error error;
    int r = 0;
    for (uint32_t sent = 0, done = 0; r == 0 && done < (cli->status ? sent : rows->len);) {
        if (!cli->status && sent < rows->len && sent - done < ROWS_AT_ONCE) {
            Vsel__ImportInput *message = ((struct result_input *)rows->pdata[sent++])->message;
            message->row->dataset = cli->options.import.dataset;
            r = channel_send(&cli->channel, sent, FRAME_REQUEST(IMPORT_ROW, import_row, message),
                             &error);
            continue;
        }
        g_autoptr(Vsel__Reply) reply = NULL;
        r = channel_receive(&cli->channel, &reply, &error);
        if (r == 0 && !cli->status && reply->body_case == VSEL__REPLY__BODY_DONE &&
            cli_status_of(reply->done))
            cli_fail(cli, cli_status_of(reply->done), "%s", reply->done->message);
        meter_show("importing", ++done, rows->len);
    }
    if (r < 0)
        cli_fail(cli, EXIT_DAEMON, "%s", error.message);
}

static void import(struct cli *cli, struct importing *importing)
{
    struct error error;
    for (char **path = cli->arguments; *path; path++) {
        if (read_results(cli, *path, importing, &error) < 0) {
            cli_fail(cli, EXIT_BAD_INPUT, "%s", error.message);
            return;
        }
    }
    g_autoptr(GPtrArray) paths = find_inputs(cli, importing->results.inputs);
    if (!paths || !cli_connect(cli))
        return;
    batch_run(
        &(struct batch){cli, paths, "importing", importing, ask_input, .property_of = property_of});
    send_rows(cli, importing->rows.inputs);
    if (cli->status)
        cli_fail(cli, cli->status, "nothing was imported");
    else
        commit(cli);
}

void command_import(struct cli *cli)
{
    struct importing importing;
    results_init(&importing.results);
    results_init(&importing.rows);
    import(cli, &importing);
    results_done(&importing.results);
    results_done(&importing.rows);
}
