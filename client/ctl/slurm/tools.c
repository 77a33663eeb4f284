#include "client/ctl/slurm/tools.h"

enum { DAEMON_MIB = 512 };

/* The environment without SQUEUE_PARTITION and the like, which would hide our jobs, and without
 * SBATCH_WAIT, which would hold up the results. */
static char **tool_environment(void)
{
    char **environment = g_get_environ();
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++)
        if (g_str_has_prefix(*name, "SQUEUE_") || g_str_equal(*name, "SBATCH_WAIT"))
            environment = g_environ_unsetenv(environment, *name);
    return environment;
}

/* Runs a command. Returns its output, or NULL after a failure. */
static char *run_tool(struct cli *cli, GStrvBuilder *words)
{
    g_auto(GStrv) command = g_strv_builder_end(words);
    g_auto(GStrv) environment = tool_environment();
    g_autofree char *out = NULL, *said = NULL;
    g_autoptr(GError) failure = NULL;
    int status;
    if (!g_str_equal(command[0], "sbatch"))
        environment = g_environ_unsetenv(environment, "SLURM_CLUSTERS");
    if (g_spawn_sync(NULL, command, environment, G_SPAWN_SEARCH_PATH, NULL, NULL, &out, &said,
                     &status, &failure) &&
        g_spawn_check_wait_status(status, &failure))
        return g_steal_pointer(&out);
    cli_fail(cli, EXIT_DAEMON, "%s failed: %s", command[0],
             said && *said ? g_strstrip(said) : failure->message);
    return NULL;
}

static void add_option(GStrvBuilder *words, char *taken)
{
    g_strv_builder_add(words, taken);
    g_free(taken);
}

static bool is_long_option(const char *word, const char *name)
{
    return g_str_has_prefix(word, name) && strcspn(word, "=") == strlen(name);
}

/* The clusters that sbatch will choose from, or NULL. An option overrides the environment, as it
 * does for sbatch. */
static const char *clusters_of(const struct cli *cli)
{
    char **sbatch = cli->options.slurm.sbatch;
    const char *clusters = g_getenv("SLURM_CLUSTERS");
    if (!clusters)
        clusters = g_getenv("SBATCH_CLUSTERS");
    for (size_t i = 0; i < cli_count(sbatch); i++) {
        const char *word = sbatch[i], *equals = strchr(word, '=');
        if (is_long_option(word, "--clusters") || is_long_option(word, "--cluster"))
            clusters = equals ? equals + 1 : sbatch[i + 1];
        else if (g_str_has_prefix(word, "-M"))
            clusters = word[2] ? word + 2 : sbatch[i + 1];
    }
    return clusters && *clusters ? clusters : NULL;
}

static size_t setting_in(const char *config, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(regex, config, 0, &match))
        return SIZE_MAX;
    g_autofree char *digits = g_match_info_fetch(match, 1);
    return g_ascii_strtoull(digits, NULL, 10);
}

/* scontrol can ask only one cluster at a time, so for "all" it asks the local one. */
static size_t most_tasks_on(struct cli *cli, const char *cluster)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add(words, "scontrol");
    if (g_ascii_strcasecmp(cluster, "all") != 0)
        add_option(words, g_strconcat("--clusters=", cluster, NULL));
    g_strv_builder_add_many(words, "show", "config", NULL);
    g_autofree char *printed = run_tool(cli, words);
    if (!printed)
        return 0;
    g_autofree char *config = g_utf8_make_valid(printed, -1);
    size_t size = setting_in(config, "^MaxArraySize *= *(\\d+)");
    size_t tasks = setting_in(config, "^SchedulerParameters.*\\bmax_array_tasks=(\\d+)");
    if (!size || !tasks)
        cli_fail(cli, EXIT_DAEMON, "--slurm needs job arrays, and this cluster has %s=0",
                 size ? "max_array_tasks" : "MaxArraySize");
    return MIN(size, tasks);
}

size_t slurm_most_tasks(struct cli *cli)
{
    const char *listed = clusters_of(cli);
    g_auto(GStrv) clusters = g_strsplit(listed ? listed : "all", ",", -1);
    size_t most = SIZE_MAX;
    for (char **cluster = clusters; most && *cluster; cluster++) {
        size_t here = most_tasks_on(cli, *cluster);
        most = MIN(most, here);
    }
    return most;
}

char **slurm_queued(struct cli *cli, const char *name)
{
    const char *clusters = clusters_of(cli);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, "squeue", "--noheader", "--array", "--all", "--format=%K",
                            "--name", name, NULL);
    add_option(words,
               clusters ? g_strconcat("--clusters=", clusters, NULL) : g_strdup("--federation"));
    g_autofree char *listed = run_tool(cli, words);
    return listed ? g_strsplit(listed, "\n", -1) : NULL;
}

/* Whether the user's --sbatch options set the memory; sbatch refuses a second such option. The
 * environment does not matter, since an option overrides it. */
static bool asks_for_memory(const struct cli *cli)
{
    char **sbatch = cli->options.slurm.sbatch;
    for (size_t i = 0; i < cli_count(sbatch); i++)
        if (is_long_option(sbatch[i], "--mem") || g_str_has_prefix(sbatch[i], "--mem-per-"))
            return true;
    return false;
}

bool slurm_submit(struct cli *cli, const char *name, const char *folder, const char *indices)
{
    char **sbatch = cli->options.slurm.sbatch;
    int cores = MAX(cli->options.run.cores, 1), memory_mib = cli->options.run.memory_mib;
    g_autoptr(GString) logs = g_string_new(folder);
    g_string_replace(logs, "%", "%%", 0);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add(words, "sbatch");
    add_option(words, g_strdup_printf("--cpus-per-task=%d", cores));
    if (memory_mib && !asks_for_memory(cli))
        add_option(words, g_strdup_printf("--mem=%" G_GINT64_FORMAT "M",
                                          (gint64)memory_mib * cores + DAEMON_MIB));
    for (size_t i = 0; i < cli_count(sbatch); i++)
        g_strv_builder_add(words, sbatch[i]);
    g_strv_builder_add_many(words, "--job-name", name, "--array", indices, "--open-mode=append",
                            NULL);
    add_option(words, g_strdup_printf("--output=%s/%%a.log", logs->str));
    add_option(words, g_build_filename(folder, "job.sh", NULL));
    g_autofree char *said = run_tool(cli, words);
    return said;
}

char *slurm_cancel_command(const struct cli *cli, const char *name)
{
    const char *clusters = clusters_of(cli);
    return g_strdup_printf("scancel%s%s --name %s", clusters ? " --clusters=" : "",
                           clusters ? clusters : "", name);
}
