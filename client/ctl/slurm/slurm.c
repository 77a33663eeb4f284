#include "client/ctl/slurm/slurm.h"

#include "client/ctl/logs.h"
#include "client/ctl/meter.h"
#include "client/ctl/paths.h"
#include "client/ctl/print.h"
#include "client/ctl/slurm/job.h"
#include "client/ctl/slurm/tools.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

enum { MOST_TRIES = 3, LONGEST_PAUSE_MS = 10000 };

enum progress { UNQUEUED, QUEUED, MERGED, GIVEN_UP };

struct task {
    enum progress progress;
    unsigned tries;
};

struct submission {
    struct cli *cli;
    struct job_array array;
    struct task *tasks;
    size_t printed, merged;
};

/* Marks the tasks that Slurm has queued. Jobs are found by name, since an interrupted client may
 * never have learned their ids. */
static bool look_at_queue(struct submission *s)
{
    g_auto(GStrv) lines = slurm_queued(s->cli, s->array.name);
    if (!lines)
        return false;
    for (size_t t = 0; t < s->array.tasks; t++)
        if (s->tasks[t].progress == QUEUED)
            s->tasks[t].progress = UNQUEUED;
    for (char **line = lines; *line; line++) {
        guint64 t;
        if (g_ascii_string_to_unsigned(g_strstrip(*line), 10, 0, s->array.tasks - 1, &t, NULL) &&
            s->tasks[t].progress == UNQUEUED)
            s->tasks[t].progress = QUEUED;
    }
    return true;
}

static bool merge_finished(struct submission *s)
{
    for (size_t t = 0; t < s->array.tasks; t++) {
        g_autofree char *done = job_array_path(&s->array, t, ".done");
        g_autoptr(GPtrArray) replies = NULL;
        if (s->tasks[t].progress >= MERGED || !g_file_test(done, G_FILE_TEST_IS_DIR))
            continue;
        if (!logs_merge(s->cli, done, &replies))
            return false;
        s->tasks[t].progress = MERGED;
        s->merged++;
    }
    return true;
}

static char *read_result(const struct submission *s, const char *name)
{
    g_autofree char *path = job_array_path(&s->array, s->printed, name);
    char *text = NULL;
    g_autoptr(GError) failure = NULL;
    if (!g_file_get_contents(path, &text, NULL, &failure))
        cli_fail(s->cli, EXIT_DAEMON, "%s", failure->message);
    return text ? text : g_strdup("");
}

static void print_finished(struct submission *s)
{
    for (; s->printed < s->array.tasks && s->tasks[s->printed].progress >= MERGED; s->printed++) {
        if (s->tasks[s->printed].progress == GIVEN_UP)
            continue;
        g_autofree char *out = read_result(s, ".done/out"), *err = read_result(s, ".done/err");
        g_autofree char *status = read_result(s, ".done/status");
        meter_hide();
        fputs(err, stderr);
        fputs(out, stdout);
        fflush(stdout);
        cli_raise(s->cli, (int)g_ascii_strtoll(status, NULL, 10));
    }
}

static void give_up(struct submission *s, size_t task)
{
    g_autofree char *log = job_array_path(&s->array, task, ".log");
    cli_fail(s->cli, EXIT_DAEMON, "the job that starts with %s has failed %d times; see %s",
             (char *)s->array.paths->pdata[task * s->array.per_task], MOST_TRIES, log);
    s->tasks[task].progress = GIVEN_UP;
}

/* Lists the tasks to submit, as ranges for sbatch such as 0-7,9-9. Gives up on a task that has
 * failed too often. */
static GString *take_unqueued(struct submission *s)
{
    GString *list = g_string_new(NULL);
    for (size_t t = 0; t < s->array.tasks; t++)
        if (s->tasks[t].progress == UNQUEUED && s->tasks[t].tries++ == MOST_TRIES)
            give_up(s, t);
    for (size_t t = 0, first = 0; t < s->array.tasks; t++) {
        if (s->tasks[t].progress != UNQUEUED)
            first = t + 1;
        else if (t + 1 == s->array.tasks || s->tasks[t + 1].progress != UNQUEUED)
            g_string_append_printf(list, "%s%zu-%zu", list->len ? "," : "", first, t);
    }
    return list;
}

static bool submit_missing(struct submission *s)
{
    g_autoptr(GString) list = take_unqueued(s);
    return !list->len || slurm_submit(s->cli, s->array.name, s->array.folder, list->str);
}

/* Polls until every task is done. The queue is read before the results, so a job that is in neither
 * has failed. */
static void follow(struct submission *s)
{
    for (gulong pause_ms = 200; look_at_queue(s) && merge_finished(s) && submit_missing(s);) {
        print_finished(s);
        meter_show("jobs", s->merged, s->array.tasks);
        if (s->printed == s->array.tasks)
            return;
        g_usleep(1000 * pause_ms);
        pause_ms = MIN(pause_ms + pause_ms / 10, LONGEST_PAUSE_MS);
    }
}

static int lock_folder(const struct submission *s)
{
    struct error error;
    const char *folder = s->array.folder;
    int fd = -1;
    g_autofree char *path = g_build_filename(folder, "lock", NULL);
    if (g_mkdir_with_parents(folder, 0700) < 0 ||
        (fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600)) < 0) {
        error_from_errno(&error, "cannot make %s", folder);
    } else if (flock(fd, LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK) {
        error_describe(&error, "another vselctl is running this batch, in %s", folder);
        close(fd);
    } else {
        return fd;
    }
    cli_fail(s->cli, EXIT_BAD_INPUT, "%s", error.message);
    return -1;
}

static void run_array(struct submission *s)
{
    struct cli *cli = s->cli;
    int lock = lock_folder(s);
    if (lock >= 0 && job_array_write(&s->array, cli)) {
        g_autofree char *cancel = slurm_cancel_command(cli, s->array.name);
        cli_fail(cli, 0,
                 "%zu jobs named %s. They keep running if you interrupt this command. Run it again "
                 "to resume, or cancel them with `%s`",
                 s->array.tasks, s->array.name, cancel);
        follow(s);
        meter_hide();
    }
    if (s->merged == s->array.tasks && cli->status != EXIT_DAEMON)
        job_array_remove(&s->array);
    if (lock >= 0)
        close(lock);
}

void slurm_run(struct cli *cli, const GPtrArray *words)
{
    const struct options *options = &cli->options;
    bool records = options->run.record || (cli->takes == TAKES_SCRIPTS && g_getenv("VSEL_RECORD"));
    const struct c_options *c = &options->c;
    if (c->link || c->witness || c->test || c->sarif || c->junit || records ||
        g_strv_contains((const char *const *)cli->arguments, "-")) {
        cli_fail(cli, EXIT_BAD_INPUT,
                 "--slurm cannot be used with standard input, --link, --record, or an option that "
                 "saves a file");
        return;
    }
    g_autoptr(GPtrArray) paths = paths_of_inputs(cli);
    if (!paths->len || !cli_connect(cli))
        return;
    size_t most_tasks = slurm_most_tasks(cli);
    if (!most_tasks)
        return;
    struct submission s = {.cli = cli};
    job_array_init(&s.array, cli, words, paths, most_tasks);
    if (options->slurm.per_job && s.array.per_task > (size_t)options->slurm.per_job)
        cli_fail(cli, 0, "the cluster allows %zu jobs in an array, so each takes %zu inputs",
                 most_tasks, s.array.per_task);
    s.tasks = g_new0(struct task, s.array.tasks);
    run_array(&s);
    g_free(s.tasks);
    job_array_done(&s.array);
}
