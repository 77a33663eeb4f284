#include "client/ctl/c/compile_commands.h"

#include "base/text.h"

#include <errno.h>
#include <jansson.h>

/* Each list below is a regular expression for a whole word. A flag is passed on to the
 * preprocessor, dropped, or refused if no list has it. */

/* Wrappers that only start the compiler, and the compilers whose flags vsel knows. */
#define LAUNCHERS "(.*/)?(ccache|sccache|distcc|icecc)"
#define COMPILERS "(.*[/-])?(gcc|cc|clang)(-[0-9.]+)?"

/* Flags with a value, which is attached or is the next word. */
#define PASSED_WITH_VALUE "-[IDU]|-i(system|quote|nclude|dirafter|macros|sysroot)|--sysroot|-target"
#define DROPPED_WITH_VALUE "-[oLlz]|-M[FTQJ]|-X(linker|assembler)|--param"

/* Flags that affect the preprocessor or set macros, and leave the meaning of C alone. */
#define PASSED                                                                                     \
    "-std=(c|gnu|iso9899:)[0-9][0-9xy]*|-ansi|-pthread|-nostdinc|--target=.*|-O[0-3sgz]?|"         \
    "-Wp,-[DU][^,]*(,-[DU][^,]*)*|-m(32|64|arch=.*|tune=.*|fpmath=sse)|"                           \
    "-m(mmx|s?sse.*|avx.*|aes|sha|pclmul|popcnt|lzcnt|bmi2?|adx|crc32|cx16|f16c|rdrnd|rdseed)|"    \
    "-m(cpu=.*|thumb|arm|fpu=.*|float-abi=.*|abi=(aapcs.*|lp64)|little-endian|general-regs-only|"  \
    "branch-protection=.*)|"                                                                       \
    "-f(no-)?(pic|PIC|pie|PIE|stack-protector.*|cf-protection.*|sanitize.*|exceptions|openmp.*)|"  \
    "-f(freestanding|hosted|signed-char|no-unsigned-char|no-short-enums|no-math-errno|fp-"         \
    "contract=off)"

/* Flags for messages, output files, linking, or optimisations that keep the meaning. */
#define DROPPED                                                                                    \
    "-[cSwvs]|-pipe|-pedantic.*|-W(?!p,).*|-Wp,-MM?D,[^,]*|-g.*|-pg|-M[DP]?|-MMD?|-xc|"            \
    "-Qunused-arguments|--coverage|-save-temps.*|-static.*|-shared|-rdynamic|-(no-)?pie|"          \
    "-nostdlib|-nostartfiles|-mcmodel=.*|--?specs=(nano|nosys|rdimon)\\.specs|"                    \
    "-m(no-)?(omit-leaf-frame-pointer|red-zone|thumb-interwork|unaligned-access|long-calls)|"      \
    "-f(no-)?(diagnostics-.*|color-diagnostics|message-length=.*|max-errors=.*|error-limit=.*|"    \
    "(file|debug|macro)-prefix-map=.*|visibility.*|lto.*|fat-lto-objects|use-ld=.*|plt|common|"    \
    "(function|data)-sections|omit-frame-pointer|(asynchronous-)?unwind-tables|builtin.*|"         \
    "strict-aliasing|inline.*|unroll-.*|tree-.*|(slp-)?vectorize|align-.*|ident|analyzer|"         \
    "stack-(clash-protection|usage|check)|semantic-interposition|profile-.*|test-coverage|"        \
    "optimize-sibling-calls|delete-null-pointer-checks|trivial-auto-var-init=.*|"                  \
    "zero-call-used-regs=.*|strict-flex-arrays.*|record-gcc-switches)|"                            \
    "-fno-(fast-math|wrapv|trapv)|-fexcess-precision=standard"

static bool is_among(const char *word, const char *list, const char *ending)
{
    g_autofree char *pattern = g_strconcat("^(?:", list, ")", ending, "\\z", NULL);
    return g_regex_match_simple(pattern, word, G_REGEX_RAW | G_REGEX_DOTALL, 0);
}

