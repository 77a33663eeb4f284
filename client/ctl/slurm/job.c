#include "client/ctl/slurm/job.h"

#include "base/file.h"
#include "base/paths.h"
#include "client/ctl/c/program.h"
#include "client/ctl/output.h"
#include "client/ctl/paths.h"

#include <stdio.h>
#include <sys/stat.h>

/* The defaults, without --per-job. */
enum { USUAL_MOST_TASKS = 1000, USUAL_PER_TASK = 10 };

static const char SCRIPT[] =
    "task=$batch/$SLURM_ARRAY_TASK_ID\n"
    "[ ! -d \"$task.done\" ] || exit 0\n"
    "own=$(mktemp -d)\n"
    "result=$(mktemp -d \"$task.XXXXXX\")\n"
    "export VSEL_SOCKET=\"$own/socket\"\n"
    "serve --as-job --state-dir \"$own\" --cores \"${SLURM_CPUS_PER_TASK:-1}\" &\n"
    "daemon=$!\n"
    "trap 'kill $daemon 2>/dev/null || :; rm -rf \"$own\" \"$result\"' EXIT\n"
    "trap 'exit 1' TERM INT\n"
    "until [ -S \"$VSEL_SOCKET\" ]; do kill -0 $daemon; sleep 0.05; done\n"
    "number=0\n"
    "for model in \"$batch\"/*.model; do\n"
    "    [ -f \"$model\" ] || continue\n"
    "    number=$((number + 1))\n"
    "    \"$vselctl\" model import \"$model\" >/dev/null\n"
    "    \"$vselctl\" model promote \"m$number\" >/dev/null\n"
    "done\n"
    ". \"$task.inputs\"\n"
    "status=0\n"
    "ask \"$@\" >\"$result/out\" 2>\"$result/err\" || status=$?\n"
    "case $status in 0 | 1 | 2 | 4 | 10) ;; *) cat \"$result/err\" >&2; exit 1 ;; esac\n"
    "echo $status >\"$result/status\"\n"
    "\"$vselctl\" stop >/dev/null\n"
    "cp \"$own/" PATH_DATABASE "\" \"$result\"\n"
    "sync \"$result\"/*\n"
    "mv -T \"$result\" \"$task.done\"\n";

static void append_word(GString *out, const char *word)
{
    g_autofree char *quoted = g_shell_quote(word);
    g_string_append_printf(out, " %s", quoted);
}

/* Appends what identifies an input: its path, size and time. A C task also depends on other files,
 * such as headers, so it adds a hash of the preprocessed text. */
static void describe_input(struct cli *cli, const char *path, GString *out)
{
    struct stat file = {0};
    stat(path, &file);
    append_word(out, path);
    g_string_append_printf(out, " %jd %jd.%ld ", (intmax_t)file.st_size,
                           (intmax_t)file.st_mtim.tv_sec, file.st_mtim.tv_nsec);
    if (!paths_is_task(cli, path))
        return;
    struct program program = {0};
    g_autoptr(GString) text = g_string_new(NULL);
    if (program_load(cli, path, NULL, &program, text, &(struct error){""}) == 0)
        frame_append(text, &program.task.base);
    program_done(&program);
    g_autofree char *hash =
        g_compute_checksum_for_data(G_CHECKSUM_SHA256, (guchar *)text->str, text->len);
    g_string_append(out, hash);
}

void job_array_init(struct job_array *array, struct cli *cli, const GPtrArray *words,
                    const GPtrArray *paths, size_t most_tasks)
{
    const struct slurm_options *options = &cli->options.slurm;
    size_t per_task = options->per_job ? (size_t)options->per_job : USUAL_PER_TASK;
    most_tasks = MIN(most_tasks, options->per_job ? paths->len : USUAL_MOST_TASKS);
    per_task = MAX(per_task, (paths->len + most_tasks - 1) / most_tasks);
    g_autofree char *here = g_get_current_dir();
    g_autofree char *parent = g_canonicalize_filename(options->folder, NULL);
    g_autoptr(GString) identity = g_string_new(NULL);
    g_string_printf(identity, "%zu %s %s", per_task, here, parent);
    for (size_t i = 0; i < words->len; i++)
        append_word(identity, words->pdata[i]);
    for (size_t i = 0; i < paths->len; i++)
        describe_input(cli, paths->pdata[i], identity);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, identity->str, -1);
    char *name = g_strdup_printf("vsel-%.16s", hash);
    *array = (struct job_array){name,     g_build_filename(parent, name, NULL),  words, paths,
                                per_task, (paths->len + per_task - 1) / per_task};
}

void job_array_done(struct job_array *array)
{
    g_free(array->name);
    g_free(array->folder);
}

