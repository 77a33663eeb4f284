#include "ctl/compile_commands.h"

#include "base/text.h"

#include <errno.h>
#include <jansson.h>

/* These have a value, attached or as the next word. */
static const char *const valued[] = {"-I",       "-D",         "-U",       "-isystem", "-iquote",
                                     "-include", "-idirafter", "-imacros", NULL};

static const char *const change_meaning[] = {
    "-funsigned-char", "-fno-signed-char", "-fshort-enums", "-fshort-wchar", "-fpack-struct",
    "-fwrapv",         "-ffast-math",      "-Ofast",        "-mx32",         NULL};

static const char *prefix_among(const char *word, const char *const *prefixes)
{
    while (*prefixes && !g_str_has_prefix(word, *prefixes))
        prefixes++;
    return *prefixes;
}

/* Through links, if it exists. */
static char *full_path(const char *file, const char *folder)
{
    g_autofree char *base = g_canonicalize_filename(folder ? folder : ".", NULL);
    g_autofree char *path = g_canonicalize_filename(file, base);
    char *real = realpath(path, NULL);
    return real ? real : g_steal_pointer(&path);
}

static const char *text_at(const json_t *entry, const char *key)
{
    return json_string_value(json_object_get(entry, key));
}

int compile_commands_parse(const char *path, const GString *text, GHashTable **out,
                           struct error *error)
{
    json_error_t mistake;
    size_t skipped = (size_t)(text_after_mark(text->str) - text->str);
    json_auto_t *list = json_loadb(text->str + skipped, text->len - skipped, 0, &mistake);
    if (!list)
        return error_set(error, -EINVAL, "%s:%d: not valid JSON in UTF-8: %s", path, mistake.line,
                         mistake.text);
    if (!json_is_array(list))
        return error_set(error, -EINVAL, "%s: expected a list of commands", path);

    g_autoptr(GHashTable) commands =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)json_delete);
    g_autofree char *beside = g_path_get_dirname(path);
    for (size_t i = 0; i < json_array_size(list); i++) {
        json_t *entry = json_array_get(list, i);
        if (!text_at(entry, "directory") || !text_at(entry, "file") ||
            (!text_at(entry, "command") && !json_is_array(json_object_get(entry, "arguments"))))
            return error_set(error, -EINVAL,
                             "%s: entry %zu needs directory, file, and arguments or command", path,
                             i + 1);
        g_autofree char *folder = full_path(text_at(entry, "directory"), beside);
        g_autofree char *file = full_path(text_at(entry, "file"), folder);
        json_object_set_new(entry, "directory", json_string_nocheck(folder));
        if (!g_hash_table_contains(commands, file))
            g_hash_table_insert(commands, g_steal_pointer(&file), json_copy(entry));
    }
    *out = g_steal_pointer(&commands);
    return 0;
}

static char **words_of(const json_t *entry)
{
    const json_t *arguments = json_object_get(entry, "arguments");
    char **words = NULL;
    if (!json_is_array(arguments))
        return g_shell_parse_argv(text_at(entry, "command"), NULL, &words, NULL) ? words : NULL;
    words = g_new0(char *, json_array_size(arguments) + 1);
    for (size_t i = 0; i < json_array_size(arguments); i++) {
        const char *word = json_string_value(json_array_get(arguments, i));
        words[i] = g_strdup(word ? word : "");
    }
    return words;
}

int compile_commands_find(GHashTable *commands, const char *file, struct compile_command *out,
                          struct error *error)
{
    g_autofree char *path = full_path(file, NULL);
    const json_t *entry = g_hash_table_lookup(commands, path);
    if (!entry)
        return error_set(error, -ENOENT, "the compile commands have no entry for %s", path);
    g_auto(GStrv) words = words_of(entry);
    if (!words)
        return error_set(error, -EINVAL, "the compile command of %s is empty or has an open quote",
                         file);

    g_autoptr(GPtrArray) flags = g_ptr_array_new_with_free_func(g_free);
    bool ilp32 = false;
    for (char **word = words; *word; word++) {
        const char *flag = prefix_among(*word, valued);
        if (prefix_among(*word, change_meaning) || **word == '@')
            return error_set(error, -ENOTSUP,
                             "%s is compiled with %.100s, which the verifiers cannot follow", file,
                             *word);
        if (g_str_equal(*word, "-m32") || g_str_equal(*word, "-m64"))
            ilp32 = g_str_equal(*word, "-m32");
        if (flag && g_str_equal(*word, flag) && !word[1])
            break;
        if (flag || g_str_has_prefix(*word, "-std=") || g_str_equal(*word, "-pthread"))
            g_ptr_array_add(flags, g_strdup(*word));
        if (flag && g_str_equal(*word, flag))
            g_ptr_array_add(flags, g_strdup(*++word));
    }
    *out = (struct compile_command){g_strdup(text_at(entry, "directory")), g_steal_pointer(&flags),
                                    ilp32};
    return 0;
}

void compile_command_done(struct compile_command *command)
{
    g_free(command->folder);
    g_clear_pointer(&command->flags, g_ptr_array_unref);
}
