#include "exec/sandbox.h"

#include "base/file.h"
#include "base/paths.h"
#include "build_config.h"
#include "exec/cgroup.h"
#include "exec/confine.h"

#include <glob.h>
#include <inttypes.h>

enum { MAX_WRAPPER_BYTES = 64 * 1024 };

/* clang-format off */
static const char *const system_paths[] = {
    "/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/opt", "/nix/store", "/gnu/store", (VSEL_LLVM_LIBDIR),
    "/etc/ld.so.cache", "/etc/localtime", "/etc/ocamlfind.conf*", "/etc/java-*",
    "/dev/zero", "/dev/random", "/dev/urandom", "/proc/cpuinfo", "/proc/meminfo",
    "/sys/devices/system/cpu", "/sys/kernel/mm/transparent_hugepage",
};
/* clang-format on */

/* All paths here are free of links. */
struct reads {
    GPtrArray *paths;
    GPtrArray *hidden;   /* they stay unreadable, whatever folder they lie in */
    GPtrArray *personal; /* no folder that holds one of these counts as a program's own */
};

struct protections protections_find(void)
{
    return (struct protections){confine_landlock_version(), confine_has_seccomp(), cgroup_claim()};
}

const char *sandbox_gap(const struct protections *protections, const struct settings *settings)
{
    if (!settings->sandbox)
        return "the setting sandbox is off";
    if (!protections->landlock)
        return "this kernel offers no Landlock; it takes Linux 5.13 or later, with landlock in "
               "lsm=";
    return protections->seccomp ? NULL : "this kernel offers no seccomp filters";
}

static bool holds(const char *folder, const char *path)
{
    size_t length = strlen(folder);
    return g_str_has_prefix(path, folder) && (length == 1 || !path[length] || path[length] == '/');
}

static bool holds_any(const char *folder, GPtrArray *paths)
{
    for (size_t i = 0; i < paths->len; i++)
        if (holds(folder, paths->pdata[i]))
            return true;
    return false;
}

static bool lies_in_any(const char *path, GPtrArray *folders)
{
    for (size_t i = 0; i < folders->len; i++)
        if (holds(folders->pdata[i], path))
            return true;
    return false;
}

static void add_real(GPtrArray *paths, const char *path)
{
    char *real = realpath(path, NULL);
    if (real)
        g_ptr_array_add(paths, real);
}

/* Landlock can only allow, so a folder with something hidden in it is allowed piece by piece. */
static void allow(struct reads *reads, const char *path)
{
    g_autoptr(GPtrArray) pending = g_ptr_array_new_with_free_func(g_free);
    add_real(pending, path);
    while (pending->len) {
        g_autofree char *next = g_ptr_array_steal_index(pending, pending->len - 1);
        g_autoptr(GPtrArray) inside = NULL;
        if (lies_in_any(next, reads->paths) ||
            g_ptr_array_find_with_equal_func(reads->hidden, next, g_str_equal, NULL))
            continue;
        if (!holds_any(next, reads->hidden))
            g_ptr_array_add(reads->paths, g_steal_pointer(&next));
        else if (file_list(next, &inside, &(struct error){""}) == 0)
            for (size_t i = 0; i < inside->len; i++)
                if (!g_file_test(inside->pdata[i], G_FILE_TEST_IS_SYMLINK))
                    g_ptr_array_add(pending, g_strdup(inside->pdata[i]));
    }
}

static void allow_unless_personal(struct reads *reads, const char *folder)
{
    g_autofree char *real = realpath(folder, NULL);
    if (real && !holds_any(real, reads->personal))
        allow(reads, real);
}

static void allow_prefix(struct reads *reads, const char *prefix)
{
    static const char *const parts[] = {"bin",   "lib", "lib64",     "libexec",
                                        "share", "usr", "pyvenv.cfg"};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        g_autofree char *part = g_build_filename(prefix, parts[i], NULL);
        allow_unless_personal(reads, part);
    }
}

static void allow_program(struct reads *reads, const char *path)
{
    g_autofree char *real = realpath(path, NULL);
    if (!real)
        return;
    g_autofree char *folder = g_path_get_dirname(real);
    g_autofree char *prefix = g_path_get_dirname(folder);
    allow_unless_personal(reads, folder);
    allow(reads, real);
    if (g_str_has_suffix(folder, "/bin"))
        allow_prefix(reads, prefix);
}