char *job_array_path(const struct job_array *array, size_t task, const char *ending)
{
    return g_strdup_printf("%s/%zu%s", array->folder, task, ending);
}

static bool write_file(struct cli *cli, const char *path, const GString *text)
{
    g_autoptr(GError) failure = NULL;
    if (!g_file_set_contents(path, text->str, (gssize)text->len, &failure))
        cli_fail(cli, EXIT_BAD_INPUT, "%s", failure->message);
    return !failure;
}

static bool write_inputs(const struct job_array *array, struct cli *cli, size_t task)
{
    g_autoptr(GString) text = g_string_new("set --");
    for (size_t i = task * array->per_task;
         i < MIN((task + 1) * array->per_task, array->paths->len); i++)
        append_word(text, array->paths->pdata[i]);
    g_autofree char *path = job_array_path(array, task, ".inputs");
    return write_file(cli, path, g_string_append_c(text, '\n'));
}

static bool write_selector(const struct job_array *array, struct cli *cli, char *id,
                           const char *name)
{
    Vsel__Models models = VSEL__MODELS__INIT;
    models.action = (char *)"export";
    models.model = id;
    g_autoptr(GPtrArray) replies = NULL;
    if (!*id || !cli_ask(cli, FRAME_REQUEST(MODELS, models, &models), NULL, &replies))
        return !*id;
    g_autofree char *path = g_build_filename(array->folder, name, NULL);
    g_autoptr(GString) file = output_bytes(replies);
    return write_file(cli, path, file);
}

static void append_daemon(GString *script, const Vsel__Status *status)
{
    g_autofree char *program = path_daemon();
    g_string_append(script, "serve() { exec");
    append_word(script, program);
    if (g_file_test(status->config, G_FILE_TEST_EXISTS)) {
        append_word(script, "--config");
        append_word(script, status->config);
    }
    for (size_t i = 0; i < status->n_open_conflicts; i++) {
        const Vsel__Conflict *conflict = status->open_conflicts[i];
        g_auto(GStrv) suspects = g_strsplit(conflict->suspects, ",", -1);
        for (char **suspect = suspects; *suspect; suspect++) {
            g_autofree char *quarantine =
                g_strdup_printf("--doubt=%s %s", conflict->logic, *suspect);
            append_word(script, quarantine);
        }
    }
    g_string_append(script, " \"$@\"; }\n");
}

static GString *make_script(const struct job_array *array, const Vsel__Status *status)
{
    g_autofree char *here = g_get_current_dir();
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    GString *script = g_string_new("#!/bin/sh\nset -eu\nset --");
    append_word(script, here);
    append_word(script, array->folder);
    append_word(script, program);
    g_string_append(script, "\ncd \"$1\"\nbatch=$2\nvselctl=$3\n");
    append_daemon(script, status);
    g_string_append(script, "ask() { \"$vselctl\"");
    for (size_t i = 0; i < array->words->len; i++)
        append_word(script, array->words->pdata[i]);
    g_string_append(script, " --no-summary -- \"$@\"; }\n");
    return g_string_append(script, SCRIPT);
}

bool job_array_write(const struct job_array *array, struct cli *cli)
{
    g_autofree char *path = g_build_filename(array->folder, "job.sh", NULL);
    g_autoptr(GPtrArray) replies = NULL;
    if (!cli_ask_status(cli, &replies))
        return false;
    const Vsel__Status *status = ((Vsel__Reply *)replies->pdata[0])->status;
    if (!status->administrator) {
        cli_fail(cli, EXIT_BAD_INPUT,
                 "--slurm adds the jobs' runs to the log, and only an administrator of this daemon "
                 "may do that; name a daemon of your own with --socket");
        return false;
    }
    const char *dataset = cli->options.collect.dataset;
    for (size_t i = 0; dataset && i < status->n_datasets; i++) {
        if (status->datasets[i]->imported && g_str_equal(status->datasets[i]->name, dataset)) {
            cli_fail(cli, EXIT_BAD_INPUT,
                     "the data set %s holds imported runs; choose another name", dataset);
            return false;
        }
    }
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    bool written = write_selector(array, cli, status->model, "smt.model") &&
                   write_selector(array, cli, status->c_model, "c.model");
    for (size_t task = 0; written && task < array->tasks; task++)
        written = write_inputs(array, cli, task);
    g_autoptr(GString) script = make_script(array, status);
    return written && write_file(cli, path, script);
}

/* The folder is renamed first, so that an interruption cannot leave half of it to be resumed. */
void job_array_remove(const struct job_array *array)
{
    g_autofree char *old = g_strdup_printf("%s.%u", array->folder, g_random_int());
    if (rename(array->folder, old) == 0)
        file_remove_tree(old);
}
