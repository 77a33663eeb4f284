#include "base/paths.h"

#include "build_config.h"

#include <glib.h>
#include <stdbool.h>

char *path_user_socket(void)
{
    return g_build_filename(g_get_user_runtime_dir(), "vsel", "vsel.sock", NULL);
}

char *path_user_state(void)
{
    return g_build_filename(g_get_user_state_dir(), "vsel", NULL);
}

char *path_user_config(void)
{
    return g_build_filename(g_get_user_config_dir(), "vsel", "vseld.yaml", NULL);
}

char **path_solver_folders(void)
{
    const char *chosen = g_getenv("VSEL_SOLVER_DIR");
    char **folders = g_new0(char *, 3);
    if (!chosen) {
        folders[0] = g_strdup("/opt/vsel/programs/bin");
        folders[1] = g_build_filename(g_get_user_data_dir(), "vsel", "programs", "bin", NULL);
    } else if (*chosen) {
        folders[0] = g_build_filename(chosen, "bin", NULL);
    }
    return folders;
}

static char *program_folder(void)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    return g_path_get_dirname(program ? program : VSEL_BINDIR "/vseld");
}

static char *locate(const char *in_build, const char *from_bindir, const char *name)
{
    g_autofree char *folder = program_folder();
    g_autofree char *mark = g_build_filename(folder, "build_config.h", NULL);
    bool built_here = g_file_test(mark, G_FILE_TEST_EXISTS);
    g_autofree char *path =
        g_build_filename(folder, built_here ? in_build : from_bindir, name, NULL);
    return g_canonicalize_filename(path, NULL);
}

char *path_stand_in(void)
{
    return locate(".", ".", "vsel-smt");
}

char *path_daemon(void)
{
    /* A program of the user's that links libvsel has no daemon beside it. */
    g_autofree char *beside = locate(".", ".", "vseld");
    if (g_file_test(beside, G_FILE_TEST_IS_EXECUTABLE))
        return g_steal_pointer(&beside);
    return g_strdup(VSEL_BINDIR "/vseld");
}

char *path_helper(const char *name)
{
    return locate(".", VSEL_BIN_TO_LIBEXEC, name);
}

char *path_builtin_profiles(void)
{
    return locate("config", VSEL_BIN_TO_DATA, "solvers");
}

char *path_builtin_selectors(void)
{
    return locate("config", VSEL_BIN_TO_DATA, "selectors");
}

char *path_builtin_headers(void)
{
    return locate("config", VSEL_BIN_TO_DATA, "include");
}
