#include "client/ctl/c/preprocess.h"

#include "base/file.h"
#include "base/paths.h"
#include "base/property.h"
#include "client/lib/capture.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

/* The first three flags turn off the C library's macros and inline functions, so that the program
 * calls the real functions, which the verifiers model. The last two remove what some verifiers
 * cannot read: the attribute malloc with arguments, and __builtin_isfinite. */
static const char *const always[] = {"-fno-inline",
                                     "-U_FORTIFY_SOURCE",
                                     "-D__NO_CTYPE",
                                     "-D__malloc__(...)=",
                                     "-D__builtin_isfinite=__finite",
                                     NULL};

/* Verifiers disagree on whether _Float32 and the like are keywords. Where the headers define these
 * types, as they do for Clang, they are renamed. For gcc, which has them built in, they become the
 * matching standard types. long double will do for _Float128, since no verifier is trusted on
 * either. */
static const char *const floats_renamed[] = {
    "-D_Float32=__vsel_Float32",   "-D_Float64=__vsel_Float64",   "-D_Float32x=__vsel_Float32x",
    "-D_Float64x=__vsel_Float64x", "-D_Float128=__vsel_Float128", NULL};
static const char *const floats_defined[] = {"-D_Float32=float",        "-D_Float64=double",
                                             "-D_Float32x=double",      "-D_Float64x=long double",
                                             "-D_Float128=long double", NULL};

/* A .i file may use these predefined macros as ordinary names. */
static const char *const second_time[] = {"-Ulinux", "-Uunix", "-Ui386", NULL};

/* Matches an ACSL annotation: a comment that starts with @ and one of ACSL's keywords, unlike those
 * of Doxygen or Splint. Literals and other comments are skipped. */
#define ANNOTATION                                                                                 \
    "/[*/]@(?:[\\s@]|//.*\\n)*+(?:assert|check|admit|requires|ensures|assigns|allocates|frees|"    \
    "exits|behavior|terminates|decreases|loop|invariant|ghost|for|lemma|predicate|logic|"          \
    "axiomatic|inductive|(?:global|type|weak|strong)\\s+\\w+)[\\s(\\\\!*+~-]|"                     \
    "(?:\"(?:[^\"\\\\\\n]|\\\\.)*+\"|'(?:[^'\\\\\\n]|\\\\.)*+'|//.*|/\\*(?s:.*?)\\*/)(*SKIP)(*F)"

static void add_words(GPtrArray *command, const char *const *words)
{
    while (*words)
        g_ptr_array_add(command, (char *)*words++);
}

static GPtrArray *begin_command(const struct preprocessing *how)
{
    GPtrArray *command = g_ptr_array_new_null_terminated(0, NULL, TRUE);
    add_words(command, (const char *const[]){how->compiler, "-E", "-w", NULL});
    g_ptr_array_extend(command, (GPtrArray *)how->flags, NULL, NULL);
    return command;
}

static char *first_error(const char *said)
{
    const char *error = strstr(said, "error: ");
    const char *line = error ? memrchr(said, '\n', (size_t)(error - said)) : NULL;
    line = line ? line + 1 : said + strspn(said, "\n");
    return g_strndup(line, strcspn(line, "\n"));
}

/* Appends the compiler's output to `into`, up to the limit. `input` is a file to read as standard
 * input, or -1. */
static int run(const GPtrArray *command, const struct preprocessing *how, int input, GString *into,
               struct error *error)
{
    if (input >= 0)
        lseek(input, 0, SEEK_SET);
    g_autoptr(GString) said = g_string_new(NULL);
    struct capture capture = {(const char *const *)command->pdata, how->folder, input,
                              how->max_bytes - into->len};
    int r = capture_output(&capture, into, said, error);
    if (r != -EINVAL || !said->len)
        return r;
    g_autofree char *why = first_error(said->str);
    return error_set(error, r, "%s", why);
}

static int list_macros(const struct preprocessing *how, char **macros, struct error *error)
{
    g_autoptr(GPtrArray) command = begin_command(how);
    add_words(command, (const char *const[]){"-dM", "-xc", "/dev/null", NULL});
    GString *text = g_string_new(NULL);
    int r = run(command, &(struct preprocessing){.folder = how->folder, .max_bytes = G_MAXSSIZE},
                -1, text, error);
    *macros = g_string_free(text, FALSE);
    return r;
}

static bool defines(const char *macros, const char *name)
{
    g_autofree char *line = g_strconcat("#define ", name, NULL);
    const char *found = macros;
    while ((found = strstr(found, line)) && !g_ascii_isspace(found[strlen(line)]))
        found++;
    return found;
}

/* Whether a * b + c may be rounded only once. gcc does that when it optimises GNU C. */
static bool fuses(const struct preprocessing *how, const char *macros)
{
    return (defines(macros, "__FMA__") || defines(macros, "__FMA4__") ||
            defines(macros, "__AVX512F__") || defines(macros, "__ARM_FEATURE_FMA")) &&
           (how->is_clang ||
            (defines(macros, "__OPTIMIZE__") && !defines(macros, "__STRICT_ANSI__"))) &&
           !g_ptr_array_find_with_equal_func((GPtrArray *)how->flags, "-ffp-contract=off",
                                             g_str_equal, NULL);
}

