#include "client/ctl/folder.h"

#include "client/ctl/c/program.h"
#include "client/ctl/c/task_file.h"
#include "client/lib/input.h"

#include <fts.h>
#include <glob.h>
#include <stdlib.h>

/* Why a file that looks like an input is skipped. */
enum omission {
    HIDDEN,
    NOT_A_FILE,
    ARCHIVE,
    UNKNOWN_COMPRESSION,
    COMPRESSED_C,
    CPLUSPLUS,
    SCRIPT,
    TWIN,
    OMISSION_COUNT
};

static const char *const omission_reasons[OMISSION_COUNT] = {
    [HIDDEN] = "hidden files are read only if you name them",
    [NOT_A_FILE] = "broken links, pipes and devices are not read",
    [ARCHIVE] = "archives must be unpacked first",
    [UNKNOWN_COMPRESSION] = "vsel unpacks only gzip, bzip2, xz and zstd",
    [COMPRESSED_C] = "C files and task definitions must be unpacked first",
    [CPLUSPLUS] = "vsel does not verify C++",
    [SCRIPT] = "--property and --link are for C",
    [TWIN] = "a task definition names the .i or .c file of the same name",
};

struct walk {
    struct cli *cli;
    bool scripts, tasks; /* which kinds of input are wanted */
    GPtrArray *found;
    GHashTable *named, *named_stems; /* the real paths of the C files that definitions name */
    struct {
        size_t count;
        char *first;
    } omitted[OMISSION_COUNT];
};

/* Ignores letter case and a compressor's ending, such as .gz. */
static bool has_ending(const char *path, const char *const *endings)
{
    g_autofree char *lower = g_ascii_strdown(path, (gssize)input_plain_length(path));
    while (*endings && !g_str_has_suffix(lower, *endings))
        endings++;
    return *endings;
}

#define HAS_ENDING(path, ...) has_ending(path, (const char *const[]){__VA_ARGS__, NULL})

bool folder_is_script(const char *path)
{
    return HAS_ENDING(path, ".smt2", ".smt", ".smtlib", ".smtlib2");
}

static bool is_cplusplus(const char *path)
{
    return g_str_has_suffix(path, ".C") || HAS_ENDING(path, ".cpp", ".cc", ".cxx");
}

static void omit(struct walk *walk, enum omission why, const char *path)
{
    if (walk->omitted[why].count++ == 0)
        walk->omitted[why].first = g_strdup(path);
}

/* The path without its ending, which x.c shares with the x.i that was made from it. */
static char *stem_of(const char *source)
{
    return g_strndup(source, strlen(source) - (program_is_source(source) ? strlen(".c") : 0));
}

static void note_named(struct walk *walk, const char *path)
{
    g_autofree char *real = realpath(path, NULL);
    if (!real)
        return;
    g_hash_table_add(walk->named_stems, stem_of(real));
    g_hash_table_add(walk->named, g_steal_pointer(&real));
}

/* Notes the C files that a task definition names. A mistake in it is ignored here, and reported
 * when the task is loaded. */
static void note_sources(struct walk *walk, const char *definition, const GString *text)
{
    g_autoptr(GPtrArray) memory = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *folder = g_path_get_dirname(definition);
    struct task_file file;
    task_file_parse(definition, text, &file, memory, &(struct error){""});
    for (size_t i = 0; i < file.inputs.count; i++) {
        const char *name = file.inputs.items[i];
        g_autofree char *path =
            g_path_is_absolute(name) ? g_strdup(name) : g_build_filename(folder, name, NULL);
        glob_t matches = {0};
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            note_named(walk, path);
        else if (glob(path, 0, NULL, &matches) == 0)
            for (size_t m = 0; m < matches.gl_pathc; m++)
                note_named(walk, matches.gl_pathv[m]);
        globfree(&matches);
    }
}

/* Whether a YAML file is a task definition; source folders often hold other YAML. A file that
 * cannot be read as text might be one, so it is taken, and its error is reported later. */
static bool take_definition(struct walk *walk, const char *path, bool hidden)
{
    g_autofree char *bytes = NULL;
    size_t length;
    if (!g_file_get_contents(path, &bytes, &length, NULL) || strlen(bytes) < length)
        return true;
    if (!strcasestr(bytes, "input_files"))
        return false;
    if (!hidden && length <= SCHEMA_MAX_BYTES)
        note_sources(walk, path, &(GString){bytes, length, length + 1});
    return true;
}

static bool is_input(struct walk *walk, const FTSENT *entry, bool hidden)
{
    const char *path = entry->fts_path;
    if (walk->tasks && !walk->cli->options.c.link && program_is_definition(path))
        return entry->fts_info == FTS_DEFAULT || take_definition(walk, path, hidden);
    return (walk->scripts && folder_is_script(path)) ||
           (walk->tasks && program_is_source(path) && !is_cplusplus(path));
}