/* Solvers are often started by a script, which names the real program or its prefix. */
static void allow_wrapped(struct reads *reads, const char *path)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (file_read(path, MAX_WRAPPER_BYTES, text, &(struct error){""}) < 0 ||
        !g_str_has_prefix(text->str, "#!"))
        return;
    g_auto(GStrv) words = g_strsplit_set(text->str, " \t\r\n!=:;\"'", -1);
    for (char **word = words; *word; word++) {
        if (**word == '/' && g_file_test(*word, G_FILE_TEST_IS_DIR))
            allow_prefix(reads, *word);
        else if (**word == '/' && g_file_test(*word, G_FILE_TEST_IS_EXECUTABLE))
            allow_program(reads, *word);
    }
}

static void allow_installed(struct reads *reads, const struct config *config,
                            const GPtrArray *programs)
{
    glob_t found;
    for (size_t i = 0; i < G_N_ELEMENTS(system_paths); i++)
        glob(system_paths[i], i ? GLOB_APPEND : 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        allow(reads, found.gl_pathv[i]);
    globfree(&found);
    for (size_t i = 0; i < config->settings.sandbox_reads.count; i++)
        allow(reads, config->settings.sandbox_reads.items[i]);
    const char *libraries = g_getenv("LD_LIBRARY_PATH");
    g_auto(GStrv) folders = g_strsplit(libraries ? libraries : "", ":", -1);
    for (char **folder = folders; *folder; folder++)
        if (**folder == '/')
            allow_unless_personal(reads, *folder);
    /* As a whole, so that runs go on working between a new download and the next reload. */
    g_auto(GStrv) downloaded = path_solver_folders();
    for (char **bin = downloaded; *bin; bin++) {
        g_autofree char *folder = g_path_get_dirname(*bin);
        allow_unless_personal(reads, folder);
    }
    for (size_t i = 0; i < programs->len; i++) {
        allow_program(reads, programs->pdata[i]);
        allow_wrapped(reads, programs->pdata[i]);
    }
    for (size_t p = 0; p < config->solvers->len; p++) {
        const struct texts *command = &((struct solver *)config->solvers->pdata[p])->command;
        for (size_t i = 1; i < command->count; i++) /* as in `java -jar FILE` */
            if (*command->items[i] == '/' && g_file_test(command->items[i], G_FILE_TEST_IS_REGULAR))
                allow(reads, command->items[i]);
    }
}

static GPtrArray *list_reads(const struct config *config, const GPtrArray *programs,
                             const char *state_dir)
{
    g_autoptr(GPtrArray) hidden = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) personal = g_ptr_array_new_with_free_func(g_free);
    add_real(hidden, state_dir);
    if (config->settings.fleet.password_file)
        add_real(hidden, config->settings.fleet.password_file);
    add_real(hidden, g_get_tmp_dir()); /* it has the other runs' folders */
    add_real(personal, g_get_tmp_dir());
    add_real(personal, g_get_home_dir());
    add_real(personal, g_get_user_data_dir());
    struct reads reads = {g_ptr_array_new_with_free_func(g_free), hidden, personal};
    allow_installed(&reads, config, programs);
    return reads.paths;
}

char **sandbox_options(const struct protections *protections, const struct config *config,
                       const GPtrArray *programs, const char *state_dir)
{
    const struct settings *settings = &config->settings;
    GPtrArray *words = g_ptr_array_new_null_terminated(0, NULL, TRUE);
    g_ptr_array_add(words, g_strdup_printf("-t%u", settings->max_processes));
    g_ptr_array_add(words, g_strdup_printf("-s%" PRIu64, settings->max_scratch_mib * MIB));
    if (protections->cgroup)
        g_ptr_array_add(words, g_strconcat("-g", protections->cgroup, NULL));
    if (settings->sandbox && protections->seccomp)
        g_ptr_array_add(words, g_strdup("-f"));
    if (settings->sandbox && protections->landlock) {
        g_autoptr(GPtrArray) reads = list_reads(config, programs, state_dir);
        for (size_t i = 0; i < reads->len; i++)
            g_ptr_array_add(words, g_strconcat("-r", reads->pdata[i], NULL));
    }
    return (char **)g_ptr_array_free(words, FALSE);
}