int preprocess_find_target(struct preprocessing *how, struct error *error)
{
    g_autofree char *macros = NULL;
    int r = list_macros(how, &macros, error);
    if (r < 0)
        return error_set(error, r, "cannot run its compiler %s: %s", how->compiler, error->message);
    bool lp64 = defines(macros, "__LP64__"),
         has_unsigned_char = defines(macros, "__CHAR_UNSIGNED__");
    how->ilp32 = defines(macros, "__i386__") || defines(macros, "__ARM_EABI__");
    how->arm = defines(macros, "__ARMEL__") || defines(macros, "__AARCH64EL__");
    bool is_x86 = defines(macros, "__linux__") &&
                  (defines(macros, "__i386__") || defines(macros, "__x86_64__"));
    if (how->ilp32 == lp64 || (how->arm ? !has_unsigned_char : !is_x86 || has_unsigned_char))
        return error_set(error, -ENOTSUP,
                         "%s builds it for another target; the verifiers know only Linux on x86 "
                         "with a signed char, and little-endian Arm with an unsigned one",
                         how->compiler);
    how->short_enums = defines(macros, "__ARM_SIZEOF_MINIMAL_ENUM 1");
    how->is_clang = defines(macros, "__clang__");
    how->excess_precision = !defines(macros, "__FLT_EVAL_METHOD__ 0") || fuses(how, macros);
    return 0;
}

static int add_dialect(GPtrArray *command, const char *path, const struct preprocessing *how,
                       struct error *error)
{
    if (!g_str_has_suffix(path, ".i")) {
        add_words(command, how->is_clang ? floats_renamed : floats_defined);
        bool readable = g_str_equal(path, "-") || access(path, R_OK) == 0;
        return readable ? 0 : error_from_errno(error, "cannot read %s", path);
    }
    g_autoptr(GString) text = g_string_new(NULL);
    int r = file_read(path, how->max_bytes, text, error);
    add_words(command,
              strstr(text->str, "typedef float _Float32") ? floats_renamed : floats_defined);
    add_words(command, second_time);
    return r;
}

/* Fails with the file and line of `at`, as the line marker before it gives them. */
static int refuse_annotation(const char *text, const char *at, struct error *error)
{
    g_autoptr(GRegex) marker = g_regex_new("^# (\\d+) \"(.*)\"", G_REGEX_RAW, 0, NULL);
    g_autofree char *before = g_strndup(text, (size_t)(at - text));
    g_auto(GStrv) lines = g_strsplit(before, "\n", -1);
    g_auto(GStrv) place = NULL;
    size_t below = 0;
    for (size_t i = g_strv_length(lines); !place && i > 0; i--, below++)
        if (g_regex_match(marker, lines[i - 1], 0, NULL))
            place = g_regex_split(marker, lines[i - 1], 0);
    g_autofree char *file = g_strcompress(place ? place[2] : "input");
    return error_set(
        error, -ENOTSUP, "%s:%zu: vsel does not check ACSL annotations; write this one as assert()",
        file, place ? (size_t)g_ascii_strtoull(place[1], NULL, 10) + below - 2 : below);
}

/* Refuses ACSL annotations. That takes a second run of the preprocessor, because keeping comments
 * (-C) can change its other output. */
static int check_comments(GPtrArray *command, const struct preprocessing *how, int input,
                          struct error *error)
{
    g_autoptr(GString) output = g_string_new(NULL);
    g_ptr_array_add(command, (char *)"-C");
    int r = run(command, how, input, output, error);
    const char *text = output->str;
    if (r < 0 && r != -EINVAL) /* with -EINVAL a comment broke a macro; the rest is usable */
        return r;
    g_autoptr(GRegex) annotation = g_regex_new(ANNOTATION, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int at = 0;
    if (!g_regex_match(annotation, text, 0, &match))
        return 0;
    g_match_info_fetch_pos(match, 0, &at, NULL);
    return refuse_annotation(text, text + at, error);
}

/* Copies standard input to a file that can be read more than once, and returns its descriptor. */
static int copy_standard_input(size_t max_bytes, struct error *error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    int r = file_read("-", max_bytes, text, error);
    if (r < 0)
        return r;
    int copy = memfd_create("input", MFD_CLOEXEC);
    if (copy >= 0 && write(copy, text->str, text->len) == (ssize_t)text->len)
        return copy;
    r = error_from_errno(error, "cannot keep standard input");
    if (copy >= 0)
        close(copy);
    return r;
}

int preprocess(const char *path, const struct preprocessing *how, GString *into,
               struct error *error)
{
    g_autoptr(GPtrArray) command = begin_command(how);
    int r = add_dialect(command, path, how, error);
    if (r < 0)
        return r;
    bool from_input = g_str_equal(path, "-");
    g_autofree char *named = !from_input && (how->folder || strchr("-@", *path))
                                 ? g_canonicalize_filename(path, NULL)
                                 : g_strdup(path);
    /* Leave the folder out of __FILE__, so that moving a program does not change its text. */
    g_autofree char *folder = g_path_get_dirname(named);
    g_autofree char *unplaced = g_strconcat("-fmacro-prefix-map=", folder, "/=", NULL);
    g_autofree char *headers = path_builtin_headers();
    add_words(command, always);
    if (!how->arm)
        g_ptr_array_add(command, (char *)(how->ilp32 ? "-m32" : "-m64"));
    if (how->short_enums)
        g_ptr_array_add(command, (char *)"-Denum=enum __attribute__((__packed__))");
    add_words(command, (const char *const[]){unplaced, "-isystem", headers, "-xc", named, NULL});

    int input = from_input ? copy_standard_input(how->max_bytes, error) : -1;
    if (from_input && input < 0)
        return input;
    r = run(command, how, input, into, error);
    if (r == -EFBIG)
        error_describe(error, "%s is too large after preprocessing (the limit max_input_mib)",
                       path);
    else if (r < 0)
        error_describe(error, "cannot preprocess %s: %s", path, error->message);
    else if (how->refuse_annotations)
        r = check_comments(command, how, input, error);
    if (r == 0 && how->excess_precision)
        g_string_append(into, "typedef int " PROPERTY_EXCESS_PRECISION ";\n");
    if (from_input)
        close(input);
    return r;
}
