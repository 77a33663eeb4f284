#include "smt/option.h"

#include <errno.h>

enum { MAX_NAME = 200, MAX_OPTIONS = 1000 };

/* vsel acknowledges commands itself, owns the channels and the scopes, and turns on what follow-ups
 * need. */
static const char *own_patterns[] = {
    "print-success",
    "*-output-channel",
    "verbosity",
    "global-@(declarations|decls)",
    "interactive-mode",
    "produce-@(models|assignments|unsat-cores|unsat-assumptions|proofs|assertions)",
};

static size_t match(const struct texts *patterns, const char *name)
{
    g_autofree char *dashed = g_strdelimit(g_strdup(name), "_", '-');
    g_autofree char *scored = g_strdelimit(g_strdup(name), "-", '_');
    size_t with_dashes = patterns_match(patterns, dashed, NULL);
    size_t with_scores = patterns_match(patterns, scored, NULL);
    return MAX(with_dashes, with_scores);
}

static unsigned prints_of(const struct solver *solver, const char *name)
{
    unsigned prints = 0;
    for (unsigned what = 0; what < PRINTS_COUNT; what++)
        prints |= match(&solver->printing_options[what], name) ? 1U << what : 0;
    return prints;
}

static char plain_letter(char letter)
{
    return (char)(letter == '_' ? '-' : g_ascii_tolower(letter));
}

static guint hash_name(const void *name)
{
    guint hash = 0;
    for (const char *letter = name; *letter; letter++)
        hash = hash * 31 + (guchar)plain_letter(*letter);
    return hash;
}

static gboolean names_equal(const void *one, const void *other)
{
    const char *left = one, *right = other;
    for (; *left && plain_letter(*left) == plain_letter(*right); right++)
        left++;
    return !*left && !*right;
}

/* Either letter case matches, and - matches _. */
static enum smt_option_class claim_of(const struct solver *solver, const char *name)
{
    if (match(&solver->ignored_options, name) || prints_of(solver, name))
        return SMT_OPTION_IGNORED;
    if (match(&solver->limit_options, name))
        return SMT_OPTION_LIMIT;
    size_t tuning = match(&solver->tuning_options, name);
    size_t meaning = match(&solver->meaning_options, name);
    if (meaning && meaning >= tuning)
        return SMT_OPTION_MEANING;
    return tuning ? SMT_OPTION_TUNING : SMT_OPTION_UNCLAIMED;
}

static struct smt_option *classify(const struct config *config,
                                   const struct solver *emulated_solver, const char *name)
{
    struct smt_option *option = g_new0(struct smt_option, 1);
    option->name = g_strdup(name);
    option->stances = g_new0(struct smt_stance, config->solvers->len);
    if (match(&(struct texts){own_patterns, G_N_ELEMENTS(own_patterns)}, name)) {
        option->class = SMT_OPTION_IGNORED;
        option->prints = names_equal(name, "print-success") ? 1U << PRINTS_SUCCESS : 0;
        return option;
    }
    for (size_t i = 0; i < config->solvers->len; i++) {
        const struct solver *solver = config->solvers->pdata[i];
        enum smt_option_class claim = option->stances[i].claim = claim_of(solver, name);
        option->class = MAX(option->class, claim);
        option->prints |=
            !emulated_solver || solver == emulated_solver ? prints_of(solver, name) : 0;
        option->outlives_reset |= claim && solver->options_outlive_reset;
    }
    return option;
}

static void unset(struct smt_option *option)
{
    g_clear_pointer(&option->command, g_free);
    g_clear_pointer(&option->value, g_free);
}

static void free_option(void *data)
{
    struct smt_option *option = data;
    unset(option);
    g_free(option->name);
    g_free(option->stances);
    g_free(option);
}

void smt_options_init(struct smt_options *options, const struct config *config)
{
    *options = (struct smt_options){config, .all = g_ptr_array_new_with_free_func(free_option),
                                    .by_name = g_hash_table_new(hash_name, names_equal)};
}

void smt_options_done(struct smt_options *options)
{
    g_hash_table_unref(options->by_name);
    g_ptr_array_unref(options->all);
}

bool smt_name_is_plain(const char *name, size_t max_length)
{
    size_t length = strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "~!@$%^&*_-+=<>.?/");
    return length > 0 && length < max_length && !name[length];
}