/* The absolute path, with symbolic links resolved if the file exists. */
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
            g_hash_table_insert(commands, g_strdup(file), json_array());
        json_array_append(g_hash_table_lookup(commands, file), entry);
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

/* Adds the flags that are passed on to `flags`. Returns the first flag that is refused, or NULL. */
static const char *take_flags(char **word, GPtrArray *flags)
{
    for (; *word; word++) {
        bool passed = is_among(*word, PASSED_WITH_VALUE, "");
        if (passed || is_among(*word, DROPPED_WITH_VALUE, "") ||
            (g_str_equal(*word, "-x") && g_strcmp0(word[1], "c") == 0)) {
            if (!*++word)
                break;
            for (int back = 1; passed && back >= 0; back--)
                g_ptr_array_add(flags, g_strdup(word[-back]));
        } else if (is_among(*word, PASSED, "") || is_among(*word, PASSED_WITH_VALUE, ".+")) {
            g_ptr_array_add(flags, g_strdup(*word));
        } else if (is_among(*word, "[-@].+", "") && !is_among(*word, "--|" DROPPED, "") &&
                   !is_among(*word, DROPPED_WITH_VALUE, ".+")) {
            return *word;
        }
    }
    return NULL;
}

static int read_entry(const json_t *entry, const char *file, struct compile_command *out,
                      struct error *error)
{
    g_auto(GStrv) words = words_of(entry);
    if (!words)
        return error_set(error, -EINVAL, "the compile command of %s is empty or has an open quote",
                         file);

    char **word = words;
    while (*word && is_among(*word, LAUNCHERS, ""))
        word++;
    const char *compiler = *word ? *word++ : "nothing";
    if (!is_among(compiler, COMPILERS, ""))
        return error_set(error, -ENOTSUP,
                         "%s is compiled by %.200s; vsel knows only the C of gcc and Clang", file,
                         compiler);
    g_autoptr(GPtrArray) flags = g_ptr_array_new_with_free_func(g_free);
    const char *refused = take_flags(word, flags);
    if (refused)
        return error_set(error, -ENOTSUP,
                         "%s is compiled by %.200s with %.100s, which the verifiers cannot follow",
                         file, compiler, refused);
    *out = (struct compile_command){g_strdup(text_at(entry, "directory")), g_strdup(compiler),
                                    g_steal_pointer(&flags)};
    return 0;
}

static bool are_alike(const struct compile_command *one, const struct compile_command *other)
{
    bool alike =
        g_str_equal(one->compiler, other->compiler) && one->flags->len == other->flags->len;
    for (size_t i = 0; alike && i < one->flags->len; i++)
        alike = g_str_equal(one->flags->pdata[i], other->flags->pdata[i]);
    return alike;
}

int compile_commands_find(GHashTable *commands, const char *file, struct compile_command *out,
                          struct error *error)
{
    g_autofree char *path = full_path(file, NULL);
    const json_t *entries = g_hash_table_lookup(commands, path);
    if (!entries)
        return error_set(error, -ENOENT, "the compile commands have no entry for %s", path);
    int r = read_entry(json_array_get(entries, 0), file, out, error);
    for (size_t i = 1; r == 0 && i < json_array_size(entries); i++) {
        struct compile_command other = {0};
        r = read_entry(json_array_get(entries, i), file, &other, error);
        if (r == 0 && other.flags && !are_alike(out, &other))
            r = error_set(error, -EINVAL,
                          "the compile commands build %s in different ways; give -p a file with "
                          "only one of them",
                          file);
        compile_command_done(&other);
        if (r < 0)
            compile_command_done(out);
    }
    return r;
}

void compile_command_done(struct compile_command *command)
{
    g_clear_pointer(&command->folder, g_free);
    g_clear_pointer(&command->compiler, g_free);
    g_clear_pointer(&command->flags, g_ptr_array_unref);
}
