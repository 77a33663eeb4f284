#include "client/smt/flags.h"

#include "base/flag.h"

#include <errno.h>
#include <fnmatch.h>

enum kind {
    SWITCH, /* bool */
    FLAG,   /* protobuf_c_boolean */
    IGNORED,
    REFUSED,
    OPTION,
    TEXT, /* TEXT and the kinds below take a value: after =, after :, or as the next word */
    COUNT,
    SECONDS,
    MILLISECONDS,
    LANGUAGE,
    IGNORED_VALUE,
    OPTION_VALUE,
};

struct flag {
    const char *name;
    enum kind kind;
    size_t offset;
    const char *value, *help; /* for --help; only vsel's own flags have these */
    const char *option;       /* the solver option that the flag sets */
};

#define AT(member) offsetof(struct flags, member)
#define SOLVE(member) AT(caller.solve.member)

static const struct flag own_flags[] = {
    {"--timeout", SECONDS, SOLVE(check_timeout_s), "S",
     .help = "The time limit for each check, in seconds (or $VSEL_TIMEOUT)"},
    {"--solver", TEXT, SOLVE(solver), "NAME", .help = "Run only this solver"},
    {"--cores", COUNT, SOLVE(cores), "N", .help = "The most cores that a check may use"},
    {"--memory", COUNT, SOLVE(memory_mib), "MIB",
     .help = "The memory limit for each solver, in MiB"},
    {"--cross-check", FLAG, SOLVE(cross_check), "",
     .help = "Two different solvers must agree (or $VSEL_CROSS_CHECK=1)"},
    {"--no-cache", FLAG, SOLVE(no_cache), "",
     .help = "Never answer from an earlier result (or $VSEL_NO_CACHE=1)"},
    {"--label", TEXT, SOLVE(label), "TEXT",
     .help = "Tag the checks, for `vselctl history` (or $VSEL_LABEL)"},
    {"--record", TEXT, AT(caller.record), "FILE",
     .help = "Note which solver answered each query (or $VSEL_RECORD)"},
    {"--replay", TEXT, AT(caller.replay), "FILE",
     .help = "Give each query only to the solver noted there (or $VSEL_REPLAY)"},
    {"--socket", TEXT, AT(socket), "PATH", .help = "The daemon's socket (or $VSEL_SOCKET)"},
    {"--version", SWITCH, AT(version), "", .help = "Print the version"},
    {"--help", SWITCH, AT(help), "", .help = "Print this help"},
};

/* How each effect of a solver's flag is carried out. Time limits count wall-clock time, as they do
 * for the real solver. */
static const struct flag effects[] = {
    [FLAG_IGNORED] = {.kind = IGNORED},
    [FLAG_REFUSED] = {.kind = REFUSED},
    [FLAG_VERSION] = {.kind = SWITCH, .offset = AT(version)},
    [FLAG_HELP] = {.kind = SWITCH, .offset = AT(help)},
    [FLAG_OPTION] = {.kind = OPTION},
    [FLAG_IGNORED_VALUE] = {.kind = IGNORED_VALUE},
    [FLAG_OPTION_VALUE] = {.kind = OPTION_VALUE},
    [FLAG_FILE] = {.kind = TEXT, .offset = AT(file)},
    [FLAG_LANGUAGE] = {.kind = LANGUAGE},
    [FLAG_LIMIT_S] = {.kind = SECONDS, .offset = SOLVE(wall_timeout_s)},
    [FLAG_LIMIT_MS] = {.kind = MILLISECONDS, .offset = SOLVE(wall_timeout_s)},
    [FLAG_CHECK_LIMIT_S] = {.kind = SECONDS, .offset = SOLVE(wall_check_timeout_s)},
    [FLAG_CHECK_LIMIT_MS] = {.kind = MILLISECONDS, .offset = SOLVE(wall_check_timeout_s)},
    [FLAG_MEMORY_MIB] = {.kind = COUNT, .offset = SOLVE(memory_mib)},
};

/* The solver flags that tools pass most often. They work whatever name vsel-smt is run under. */
static const struct {
    const char *names; /* joined by | */
    enum flag_effect effect;
} common_flags[] = {
    {"-T", FLAG_LIMIT_S},
    {"--tlimit", FLAG_LIMIT_MS},
    {"-t|--tlimit-per", FLAG_CHECK_LIMIT_MS},
    {"-file", FLAG_FILE},
    {"-h", FLAG_HELP},
    {"-V", FLAG_VERSION},
    {"-L|--lang|--input-language|--output-lang", FLAG_LANGUAGE},
    {"-v", FLAG_IGNORED_VALUE},
    {"-in|-smt2|-st|-nw|-i|-m|-q|--smt2-model-format|--bvconst-in-decimal", FLAG_IGNORED},
};

