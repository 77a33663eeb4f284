#include "ctl/paths.h"

#include "ctl/program.h"

#include <fts.h>

static int by_name(const FTSENT **one, const FTSENT **other)
{
    return strcmp((*one)->fts_name, (*other)->fts_name);
}

static bool is_script(const char *path)
{
    g_autofree char *lower = g_ascii_strdown(path, -1);
    return g_str_has_suffix(lower, ".smt2");
}

bool paths_is_task(const struct cli *cli, const char *path)
{
    if (cli->takes != TAKES_BOTH)
        return cli->takes == TAKES_TASKS;
    return program_is_source(path) || program_is_definition(path) ||
           (!is_script(path) && (cli->properties || cli->data_model));
}

static GPtrArray *list_below(struct cli *cli, char *folder)
{
    GPtrArray *files = g_ptr_array_new_with_free_func(g_free);
    FTS *walk = fts_open((char *[]){folder, NULL}, FTS_LOGICAL | FTS_NOCHDIR, by_name);
    for (FTSENT *entry; walk && (entry = fts_read(walk));) {
        if (entry->fts_level > 0 && *entry->fts_name == '.')
            fts_set(walk, entry, FTS_SKIP);
        else if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR)
            cli_fail(cli, EXIT_BAD_INPUT, "cannot list %s: %s", entry->fts_path,
                     g_strerror(entry->fts_errno));
        else if (entry->fts_info == FTS_F || entry->fts_info == FTS_SLNONE)
            g_ptr_array_add(files, g_strdup(entry->fts_path));
    }
    if (walk)
        fts_close(walk);
    return files;
}

/* Other YAML files lie in many a folder of sources. */
static bool is_task_definition(const char *path)
{
    g_autofree char *text = NULL;
    return program_is_definition(path) && g_file_get_contents(path, &text, NULL, NULL) &&
           strcasestr(text, "input_files");
}

/* A folder stands for its scripts, or else for its task definitions, or else for its C files. */
static void add_folder(struct cli *cli, char *folder, GPtrArray *paths)
{
    static const char *const wanted[] = {[TAKES_SCRIPTS] = ".smt2",
                                         [TAKES_TASKS] = ".yml, .c or .i",
                                         [TAKES_BOTH] = ".smt2, .yml, .c or .i"};
    bool scripts =
        cli->takes == TAKES_SCRIPTS || (cli->takes == TAKES_BOTH && !cli->properties && !cli->link);
    bool tasks = cli->takes != TAKES_SCRIPTS;
    bool (*const tests[])(const char *) = {scripts ? is_script : NULL,
                                           tasks && !cli->link ? is_task_definition : NULL,
                                           tasks ? program_is_source : NULL};
    size_t before = paths->len;
    g_autoptr(GPtrArray) files = list_below(cli, folder);
    for (size_t t = 0; t < G_N_ELEMENTS(tests) && paths->len == before; t++)
        for (size_t i = 0; tests[t] && i < files->len; i++)
            if (tests[t](files->pdata[i]))
                g_ptr_array_add(paths, g_strdup(files->pdata[i]));
    if (paths->len == before)
        cli_fail(cli, EXIT_BAD_INPUT, "there is no %s file in %s", wanted[cli->takes], folder);
}

GPtrArray *paths_of_inputs(struct cli *cli)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    for (char **argument = cli->arguments; *argument; argument++) {
        if (!g_str_equal(*argument, "-") && g_file_test(*argument, G_FILE_TEST_IS_DIR))
            add_folder(cli, *argument, paths);
        else
            g_ptr_array_add(paths, g_strdup(*argument));
    }
    if (!cli->link)
        return paths;
    for (size_t i = 0; i < paths->len; i++)
        if (program_is_definition(paths->pdata[i]) || is_script(paths->pdata[i]))
            cli_fail(cli, EXIT_BAD_INPUT, "--link takes C files, not %s", (char *)paths->pdata[i]);
    cli->linked = paths;
    GPtrArray *first = g_ptr_array_new();
    if (!cli->status)
        g_ptr_array_add(first, paths->pdata[0]);
    return first;
}
