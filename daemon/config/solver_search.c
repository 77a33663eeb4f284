#include "config/solver_internal.h"

enum { MOST_MADE = 20000 };

static enum verdict refutation_of(const struct solver *solver)
{
    return solver->kind == KIND_C ? VERDICT_FALSE : VERDICT_SAT;
}

/* The choices stay in the order of the profile, so that a recipe has one name. */
bool recipe_add(struct recipe *recipe, const struct search_choice *choice)
{
    struct recipe next = {.only_refutes = recipe->only_refutes};
    for (size_t i = 0; i < recipe->count; i++) {
        const struct search_choice *old = recipe->choices[i];
        if (old == choice)
            return false;
        if (!old->group || g_strcmp0(old->group, choice->group) != 0)
            next.choices[next.count++] = old;
    }
    if (next.count == SEARCH_MAX_CHOICES)
        return false;
    size_t at = next.count++;
    for (; at > 0 && next.choices[at - 1] > choice; at--)
        next.choices[at] = next.choices[at - 1];
    next.choices[at] = choice;
    *recipe = next;
    return true;
}

/* VERDICT_CONFLICT if it could show neither. */
static enum verdict only_verdict(const struct solver *solver, const struct recipe *recipe)
{
    enum verdict only = recipe->only_refutes ? refutation_of(solver) : VERDICT_UNKNOWN;
    for (size_t i = 0; i < recipe->count; i++) {
        if (recipe->choices[i]->only)
            only = verdict_join(only, (enum verdict)verdict_parse(recipe->choices[i]->only));
        if (recipe->choices[i]->prune)
            only = verdict_join(only, VERDICT_UNSAT);
    }
    return only;
}

static char *name_of(const struct solver *solver, const struct recipe *recipe)
{
    GString *name = g_string_new(solver->base.name);
    for (size_t i = 0; i < recipe->count; i++)
        g_string_append_printf(name, "+%s", recipe->choices[i]->name);
    if (recipe->only_refutes)
        g_string_append_printf(name, "+%s", verdict_name(refutation_of(solver)));
    return g_string_free(name, FALSE);
}

static struct configuration *make(const struct solver *solver, const char *name,
                                  const struct recipe *recipe)
{
    GPtrArray *memory = solver->search.memory, *flags = g_ptr_array_new(),
              *lacks = g_ptr_array_new();
    struct configuration *configuration = g_new(struct configuration, 1);
    *configuration = (struct configuration){name, .only = only_verdict(solver, recipe),
                                            .in_grid = true, .recipe = *recipe};
    for (size_t i = 0; i < recipe->count; i++) {
        texts_append(flags, &recipe->choices[i]->flags);
        texts_append(lacks, &recipe->choices[i]->lacks);
        configuration->prune = MAX(configuration->prune, recipe->choices[i]->prune);
    }
    configuration->flags = texts_keep(flags, memory);
    configuration->lacks = texts_keep(lacks, memory);
    configuration_link(configuration, solver);
    g_ptr_array_add(memory, configuration);
    return configuration;
}

const struct configuration *search_space_make(const struct solver *solver, struct recipe recipe)
{
    if (!recipe.count || only_verdict(solver, &recipe) == VERDICT_CONFLICT)
        return NULL;
    struct search_space *space = (struct search_space *)&solver->search;
    g_autofree char *name = name_of(solver, &recipe);
    g_mutex_lock(&space->lock);
    struct configuration *configuration = g_hash_table_lookup(space->made, name);
    if (!configuration && g_hash_table_size(space->made) < MOST_MADE) {
        configuration = make(solver, name, &recipe);
        g_hash_table_insert(space->made, (char *)configuration->name, configuration);
    }
    g_mutex_unlock(&space->lock);
    return configuration;
}

static const struct search_choice *find_choice(const struct solver *solver, const char *name)
{
    const struct search_choice *choices = solver->search.choices.items;
    for (size_t i = 0; i < solver->search.choices.count; i++)
        if (g_ascii_strcasecmp(choices[i].name, name) == 0)
            return &choices[i];
    return NULL;
}

static const struct configuration *read_name(const struct solver *solver, const char *choices)
{
    g_auto(GStrv) words = g_strsplit(choices, "+", SEARCH_MAX_CHOICES + 2);
    struct recipe recipe = {0};
    for (size_t i = 0; words[i]; i++) {
        const struct search_choice *choice = find_choice(solver, words[i]);
        recipe.only_refutes =
            !words[i + 1] && verdict_parse(words[i]) == (int)refutation_of(solver);
        if (!recipe.only_refutes &&
            !(choice && recipe_add(&recipe, choice) && recipe.count == i + 1))
            return NULL;
    }
    return search_space_make(solver, recipe);
}

const struct configuration *search_space_find(const struct solver *solver, const char *name)
{
    size_t length = strlen(solver->base.name);
    if (g_ascii_strncasecmp(name, solver->base.name, length) != 0 || name[length] != '+')
        return NULL;
    struct search_space *space = (struct search_space *)&solver->search;
    g_mutex_lock(&space->lock);
    const struct configuration *made = g_hash_table_lookup(space->made, name);
    g_mutex_unlock(&space->lock);
    return made ? made : read_name(solver, name + length + 1);
}

static const char *mistake_in(const struct solver *solver, const struct search_choice *choice)
{
    if (strchr(choice->name, '+') || verdict_parse(choice->name) >= 0)
        return "name: this cannot have a +, or be a verdict";
    if (find_choice(solver, choice->name) != choice)
        return "name: an earlier choice has this name";
    if (choice->prune && solver->kind == KIND_C)
        return "prune: only an SMT solver can be pruned for";
    if (only_verdict(solver, &(struct recipe){{choice}, .count = 1}) == VERDICT_CONFLICT)
        return "only: a pruned query can show only unsat";
    return choice->prune || choice->flags.count ? NULL : "flags: this key is missing or empty";
}

int search_space_init(struct solver *solver, struct error *error)
{
    struct search_space *space = &solver->search;
    g_mutex_init(&space->lock);
    space->made = g_hash_table_new(g_str_hash, g_str_equal);
    space->retries = g_ptr_array_new();
    space->memory = g_ptr_array_new_with_free_func(g_free);
    const struct search_choice *choices = space->choices.items;
    for (size_t i = 0; i < space->choices.count; i++)
        if (mistake_in(solver, &choices[i]))
            return error_set(error, -EINVAL, "%s:%u: search.%s", solver->path, choices[i].line,
                             mistake_in(solver, &choices[i]));
    for (size_t i = 0; i < space->retry_names.count; i++) {
        struct configuration *retry =
            (struct configuration *)read_name(solver, space->retry_names.items[i]);
        if (!retry)
            return error_set(
                error, -EINVAL,
                "%s:%u: retries: expected choices from the key search, joined by +, not \"%.100s\"",
                solver->path, space->retry_line, space->retry_names.items[i]);
        if (!retry->is_retry)
            g_ptr_array_add(space->retries, retry);
        retry->is_retry = true;
    }
    return 0;
}

void search_space_done(struct search_space *space)
{
    if (!space->made)
        return;
    g_mutex_clear(&space->lock);
    g_hash_table_unref(space->made);
    g_ptr_array_unref(space->retries);
    g_ptr_array_unref(space->memory);
}