/* Compares with one of vsel's own flags, ignoring dashes and letter case. Otherwise a misspelt
 * --cross-check would silently be taken for a solver's option. */
static bool is_named(const char *name, const char *word)
{
    for (;; name++, word++) {
        name += strspn(name, "-");
        word += strspn(word, "-_");
        if (!*name || !*word)
            return !*name && !*word;
        if (*name != g_ascii_tolower(*word))
            return false;
    }
}

/* Each find_ function looks `name` up in one list of flags, and sets `*flag` if it is there. */
static bool find_own(const char *name, struct flag *flag)
{
    for (size_t i = 0; i < G_N_ELEMENTS(own_flags); i++) {
        if (is_named(own_flags[i].name, name)) {
            *flag = own_flags[i];
            return true;
        }
    }
    return false;
}

static bool find_common(const char *name, struct flag *flag)
{
    for (size_t i = 0; i < G_N_ELEMENTS(common_flags); i++) {
        g_auto(GStrv) names = g_strsplit(common_flags[i].names, "|", -1);
        if (g_strv_contains((const char *const *)names, name)) {
            *flag = effects[common_flags[i].effect];
            flag->name = name;
            return true;
        }
    }
    return false;
}

static bool find_emulated(const Vsel__Solver *emulated_solver, const char *name, struct flag *flag)
{
    for (size_t i = 0; emulated_solver && i < emulated_solver->n_flags; i++) {
        const Vsel__Flag *listed = emulated_solver->flags[i];
        for (size_t k = 0; k < listed->n_names; k++) {
            if (fnmatch(listed->names[k], name, FNM_EXTMATCH) != 0)
                continue;
            int effect = flag_effect_parse(listed->effect);
            *flag = effects[effect < 0 ? FLAG_REFUSED : effect];
            flag->name = name;
            flag->option = *listed->option ? listed->option : name + strspn(name, "-");
            return true;
        }
    }
    return false;
}

static int set_value(struct flags *flags, const struct flag *flag, const char *value,
                     struct error *error)
{
    void *member = (char *)flags + flag->offset;
    char *end;
    double number = g_ascii_strtod(value, &end);
    bool numeric = flag->kind == COUNT || flag->kind == SECONDS || flag->kind == MILLISECONDS;
    if (numeric && (end == value || *end || !(number >= 0 && number <= UINT32_MAX)))
        return error_set(error, -EINVAL, "%s takes a number, not \"%s\"", flag->name, value);
    if (flag->kind == LANGUAGE && !g_str_has_prefix(value, "smt") && !g_str_equal(value, "auto"))
        return error_set(error, -EINVAL, "vsel-smt reads only SMT-LIB, not %s", value);

    if (flag->kind == OPTION_VALUE)
        g_ptr_array_add(flags->options, g_strconcat(flag->option, "=", value, NULL));
    else if (flag->kind == TEXT)
        *(const char **)member = value;
    else if (flag->kind == COUNT)
        *(uint32_t *)member = (uint32_t)number;
    else if (numeric)
        *(double *)member = flag->kind == SECONDS ? number : number / 1000;
    return 0;
}

static bool is_number(const char *word)
{
    return word && *word && !word[strspn(word, G_CSET_DIGITS)] &&
           !g_file_test(word, G_FILE_TEST_EXISTS);
}

/* --name, --no-name, --name=value and --name NUMBER are cvc5's ways to set an option. */
static void add_long_option(struct flags *flags, char *const **words)
{
    const char *name = **words + strlen("--");
    char *option;
    if (strchr(name, '='))
        option = g_strdup(name);
    else if (is_number((*words)[1]))
        option = g_strconcat(name, "=", *++*words, NULL);
    else if (g_str_has_prefix(name, "no-"))
        option = g_strconcat(name + strlen("no-"), "=false", NULL);
    else
        option = g_strconcat(name, "=true", NULL);
    g_ptr_array_add(flags->options, option);
}

static int turn_on(struct flags *flags, const struct flag *flag, struct error *error)
{
    if (flag->kind == REFUSED)
        return error_set(error, -EINVAL,
                         "%s is not supported, since vsel-smt only answers SMT-LIB commands; run "
                         "the solver itself",
                         flag->name);
    if (flag->kind == SWITCH)
        *(bool *)((char *)flags + flag->offset) = true;
    else if (flag->kind == FLAG)
        *(protobuf_c_boolean *)(void *)((char *)flags + flag->offset) = true;
    else if (flag->kind == OPTION)
        g_ptr_array_add(flags->options, g_strconcat(flag->option, "=true", NULL));
    return 0;
}

/* `attached` is the value in the flag's own word, as in -T:5, or NULL. If the value is the next
 * word instead, `*words` moves on to it. */