int smt_options_set(struct smt_options *options, const struct smt_command *command,
                    struct error *error)
{
    enum { MAX_BYTES = 4096 };
    if (command->length > MAX_BYTES)
        return error_set(error, -EINVAL, "a set-option can have at most %d bytes", MAX_BYTES);
    g_autofree char *keyword = smt_command_atom(command, 1);
    g_autofree char *value = smt_command_atom(command, 2);
    g_autofree char *extra = smt_command_atom(command, 3);
    if (!keyword || keyword[0] != ':' || !smt_name_is_plain(keyword + 1, MAX_NAME) || extra)
        return error_set(error, -EINVAL, "expected (set-option :name value)");

    struct smt_option *option = g_hash_table_lookup(options->by_name, keyword + 1);
    if (!option) {
        if (options->all->len == MAX_OPTIONS)
            return error_set(error, -EINVAL, "a script can set at most %d options", MAX_OPTIONS);
        option = classify(options->config, options->emulated_solver, keyword + 1);
        g_ptr_array_add(options->all, option);
        g_hash_table_insert(options->by_name, option->name, option);
    }
    if (option->class == SMT_OPTION_LIMIT &&
        !(value && g_ascii_string_to_unsigned(value, 10, 0, G_MAXUINT64, NULL, NULL)))
        return error_set(error, -EINVAL, "%s takes a whole number of milliseconds", keyword);

    options->eligibility_serial += !option->command;
    bool changes = !value || g_strcmp0(value, option->value) != 0;
    for (size_t i = 0; changes && i < options->config->solvers->len; i++)
        option->stances[i].accepted = option->stances[i].refused = false;
    if (changes && (option->class == SMT_OPTION_MEANING || option->class == SMT_OPTION_UNCLAIMED))
        options->meaning_serial = options->serial + 1;
    unset(option);
    option->command = smt_command_copy(command);
    option->value = g_steal_pointer(&value);
    option->serial = ++options->serial;
    /* Turning off a mode that implies success leaves that on. */
    unsigned kept = names_equal(option->name, "print-success") ? 0 : 1U << PRINTS_SUCCESS;
    options->prints &= ~option->prints | kept;
    options->prints |= g_strcmp0(option->value, "true") == 0 ? option->prints : 0;
    return 0;
}

void smt_options_keep(struct smt_options *options)
{
    for (size_t i = 0; i < options->all->len; i++)
        ((struct smt_option *)options->all->pdata[i])->outlives_reset = true;
}

void smt_options_reset(struct smt_options *options, bool keeps_success)
{
    for (size_t i = 0; i < options->all->len; i++) {
        struct smt_option *option = options->all->pdata[i];
        if (option->outlives_reset || (keeps_success && option->prints & 1U << PRINTS_SUCCESS))
            continue;
        options->prints &= ~option->prints;
        unset(option);
    }
    options->eligibility_serial++;
}

const char *smt_options_value(const struct smt_options *options, const char *name)
{
    const struct smt_option *option = g_hash_table_lookup(options->by_name, name);
    return option ? option->value : NULL;
}

bool smt_options_is_on(const struct smt_options *options, const char *name)
{
    return g_strcmp0(smt_options_value(options, name), "true") == 0;
}

double smt_options_limit_s(const struct smt_options *options)
{
    const struct smt_option *latest = NULL;
    for (size_t i = 0; i < options->all->len; i++) {
        const struct smt_option *option = options->all->pdata[i];
        if (option->class == SMT_OPTION_LIMIT && option->value &&
            (!latest || option->serial > latest->serial))
            latest = option;
    }
    return latest ? g_ascii_strtod(latest->value, NULL) / 1000 : 0;
}

bool smt_option_matters(const struct smt_option *option)
{
    return option->command && option->class < SMT_OPTION_LIMIT;
}

bool smt_options_has(const struct smt_options *options, enum smt_option_class class)
{
    for (size_t i = 0; i < options->all->len; i++) {
        const struct smt_option *option = options->all->pdata[i];
        if (option->command && option->class == class)
            return true;
    }
    return false;
}

bool smt_option_is_harmless(const struct config *config, const char *name)
{
    if (!smt_name_is_plain(name, MAX_NAME))
        return false;
    struct smt_option *option = classify(config, NULL, name);
    bool harmless = option->class != SMT_OPTION_IGNORED;
    free_option(option);
    return harmless;
}