static void visit_file(struct walk *walk, const FTSENT *entry, bool hidden)
{
    const char *path = entry->fts_path;
    if (is_input(walk, entry, hidden)) {
        if (hidden || entry->fts_info == FTS_DEFAULT)
            omit(walk, hidden ? HIDDEN : NOT_A_FILE, path);
        else
            g_ptr_array_add(walk->found, g_strdup(path));
    } else if (hidden) {
        return;
    } else if (entry->fts_info == FTS_SLNONE) { /* a broken link, perhaps to a folder of inputs */
        omit(walk, NOT_A_FILE, path);
    } else if (HAS_ENDING(path, ".tar", ".tgz", ".tbz2", ".txz", ".zip", ".7z")) {
        omit(walk, ARCHIVE, path);
    } else if (HAS_ENDING(path, ".lz4", ".lz", ".lzma", ".lzo", ".br", ".z")) {
        omit(walk, UNKNOWN_COMPRESSION, path);
    } else if (walk->tasks && path[input_plain_length(path)] &&
               HAS_ENDING(path, ".c", ".i", ".yml")) {
        omit(walk, COMPRESSED_C, path);
    } else if (walk->tasks && is_cplusplus(path)) {
        omit(walk, CPLUSPLUS, path);
    } else if (walk->cli->takes == TAKES_BOTH && folder_is_script(path)) {
        omit(walk, SCRIPT, path);
    }
}

static int by_name(const FTSENT **one, const FTSENT **other)
{
    return strcmp((*one)->fts_name, (*other)->fts_name);
}

static bool is_hidden(const FTSENT *entry)
{
    while (entry->fts_level > 0 && *entry->fts_name != '.')
        entry = entry->fts_parent;
    return entry->fts_level > 0;
}

static void visit_all(struct walk *walk, char *folder)
{
    FTS *tree = fts_open((char *[]){folder, NULL}, FTS_LOGICAL | FTS_NOCHDIR, by_name);
    for (FTSENT *entry; tree && (entry = fts_read(tree));) {
        int type = entry->fts_info;
        bool hidden = is_hidden(entry);
        if (hidden && g_str_equal(entry->fts_name, ".git"))
            fts_set(tree, entry, FTS_SKIP);
        else if (type == FTS_F || type == FTS_SLNONE || type == FTS_DEFAULT)
            visit_file(walk, entry, hidden);
        else if (!hidden && (type == FTS_DNR || type == FTS_ERR || type == FTS_NS))
            cli_fail(walk->cli, EXIT_BAD_INPUT, "cannot %s %s: %s",
                     type == FTS_NS ? "read" : "list", entry->fts_path,
                     g_strerror(entry->fts_errno));
    }
    if (tree)
        fts_close(tree);
}

static bool is_left_to_definition(struct walk *walk, const char *path)
{
    g_autofree char *real =
        g_hash_table_size(walk->named) && program_is_source(path) ? realpath(path, NULL) : NULL;
    if (!real || g_hash_table_contains(walk->named, real))
        return real;
    g_autofree char *stem = stem_of(real);
    bool is_twin = g_hash_table_contains(walk->named_stems, stem);
    if (is_twin)
        omit(walk, TWIN, path);
    return is_twin;
}

static void tell_omissions(struct walk *walk)
{
    for (enum omission why = 0; why < OMISSION_COUNT; why++) {
        g_autofree char *first = g_steal_pointer(&walk->omitted[why].first);
        size_t count = walk->omitted[why].count;
        g_autofree char *more = count > 1 ? g_strdup_printf(" and %zu more", count - 1) : NULL;
        if (first)
            cli_fail(walk->cli, 0, "left out %s%s: %s", first, more ? more : "",
                     omission_reasons[why]);
    }
}

void folder_add_inputs(struct cli *cli, char *folder, GPtrArray *paths)
{
    static const char *const wanted[] = {[TAKES_SCRIPTS] = ".smt2 or .smt",
                                         [TAKES_TASKS] = ".yml, .c or .i",
                                         [TAKES_BOTH] = ".smt2, .smt, .yml, .c or .i"};
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) named = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) stems = g_hash_table_new_similar(named);
    bool scripts = cli->takes == TAKES_SCRIPTS ||
                   (cli->takes == TAKES_BOTH && !cli->options.c.properties && !cli->options.c.link);
    struct walk walk = {cli,   scripts, cli->takes != TAKES_SCRIPTS,
                        found, named,   .named_stems = stems};
    visit_all(&walk, folder);
    for (size_t i = 0; i < found->len; i++)
        if (!is_left_to_definition(&walk, found->pdata[i]))
            g_ptr_array_add(paths, g_strdup(found->pdata[i]));
    tell_omissions(&walk);
    if (!found->len)
        cli_fail(cli, EXIT_BAD_INPUT, "there is no %s file in %s", wanted[cli->takes], folder);
}