static int apply(struct flags *flags, const struct flag *flag, const char *attached,
                 char *const **words, struct error *error)
{
    if (flag->kind < TEXT && flag->kind != REFUSED && attached)
        return error_set(error, -EINVAL, "%s takes no value", flag->name);
    if (flag->kind == IGNORED && is_number((*words)[1])) /* an optional number, as in -v 2 */
        ++*words;
    if (flag->kind < TEXT)
        return turn_on(flags, flag, error);
    if (!attached && !(*words)[1])
        return error_set(error, -EINVAL, "%s needs a value", flag->name);
    return set_value(flags, flag, attached ? attached : *++*words, error);
}

/* Reads short flags that are joined as getopt allows, such as -iq and -s5. */
static int take_letters(struct flags *flags, char *const **words,
                        const Vsel__Solver *emulated_solver, struct error *error)
{
    const char *word = **words;
    int r = 0;
    for (const char *letter = word + 1; r == 0 && *letter; letter++) {
        const char name[] = {'-', *letter, '\0'};
        struct flag flag;
        if (!find_emulated(emulated_solver, name, &flag))
            return error_set(error, -EINVAL, "unknown flag %s; see --help", word);
        if (flag.kind >= TEXT)
            return apply(flags, &flag, letter[1] ? letter + 1 : NULL, words, error);
        r = turn_on(flags, &flag, error);
    }
    return r;
}

static int take_flag(struct flags *flags, char *const **words, const Vsel__Solver *emulated_solver,
                     struct error *error)
{
    const char *word = **words;
    size_t length = strcspn(word, ":=");
    g_autofree char *name = g_strndup(word, length);
    struct flag flag;
    if (find_emulated(emulated_solver, name, &flag) || find_own(name, &flag) ||
        find_common(name, &flag))
        return apply(flags, &flag, word[length] ? word + length + 1 : NULL, words, error);
    if (word[1] != '-')
        return take_letters(flags, words, emulated_solver, error);
    add_long_option(flags, words);
    return 0;
}

/* Whether the word is one of Z3's NAME=VALUE settings, and not a file with = in its name. */
static bool is_setting(const char *word)
{
    size_t length = strspn(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._-");
    return length > 0 && word[length] == '=' && !g_file_test(word, G_FILE_TEST_EXISTS);
}

const char *flags_find_socket(char *const *words)
{
    const char *socket = NULL;
    for (; *words && !g_str_equal(*words, "--"); words++) {
        size_t length = strcspn(*words, ":=");
        g_autofree char *name = g_strndup(*words, length);
        if (*name == '-' && is_named("--socket", name))
            socket = (*words)[length] ? *words + length + 1 : words[1];
    }
    return socket;
}

int flags_parse(struct flags *flags, char *const *words, const Vsel__Solver *emulated_solver,
                struct error *error)
{
    *flags = (struct flags){.caller.solve = VSEL__SOLVE__INIT,
                            .options = g_ptr_array_new_with_free_func(g_free)};
    int r = 0;
    for (bool only_files = false; r == 0 && *words; words++) {
        if (!only_files && g_str_equal(*words, "--"))
            only_files = true;
        else if (!only_files && **words == '-' && (*words)[1])
            r = take_flag(flags, &words, emulated_solver, error);
        else if (!only_files && is_setting(*words))
            g_ptr_array_add(flags->options, g_strdup(*words));
        else if (flags->file)
            r = error_set(error, -EINVAL, "expected one file, not both %s and %s", flags->file,
                          *words);
        else
            flags->file = *words;
    }
    if (g_strcmp0(flags->file, "-") == 0)
        flags->file = NULL;
    flags->caller.solve.n_options = flags->options->len;
    flags->caller.solve.options = (char **)flags->options->pdata;
    return r;
}

void flags_done(struct flags *flags)
{
    caller_done(&flags->caller);
    g_ptr_array_unref(flags->options);
}

void flags_print_help(FILE *out)
{
    fputs("Usage: vsel-smt [FLAG...] [FILE]\n\n"
          "Acts as an SMT solver: it answers the SMT-LIB commands in FILE or on standard input.\n"
          "The daemon vseld chooses and runs the real solvers.\n\n",
          out);
    for (const struct flag *flag = own_flags; flag < own_flags + G_N_ELEMENTS(own_flags); flag++) {
        g_autofree char *usage = g_strconcat(flag->name, " ", flag->value, NULL);
        fprintf(out, "  %-15s %s\n", usage, flag->help);
    }
    fputs(
        "\nIt also takes the usual flags of Z3 (-in, -smt2, -T:S, -t:MS, NAME=VALUE) and of cvc5\n"
        "(--lang, --tlimit, --tlimit-per, --NAME=VALUE). Run through a link named after a\n"
        "solver, such as z3, it reads flags and formats replies as that solver does.\n"
        "Exit status: 0 success, 1 the script had an error, 2 bad usage, 3 the daemon failed or\n"
        "cannot be reached, 4 solvers disagree.\n",
        out);
}
