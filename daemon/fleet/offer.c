#include "fleet/offer.h"

#include <errno.h>
#include <sys/utsname.h>

/* Stands for the next path in the worker's own `command`, such as that of a jar file. */
#define PATH_WORD "/"

char *offer_name(const struct solver *solver)
{
    static struct utsname system;
    if (!*system.machine)
        uname(&system);
    return g_strjoin(" ", solver->base.name, solver->version, system.machine, NULL);
}

/* As on a shared server, others' programs are run only if the administrator has allowed that. */
static const char *find_objection(const struct config *config,
                                  const struct configuration *configuration)
{
    const struct solver *solver = configuration->solver;
    if (solver->verifier.runs_program &&
        !patterns_match(&config->settings.solvers_on, solver->base.name, NULL))
        return "the setting solvers_on does not name it";
    return configuration_left_out(config, configuration);
}

char **offer_list(const struct config *config)
{
    GPtrArray *names = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    for (size_t i = 0; i < config->solvers->len; i++) {
        const struct solver *solver = config->solvers->pdata[i];
        if (!find_objection(config, &solver->base))
            g_ptr_array_add(names, offer_name(solver));
    }
    return (char **)g_ptr_array_free(names, FALSE);
}

static bool is_own_path(const struct solver *solver, const char *word)
{
    return *word == '/' && g_strv_contains(solver->command.items, word);
}

void wish_init(struct wish *wish, const struct launch *launch)
{
    *wish = (struct wish){PEER__START__INIT, PEER__FILES__INIT};
    Peer__Start *start = &wish->start;
    start->configuration = (char *)launch->configuration->name;
    start->words = g_new(char *, g_strv_length((char **)launch->words));
    for (char *const *word = launch->words + 1; *word; word++)
        start->words[start->n_words++] =
            is_own_path(launch->configuration->solver, *word) ? (char *)PATH_WORD : *word;
    const struct launch_files *files = launch->files;
    if (!files)
        return;
    start->files = &wish->files;
    start->files->n_units = files->units.count;
    start->files->units = (char **)files->units.items;
    start->files->entry = (char *)files->entry;
    start->files->ilp32 = files->ilp32;
    start->files->wants_witness = files->wants_witness;
    start->files->endings = files->endings;
    start->files->has_contracts = files->has_contracts;
    start->files->has_loop_contracts = files->has_loop_contracts;
    start->files->enforced = (char *)files->enforced;
    start->files->n_assumed = files->assumed.count;
    start->files->assumed = (char **)files->assumed.items;
}

void wish_done(struct wish *wish)
{
    g_free(wish->start.words);
}

/* Every word that the daemon itself might put into the configuration's command line. */
static GPtrArray *list_known_words(const struct configuration *configuration)
{
    const struct solver *solver = configuration->solver;
    const struct verifier *verifier = &solver->verifier;
    GPtrArray *words = configuration_command(configuration);
    const struct texts *const lists[] = {&solver->incremental_flags, &verifier->ilp32_flags,
                                         &verifier->lp64_flags,      &verifier->arm32_flags,
                                         &verifier->arm64_flags,     &verifier->entry_flags,
                                         &verifier->file_flags,      &verifier->witness_flags};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        texts_append(words, lists[i]);
    for (const struct version_note *note = NULL; (note = solver_next_note(solver, note));)
        texts_append(words, &note->value_flags);
    for (size_t i = 0; i < solver->unsound.count; i++)
        texts_append(words, &((const struct known_fault *)solver->unsound.items)[i].cure);
    const struct property_setup *setups = verifier->properties.items;
    for (size_t i = 0; i < verifier->properties.count; i++) {
        texts_append(words, &setups[i].flags);
        texts_append(words, &setups[i].strict_flags);
    }
    if (verifier->unwind_flag)
        g_ptr_array_add(words, (char *)verifier->unwind_flag);
    return words;
}

/* A function, a number, or a file in the run's own folder. */
static bool is_plain_name(const char *word)
{
    return *word && *word != '.' &&
           !word[strspn(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_.")];
}

static bool are_plain_names(char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!is_plain_name(words[i]))
            return false;
    return true;
}

static int admit_words(const struct configuration *configuration, const Peer__Start *start,
                       GPtrArray *words, struct error *error)
{
    const struct solver *solver = configuration->solver;
    g_autoptr(GPtrArray) known = list_known_words(configuration);
    g_ptr_array_add(words, known->pdata[0]);
    const char **path = solver->command.items + 1;
    for (size_t i = 0; i < start->n_words; i++) {
        const char *word = start->words[i];
        while (*path && **path != '/')
            path++;
        if (*path && g_str_equal(word, PATH_WORD))
            word = *path++;
        if (!g_ptr_array_find_with_equal_func(known, word, g_str_equal, NULL) &&
            !(start->files && is_plain_name(word)))
            return error_set(error, -EINVAL, "its profile of %s does not have the flag %.100s",
                             solver->base.name, word);
        g_ptr_array_add(words, (char *)word);
    }
    return 0;
}

static bool admit_files(const struct solver *solver, const Peer__Files *asked,
                        struct launch_files *files)
{
    *files = (struct launch_files){{(const char **)asked->units, asked->n_units},
                                   asked->entry,
                                   asked->ilp32,
                                   asked->wants_witness,
                                   asked->endings,
                                   asked->has_contracts,
                                   *asked->enforced ? asked->enforced : NULL,
                                   {(const char **)asked->assumed, asked->n_assumed},
                                   asked->has_loop_contracts};
    return are_plain_names(asked->units, asked->n_units) && is_plain_name(asked->entry) &&
           are_plain_names(asked->assumed, asked->n_assumed) &&
           (!files->enforced || is_plain_name(files->enforced)) &&
           (!files->has_contracts || solver->verifier.contracts.file);
}

char **offer_admit(const struct config *config, const Peer__Start *start, const char **stage,
                   struct error *error)
{
    const struct configuration *configuration = configuration_find(config, start->configuration);
    const char *objection =
        configuration ? find_objection(config, configuration) : "no profile has it";
    struct launch_files files;
    if (!objection && ((configuration->solver->kind == KIND_C) != (start->files != NULL) ||
                       (start->files && !admit_files(configuration->solver, start->files, &files))))
        objection = "the task has a name or a form that cannot be offloaded";
    if (objection) {
        error_describe(error, "%.100s is left out: %s", start->configuration, objection);
        return NULL;
    }
    g_autoptr(GPtrArray) words = g_ptr_array_new_null_terminated(0, NULL, TRUE);
    if (admit_words(configuration, start, words, error) < 0)
        return NULL;
    struct launch launch = {configuration, (char **)words->pdata, start->files ? &files : NULL};
    *stage = launch_stage(&launch);
    return launch_command(&launch);
}
