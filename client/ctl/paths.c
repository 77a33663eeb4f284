#include "client/ctl/paths.h"

#include "client/ctl/c/program.h"
#include "client/ctl/folder.h"

bool paths_is_task(const struct cli *cli, const char *path)
{
    if (cli->takes != TAKES_BOTH)
        return cli->takes == TAKES_TASKS;
    return program_is_source(path) || program_is_definition(path) ||
           (!folder_is_script(path) && (cli->options.c.properties || cli->options.c.data_model));
}

GPtrArray *paths_of_inputs(struct cli *cli)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    for (char **argument = cli->arguments; *argument; argument++) {
        if (!g_str_equal(*argument, "-") && g_file_test(*argument, G_FILE_TEST_IS_DIR))
            folder_add_inputs(cli, *argument, paths);
        else
            g_ptr_array_add(paths, g_strdup(*argument));
    }
    if (!cli->options.c.link)
        return paths;
    for (size_t i = 0; i < paths->len; i++)
        if (program_is_definition(paths->pdata[i]) || folder_is_script(paths->pdata[i]))
            cli_fail(cli, EXIT_BAD_INPUT, "--link takes C files, not %s", (char *)paths->pdata[i]);
    cli->linked_files = paths;
    GPtrArray *first = g_ptr_array_new();
    if (!cli->status)
        g_ptr_array_add(first, paths->pdata[0]);
    return first;
}

char *paths_family(const char *path)
{
    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    return g_path_get_dirname(whole);
}
