#include "smt/eligibility.h"

int smt_own_command_effect(const struct profile *profile, const char *name)
{
    if (patterns_match(&profile->state_commands, name, NULL))
        return SMT_STATE;
    if (patterns_match(&profile->check_commands, name, NULL))
        return SMT_CHECK;
    return patterns_match(&profile->query_commands, name, NULL) ? SMT_QUERY : -1;
}

static bool uses(const struct smt_task *task, const char *constructs)
{
    if (g_str_equal(constructs, SMT_INCREMENTAL))
        return smt_task_is_incremental(task);
    return smt_uses_any(&task->script->walker.tally, task->features, constructs);
}

static const char *first_used(const struct smt_task *task, const struct texts *constructs)
{
    for (size_t i = 0; i < constructs->count; i++)
        if (uses(task, constructs->items[i]))
            return constructs->items[i];
    return NULL;
}

/* A variant's flags may bypass what its program's own commands and options ask for. */
static char *dialect_obstacle(const struct smt_task *task, const struct solver *solver)
{
    bool variant = solver != &solver->profile->base;
    GHashTableIter entries;
    void *name, *value;

    g_hash_table_iter_init(&entries, task->own_commands);
    while (g_hash_table_iter_next(&entries, &name, &value)) {
        const struct smt_command *command = value;
        if (variant || smt_own_command_effect(solver->profile, name) != command->effect)
            return g_strdup_printf("does not know %s (line %u)", (char *)name, command->line);
    }

    g_hash_table_iter_init(&entries, task->options);
    while (g_hash_table_iter_next(&entries, &name, &value)) {
        const struct smt_option *option = value;
        if (option->class == SMT_OPTION_MEANING &&
            (variant || smt_option_claim(solver->profile, name) == SMT_OPTION_UNCLAIMED))
            return g_strdup_printf("does not know the option :%s, which can change the meaning",
                                   option->name);
    }
    return NULL;
}

static char *obstacle(const struct smt_task *task, const struct solver *solver)
{
    const char *left_out = config_left_out(task->config, solver);
    if (left_out)
        return g_strdup_printf("is left out: %s", left_out);
    if (!patterns_match(&solver->logics, task->logic, NULL))
        return g_strdup_printf("does not take the logic %s", task->logic);
    const char *lacking = first_used(task, &solver->profile->base.lacks);
    if (!lacking)
        lacking = first_used(task, &solver->lacks);
    if (lacking)
        return g_strdup_printf("lacks %s", lacking);
    return dialect_obstacle(task, solver);
}

static bool rule_matches(const struct smt_task *task, const struct profile *profile,
                         const struct unsoundness *rule)
{
    if (!unsoundness_applies(rule, profile->version) ||
        (rule->logics.count && !patterns_match(&rule->logics, task->logic, NULL)))
        return false;
    for (size_t i = 0; i < rule->uses.count; i++)
        if (!uses(task, rule->uses.items[i]))
            return false;
    return true;
}

static struct smt_candidate make_candidate(const struct smt_task *task, const struct solver *solver)
{
    struct smt_candidate candidate = {.solver = solver};
    const struct profile *profile = solver->profile;
    const struct unsoundness *rules = profile->unsound.items;
    for (size_t i = 0; i < profile->unsound.count; i++) {
        if (rules[i].cure.count || !rule_matches(task, profile, &rules[i]))
            continue;
        for (size_t v = 0; v < rules[i].verdicts.count; v++)
            candidate.distrust[verdict_parse(rules[i].verdicts.items[v])] = rules[i].why;
    }
    return candidate;
}

GPtrArray *smt_solver_command(const struct smt_task *task, const struct solver *solver)
{
    const struct profile *profile = solver->profile;
    const struct unsoundness *rules = profile->unsound.items;
    GPtrArray *command = solver_command(solver);
    if (smt_task_is_incremental(task))
        texts_append(command, &profile->incremental_flags);
    for (size_t i = 0; i < profile->unsound.count; i++)
        if (rules[i].cure.count && rule_matches(task, profile, &rules[i]))
            texts_append(command, &rules[i].cure);
    return command;
}

/* The profile that alone claims the option, or NULL. */
static const struct profile *sole_claimant(const struct config *config, const char *name)
{
    const struct profile *claimant = NULL;
    for (size_t i = 0; i < config->profiles->len; i++) {
        if (smt_option_claim(config->profiles->pdata[i], name) == SMT_OPTION_UNCLAIMED)
            continue;
        if (claimant)
            return NULL;
        claimant = config->profiles->pdata[i];
    }
    return claimant;
}

static const struct profile *find_author(const struct smt_task *task)
{
    const struct profile *author = NULL;
    GHashTableIter entries;
    void *value;
    g_hash_table_iter_init(&entries, task->options);
    while (g_hash_table_iter_next(&entries, NULL, &value)) {
        const struct smt_option *option = value;
        const struct profile *claimant =
            option->class == SMT_OPTION_TUNING ? sole_claimant(task->config, option->name) : NULL;
        if (claimant && author && claimant != author)
            return NULL;
        author = claimant ? claimant : author;
    }
    return author;
}

void smt_choose_candidates(struct smt_task *task, const struct solver *only)
{
    g_autoptr(GPtrArray) solvers = config_solvers(task->config);
    g_autoptr(GString) obstacles = g_string_new("no solver can take this script");
    for (size_t i = 0; i < solvers->len; i++) {
        const struct solver *solver = solvers->pdata[i];
        if (only && solver != only)
            continue;
        g_autofree char *why = obstacle(task, solver);
        if (!why) {
            struct smt_candidate candidate = make_candidate(task, solver);
            g_array_append_val(task->candidates, candidate);
        } else if (only || solver == &solver->profile->base) {
            g_string_append_printf(obstacles, "; %s %s", solver->name, why);
        }
    }
    task->author = find_author(task);

    if (task->steps->len && !task->candidates->len) {
        g_array_set_size(task->steps, 0);
        if (!task->fault)
            task->fault = g_strdup(obstacles->str);
    }
}
