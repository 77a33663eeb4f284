#include "standin/flags.h"

#include <errno.h>

enum kind {
    SWITCH, /* bool */
    FLAG,   /* protobuf_c_boolean */
    IGNORED,
    TEXT, /* this and the rest take a value, after =, after : or as the next word */
    COUNT,
    SECONDS,
    MILLISECONDS,
    LANGUAGE,
    IGNORED_VALUE,
};

struct flag {
    const char *name;
    enum kind kind;
    size_t offset;
    const char *value, *help; /* only vsel's own have these */
};

#define AT(member) offsetof(struct flags, member)
#define SOLVE(member) AT(caller.solve.member)

static const struct flag known[] = {
    {"--timeout", SECONDS, SOLVE(check_timeout_s), "S",
     "The time limit for each check (or $VSEL_TIMEOUT)"},
    {"--solver", TEXT, SOLVE(solver), "NAME", "Run only this solver"},
    {"--cores", COUNT, SOLVE(cores), "N", "The most cores that a check may use"},
    {"--memory", COUNT, SOLVE(memory_mib), "MIB", "The memory limit for each solver"},
    {"--cross-check", FLAG, SOLVE(cross_check), "",
     "Two solver programs must agree (or $VSEL_CROSS_CHECK=1)"},
    {"--no-cache", FLAG, SOLVE(no_cache), "", "Use no earlier result (or $VSEL_NO_CACHE=1)"},
    {"--label", TEXT, SOLVE(label), "TEXT", "For `vselctl history` (or $VSEL_LABEL)"},
    {"--record", TEXT, AT(caller.record), "FILE",
     "Add which solver answered each query (or $VSEL_RECORD)"},
    {"--replay", TEXT, AT(caller.replay), "FILE",
     "Give each query to that solver alone (or $VSEL_REPLAY)"},
    {"--socket", TEXT, AT(socket), "PATH", "The daemon's socket (or $VSEL_SOCKET)"},
    {"--version", SWITCH, AT(version), "", "Print the version"},
    {"--help", SWITCH, AT(help), "", "Print this"},

    /* Z3. Its -memory and -version are matched above, where dashes do not count. */
    {"-T", SECONDS, .offset = SOLVE(timeout_s)},
    {"-t", MILLISECONDS, .offset = SOLVE(check_timeout_s)},
    {"-file", TEXT, .offset = AT(file)},
    {"-h", SWITCH, .offset = AT(help)},
    {"-in", .kind = IGNORED},
    {"-smt2", .kind = IGNORED},
    {"-st", .kind = IGNORED},
    {"-nw", .kind = IGNORED},
    {"-v", .kind = IGNORED_VALUE},

    /* cvc5 */
    {"--tlimit", MILLISECONDS, .offset = SOLVE(timeout_s)},
    {"--tlimit-per", MILLISECONDS, .offset = SOLVE(check_timeout_s)},
    {"--lang", .kind = LANGUAGE},
    {"--input-language", .kind = LANGUAGE},
    {"-L", .kind = LANGUAGE},
    {"--output-lang", .kind = LANGUAGE},
    {"-V", SWITCH, .offset = AT(version)},
    {"-i", .kind = IGNORED},
    {"-m", .kind = IGNORED},
    {"-q", .kind = IGNORED},

    /* Yices */
    {"--smt2-model-format", .kind = IGNORED},
    {"--bvconst-in-decimal", .kind = IGNORED},
};

/* A misspelt --cross-check must not pass for some solver's option. */
static bool is_named(const struct flag *flag, const char *word, size_t length)
{
    const char *name = flag->name;
    if (!flag->help)
        return strlen(name) == length && strncmp(name, word, length) == 0;
    for (const char *end = word + length;; name++, word++) {
        name += strspn(name, "-");
        while (word < end && (*word == '-' || *word == '_'))
            word++;
        if (!*name || word == end)
            return !*name && word == end;
        if (*name != g_ascii_tolower(*word))
            return false;
    }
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

    if (flag->kind == TEXT)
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

/* Moves `*words` past a value that it takes from there. */
static int take_flag(struct flags *flags, char *const **words, struct error *error)
{
    const char *word = **words;
    size_t length = strcspn(word, ":=");
    const struct flag *flag = known;
    while (flag < known + G_N_ELEMENTS(known) && !is_named(flag, word, length))
        flag++;
    if (flag == known + G_N_ELEMENTS(known)) {
        if (word[1] != '-')
            return error_set(error, -EINVAL, "unknown flag %s; see --help", word);
        add_long_option(flags, words);
        return 0;
    }

    if (flag->kind < TEXT && word[length])
        return error_set(error, -EINVAL, "%s takes no value", flag->name);
    if (flag->kind == SWITCH)
        *(bool *)((char *)flags + flag->offset) = true;
    else if (flag->kind == FLAG)
        *(protobuf_c_boolean *)(void *)((char *)flags + flag->offset) = true;
    if (flag->kind < TEXT)
        return 0;
    if (!word[length] && !(*words)[1])
        return error_set(error, -EINVAL, "%s needs a value", flag->name);
    return set_value(flags, flag, word[length] ? word + length + 1 : *++*words, error);
}

/* Z3 takes NAME=VALUE. A file's name can have a = too. */
static bool is_setting(const char *word)
{
    size_t length = strspn(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._-");
    return length > 0 && word[length] == '=' && !g_file_test(word, G_FILE_TEST_EXISTS);
}

int flags_parse(struct flags *flags, char *const *words, struct error *error)
{
    *flags = (struct flags){.caller.solve = VSEL__SOLVE__INIT,
                            .options = g_ptr_array_new_with_free_func(g_free)};
    int r = 0;
    for (bool only_files = false; r == 0 && *words; words++) {
        if (!only_files && g_str_equal(*words, "--"))
            only_files = true;
        else if (!only_files && **words == '-' && (*words)[1])
            r = take_flag(flags, &words, error);
        else if (!only_files && is_setting(*words))
            g_ptr_array_add(flags->options, g_strdup(*words));
        else if (flags->file)
            r = error_set(error, -EINVAL, "it takes one file, not both %s and %s", flags->file,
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
    fputs(
        "Usage: vsel-smt [FLAG...] [FILE]\n\n"
        "Answers SMT-LIB commands from FILE or standard input as a solver does, through vseld.\n\n",
        out);
    for (const struct flag *flag = known; flag->help; flag++) {
        g_autofree char *usage = g_strconcat(flag->name, " ", flag->value, NULL);
        fprintf(out, "  %-15s %s\n", usage, flag->help);
    }
    fputs(
        "\nIt also takes the usual flags of Z3 (-in, -smt2, -T:S, -t:MS, NAME=VALUE) and of cvc5\n"
        "(--lang, --tlimit, --tlimit-per, --NAME=VALUE), so it works through a link named after "
        "one.\n"
        "Exit status: 0 success, 1 the script had an error, 2 bad usage, 3 the daemon failed or\n"
        "cannot be reached, 4 a conflict.\n",
        out);
}
