#include "ctl/preprocess.h"

#include "base/file.h"

#include <errno.h>
#include <unistd.h>

/* With the version of GNU C that Clang claims, the system's headers use nothing that a verifier
 * cannot parse. Without <ctype.h>'s macros, its functions are called, and those have models. */
static const char *const always[] = {"gcc",
                                     "-E",
                                     "-w",
                                     "-fdiagnostics-plain-output",
                                     "-ftrack-macro-expansion=0",
                                     "-U__GNUC__",
                                     "-D__GNUC__=4",
                                     "-U__GNUC_MINOR__",
                                     "-D__GNUC_MINOR__=2",
                                     "-D__NO_CTYPE",
                                     "-D__malloc__(...)=",
                                     NULL};

/* Verifiers disagree on whether these are keywords. Headers that define them get other names, and
 * text from a newer gcc, which takes them for granted, gets the types that they stand for. */
static const char *const floats_renamed[] = {
    "-D_Float32=__vsel_Float32",   "-D_Float64=__vsel_Float64",   "-D_Float32x=__vsel_Float32x",
    "-D_Float64x=__vsel_Float64x", "-D_Float128=__vsel_Float128", NULL};
static const char *const floats_defined[] = {"-D_Float32=float",       "-D_Float64=double",
                                             "-D_Float32x=double",     "-D_Float64x=long double",
                                             "-D_Float128=__float128", NULL};

/* Text that has been preprocessed once may use these as names. */
static const char *const second_time[] = {"-Ulinux", "-Uunix", "-Ui386", NULL};

static void add_words(GPtrArray *command, const char *const *words)
{
    while (*words)
        g_ptr_array_add(command, (char *)*words++);
}

static int add_dialect(GPtrArray *command, const char *path, size_t max_bytes, struct error *error)
{
    if (!g_str_has_suffix(path, ".i")) {
        add_words(command, floats_renamed);
        bool readable = g_str_equal(path, "-") || access(path, R_OK) == 0;
        return readable ? 0 : error_from_errno(error, "cannot read %s", path);
    }
    g_autoptr(GString) text = g_string_new(NULL);
    int r = file_read(path, max_bytes, text, error);
    add_words(command,
              strstr(text->str, "typedef float _Float32") ? floats_renamed : floats_defined);
    add_words(command, second_time);
    return r;
}

static char *first_error(const char *said)
{
    const char *error = strstr(said, "error: ");
    const char *line = error ? memrchr(said, '\n', (size_t)(error - said)) : NULL;
    line = line ? line + 1 : said;
    return g_strndup(line, strcspn(line, "\n"));
}

int preprocess(const char *path, const struct preprocessing *how, GString *into,
               struct error *error)
{
    g_autoptr(GPtrArray) command = g_ptr_array_new_null_terminated(0, NULL, TRUE);
    add_words(command, always);
    int r = add_dialect(command, path, how->max_bytes, error);
    if (r < 0)
        return r;
    bool from_input = g_str_equal(path, "-");
    g_autofree char *named = !from_input && (how->folder || strchr("-@", *path))
                                 ? g_canonicalize_filename(path, NULL)
                                 : g_strdup(path);
    g_ptr_array_add(command, (char *)(how->ilp32 ? "-m32" : "-m64"));
    g_ptr_array_extend(command, (GPtrArray *)how->flags, NULL, NULL);
    add_words(command, (const char *const[]){"-xc", named, NULL});

    g_autofree char *text = NULL;
    g_autofree char *said = NULL;
    g_autoptr(GError) failure = NULL;
    int status;
    if (!g_spawn_sync(how->folder, (char **)command->pdata, NULL,
                      G_SPAWN_SEARCH_PATH | (from_input ? G_SPAWN_CHILD_INHERITS_STDIN : 0), NULL,
                      NULL, &text, &said, &status, &failure))
        return error_set(error, -EIO, "cannot preprocess %s: %s", path, failure->message);
    if (status != 0) {
        g_autofree char *why = first_error(said);
        return error_set(error, -EINVAL, "cannot preprocess %s: %s", path, why);
    }
    if (into->len + strlen(text) > how->max_bytes)
        return error_set(error, -EFBIG,
                         "%s is too large after preprocessing (the limit max_input_mib)", path);
    g_string_append(into, text);
    return 0;
}
